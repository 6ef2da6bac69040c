#pragma once

// Whether a map to the sphere is one to one.

#include <cmath>

#include "flo/detail/map/energy.hpp"

namespace flo::detail::spherical {

/// Flipped, collapsed, or well under the floor. `times` is as for `is_upright`.
FLO_HD inline bool is_flawed(const Vec3* x, Face face, double floor, double times = 100) {
  const double det = turn(x[face[0]], x[face[1]], x[face[2]]);
  return !is_upright(det, squared_lengths(edges_of(x, face)), times) || det < 0.1 * floor;
}

/// Sums over faces.
struct Coverage {
  Index flawed;
  double solid_angle;

  /// Upright faces can still wrap the sphere twice.
  [[nodiscard]] bool is_sound() const { return flawed == 0 && std::abs(solid_angle - 4 * pi) < pi; }
};

FLO_HD inline Coverage operator+(Coverage a, Coverage b) {
  return {a.flawed + b.flawed, a.solid_angle + b.solid_angle};
}

FLO_HD inline Coverage coverage_of(const Vec3* x, Face face, double floor, double times = 100) {
  const Vec3 a = x[face[0]];
  const Vec3 b = x[face[1]];
  const Vec3 c = x[face[2]];
  const double det = turn(a, b, c);
  const double spread = 1 + dot(a, b) + dot(b, c) + dot(c, a);
  return {is_flawed(x, face, floor, times) ? 1 : 0,
          spread > 3.9 ? 2 * det / spread : 2 * std::atan2(det, spread)};
}

}  // namespace flo::detail::spherical
