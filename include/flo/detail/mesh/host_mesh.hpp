#pragma once

#include <cstddef>
#include <vector>

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

inline View<const double> rows_of(const std::vector<Vec3>& points) {
  return {reinterpret_cast<const double*>(points.data()), static_cast<std::ptrdiff_t>(points.size())};
}

inline View<const Index> rows_of(const std::vector<Face>& faces) {
  return {reinterpret_cast<const Index*>(faces.data()), static_cast<std::ptrdiff_t>(faces.size())};
}

struct HostMesh {
  std::vector<Vec3> positions;
  std::vector<Face> faces;

  [[nodiscard]] MeshView view() const { return {rows_of(positions), rows_of(faces)}; }
};

/// A third of the area around each vertex.
inline std::vector<double> vertex_areas(const std::vector<Vec3>& positions, const std::vector<Face>& faces) {
  std::vector<double> areas(positions.size());
  for (const Face& face : faces) {
    const double third = norm(area_vector(edges_of(positions.data(), face))) / 3;
    for (const Index vertex : face.item) areas[vertex] += third;
  }
  return areas;
}

}  // namespace flo::detail
