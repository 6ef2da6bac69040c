// Vertices that a brain's data mark: FILE, FILE:LABEL or FILE:VALUE.

#include <cmath>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "flo/io/detail/formats.hpp"
#include "flo/io/detail/freesurfer/names.hpp"
#include "message.hpp"
#include "number_files.hpp"
#include "vertex_data/data_file.hpp"
#include "vertex_data/label_file.hpp"
#include "vertex_files.hpp"

namespace flo::detail {
namespace {

std::set<double> marks_in(const VertexData& data, const std::optional<std::string>& choice) {
  std::set<double> marks;
  std::vector<std::string> names;
  for (const Label& label : data.labels) {
    if (label.name == choice) marks.insert(label.key);
    if (names.size() < 4) names.push_back(printable(label.name));
  }
  if (!marks.empty()) return marks;
  const std::string offer = names.empty() ? "" : "; its labels start with " + files::listed(names);
  if (choice) {
    if (const std::optional<double> value = files::to_number(*choice)) return {*value};
    throw InputError("there is no label '" + printable(*choice) + "'" + offer);
  }
  for (const double value : data.values) {
    if (value != 0 && !std::isnan(value)) marks.insert(value);
    if (marks.size() > 1)
      throw InputError("it is no mask; choose a label or a value, as in FILE:NAME" + offer);
  }
  return marks;
}

}  // namespace

std::vector<Index> read_brain_region(const std::filesystem::path& path,
                                     const std::optional<std::string>& choice, Index vertex_count) {
  return files::naming_file(path, [&] {
    if (std::vector<double> points; files::inner_extension_of(path) == "label")
      return vertex_data::read_label_vertices(text_in(contents_of(path)), vertex_count, points);
    const VertexData data = io::read_data(path, vertex_count == max_vertices ? 0 : vertex_count);
    if (data.columns != 1)
      throw InputError(text("it has ", data.columns, " values for each vertex; a region has one"));
    const std::set<double> marks = marks_in(data, choice);
    std::vector<Index> vertices;
    for (Index vertex = 0; vertex < data.rows(); ++vertex) {
      if (!std::isnan(data.values[vertex]) && marks.count(data.values[vertex]) > 0)
        vertices.push_back(vertex);
    }
    return vertices;
  });
}

}  // namespace flo::detail
