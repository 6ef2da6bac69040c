#pragma once

// From a dataset to flo's own view of a mesh file.

#include <cmath>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "dataset.hpp"
#include "flo/io/detail/format.hpp"
#include "flo/io/detail/strip.hpp"

namespace flo::detail::vtk {

inline const Dataset& dataset_of(const files::Source& source) {
  return *static_cast<const Dataset*>(source.parsed.get());
}

inline bool is_normals(const DataArray& array) {
  return array.role == "Normals" && array.columns == 3 && array.is_real();
}
inline bool is_uvs(const DataArray& array) {
  return array.role == "TCoords" && array.columns == 2 && array.is_real();
}

/// Leaves only polygons, points and lines, so that each face is one cell.
inline void cut_strips(Dataset& data) {
  const Cells& cells = data.cells;
  if (std::none_of(cells.types.begin(), cells.types.end(),
                   [](auto type) { return type == strip || type == pixel; }))
    return;
  Cells cut;
  std::vector<Index> sources;
  for (Index cell = 0; cell < cells.count(); ++cell) {
    std::vector<Index> own(cells.points.begin() + cells.starts[cell],
                           cells.points.begin() + cells.starts[cell + 1]);
    if (cells.types[cell] == strip) {
      std::vector<Index> corners;
      files::Strip walk;
      for (const Index point : own) walk.add(point, corners);
      for (std::size_t k = 0; k < corners.size(); k += 3)
        cut.add(triangle, corners.data() + k, corners.data() + k + 3);
    } else {
      const bool is_pixel = cells.types[cell] == pixel;
      if (is_pixel && own.size() == 4) std::swap(own[2], own[3]);
      cut.add(is_pixel ? std::uint8_t{quad} : cells.types[cell], own.data(), own.data() + own.size());
    }
    sources.resize(cut.count(), cell);
  }
  data.replace_cells(std::move(cut), sources);
}

inline std::vector<Vec3> vectors_in(const DataArray& array) {
  const std::vector<double> values = array.numbers();
  std::vector<Vec3> vectors;
  for (std::size_t k = 0; k < values.size(); k += 3)
    vectors.push_back({values[k], values[k + 1], values[k + 2]});
  return vectors;
}

inline std::vector<files::Color> colors_in(const DataArray& array) {
  const std::vector<double> values = array.numbers();
  std::vector<files::Color> colors(array.rows(), {1, 1, 1, 1});
  for (std::size_t k = 0; k < values.size(); ++k)
    colors[k / array.columns].at(k % array.columns) = static_cast<float>(values[k] / 255);
  return colors;
}

inline void take_geometry(const Dataset& data, const std::vector<Index>& faces, files::Source& source) {
  const std::vector<double> coordinates = data.points.numbers();
  source.positions = Coordinates::Map(coordinates.data(), static_cast<Index>(data.points.rows()), 3);
  for (std::size_t k = 0; k < coordinates.size(); ++k) {
    if (!std::isfinite(coordinates[k]))
      throw InputError(text("point ", k / 3, " is not finite; mend or remove it"));
  }
  Cells polygons = data.cells.at(faces);
  for (Index face = 0; face < polygons.count(); ++face) {
    const Index size = polygons.starts[face + 1] - polygons.starts[face];
    if (size < 3) throw InputError(text("cell ", faces[face], ": ", files::too_few_corners(size)));
  }
  source.polygons = {std::move(polygons.starts), std::move(polygons.points)};
  files::check_limit(source.polygons.triangle_count(), max_triangles, "triangles");
  if (source.polygons.count() < data.cells.count())
    source.own_content.emplace_back("the lines and single points");
}

inline void take(Dataset data, files::Source& source) {
  cut_strips(data);
  if (!data.is_grid) data.sort_cells();
  const std::vector<Index> faces = data.cells.in_list(polygon);
  take_geometry(data, faces, source);
  bool has_more = false;
  for (const DataArray& array : data.point_data) {
    if (is_normals(array)) source.normals.values = vectors_in(array);
    if (array.is_colors()) source.vertex_colors = colors_in(array);
    const std::vector<double> uvs = is_uvs(array) ? array.numbers() : std::vector<double>();
    const auto finite = [](double value) { return std::isfinite(value) ? value : 0; };
    for (std::size_t k = 0; k < uvs.size(); k += 2)
      source.uvs.values.push_back({finite(uvs[k]), finite(uvs[k + 1])});
    has_more = has_more || array.type == Scalar::string;
  }
  for (const DataArray& array : data.cell_data) {
    if (is_normals(array)) source.face_normals.values = vectors_in(array.at_rows(faces));
    if (array.is_colors()) source.face_colors = colors_in(array.at_rows(faces));
    has_more = has_more || array.type == Scalar::string;
  }
  for (const DataArray& array : data.field_data) {
    // 3D Slicer's.
    const bool is_space = array.name == "SPACE" && array.strings.size() == 1;
    if (is_space) source.space = files::space_named_in("SPACE=" + array.strings[0]);
    has_more = has_more || !is_space;
  }
  if (has_more) source.own_content.emplace_back("the field data and arrays of text");
  source.parsed = std::make_shared<const Dataset>(std::move(data));
}

/// The name by which flo knows each array: one word, or empty for one that is not offered as numbers.
inline std::vector<std::string> names_of(const std::vector<DataArray>& arrays, Element element) {
  std::set<std::string> taken{"", "color", "uv"};
  std::vector<std::string> names;
  for (const DataArray& array : arrays) {
    std::string& name = names.emplace_back();
    if (array.type == Scalar::string || is_normals(array) || array.is_colors() ||
        (is_uvs(array) && element == Element::vertex))
      continue;
    name = array.name;
    std::replace_if(name.begin(), name.end(), files::breaks_word, '_');
    if (taken.count(name) > 0) name += text('_', names.size());
    while (!taken.insert(name).second) name += '_';
  }
  return names;
}

inline std::vector<std::string> array_names(const files::Source& source, Element element) {
  if (element == Element::corner) return {};
  const Dataset& data = dataset_of(source);
  std::vector<std::string> names =
      names_of(element == Element::vertex ? data.point_data : data.cell_data, element);
  names.erase(std::remove(names.begin(), names.end(), ""), names.end());
  return names;
}

inline std::optional<NamedArray> read_array(const files::Source& source, Element element,
                                            std::string_view name) {
  const Dataset& data = dataset_of(source);
  const std::vector<DataArray>& arrays = element == Element::vertex ? data.point_data : data.cell_data;
  const std::vector<std::string> names = names_of(arrays, element);
  const auto found = std::find(names.begin(), names.end(), name);
  if (element == Element::corner || name.empty() || found == names.end()) return std::nullopt;
  const DataArray& array = arrays[found - names.begin()];
  return NamedArray{
      element, *found,
      (element == Element::vertex ? array : array.at_rows(data.cells.in_list(polygon))).numbers(),
      static_cast<int>(array.columns), !array.is_real()};
}

}  // namespace flo::detail::vtk
