// One hemisphere, from its white surface to the template.

#include <cmath>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "atlas.hpp"
#include "doubts.hpp"
#include "file_job/number_files.hpp"
#include "flo/cortex.hpp"
#include "flo/inflate.hpp"
#include "flo/register.hpp"
#include "flo/resample.hpp"
#include "jobs/stored_sphere.hpp"
#include "mending.hpp"
#include "picture/portrait.hpp"
#include "table.hpp"

namespace flo::detail {
namespace cortex {
namespace {

/// Curvature is noisier than depth, and places only the finer folds.
constexpr double weight_of_curvature = 0.15;

std::vector<double> array_of(const Report& report, const char* name) {
  return files::find_array(report.arrays, Element::vertex, name)->values;
}

/// Works on a mended copy of the surface, and writes the results on the input's own vertices.
class Pipeline {
 public:
  /// Reads everything first, so that a bad file costs no time and leaves nothing behind.
  Pipeline(const FileTask& task, const Subject& subject, const Template& found, const CortexOptions& options)
      : task_(task),
        template_name_(found.name),
        names_{Hemisphere::of(task.output), subject.is_gifti()},
        strength_(options.strength),
        atlas_(found, task.options.threads),
        mended_(files::naming_file(task.source.name, [&] { return mend(task.mesh, task.options.weld); })) {
    const Index count = task.source.vertex_count();
    if (const auto path = subject.thickness()) thickness_ = io::read_data(*path, count);
    const std::optional<fs::path> mask =
        options.mask.empty() ? std::nullopt : subject.find_mask(options.mask);
    is_counted_.assign(count, !mask);
    if (mask) {
      for (const Index vertex : read_vertices(*mask, &task.source, count, task.warn))
        is_counted_[vertex] = true;
    }
    if (!mended_.account.empty()) task.warn("flo mended a copy of the surface: " + mended_.account);
  }

  Solution run() {
    if (atlas_.depth.empty()) {
      const View<const double> surface{atlas_.surface.data(), atlas_.sphere.vertex_count()};
      Solution inflated = run_on({surface, view_of(atlas_.triangles)}, false, InflateOptions());
      if (inflated.report.status == Status::cancelled) return on_input(std::move(inflated));
      atlas_.depth = array_of(inflated.report, "depth");
      atlas_.curvature = array_of(inflated.report, "curvature");
    }
    Solution inflated = run_on(mended_.mesh.view(), mended_.account.empty(), InflateOptions());
    if (!inflated.report.converged()) return on_input(std::move(inflated));
    depth_ = array_of(inflated.report, "depth");
    curvature_ = array_of(inflated.report, "curvature");
    result_ = run_on(mended_.mesh.view(), mended_.account.empty(), registration());
    Report& report = result_.report;
    if (report.status == Status::cancelled) return on_input(std::move(result_));
    const Coordinates first =
        brain_radius * Coordinates::Map(array_of(report, "sphere").data(), report.vertices, 3);
    carry_template();
    if (thickness_) carry_thickness();
    to_brain_radius(result_.positions);
    judge();
    report.seconds = seconds_;

    write_surface(names_.surface("inflated"), inflated.positions);
    write_surface(names_.surface("sphere"), first);
    std::vector<fs::path> companions = names_.surface("sphere.reg");
    companions.erase(companions.begin());
    write_surface(companions, result_.positions);
    write_data(inflated.positions);
    result_ = on_input(std::move(result_));
    check_precision(task_, result_, lost_on_sphere);
    write({figures_of(names_.output)}, figures_table(names_.output, report, mended_.account));
    write({regions_of(names_.output)}, regions());
    return std::move(result_);
  }

 private:
  [[nodiscard]] Index vertex_count() const { return static_cast<Index>(mended_.origins.size()); }
  [[nodiscard]] MeshView registered() const {
    return {view_of(result_.positions), rows_of(mended_.mesh.faces)};
  }
  [[nodiscard]] bool counts(Index vertex) const {
    return mended_.origins[vertex] != none && is_counted_[mended_.origins[vertex]];
  }

  void add_time(const Report& stage) {
    seconds_.setup += stage.seconds.setup;
    seconds_.steps += stage.seconds.steps;
  }

  /// Warnings about a mesh that the user did not give would mislead.
  template <class JobOptions>
  Solution run_on(const MeshView& mesh, bool is_as_given, JobOptions options) {
    FileTask own = task_;
    own.mesh = mesh;
    if (!is_as_given) {
      own.options.progress = [&](Report report) {
        report.warnings.clear();
        return !task_.options.progress || task_.options.progress(report);
      };
    }
    Solution solution = own.run(std::move(options));
    if (!is_as_given) solution.report.warnings.clear();
    add_time(solution.report);
    return solution;
  }

  [[nodiscard]] RegisterRequest registration() const {
    RegisterRequest request{
        {{{}, strength_}, {{depth_, atlas_.depth}}, {}, {}, atlas_.surface}, atlas_.view(), true, true};
    if (!atlas_.curvature.empty())
      request.features.push_back({curvature_, atlas_.curvature, weight_of_curvature});
    std::vector<bool> is_in(vertex_count());
    for (Index i = 0; i < vertex_count(); ++i) is_in[i] = mended_.origins[i] == none || counts(i);
    for (const Index i : mended_.made_up) is_in[i] = false;
    std::vector<Index> mask;
    for (Index i = 0; i < vertex_count(); ++i) {
      if (is_in[i]) mask.push_back(i);
    }
    if (mask.size() < is_in.size()) request.mask = std::move(mask);
    return request;
  }

  std::vector<VertexData> carry(std::vector<const VertexData*> sources, const MeshView& from,
                                const MeshView& to) {
    std::vector<VertexData> results;
    const ResampleRequest request{
        {task_.options, /*average=*/true, /*labels=*/false}, to, std::move(sources), &results};
    const Report report = with_engine(
        from, request, [](std::unique_ptr<Engine> engine) { return engine->report(); }, task_.may_use_host);
    add_time(report);
    for (const std::string& warning : report.warnings) task_.warn(warning);
    return results;
  }

  void carry_template() {
    const VertexData depth{atlas_.depth};
    const VertexData is_cortex{atlas_.is_cortex};
    const VertexData surface{atlas_.surface, 3};
    std::vector<const VertexData*> sources{&depth, &is_cortex};
    for (const auto& entry : atlas_.annotations) sources.push_back(&entry.second);
    if (!atlas_.surface.empty()) sources.push_back(&surface);
    std::vector<VertexData> carried = carry(sources, atlas_.view(), registered());
    auto next = carried.begin();
    depth_of_template_ = std::move(next++->values);
    const auto sign = result_.report.figures.find("sign");
    for (double& value : depth_of_template_) value *= sign == result_.report.figures.end() ? 1 : sign->second;
    areas_ = vertex_areas(mended_.mesh.positions, mended_.mesh.faces);
    for (Index i = 0; i < vertex_count(); ++i) areas_[i] *= counts(i) ? 1 : 0;
    is_cortex_ = std::move(next++->values);
    for (const auto& entry : atlas_.annotations) labels_[entry.first] = std::move(*next++);
    if (!atlas_.surface.empty()) positions_of_template_ = std::move(next->values);
  }

  /// FreeSurfer gives the medial wall a thickness of 0, which is no measurement.
  void carry_thickness() {
    const std::size_t columns = thickness_->columns;
    std::vector<double> values(columns * vertex_count(), NAN);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const auto i = static_cast<Index>(k / columns);
      const double value = counts(i) ? thickness_->values[columns * mended_.origins[i] + k % columns] : 0;
      if (value != 0) values[k] = value;
    }
    thickness_->values = std::move(values);
    VertexData carried = carry({&*thickness_}, registered(), atlas_.view())[0];
    for (std::size_t k = 0; k < carried.values.size(); ++k) {
      if (atlas_.is_cortex[k / columns] == 0) carried.values[k] = NAN;
    }
    write(names_.thickness(template_name_), std::move(carried));
  }

  [[nodiscard]] std::string name_place(Index vertex) const {
    const std::string place = place_of(mended_.mesh.positions, mended_.origins[vertex]);
    if (labels_.empty()) return "the region of " + place;
    const VertexData& labels = labels_.at(atlas_.parcellation);
    for (const Label& label : labels.labels) {
      if (label.key == labels.values[vertex]) return printable(label.name) + ", near " + place;
    }
    return "the region of " + place;
  }

  void judge() {
    Report& report = result_.report;
    if (report.figures.count("correlation_1") == 0) return;
    std::vector<Vec3> sphere;
    std::vector<double> weights = areas_;
    for (Index i = 0; i < vertex_count(); ++i) {
      sphere.push_back((1 / brain_radius) * files::point(result_.positions, i));
      if (!(is_cortex_[i] > 0.5)) weights[i] = 0;
    }
    const std::string own =
        examine({mended_.mesh, sphere, weights, depth_, curvature_, depth_of_template_,
                 positions_of_template_, [&](Index vertex) { return name_place(vertex); }},
                report);
    if (report.converged() && own.empty()) return;
    report.reason = "the registration is doubtful: " + report.reason +
                    (report.reason.empty() || own.empty() ? "" : "; also, ") + own;
    report.status = Status::stalled;
  }

  [[nodiscard]] std::string regions() const {
    RegionTable table(names_.output, result_.report.converged());
    for (const auto& [name, labels] : labels_)
      table.add(name, regions_in(labels), labels.values, areas_, thickness_ ? &*thickness_ : nullptr);
    return table.text();
  }

  [[nodiscard]] Coordinates on_input(const Coordinates& x) const {
    Coordinates own(mended_.stand_ins.size(), 3);
    for (Index i = 0; i < own.rows(); ++i) own.row(i) = x.row(mended_.stand_ins[i]);
    return own;
  }

  /// Of one column.
  [[nodiscard]] VertexData on_input(VertexData data) const {
    std::vector<double> values;
    values.reserve(mended_.stand_ins.size());
    for (const Index i : mended_.stand_ins) values.push_back(data.values[i]);
    data.values = std::move(values);
    return data;
  }

  [[nodiscard]] Solution on_input(Solution solution) const {
    Report& report = solution.report;
    solution.positions =
        report.status == Status::cancelled ? task_.source.positions : on_input(solution.positions);
    report.arrays.clear();
    report.vertices = task_.source.vertex_count();
    report.triangles = static_cast<Index>(task_.mesh.triangles.rows);
    return solution;
  }

  void write_surface(const std::vector<fs::path>& paths, const Coordinates& positions) {
    if (!paths.empty()) write(paths, on_input(positions));
  }

  void write_data(const Coordinates& inflated) {
    const VertexData depth = on_input(VertexData{depth_});
    write(names_.values("sulc"), depth);
    write(names_.values("curv"), on_input(VertexData{curvature_}));
    for (const auto& [name, labels] : labels_) write(names_.labels(name), on_input(labels));
    write({picture_of(names_.output)},
          Portrait{on_input(inflated), task_.source, names_.output.side, depth,
                   on_input(VertexData{depth_of_template_}),
                   labels_.empty() ? std::nullopt : std::optional(on_input(labels_.at(atlas_.parcellation))),
                   task_.options.threads});
  }

  /// GIFTI is written afresh, so that it says which hemisphere it is even if the input did not.
  static files::Warnings save(const FileTask& task, const fs::path& path, const Coordinates& positions) {
    if (files::extension_of(path) != "gii")
      return files::write_source(path, task.source, positions, {}, task.options.threads);
    files::Source bare;
    bare.positions = positions;
    bare.polygons = task.source.polygons;
    bare.metadata = task.source.metadata;
    return files::write_source(path, bare, positions, {}, task.options.threads);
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
  void write(const std::vector<fs::path>& paths, Content content) {
    const auto kept = std::make_shared<const Content>(std::move(content));
    for (const fs::path& path : paths) {
      result_.further_writes.emplace_back([&task = task_, path, kept] {
        fs::create_directories(path.parent_path());
        return save(task, path, *kept);
      });
    }
  }

  const FileTask& task_;
  std::string template_name_;
  OutputNames names_;
  double strength_;
  Atlas atlas_;
  Mended mended_;
  /// For the input's vertices.
  std::vector<bool> is_counted_;
  /// All the rest is for the vertices of the mended copy, once it has been registered.
  std::optional<VertexData> thickness_;
  std::vector<double> depth_;
  std::vector<double> curvature_;
  /// 0 in patches and outside the mask.
  std::vector<double> areas_;
  std::vector<double> is_cortex_;
  std::vector<double> depth_of_template_;
  std::vector<double> positions_of_template_;
  std::map<std::string, VertexData> labels_;
  decltype(Report::seconds) seconds_;
  Solution result_;
};

}  // namespace
}  // namespace cortex

Solution solve_file(const FileTask& task, const CortexOptions& options) {
  const cortex::Subject subject(task.source.path);
  const cortex::Hemisphere place{options.template_folder, subject.side};
  const cortex::Template found(place);
  if (!found.is_usable()) throw InputError(cortex::Template::complaint(place));
  return cortex::Pipeline(task, subject, found, options).run();
}

}  // namespace flo::detail
