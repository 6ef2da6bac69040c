#include <string>

#include "flo/detail/file_job/task.hpp"
#include "flo/flatten.hpp"
#include "flo/io/detail/formats.hpp"

namespace flo::detail {

Solution solve_file(const FileTask& task, const FlattenOptions& options) {
  const files::Format& format = files::output_format(task.output, task.source.format);
  if (options.uv && (format.is_for_brains || format.extension == "stl"))
    throw InputError(task.output.string() + ": " + std::string(format.name) +
                     " cannot hold texture coordinates; write OBJ, PLY or glTF");
  return task.run(options);
}

}  // namespace flo::detail
