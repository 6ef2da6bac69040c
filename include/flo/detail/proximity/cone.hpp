// Bounds on normals (Volino and Magnenat-Thalmann 1994; Provot 1997).
#pragma once

#include <cmath>

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

/// The directions within an angle of an axis. From a right angle on it holds them all.
struct Cone {
  Vec3 axis;
  double cosine;
  double sine;

  FLO_HD static Cone whole() { return {{0, 0, 0}, -1, 0}; }

  FLO_HD static Cone around(Vec3 axis, double cosine) {
    return cosine > 0 ? Cone{axis, cosine, std::sqrt(greater(0.0, 1 - cosine * cosine))} : whole();
  }

  /// That of the largest angle between a unit vector and a direction in the cone, if that is acute.
  [[nodiscard]] FLO_HD double least_cosine(Vec3 direction) const {
    const double c = dot(axis, direction);
    return c > 0 ? c * cosine - std::sqrt(greater(0.0, 1 - c * c)) * sine : -1;
  }

  /// Whether two of their directions may make a right angle or more.
  [[nodiscard]] FLO_HD bool may_oppose(const Cone& other) const {
    return lesser(cosine, other.cosine) <= 0 || cosine * other.cosine <= sine * other.sine ||
           dot(axis, other.axis) <= sine * other.cosine + cosine * other.sine;
  }

  FLO_HD friend Cone operator+(const Cone& a, const Cone& b) {
    if (lesser(a.cosine, b.cosine) <= 0) return whole();
    const double share =
        lesser(greater(0.5 + (b.sine - a.sine) / (2 * norm(b.axis - a.axis) + 1e-9), 0.0), 1.0);
    const Vec3 axis = normalized(a.axis + share * (b.axis - a.axis));
    return around(axis, lesser(a.least_cosine(axis), b.least_cosine(axis)));
  }
};

/// The zero vector where rounding leaves the normal in doubt.
FLO_HD inline Vec3 sure_normal(const Triple<Vec3>& corners) {
  const Vec3 a = corners[1] - corners[0];
  const Vec3 b = corners[2] - corners[0];
  const Vec3 normal = cross(a, b);
  const double squared = dot(normal, normal);
  return (squared > 1e-20 * dot(a, a) * dot(b, b) + 1e-290 ? 1 / std::sqrt(squared) : 0) * normal;
}

}  // namespace flo::detail
