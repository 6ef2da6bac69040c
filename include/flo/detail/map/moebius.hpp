#pragma once

// Moebius centring (Baden, Crane and Kazhdan, "Moebius Registration", 2018): Newton's method for the
// conformal map of the sphere to itself that brings the centre of mass to the origin.

#include "flo/detail/geometry/vec3.hpp"

namespace flo::detail::spherical {

/// Sums over point masses on the sphere.
struct Moments {
  double mass;
  Vec3 first;
  Vec3 squares;   ///< xx, yy, zz
  Vec3 products;  ///< yz, zx, xy
};

FLO_HD inline Moments moments_of(Vec3 p, double mass) {
  const Vec3 m = mass * p;
  return {mass, m, {m.x * p.x, m.y * p.y, m.z * p.z}, {m.y * p.z, m.z * p.x, m.x * p.y}};
}

FLO_HD inline Moments operator+(const Moments& a, const Moments& b) {
  return {a.mass + b.mass, a.first + b.first, a.squares + b.squares, a.products + b.products};
}

/// The distance of the centre of mass from the origin.
inline double imbalance(const Moments& m) { return norm(m.first) / m.mass; }

/// The Moebius map that takes the origin to c, for |c| < 1. It changes lengths by at most
/// (1 + |c|) / (1 - |c|).
FLO_HD inline Vec3 shifted(Vec3 p, Vec3 c) {
  const Vec3 d = p + c;
  return normalized((1 - dot(c, c)) * d + dot(d, d) * c);
}

/// Whether moving a vertex with this share of the mass, and this edge, is felt by the centre. A crowded limb
/// pushes the map off centre, and sweeps would give way to it faster than centring can push back.
FLO_HD inline bool sways_centre(double share, Vec3 edge) { return share * norm(edge) > 1e-5; }

/// The x with x.x a + x.y b + x.z c = d.
inline Vec3 solved(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
  return (1 / dot(a, cross(b, c))) * Vec3{dot(d, cross(b, c)), dot(d, cross(c, a)), dot(d, cross(a, b))};
}

/// Newton's step for c. It is kept short, because the Jacobian vanishes when the mass is at two poles.
inline Vec3 centring_shift(const Moments& m) {
  constexpr double longest = 0.3;
  const double mass = (1 + 1e-12) * m.mass;
  const Vec3 a{mass - m.squares.x, -m.products.z, -m.products.y};
  const Vec3 b{-m.products.z, mass - m.squares.y, -m.products.x};
  const Vec3 c{-m.products.y, -m.products.x, mass - m.squares.z};
  const Vec3 step = solved(a, b, c, -0.5 * m.first);
  const double length = norm(step);
  if (!std::isfinite(length)) return -longest * normalized(m.first);
  return (longest / greater(length, longest)) * step;
}

}  // namespace flo::detail::spherical
