// Bounds on what faces do during a straight move.
#pragma once

#include <cfloat>
#include <cmath>

#include "flo/detail/contact/locality.hpp"
#include "flo/detail/core/float4.hpp"
#include "flo/detail/proximity/cone.hpp"

namespace flo::detail {

/// What moves straight from within one box to within another stays within the boxes between them. So parts
/// that move together are not taken to meet, however far they go.
struct MovingBox {
  /// The high sides are negated, so that all grow alike.
  Float4 start_low;
  Float4 start_high;
  Float4 end_low;
  Float4 end_high;

  FLO_HD static MovingBox around(const Triple<Vec3>& start, const Triple<Vec3>& end, double margin) {
    const auto side = [&](const Triple<Vec3>& p, float sign) {
      const Float4 least =
          least_of(sign * narrowed(p[0]), least_of(sign * narrowed(p[1]), sign * narrowed(p[2])));
      // Outwards by more than floats round.
      return least + 4 * FLT_EPSILON * least_of(least, -1 * least) -
             Float4::all((1 + 4 * FLT_EPSILON) * static_cast<float>(margin));
    };
    return {side(start, 1), side(start, -1), side(end, 1), side(end, -1)};
  }

  /// Whether no side of one stays beyond the other all the way.
  [[nodiscard]] FLO_HD bool meets(const MovingBox& other) const {
    const Float4 ahead = least_of(start_low + other.start_high, end_low + other.end_high);
    const Float4 behind = least_of(other.start_low + start_high, other.end_low + end_high);
    return !(greater(largest_lane(ahead), largest_lane(behind)) > 0);
  }

  FLO_HD friend MovingBox operator+(const MovingBox& a, const MovingBox& b) {
    return {least_of(a.start_low, b.start_low), least_of(a.start_high, b.start_high),
            least_of(a.end_low, b.end_low), least_of(a.end_high, b.end_high)};
  }
};

struct Sweep {
  MovingBox box;
  Cone normals;
  Locality locality;
  /// A rim can meet any face, whichever way they look.
  bool has_rim;

  [[nodiscard]] FLO_HD bool may_touch(const Sweep& other) const {
    return box.meets(other.box) &&
           (normals.may_oppose(other.normals) || has_rim || other.has_rim || !locality.meets(other.locality));
  }

  FLO_HD friend Sweep operator+(const Sweep& a, const Sweep& b) {
    return {a.box + b.box, a.normals + b.normals, a.locality + b.locality, a.has_rim || b.has_rim};
  }
};

/// On a straight move a face's normal is a quadratic curve. This is the squared cosine of the largest angle
/// between an axis and its three control vectors, or 0 if that is not acute.
FLO_HD inline double least_squared_cosine_on_way(Vec3 axis, const Edges& start, const Edges& end) {
  const Triple<Vec3> controls{
      {cross(start[0], start[1]), cross(start[0], end[1]) + cross(end[0], start[1]), cross(end[0], end[1])}};
  double least_square = 1;
  for (int k = 0; k < 3; ++k) {
    const double along = dot(axis, controls[k]);
    if (!(along > 0)) return 0;
    least_square = lesser(least_square, along * along / dot(controls[k], controls[k]));
  }
  return least_square;
}

}  // namespace flo::detail
