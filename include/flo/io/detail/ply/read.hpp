#pragma once

#include <array>
#include <cmath>
#include <string>
#include <type_traits>
#include <vector>

#include "flo/io/detail/ply/strips.hpp"

namespace flo::detail::files {

/// Collects the normals and colours that vertices and faces alike may have.
class PlyShading {
 public:
  PlyShading(const PlyElement& element, Attribute<Vec3>& normals, std::vector<Color>& colors,
             Warnings& warnings)
      : element_(element),
        normal_(element.normal()),
        color_(element.color()),
        has_normals_(all_found(normal_)),
        has_colors_(element.has_color()),
        normals_(normals.values),
        colors_(colors) {
    const auto is_whole = [&](int place) { return is_integer(element.properties[place].type); };
    if (has_normals_ && std::any_of(normal_.begin(), normal_.end(), is_whole)) {
      has_normals_ = false;
      warnings.emplace_back("the normals are stored as integers, and will not be updated");
    }
  }

  void add(const std::vector<double>& row) {
    if (has_normals_) normals_.push_back({row[normal_[0]], row[normal_[1]], row[normal_[2]]});
    if (!has_colors_) return;
    Color& color = colors_.emplace_back(no_color);
    for (int k = 0; k < 4; ++k) {
      if (color_[k] >= 0)
        color[k] = color_channel(row[color_[k]] / full_scale(element_.properties[color_[k]].type));
    }
  }

 private:
  static double full_scale(PlyType type) {
    if (type == PlyType::uint16) return 65535;
    return is_integer(type) ? 255 : 1;
  }

  const PlyElement& element_;
  std::array<int, 3> normal_;
  std::array<int, 4> color_;
  bool has_normals_;
  bool has_colors_;
  std::vector<Vec3>& normals_;
  std::vector<Color>& colors_;
};

template <class Cursor>
double require_finite(const Cursor& cursor, double value, const PlyProperty& property) {
  if (std::isfinite(value)) return value;
  cursor.fail(quote(property.name) + " is " + std::to_string(value) +
              ", not a finite number; mend or remove it");
}

template <class Cursor>
void read_ply_vertices(Source& source, const PlyHeader& header, Cursor& cursor) {
  const PlyElement& element = header.elements[header.vertex_element];
  const std::array<int, 3> xyz = element.coordinates();
  const std::array<int, 2> uv = element.uv();
  PlyShading shading(element, source.normals, source.vertex_colors, source.warnings);
  std::vector<double> row(element.properties.size());
  const bool has_uvs = all_found(uv) && source.uvs.empty();
  source.positions.resize(element.count, 3);
  for (Index vertex = 0; vertex < element.count; ++vertex) {
    const std::size_t begin = cursor.offset();
    read_ply_scalars(cursor, element, vertex, row, xyz);
    for (int k = 0; k < 3; ++k)
      source.positions(vertex, k) = require_finite(cursor, row[xyz[k]], element.properties[xyz[k]]);
    if (has_uvs) source.uvs.values.push_back({row[uv[0]], row[uv[1]]});
    shading.add(row);
    source.add_row(vertex, begin, cursor.offset(), header.vertex_element);
  }
}

template <class Cursor>
void read_ply_corners(Polygons& polygons, Cursor& cursor, PlyType type, Index size, Index vertex_count) {
  if (size < 3) cursor.fail(too_few_corners(size));
  check_room_for_face(polygons, size);
  for (Index k = 0; k < size; ++k)
    polygons.vertices.push_back(checked_ply_index(cursor, cursor.needed_value(type), vertex_count));
  polygons.starts.push_back(polygons.corner_count());
}

/// Gives the last face its texture coordinates, if the list has two for each corner.
inline void add_corner_uvs(Attribute<Uv>& uvs, const std::vector<double>& list, Index corners) {
  const bool fits = list.size() == 2 * static_cast<std::size_t>(corners);
  for (std::size_t k = 0; k < static_cast<std::size_t>(corners); ++k) {
    uvs.of_corner.push_back(fits ? static_cast<Index>(uvs.values.size()) : -1);
    if (fits) uvs.values.push_back({list[2 * k], list[2 * k + 1]});
  }
}

/// Most large files hold nothing but triangles of a one-byte count and four-byte indices. Reads such rows for
/// as long as they last and are sound, and leaves the others, and all errors, to the general reader.
inline void read_plain_triangles(Polygons& polygons, PlyBinaryCursor& cursor, const PlyElement& faces,
                                 Index vertex_count) {
  const PlyProperty& list = faces.properties[0];
  const bool has_plain_indices = list.type == PlyType::int32 || list.type == PlyType::uint32;
  if (faces.properties.size() != 1 || size_of(list.count_type) != 1 || !has_plain_indices) return;
  constexpr std::size_t row_bytes = 1 + 3 * sizeof(Index);
  const std::size_t most = std::min<std::size_t>(faces.count, cursor.remaining() / row_bytes);
  polygons.vertices.resize(3 * most);
  std::size_t rows = 0;
  for (const char* row = cursor.position(); rows < most && *row == 3; ++rows, row += row_bytes) {
    std::uint32_t largest = 0;
    for (std::size_t k = 0; k < 3; ++k) {
      const auto vertex = load<std::uint32_t>(row + 1 + k * sizeof(Index), cursor.order());
      polygons.vertices[3 * rows + k] = static_cast<Index>(vertex);
      largest = std::max(largest, vertex);
    }
    if (largest >= static_cast<std::uint32_t>(vertex_count)) break;
  }
  polygons.vertices.resize(3 * rows);
  polygons.group_in_threes();
  cursor.advance(rows * row_bytes);
}

template <class Cursor>
void read_ply_faces(Source& source, const PlyHeader& header, Cursor& cursor) {
  const PlyElement& element = header.elements[header.face_element];
  const int indices = element.corner_vertices();
  if (indices < 0) throw InputError("the \"face\" element has no list property \"vertex_indices\"");
  const int texture = element.corner_uvs();
  const auto vertex_count = static_cast<Index>(header.elements[header.vertex_element].count);
  PlyShading shading(element, source.face_normals, source.face_colors, source.warnings);
  std::vector<double> row(element.properties.size());
  std::vector<double> uv_list;
  Attribute<Uv> uvs{Element::corner, {}, {}};
  const auto on_scalar = [&](int place, const PlyProperty& scalar) {
    row[place] = cursor.value(scalar.type);
  };
  const auto on_list = [&](int place, const PlyProperty& list, Index size) {
    if (place == indices) return read_ply_corners(source.polygons, cursor, list.type, size, vertex_count);
    if (place != texture) return pass_ply_list(cursor, list, size);
    uv_list.clear();
    for (Index i = 0; i < size; ++i) uv_list.push_back(cursor.value(list.type));
  };
  source.polygons.starts.reserve(element.count + 1);
  source.polygons.vertices.reserve(std::min<std::size_t>(3 * element.count, cursor.remaining()));
  if constexpr (std::is_same_v<Cursor, PlyBinaryCursor>) {
    read_plain_triangles(source.polygons, cursor, element, vertex_count);
  }
  for (Index face = source.polygons.count(); face < element.count; ++face) {
    const std::size_t begin = cursor.offset();
    walk_ply_row(cursor, element, face, on_scalar, on_list);
    if (texture >= 0) add_corner_uvs(uvs, uv_list, source.polygons.size(face));
    shading.add(row);
    if (!source.face_normals.empty()) source.add_row(face, begin, cursor.offset(), header.face_element);
  }
  if (!uvs.empty()) source.uvs = std::move(uvs);
}

/// Calls visit(values) with the scalars of each row.
template <class Cursor, class Visit>
void read_ply_rows(Cursor& cursor, const PlyElement& element, const Visit& visit) {
  std::vector<double> values(element.properties.size());
  for (std::int64_t row = 0; row < element.count && !values.empty(); ++row) {
    read_ply_scalars(cursor, element, row, values);
    visit(values);
  }
}

inline void read_ply(Source& source) {
  const PlyHeader header = read_ply_header(Scanner(source.bytes));
  if (!all_found(header.elements[header.vertex_element].coordinates())) {
    throw InputError("the \"vertex\" element lacks one of the properties x, y and z");
  }
  check_ply_size(header, source.bytes.size());
  const auto vertex_count = static_cast<Index>(header.elements[header.vertex_element].count);
  std::vector<Index> strip_corners;
  with_ply_cursor(header, source.bytes, header.size, source.bytes.size(), [&](auto& cursor) {
    for (std::size_t i = 0; i < header.elements.size(); ++i) {
      if (i == header.vertex_element) {
        read_ply_vertices(source, header, cursor);
      } else if (header.has_strips && header.elements[i].holds_strips()) {
        read_ply_strips(cursor, header.elements[i], vertex_count, strip_corners);
      } else if (i == header.face_element) {
        read_ply_faces(source, header, cursor);
      } else {
        read_ply_rows(cursor, header.elements[i], [](const std::vector<double>&) {});
      }
    }
    cursor.report_flaws(source);
    constexpr std::string_view padding("\r\n\0", 3);
    if (cursor.more() && source.bytes.find_first_not_of(padding, cursor.offset()) != std::string::npos) {
      source.warnings.emplace_back("there is more after the last element; check the header's counts");
    }
  });
  add_strip_triangles(source, strip_corners);
  zero_unsound_uvs(source);
}

}  // namespace flo::detail::files
