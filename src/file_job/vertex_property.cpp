// Vertices that a PLY property marks: FILE.ply, FILE.ply:NAME or NAME, where NAME may be NAME=VALUE.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "flo/io/data_file.hpp"
#include "flo/io/detail/formats.hpp"
#include "message.hpp"
#include "number_files.hpp"
#include "vertex_files.hpp"

namespace flo::detail {
namespace {

bool holds_properties(const std::filesystem::path& path) {
  const files::Format* format = files::find_format_of(path);
  return format != nullptr && format->read_array != nullptr;
}

std::vector<std::string> property_names(const files::Source& source) {
  std::vector<std::string> names = files::own_array_names(source, Element::vertex);
  for (std::string& name : files::own_array_names(source, Element::face)) names.push_back(std::move(name));
  return names;
}

std::string offer_of_properties(const files::Source& source) {
  std::vector<std::string> names = property_names(source);
  std::transform(names.begin(), names.end(), names.begin(), printable);
  return names.empty() ? "it has none beside its mesh" : "it has " + files::listed(names);
}

std::string usual_property(const files::Source& source) {
  const std::vector<std::string> names = property_names(source);
  if (names.size() == 1) return names[0];
  for (const char* usual : {"region", "mask", "selected", "selection"}) {
    if (std::count(names.begin(), names.end(), usual) > 0) return usual;
  }
  throw InputError(text(source.name, ": name the property that marks the vertices, as in ", source.name,
                        ":NAME; ", offer_of_properties(source)));
}

std::optional<NamedArray> scalar_property(const files::Source& source, const std::string& choice) {
  for (const Element element : {Element::vertex, Element::face}) {
    std::optional<NamedArray> array =
        files::read_own_array(source, element, choice.substr(0, choice.find('=')));
    if (array && array->columns == 1) return array;
  }
  return std::nullopt;
}

/// The VALUE of NAME=VALUE, or else the property's one value other than 0.
double mark_of(const NamedArray& array, const std::string& choice, const std::string& file) {
  if (const std::size_t equals = choice.find('='); equals != std::string::npos) {
    if (const std::optional<double> value = files::to_number(choice.substr(equals + 1))) return *value;
    throw InputError(text(file, ": '", printable(choice), "' needs a number after the ="));
  }
  double mark = 0;
  for (const double value : array.values) {
    if (mark == 0) mark = value;
    if (value == 0 || value == mark) continue;
    throw InputError(text(file, ": the property '", printable(choice), "' is no mask, as it has ",
                          std::isnan(value) ? "a NaN" : text("both ", mark, " and ", value),
                          "; choose a value, as in ", printable(choice), "=1"));
  }
  return mark == 0 ? 1 : mark;
}

/// A face marks all of its vertices.
std::vector<Index> marked_by(const files::Source& source, const std::string& choice) {
  const std::optional<NamedArray> array = scalar_property(source, choice);
  if (!array) {
    throw InputError(text(source.name, ": there is no vertex or face property '",
                          printable(choice.substr(0, choice.find('='))), "'; ", offer_of_properties(source)));
  }
  const double mark = mark_of(*array, choice, source.name);
  const auto has_mark = [&](Index row) { return array->values[row] == mark; };
  std::vector<bool> is_marked(source.vertex_count());
  files::for_each_corner(source.polygons, [&](Index face, Index corner) {
    if (array->element == Element::face && has_mark(face)) is_marked[source.polygons.vertices[corner]] = true;
  });
  std::vector<Index> vertices;
  for (Index vertex = 0; vertex < source.vertex_count(); ++vertex) {
    if (array->element == Element::face ? is_marked[vertex] : has_mark(vertex)) vertices.push_back(vertex);
  }
  return vertices;
}

}  // namespace

std::optional<std::filesystem::path> file_of_property(const std::filesystem::path& name) {
  const std::string whole = name.string();
  const std::filesystem::path file = whole.substr(0, whole.rfind(':'));
  std::error_code absent;
  return file != name && !exists(name, absent) && (holds_properties(file) || io::is_data_file(file))
             ? std::optional(file)
             : std::nullopt;
}

std::vector<Index> read_vertices(const std::filesystem::path& name, const files::Source* mesh,
                                 Index vertex_count, const Warn& warn) {
  const std::optional<std::filesystem::path> file = file_of_property(name);
  const auto choice = file ? std::optional(name.string().substr(file->string().size() + 1)) : std::nullopt;
  if (io::is_data_file(file.value_or(name)))
    return read_brain_region(file.value_or(name), choice, vertex_count);
  if (!file && !holds_properties(name)) {
    std::error_code absent;
    const bool is_own = mesh != nullptr && !exists(name, absent) && scalar_property(*mesh, name.string());
    return is_own ? marked_by(*mesh, name.string()) : read_vertex_list(name, vertex_count, warn);
  }
  const files::Source source = files::read_source(file.value_or(name), 1);
  if (vertex_count != max_vertices && source.vertex_count() != vertex_count)
    throw InputError(
        text(source.name, ": it has ", source.vertex_count(), " vertices, but the mesh has ", vertex_count));
  return marked_by(source, choice ? *choice : usual_property(source));
}

}  // namespace flo::detail
