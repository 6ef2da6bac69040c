// The barrier of Li and others ("Incremental Potential Contact", 2020, equations 6 and 24), without
// dimension.
#pragma once

#include <cmath>

#include "flo/detail/contact/primitives.hpp"

namespace flo::detail {

/// -(1 - s)^2 log s and its derivatives, where s is the distance over the reach, from 0 to 1.
struct Barrier {
  double value;
  double slope;
  double curvature;

  FLO_HD explicit Barrier(double s) {
    const double depth = 1 - s;
    const double logarithm = std::log(s);
    value = -depth * depth * logarithm;
    slope = depth * (2 * logarithm - depth / s);
    curvature = depth / s * (4 + depth / s) - 2 * logarithm;
  }
};

/// Returns a pair's energy, and sets its gradient by each vertex.
FLO_HD inline double repulsion(const ContactPair& pair, const Vec3* x, Four<Vec3>& gradient) {
  // Of the reach to the fourth power: edges fade out under about 3 degrees.
  constexpr double parallel_below = 0.5;
  const Four<Vec3> p = pair.points(x);
  const Gap gap = pair.gap(p);
  const double reach = pair.reach;
  const double distance = norm(gap.vector);
  gradient = {};
  if (!(distance < reach && distance > 0)) return 0;
  const Barrier barrier(distance / reach);
  // The distance of parallel edges has a kink. There the vertices keep them apart.
  const Vec3 first = p[1] - p[0];
  const Vec3 second = p[3] - p[2];
  const Vec3 normal = cross(first, second);
  const double per_skew = 1 / (parallel_below * reach * reach * reach * reach);
  const double skew = pair.first_size == 1 ? 1 : lesser(per_skew * dot(normal, normal), 1.0);
  const double share = skew * (2 - skew);
  for (int k = 0; k < 4; ++k)
    gradient[k] = (share * barrier.slope * gap.weights[k] / (reach * distance)) * gap.vector;
  const Vec3 by_normal = (4 * barrier.value * (1 - skew) * per_skew) * normal;
  gradient[0] -= cross(second, by_normal), gradient[1] += cross(second, by_normal);
  gradient[2] -= cross(by_normal, first), gradient[3] += cross(by_normal, first);
  return share * barrier.value;
}

}  // namespace flo::detail
