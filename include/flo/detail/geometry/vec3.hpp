#pragma once

#include <cmath>

#include "flo/detail/core/portable.hpp"

namespace flo::detail {

struct Vec3 {
  double x, y, z;
};

FLO_HD inline Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
FLO_HD inline Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
FLO_HD inline Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
FLO_HD inline Vec3 operator*(double s, Vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
FLO_HD inline Vec3& operator+=(Vec3& a, Vec3 b) { return a = a + b; }
FLO_HD inline Vec3& operator-=(Vec3& a, Vec3 b) { return a = a - b; }

FLO_HD inline bool coincide(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

FLO_HD inline double dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FLO_HD inline double norm(Vec3 a) { return std::sqrt(dot(a, a)); }
FLO_HD inline Vec3 cross(Vec3 a, Vec3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// The zero vector stays zero.
FLO_HD inline Vec3 normalized(Vec3 a) {
  const double length = norm(a);
  return (length > 0 ? 1 / length : 0) * a;
}

FLO_HD inline Vec3 row(const View<const double>& view, std::ptrdiff_t i) {
  return {at(view, i, 0), at(view, i, 1), at(view, i, 2)};
}

}  // namespace flo::detail
