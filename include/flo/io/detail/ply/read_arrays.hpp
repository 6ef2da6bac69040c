#pragma once

// A PLY's properties as named arrays. The scalars name_0, name_1 and so on are the columns of one array, and
// a list on the faces is an array on their corners.

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flo/io/detail/ply/read.hpp"

namespace flo::detail::files {

struct PlyArray {
  Element element;
  std::string name;
  /// Of its properties, in their PLY element.
  std::vector<int> places;
};

inline std::size_t ply_element_of(const PlyHeader& header, Element element) {
  return element == Element::vertex ? header.vertex_element : header.face_element;
}

/// The places of a PLY element's properties that have a meaning of their own.
struct PlyMeanings {
  std::vector<int> geometry;
  std::vector<int> color;
  std::vector<int> uv;

  PlyMeanings(const PlyElement& rows, bool is_vertex) {
    const auto add = [](std::vector<int>& to, const auto& places) {
      std::copy_if(places.begin(), places.end(), std::back_inserter(to),
                   [](int place) { return place >= 0; });
    };
    if (all_found(rows.normal())) add(geometry, rows.normal());
    if (rows.has_color()) add(color, rows.color());
    if (is_vertex) {
      add(geometry, rows.coordinates());
      if (all_found(rows.uv())) add(uv, rows.uv());
    } else {
      add(geometry, std::array{rows.corner_vertices()});
      add(uv, std::array{rows.corner_uvs()});
    }
  }

  [[nodiscard]] bool has(int place) const {
    const auto in = [&](const std::vector<int>& places) {
      return std::count(places.begin(), places.end(), place) > 0;
    };
    return in(geometry) || in(color) || in(uv);
  }
};

/// All the other properties of one PLY element.
inline std::vector<PlyArray> ply_arrays(const PlyElement& rows, bool is_vertex) {
  const PlyMeanings meanings(rows, is_vertex);
  const auto count = static_cast<int>(rows.properties.size());
  std::vector<PlyArray> arrays;
  for (int place = 0; place < count; ++place) {
    if (meanings.has(place)) continue;
    const PlyProperty& first = rows.properties[place];
    const Element element = is_vertex ? Element::vertex : first.is_list ? Element::corner : Element::face;
    PlyArray& array = arrays.emplace_back(PlyArray{element, std::string(first.name), {place}});
    const std::string stem = array.name.substr(0, array.name.rfind('_'));
    const auto is_column = [&](int at, std::size_t column) {
      return at < count && !rows.properties[at].is_list &&
             rows.properties[at].name == stem + '_' + std::to_string(column);
    };
    if (stem.empty() || is_appearance(stem) || !is_column(place, 0)) continue;
    while (is_column(place + 1, array.places.size())) array.places.push_back(++place);
    if (array.places.size() > 1) array.name = stem;
  }
  return arrays;
}

/// Nothing, for a list whose length does not keep in step with the vertices or corners.
inline std::optional<NamedArray> read_ply_properties(const Source& source, const PlyHeader& header,
                                                     const PlyArray& wanted) {
  const std::size_t index = ply_element_of(header, wanted.element);
  const PlyElement& rows = header.elements[index];
  NamedArray array{wanted.element, wanted.name, {}, static_cast<int>(wanted.places.size())};
  array.is_integral = std::all_of(wanted.places.begin(), wanted.places.end(),
                                  [&](int place) { return is_integer(rows.properties[place].type); });
  bool is_regular = true;
  with_ply_cursor(header, source.bytes, header.size, source.bytes.size(), [&](auto& cursor) {
    for (std::size_t i = 0; i < index; ++i)
      read_ply_rows(cursor, header.elements[i], [](const auto& /*values*/) {});
    const auto take = [&](int place, const PlyProperty& property) {
      const double value = cursor.value(property.type);
      if (place >= wanted.places.front() && place <= wanted.places.back()) array.values.push_back(value);
    };
    for (Index row = 0; row < rows.count; ++row) {
      walk_ply_row(cursor, rows, row, take, [&](int place, const PlyProperty& list, Index size) {
        for (Index i = 0; i < size; ++i) take(place, list);
        if (place != wanted.places.front()) return;
        const std::int64_t share = wanted.element == Element::corner ? source.polygons.size(row) : 1;
        if (row == 0) array.columns = static_cast<int>(size / share);
        is_regular = is_regular && size > 0 && size == share * array.columns;
      });
    }
  });
  array.is_integral &=
      std::all_of(array.values.begin(), array.values.end(), [](double x) { return std::isfinite(x); });
  return is_regular ? std::optional(std::move(array)) : std::nullopt;
}

inline std::vector<std::string> ply_array_names(const Source& source, Element element) {
  const PlyHeader header = read_ply_header(Scanner(source.bytes));
  const PlyElement& rows = header.elements[ply_element_of(header, element)];
  std::vector<std::string> names;
  if (header.has_strips && element != Element::vertex) return names;
  for (const PlyArray& array : ply_arrays(rows, element == Element::vertex)) {
    if (array.element != element || is_appearance(array.name)) continue;
    if (!rows.properties[array.places[0]].is_list || read_ply_properties(source, header, array))
      names.push_back(array.name);
  }
  return names;
}

/// Any single scalar property is found too, in either case.
inline std::optional<NamedArray> read_ply_array(const Source& source, Element element,
                                                std::string_view name) {
  const PlyHeader header = read_ply_header(Scanner(source.bytes));
  if (header.has_strips && element != Element::vertex) return std::nullopt;
  const PlyElement& rows = header.elements[ply_element_of(header, element)];
  for (const PlyArray& array : ply_arrays(rows, element == Element::vertex)) {
    if (array.element == element && array.name == name) return read_ply_properties(source, header, array);
  }
  const int place = rows.find({name});
  if (place < 0 || element == Element::corner) return std::nullopt;
  return read_ply_properties(source, header, {element, std::string(name), {place}});
}

}  // namespace flo::detail::files
