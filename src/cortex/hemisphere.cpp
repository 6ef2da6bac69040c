// One hemisphere, from its white surface to the template.

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/cortex.hpp"
#include "flo/inflate.hpp"
#include "flo/register.hpp"
#include "flo/resample.hpp"
#include "jobs/stored_sphere.hpp"
#include "picture/portrait.hpp"
#include "table.hpp"
#include "vertex_data/data_file.hpp"

namespace flo::detail {
namespace cortex {
namespace {

/// Curvature is noisier than depth, and places only the finer folds.
constexpr double weight_of_curvature = 0.15;

void add_time(const Report& stage, Report& whole) {
  whole.seconds.setup += stage.seconds.setup;
  whole.seconds.steps += stage.seconds.steps;
}

std::vector<double> array_of(const Report& report, const char* name) {
  return files::find_array(report.arrays, Element::vertex, name)->values;
}

class Pipeline {
 public:
  /// Reads everything first, so that a bad file costs no time and leaves nothing behind.
  Pipeline(const FileTask& task, const Template& atlas)
      : task_(task),
        atlas_(atlas),
        output_(Hemisphere::of(task.output)),
        sphere_(files::read_source(atlas.sphere.value(), task.options.threads)),
        triangles_(files::triangles_of<Corners>(sphere_)) {
    const Index count = sphere_.vertex_count();
    of_template_.push_back({vertex_data::read_column(atlas.depth.value(), count)});
    if (atlas.curvature) curvature_ = vertex_data::read_column(*atlas.curvature, count);
    for (const auto& [name, path] : atlas.annotations) {
      of_template_.push_back(io::read_data(path, count));
      if (!of_template_.back().is_labels || of_template_.back().columns != 1)
        throw InputError(path.string() + ": it is not one column of labels");
    }
    if (const auto path = Hemisphere::of(task.source.path).find("thickness"))
      thickness_ = io::read_data(*path, task.source.vertex_count());
  }

  Solution run(double strength) {
    Solution inflated = task_.run(InflateOptions());
    if (!inflated.report.converged()) return inflated;
    const VertexData depth{array_of(inflated.report, "depth")};
    const VertexData curvature{array_of(inflated.report, "curvature")};
    RegisterRequest request{
        {{{}, strength}, {{depth.values, of_template_[0].values}}}, template_sphere(), true};
    if (!curvature_.empty()) request.features.push_back({curvature.values, curvature_, weight_of_curvature});
    result_ = task_.run(std::move(request));
    Report& report = result_.report;
    if (report.status == Status::cancelled) return std::move(result_);
    add_time(inflated.report, report);
    const Coordinates first =
        brain_radius * Coordinates::Map(array_of(report, "sphere").data(), report.vertices, 3);
    report.arrays.clear();
    const MeshView registered{view_of(result_.positions), task_.mesh.triangles};
    const std::vector<VertexData> carried = carry(of_template_, template_sphere(), registered);
    if (thickness_)
      write(output_.file("surf", "thickness." + atlas_.name),
            carry({*thickness_}, registered, template_sphere())[0]);
    to_brain_radius(result_.positions);
    judge();

    write(output_.file("surf", "inflated"), inflated.positions);
    write(output_.file("surf", "sphere"), first);
    write(output_.file("surf", "sulc"), depth);
    write(output_.file("surf", "curv"), curvature);
    const VertexData* labels = nullptr;
    auto next = carried.begin();
    for (const auto& [name, path] : atlas_.annotations) {
      write(output_.file("label", name + ".annot"), *++next);
      if (labels == nullptr || name == "aparc") labels = &*next;
    }
    write(picture_of(output_),
          Portrait{inflated.positions, task_.source, output_.side, depth, carried[0],
                   labels != nullptr ? std::optional(*labels) : std::nullopt, task_.options.threads});
    write(figures_of(output_), figures_table(output_, report));
    return std::move(result_);
  }

 private:
  [[nodiscard]] MeshView template_sphere() const { return {view_of(sphere_.positions), view_of(triangles_)}; }

  std::vector<VertexData> carry(const std::vector<VertexData>& all, const MeshView& from,
                                const MeshView& to) {
    std::vector<VertexData> results;
    ResampleRequest request{{task_.options, /*average=*/true, /*labels=*/false}, to, {}, &results};
    for (const VertexData& data : all) request.sources.push_back(&data);
    const Report report = with_engine(
        from, request, [](std::unique_ptr<Engine> engine) { return engine->report(); }, task_.may_use_host);
    add_time(report, result_.report);
    for (const std::string& warning : report.warnings) task_.warn(warning);
    return results;
  }

  void judge() {
    check_precision(task_, result_, lost_on_sphere);
    Report& report = result_.report;
    const std::string doubt = report.converged() ? doubt_about(report) : "";
    if (doubt.empty()) return;
    report.status = Status::stalled;
    report.reason = "the registration is doubtful: " + doubt;
  }

  static files::Warnings save(const FileTask& task, const fs::path& path, const Coordinates& positions) {
    return files::write_source(path, task.source, positions, {}, task.options.threads);
  }
  static files::Warnings save(const FileTask& /*task*/, const fs::path& path, const VertexData& data) {
    return io::write_data(path, data);
  }
  static files::Warnings save(const FileTask& /*task*/, const fs::path& path, const Portrait& portrait) {
    return portrait.write(path);
  }
  static files::Warnings save(const FileTask& /*task*/, const fs::path& path, const std::string& bytes) {
    files::AtomicFile file(path);
    file.write(bytes);
    return file.commit();
  }

  /// Later, once the device is free for the next hemisphere.
  template <class Content>
  void write(const fs::path& path, Content content) {
    result_.further_writes.emplace_back([&task = task_, path, kept = std::move(content)] {
      fs::create_directories(path.parent_path());
      return save(task, path, kept);
    });
  }

  const FileTask& task_;
  const Template& atlas_;
  Hemisphere output_;
  files::Source sphere_;
  Corners triangles_;
  /// Its depth, and then its annotations.
  std::vector<VertexData> of_template_;
  std::vector<double> curvature_;
  std::optional<VertexData> thickness_;
  Solution result_;
};

}  // namespace
}  // namespace cortex

Solution solve_file(const FileTask& task, const CortexOptions& options) {
  const cortex::Hemisphere place{options.template_folder, cortex::Hemisphere::of(task.source.path).side};
  const cortex::Template atlas(place);
  if (!atlas.is_usable()) throw InputError(cortex::Template::complaint(place));
  return cortex::Pipeline(task, atlas).run(options.strength);
}

}  // namespace flo::detail
