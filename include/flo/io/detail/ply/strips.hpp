#pragma once

// The element "tristrips", which has lists of vertices in which -1 starts a new strip.

#include <string>
#include <vector>

#include "flo/io/detail/output.hpp"
#include "flo/io/detail/ply/rows.hpp"
#include "flo/io/detail/strip.hpp"

namespace flo::detail::files {

template <class Cursor>
Index checked_ply_index(const Cursor& cursor, double vertex, Index vertex_count) {
  if (vertex >= 0 && vertex < vertex_count && static_cast<Index>(vertex) == vertex)
    return static_cast<Index>(vertex);
  cursor.fail(index_out_of_range(std::string(Buffer().number(vertex).bytes()), vertex_count));
}

template <class Cursor>
void read_ply_strips(Cursor& cursor, const PlyElement& element, Index vertex_count,
                     std::vector<Index>& corners) {
  const int indices = element.corner_vertices();
  if (indices < 0) throw InputError("the \"tristrips\" element has no list property \"vertex_indices\"");
  const auto on_scalar = [&](int /*place*/, const PlyProperty& scalar) { cursor.value(scalar.type); };
  const auto on_list = [&](int place, const PlyProperty& list, Index size) {
    if (place != indices) return pass_ply_list(cursor, list, size);
    Strip strip;
    for (Index i = 0; i < size; ++i) {
      const double vertex = cursor.needed_value(list.type);
      if (vertex == -1 || vertex == UINT32_MAX) {
        strip = {};
      } else {
        strip.add(checked_ply_index(cursor, vertex, vertex_count), corners);
      }
    }
    check_limit(static_cast<std::int64_t>(corners.size() / 3), max_triangles, "triangles");
  };
  for (std::int64_t row = 0; row < element.count; ++row)
    walk_ply_row(cursor, element, row, on_scalar, on_list);
}

/// They follow the file's other faces, and have none of their properties.
inline void add_strip_triangles(Source& source, const std::vector<Index>& corners) {
  Polygons& polygons = source.polygons;
  check_limit(polygons.triangle_count() + static_cast<std::int64_t>(corners.size() / 3), max_triangles,
              "triangles");
  for (auto first = corners.begin(); first != corners.end(); first += 3) {
    polygons.vertices.insert(polygons.vertices.end(), first, first + 3);
    polygons.starts.push_back(polygons.corner_count());
  }
  if (!source.face_normals.empty()) source.face_normals.values.resize(polygons.count());
  if (source.uvs.binding == Element::corner) source.uvs.of_corner.resize(polygons.corner_count(), -1);
}

}  // namespace flo::detail::files
