#pragma once

// Named arrays, between the triangles that callers see and the polygons that files hold.

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/conversion.hpp"
#include "flo/io/detail/scanner.hpp"
#include "flo/types/named_array.hpp"

namespace flo::detail::files {

/// The arrays that have been set since a file was read. One with no columns has been removed.
using ArrayChanges = std::vector<NamedArray>;

inline bool is_removed(const NamedArray& array) { return array.columns == 0; }
inline std::size_t rows_of(const NamedArray& array) { return array.values.size() / array.columns; }

/// Colours and texture coordinates, which most formats have a place for.
inline bool is_appearance(std::string_view name) { return name == "color" || name == "uv"; }

inline const NamedArray* find_array(const ArrayChanges& arrays, Element element, std::string_view name) {
  const auto found = std::find_if(arrays.begin(), arrays.end(), [&](const NamedArray& array) {
    return array.element == element && array.name == name;
  });
  return found == arrays.end() ? nullptr : &*found;
}

inline std::string title_of(const NamedArray& array) {
  constexpr std::array<const char*, 3> elements{"vertex", "face", "corner"};
  return std::string("the ") + elements.at(static_cast<std::size_t>(array.element)) + " array " +
         quote(array.name);
}

struct MeshCounts {
  std::size_t vertices;
  std::size_t faces;
  std::size_t triangles;

  [[nodiscard]] std::size_t of(Element element) const {
    return element == Element::vertex ? vertices : element == Element::face ? faces : 3 * triangles;
  }
  [[nodiscard]] bool fit(const NamedArray& array) const {
    return rows_of(array) == of(array.element) ||
           (array.element == Element::face && rows_of(array) == triangles);
  }
};

inline void check_appearance(const NamedArray& array) {
  if (array.name == "uv" && (array.element != Element::corner || array.columns != 2))
    throw InputError("\"uv\" is for texture coordinates; give two numbers for each corner of each triangle");
  if (array.name == "color" && (array.element == Element::corner || array.columns < 3 || array.columns > 4))
    throw InputError("\"color\" is for colours; give three or four numbers for each vertex or face");
  const double brightest = array.is_integral ? 255 : 1;
  const auto bad = std::find_if(array.values.begin(), array.values.end(), [&](double value) {
    return array.name == "uv" ? !std::isfinite(value) : !(value >= 0 && value <= brightest);
  });
  if (bad == array.values.end()) return;
  throw InputError(
      "row " + std::to_string((bad - array.values.begin()) / array.columns) + " of " + title_of(array) +
      (array.name == "uv" ? " is not finite" : " is not from 0 to 1, or in integers from 0 to 255"));
}

inline bool breaks_word(unsigned char c) { return c <= ' ' || c == 0x7f || c == '#' || c == '\\'; }

inline void check_array(const NamedArray& array, const MeshCounts& counts) {
  if (array.name.empty() || std::any_of(array.name.begin(), array.name.end(), breaks_word))
    throw InputError(title_of(array) + " needs a name of one word, without # or \\");
  if (array.columns < 1 || array.values.size() % array.columns != 0 || !counts.fit(array)) {
    throw InputError(title_of(array) + " needs " + std::to_string(counts.of(array.element)) +
                     " rows, but has " + std::to_string(array.values.size()) + " values in " +
                     counted(array.columns, "column", "columns"));
  }
  if (is_appearance(array.name)) check_appearance(array);
}

/// With a row for each of the file's polygons, or of their corners. The first triangle at each decides.
inline NamedArray as_stored(const NamedArray& array, const Source& source, Warnings& warnings) {
  const Polygons& polygons = source.polygons;
  const bool is_on_faces = array.element == Element::face;
  const auto rows = static_cast<std::size_t>(is_on_faces ? polygons.count() : polygons.corner_count());
  if (array.element == Element::vertex || polygons.all_triangles() || rows == rows_of(array)) return array;
  NamedArray stored{array.element, array.name, std::vector<double>(rows * array.columns), array.columns,
                    array.is_integral};
  const auto rows_at = [&](auto& values, Index row) {
    return values.data() + std::size_t{1} * row * array.columns;
  };
  const auto place = [&](Index row) {
    return is_on_faces ? source.face_of(row) : source.corner(row / 3, row % 3);
  };
  bool differs = false;
  for (auto row = static_cast<Index>(rows_of(array)); row-- > 0;)
    std::copy_n(rows_at(array.values, row), array.columns, rows_at(stored.values, place(row)));
  for (Index row = 0; row < static_cast<Index>(rows_of(array)) && !differs; ++row) {
    differs = !std::equal(rows_at(array.values, row), rows_at(array.values, row + 1),
                          rows_at(stored.values, place(row)),
                          [](double a, double b) { return a == b || bits_of(a) == bits_of(b); });
  }
  if (differs)
    warnings.push_back(title_of(array) +
                       " differs between the triangles of a polygon; the first one's values are written");
  return stored;
}

/// From a row for each corner of the file's polygons to one for each corner of the triangles.
inline NamedArray on_triangle_corners(NamedArray array, const Source& source) {
  if (source.polygons.all_triangles()) return array;
  std::vector<double> values;
  for (const Index corner : source.triangle_corners) {
    const double* row = array.values.data() + std::size_t{1} * corner * array.columns;
    values.insert(values.end(), row, row + array.columns);
  }
  array.values = std::move(values);
  return array;
}

inline std::vector<std::string> appearance_names(const Source& source, Element element) {
  if (element == Element::corner) return std::vector<std::string>(source.uvs.empty() ? 0 : 1, "uv");
  const std::vector<Color>& colors = element == Element::vertex ? source.vertex_colors : source.face_colors;
  return std::vector<std::string>(colors.empty() ? 0 : 1, "color");
}

/// As stored. The source must have it.
inline NamedArray read_appearance(const Source& source, Element element) {
  NamedArray array{
      element, element == Element::corner ? "uv" : "color", {}, element == Element::corner ? 2 : 4};
  const auto append = [&](const auto& row) {
    array.values.insert(array.values.end(), row.begin(), row.end());
  };
  if (element == Element::corner) {
    for (Index corner = 0; corner < source.polygons.corner_count(); ++corner) append(uv_at(source, corner));
  } else {
    for (const Color& color : element == Element::vertex ? source.vertex_colors : source.face_colors)
      append(color);
  }
  return array;
}

/// Gives the source the colours or texture coordinates of a stored array. Equal coordinates are shared.
inline void apply_appearance(const NamedArray& array, Source& source) {
  if (array.element == Element::corner) {
    source.uvs = {Element::corner, {}, {}};
    std::map<Uv, Index> places;
    for (std::size_t i = 0; i < array.values.size(); i += 2) {
      const auto [place, is_new] =
          places.emplace(Uv{array.values[i], array.values[i + 1]}, static_cast<Index>(places.size()));
      if (is_new) source.uvs.values.push_back(place->first);
      source.uvs.of_corner.push_back(place->second);
    }
    return;
  }
  std::vector<Color>& colors = array.element == Element::vertex ? source.vertex_colors : source.face_colors;
  colors.assign(is_removed(array) ? 0 : rows_of(array), {1, 1, 1, 1});
  for (std::size_t i = 0; i < array.values.size(); ++i) {
    colors[i / array.columns][i % array.columns] =
        static_cast<float>(array.values[i] / (array.is_integral ? 255 : 1));
  }
}

}  // namespace flo::detail::files
