#include <algorithm>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "batch/records.hpp"
#include "file_job/number_files.hpp"
#include "flo/io/detail/reading.hpp"
#include "flo/minimize.hpp"
#include "message.hpp"
#include "target_files.hpp"

namespace flo::detail {
namespace {

std::string hash_of(const std::vector<double>& numbers) {
  return batch::fingerprint({reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(double)});
}

std::vector<double> read_curvature(const std::filesystem::path& path, const FileTask& task) {
  const files::Format* format = files::find_format_of(path);
  std::vector<double> values;
  if (format != nullptr && format->read_array != nullptr) {
    const files::Source source = files::read_source(path, task.options.threads);
    for (const std::string& warning : source.warnings) task.warn(warning);
    std::optional<NamedArray> array = files::read_array(source, Element::vertex, "curvature");
    if (!array || array->columns != 1)
      throw InputError(source.name + ": there is no vertex property 'curvature'");
    values = std::move(array->values);
  } else {
    values = read_values(path);
  }
  if (static_cast<Index>(values.size()) != task.source.vertex_count()) {
    throw InputError(text(path.string(), ": it has ", values.size(), " values, and the mesh has ",
                          task.source.vertex_count(), " vertices; give one for each"));
  }
  return values;
}

}  // namespace

Recipe FromFile<MinimizeOptions>::recipe(const MinimizeOptions& options) {
  const bool is_uniform = options.curvature.size() == 1;
  Recipe recipe("minimize", {{"volume", options.keep_volume ? -1 : options.volume.value_or(0)},
                             {"curvature", is_uniform ? options.curvature[0] : 0},
                             {"clamp", options.clamp ? 1 : 0},
                             {"area_difference_stiffness", options.area_difference_stiffness},
                             {"area_difference", options.area_difference}});
  if (options.curvature.size() > 1) recipe.settings += text(" curvatures ", hash_of(options.curvature));
  std::vector<double> places;
  for (const auto& [vertex, place] : options.targets)
    places.insert(places.end(), {static_cast<double>(vertex), place[0], place[1], place[2]});
  if (!places.empty()) recipe.settings += text(" targets ", hash_of(places));
  return recipe;
}

Solution FromFile<MinimizeOptions>::solve(const FileTask& task, MinimizeOptions options) {
  if (task.interrupt) options.interrupt = task.interrupt;
  return task.run(std::move(options));
}

Recipe FromFile<MinimizeFileOptions>::recipe(const MinimizeFileOptions& options) {
  Recipe recipe = FromFile<MinimizeOptions>::recipe(options);
  for (const auto& [role, file] : {std::pair(" curvature_file", options.curvature_file),
                                   std::pair(" targets_file", options.targets_file)}) {
    if (!file) continue;
    recipe.settings += role;
    recipe.files.push_back(*file);
  }
  return recipe;
}

Solution FromFile<MinimizeFileOptions>::solve(const FileTask& task, const MinimizeFileOptions& options) {
  MinimizeOptions own = static_cast<const MinimizeOptions&>(options);
  if (options.curvature_file) own.curvature = read_curvature(*options.curvature_file, task);
  if (options.targets_file) own.targets = read_targets(*options.targets_file, task.source.vertex_count());
  return FromFile<MinimizeOptions>::solve(task, std::move(own));
}

}  // namespace flo::detail
