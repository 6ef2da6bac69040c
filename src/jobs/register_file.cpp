#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "file_job/vertex_files.hpp"
#include "flo/register.hpp"
#include "stored_sphere.hpp"
#include "target_files.hpp"
#include "vertex_data/data_file.hpp"

namespace flo::detail {
namespace {

std::vector<double> values_for(const files::Source& mesh, const std::filesystem::path& name) {
  std::error_code absent;
  std::optional<NamedArray> array =
      exists(name, absent) ? std::nullopt : files::read_own_array(mesh, Element::vertex, name.string());
  return array && array->columns == 1 ? std::move(array->values)
                                      : vertex_data::read_column(name, mesh.vertex_count());
}

}  // namespace

Solution solve_file(const FileTask& task, const RegisterFileOptions& options) {
  if (options.features.empty() && !options.landmarks_file)
    throw OptionError("register needs --feature or --landmarks");
  const files::Source sphere =
      files::read_source(options.sphere, task.options.threads, task.source.allowed_folders);
  for (const std::string& warning : sphere.warnings) task.warn(warning);
  const auto triangles = files::triangles_of<Corners>(sphere);
  RegisterRequest request{{options}, {view_of(sphere.positions), view_of(triangles)}};
  for (const FeatureFiles& feature : options.features)
    request.features.push_back(
        {values_for(task.source, feature.own), values_for(sphere, feature.of_template), feature.weight});
  if (options.landmarks_file)
    request.landmarks = read_targets(*options.landmarks_file, task.source.vertex_count(), &sphere.positions);
  if (options.mask_file)
    request.mask = read_vertices(*options.mask_file, &task.source, task.source.vertex_count(), task.warn);
  if (options.surface_file) {
    const Coordinates x =
        files::read_source(*options.surface_file, task.options.threads, task.source.allowed_folders)
            .positions;
    request.template_surface.assign(x.data(), x.data() + x.size());
  }
  Solution solution = task.run(std::move(request));
  if (writes_brain_format(task)) {
    to_brain_radius(solution.positions);
    check_precision(task, solution, lost_on_sphere);
  }
  return solution;
}

}  // namespace flo::detail
