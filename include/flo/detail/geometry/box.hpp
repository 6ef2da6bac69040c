#pragma once

#include <cfloat>

#include "flo/detail/geometry/vec3.hpp"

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
};

inline constexpr Box empty_box{{DBL_MAX, DBL_MAX, DBL_MAX}, {-DBL_MAX, -DBL_MAX, -DBL_MAX}};

struct JoinBoxes {
  FLO_HD Box operator()(const Box& a, const Box& b) const {
    return {{lesser(a.low.x, b.low.x), lesser(a.low.y, b.low.y), lesser(a.low.z, b.low.z)},
            {greater(a.high.x, b.high.x), greater(a.high.y, b.high.y), greater(a.high.z, b.high.z)}};
  }
};

inline Box grown(const Box& box, Vec3 point) { return JoinBoxes{}(box, {point, point}); }

}  // namespace flo::detail
