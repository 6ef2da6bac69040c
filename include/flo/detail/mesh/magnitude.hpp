#pragma once

#include <cmath>
#include <vector>

#include "flo/detail/geometry/vec3.hpp"

namespace flo::detail {

/// Its binary exponent, but never so low that dividing by that power of two would overflow.
inline int magnitude(double size) { return size > 0 ? greater(std::ilogb(size), -1000) : 0; }

/// Of the largest coordinate of a referenced vertex.
inline int magnitude(const MeshView& mesh) {
  double largest = 0;
  for (std::ptrdiff_t triangle = 0; triangle < mesh.triangles.rows; ++triangle) {
    for (int corner = 0; corner < 3; ++corner) {
      const Vec3 p = row(mesh.positions, at(mesh.triangles, triangle, corner));
      largest = greater(greater(largest, std::abs(p.x)), greater(std::abs(p.y), std::abs(p.z)));
    }
  }
  return magnitude(largest);
}

/// The positions divided by 2^exponent. That rounds nothing, and keeps their products within range.
inline std::vector<Vec3> scaled_down(const View<const double>& positions, int exponent) {
  const double factor = std::ldexp(1.0, -exponent);
  std::vector<Vec3> points(positions.rows);
  for (std::ptrdiff_t v = 0; v < positions.rows; ++v) points[v] = factor * row(positions, v);
  return points;
}

}  // namespace flo::detail
