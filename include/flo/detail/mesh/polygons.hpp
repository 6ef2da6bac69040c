#pragma once

#include <vector>

#include "flo/detail/geometry/vec3.hpp"
#include "flo/detail/mesh/coordinates.hpp"

namespace flo::detail::triangulation {

/// Faces of three or more corners each.
struct Polygons {
  /// Face f has the corners from starts[f] up to starts[f + 1].
  std::vector<Index> starts{0};
  /// The vertex at each corner.
  std::vector<Index> vertices;

  [[nodiscard]] Index count() const { return static_cast<Index>(starts.size()) - 1; }
  [[nodiscard]] Index corner_count() const { return static_cast<Index>(vertices.size()); }
  [[nodiscard]] Index size(Index face) const { return starts[face + 1] - starts[face]; }
  [[nodiscard]] Index triangle_count() const { return corner_count() - 2 * count(); }
  [[nodiscard]] bool all_triangles() const { return triangle_count() == count(); }

  /// Makes a triangle of every three of `vertices`.
  void group_in_threes() {
    starts.resize(vertices.size() / 3 + 1);
    for (Index face = 0; face <= count(); ++face) starts[face] = 3 * face;
  }
};

inline Vec3 point(const Coordinates& positions, Index vertex) {
  return {positions(vertex, 0), positions(vertex, 1), positions(vertex, 2)};
}

/// Normal to the face, and twice as long as its area.
inline Vec3 area_vector(const Coordinates& positions, const Polygons& polygons, Index face) {
  const Index* vertices = &polygons.vertices[polygons.starts[face]];
  const Vec3 apex = point(positions, vertices[0]);
  Vec3 sum{0, 0, 0};
  for (Index i = 2; i < polygons.size(face); ++i) {
    sum += cross(point(positions, vertices[i - 1]) - apex, point(positions, vertices[i]) - apex);
  }
  return sum;
}

}  // namespace flo::detail::triangulation
