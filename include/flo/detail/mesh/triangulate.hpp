#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "flo/detail/mesh/polygons.hpp"
#include "flo/detail/mesh/triangulate_ears.hpp"

namespace flo::detail::triangulation {

class Triangulator {
 public:
  Triangulator(const Coordinates& positions, const Polygons& polygons)
      : positions_(positions),
        polygons_(polygons),
        edges_(polygons.vertices.size() + polygons.triangle_count() - polygons.count()),
        clipper_(edges_) {
    for (Index face = 0; face < polygons.count(); ++face) {
      Index from = polygons.vertices[polygons.starts[face + 1] - 1];
      for (Index corner = polygons.starts[face]; corner < polygons.starts[face + 1]; ++corner) {
        edges_.take(from, polygons.vertices[corner], TakenEdges::everyone);
        from = polygons.vertices[corner];
      }
    }
  }

  void cut(Index face, std::vector<Index>& corners) {
    const Index first = polygons_.starts[face];
    const Index size = polygons_.size(face);
    const Index* vertices = &polygons_.vertices[first];
    const auto visit = [&](Index a, Index b, Index c) {
      corners.insert(corners.end(), {first + a, first + b, first + c});
    };
    if (size > 3) {
      flatten(face);
      if (!fan_covers_once() || !take_fan(vertices, size)) return clipper_.clip(points_, vertices, visit);
    }
    for (Index i = 2; i < size; ++i) visit(0, i - 1, i);
  }

 private:
  /// Projects the face along its normal, so that it turns left. Lengths that overflow become 0.
  void flatten(Index face) {
    const Vec3 normal = normalized(area_vector(positions_, polygons_, face));
    const Vec3 across = normalized(cross(normal, std::abs(normal.x) < 0.5 ? Vec3{1, 0, 0} : Vec3{0, 1, 0}));
    const Vec3 up = cross(normal, across);
    const Vec3 origin = point(positions_, polygons_.vertices[polygons_.starts[face]]);
    points_.clear();
    for (Index corner = polygons_.starts[face]; corner < polygons_.starts[face + 1]; ++corner) {
      const Vec3 offset = point(positions_, polygons_.vertices[corner]) - origin;
      const Point flat{dot(offset, across), dot(offset, up)};
      points_.push_back(std::isfinite(flat.x + flat.y) ? flat : Point{0, 0});
    }
  }

  [[nodiscard]] bool fan_covers_once() const {
    const Point apex = points_[0];
    for (std::size_t i = 2; i < points_.size(); ++i) {
      const Point b = points_[i - 1];
      const Point c = points_[i];
      const double sides = std::sqrt(squared_distance(apex, b) * squared_distance(apex, c));
      if (!(turn(apex, b, c) > straight_sine * sides)) return false;
    }
    return true;
  }

  bool take_fan(const Index* vertices, Index size) {
    const TakenEdges::Owner owner = TakenEdges::owner_of(vertices, size);
    for (Index i = 2; i + 1 < size; ++i) {
      if (!edges_.is_free(vertices[0], vertices[i], owner)) return false;
    }
    for (Index i = 2; i + 1 < size; ++i) edges_.take(vertices[0], vertices[i], owner);
    return true;
  }

  const Coordinates& positions_;
  const Polygons& polygons_;
  TakenEdges edges_;
  EarClipper clipper_;
  std::vector<Point> points_;
};

/// Three corners for each triangle: n - 2 triangles for each face of n corners, in order, with its winding.
/// A face becomes the fan from its first corner, unless that would fold, have a triangle without area, or
/// repeat an edge of the mesh.
inline std::vector<Index> triangulate(const Coordinates& positions, const Polygons& polygons) {
  std::vector<Index> corners;
  corners.reserve(3 * static_cast<std::size_t>(polygons.triangle_count()));
  Triangulator triangulator(positions, polygons);
  for (Index face = 0; face < polygons.count(); ++face) triangulator.cut(face, corners);
  return corners;
}

}  // namespace flo::detail::triangulation
