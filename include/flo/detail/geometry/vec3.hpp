#pragma once

#include "flo/types/vector3.hpp"

namespace flo::detail {

// Other overloads in this namespace would hide them.
using flo::dot;
using flo::norm;
using flo::normalized;
using flo::Vec3;

FLO_HD inline bool coincide(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

FLO_HD inline Vec3 unit_vector(int axis) {
  return {axis == 0 ? 1.0 : 0, axis == 1 ? 1.0 : 0, axis == 2 ? 1.0 : 0};
}

FLO_HD inline Vec3 row(const View<const double>& view, std::ptrdiff_t i) {
  return {at(view, i, 0), at(view, i, 1), at(view, i, 2)};
}

}  // namespace flo::detail
