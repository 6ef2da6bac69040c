#pragma once

#include <cfloat>
#include <cmath>

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

struct Box {
  Vec3 low;
  Vec3 high;

  // Halved first, so that the largest doubles do not overflow.
  [[nodiscard]] FLO_HD Vec3 centre() const { return 0.5 * low + 0.5 * high; }
  [[nodiscard]] FLO_HD Vec3 half() const { return 0.5 * high - 0.5 * low; }
  [[nodiscard]] FLO_HD double radius() const { return greater(half().x, greater(half().y, half().z)); }
  [[nodiscard]] FLO_HD bool meets(const Box& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y &&
           low.z <= other.high.z && other.low.z <= high.z;
  }

  [[nodiscard]] FLO_HD Box padded(double margin) const {
    return {low - Vec3{margin, margin, margin}, high + Vec3{margin, margin, margin}};
  }

  [[nodiscard]] FLO_HD double squared_distance(Vec3 p) const {
    const Vec3 gap{greater(0.0, greater(low.x - p.x, p.x - high.x)),
                   greater(0.0, greater(low.y - p.y, p.y - high.y)),
                   greater(0.0, greater(low.z - p.z, p.z - high.z))};
    return dot(gap, gap);
  }

  /// Whether the line through p may pass through it. The test errs towards yes, for coordinates near 1.
  [[nodiscard]] FLO_HD bool meets_line(Vec3 p, Vec3 direction) const {
    const Vec3 size = half();
    const Vec3 d{std::fabs(direction.x), std::fabs(direction.y), std::fabs(direction.z)};
    const Vec3 moment = cross(direction, centre() - p);
    constexpr double rounding = 1e-14;
    return std::fabs(moment.x) <= size.y * d.z + size.z * d.y + rounding &&
           std::fabs(moment.y) <= size.z * d.x + size.x * d.z + rounding &&
           std::fabs(moment.z) <= size.x * d.y + size.y * d.x + rounding;
  }
};

FLO_HD inline Box empty_box() { return {{DBL_MAX, DBL_MAX, DBL_MAX}, {-DBL_MAX, -DBL_MAX, -DBL_MAX}}; }

/// The box around both.
FLO_HD inline Box operator+(const Box& a, const Box& b) {
  return {{lesser(a.low.x, b.low.x), lesser(a.low.y, b.low.y), lesser(a.low.z, b.low.z)},
          {greater(a.high.x, b.high.x), greater(a.high.y, b.high.y), greater(a.high.z, b.high.z)}};
}

FLO_HD inline Box grown(const Box& box, Vec3 point) { return box + Box{point, point}; }

FLO_HD inline Box box_around(const Triple<Vec3>& corners) {
  return grown(grown({corners[0], corners[0]}, corners[1]), corners[2]);
}

}  // namespace flo::detail
