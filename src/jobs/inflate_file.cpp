#include <filesystem>
#include <set>

#include "batch/records.hpp"
#include "flo/inflate.hpp"
#include "flo/io/detail/formats.hpp"
#include "vertex_data/data_file.hpp"

namespace flo::detail {

Solution solve_file(const FileTask& task, const InflateOptions& options) {
  return solve_file(task, InflateFileOptions{options});
}

Solution solve_file(const FileTask& task, const InflateFileOptions& options) {
  std::set<std::filesystem::path> taken{batch::resolved(task.source.path), batch::resolved(task.output)};
  for (const auto& path : {options.depth_file, options.curvature_file}) {
    if (!path) continue;
    if (!taken.insert(batch::resolved(*path)).second) throw OptionError(path->string() + " is named twice");
    vertex_data::check_writable(*path);
  }
  Solution solution = task.run<InflateOptions>(options);
  for (const NamedArray& array : solution.report.arrays) {
    const auto& path = array.name == "depth" ? options.depth_file : options.curvature_file;
    if (!path) continue;
    VertexData data{array.values};
    data.column_metadata = {{{"Name", array.name}}};
    if (const auto part = task.source.metadata.find("AnatomicalStructurePrimary");
        part != task.source.metadata.end())
      data.metadata.insert(*part);
    solution.further_writes.emplace_back([file = *path, data] { return io::write_data(file, data); });
  }
  if (files::output_format(task.output, task.source.format).read_array == nullptr)
    solution.report.arrays.clear();
  return solution;
}

}  // namespace flo::detail
