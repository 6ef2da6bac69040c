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

}  // namespace flo::detail
