#pragma once

#include <cmath>
#include <vector>

#include "flo/detail/solver/jacobi.hpp"

namespace flo::detail {

/// The centre of the sphere that best fits these vertices, in the algebraic least-squares sense. Where they
/// are flat, and so leave it open along some direction, it stays level with their centroid.
inline Vec3 fitted_centre(const std::vector<Index>& vertices, const std::vector<Vec3>& points,
                          Vec3 centroid) {
  Triple<Vec3> spread{};
  Vec3 moment{0, 0, 0};
  for (const Index v : vertices) {
    const Vec3 arm = points[v] - centroid;
    moment += (dot(arm, arm) / 2) * arm;
    spread = {{spread[0] + arm.x * arm, spread[1] + arm.y * arm, spread[2] + arm.z * arm}};
  }
  const auto [values, axes] = eigenpairs(spread);
  Vec3 centre = centroid;
  for (int k = 0; k < 3; ++k) {
    if (values[k] > 1e-14 * (values[0] + values[1] + values[2]))
      centre += (dot(moment, axes[k]) / values[k]) * axes[k];
  }
  return centre;
}

/// The largest difference between a vertex's distance from the centre and the mean, as a share of the mean.
inline double off_sphere(const std::vector<Index>& vertices, const std::vector<Vec3>& points, Vec3 centre) {
  double mean = 0;
  for (const Index v : vertices) mean += norm(points[v] - centre) / static_cast<double>(vertices.size());
  if (mean == 0) return 1;
  double largest = 0;
  for (const Index v : vertices) largest = greater(largest, std::abs(norm(points[v] - centre) / mean - 1));
  return largest;
}

}  // namespace flo::detail
