#include <filesystem>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/file_job/task.hpp"
#include "flo/io/detail/formats.hpp"
#include "flo/minimize.hpp"
#include "message.hpp"
#include "tables/table.hpp"
#include "target_files.hpp"

namespace flo::detail {
namespace {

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
    values = tables::read_values(path, {task.source.vertex_count()});
  }
  if (static_cast<Index>(values.size()) != task.source.vertex_count()) {
    throw InputError(text(path.string(), ": it has ", values.size(), " values, and the mesh has ",
                          task.source.vertex_count(), " vertices; give one for each"));
  }
  return values;
}

}  // namespace

Solution solve_file(const FileTask& task, const MinimizeFileOptions& options) {
  MinimizeOptions own = static_cast<const MinimizeOptions&>(options);
  if (options.curvature_file) own.curvature = read_curvature(*options.curvature_file, task);
  if (options.targets_file) own.targets = read_targets(*options.targets_file, task.source.vertex_count());
  if (task.save_frame) own.draft = false;
  return task.run(std::move(own));
}

}  // namespace flo::detail
