#pragma once

// How a surface lies beside its template in space, from points that correspond.

#include <cmath>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/map/moebius.hpp"

namespace flo::detail::registration {

/// Weighted sums over pairs of points p and q.
struct PointPairs {
  double mass;
  Vec3 p;
  Vec3 q;
  double q_squared;
  /// p and q, times each coordinate of p.
  Triple<Vec3> pp;
  Triple<Vec3> pq;

  FLO_HD static PointPairs of(Vec3 p, Vec3 q, double mass) {
    const Vec3 w = mass * p;
    return {
        mass, w, mass * q, mass * dot(q, q), {{w.x * p, w.y * p, w.z * p}}, {{w.x * q, w.y * q, w.z * q}}};
  }

  FLO_HD friend PointPairs operator+(const PointPairs& a, const PointPairs& b) {
    PointPairs total{a.mass + b.mass, a.p + b.p, a.q + b.q, a.q_squared + b.q_squared, {}, {}};
    for (int c = 0; c < 3; ++c) total.pp[c] = a.pp[c] + b.pp[c], total.pq[c] = a.pq[c] + b.pq[c];
    return total;
  }

  /// The same about the means.
  [[nodiscard]] FLO_HD PointPairs centred() const {
    const double scale = 1 / greater(mass, 1e-300);
    const PointPairs of_means = of(scale * p, scale * q, -mass);
    return *this + of_means;
  }

  /// The correlation of q with p under the best rotation: the largest root of a quartic, by Newton's method
  /// (Theobald, "Rapid Calculation of RMSDs Using a Quaternion-Based Characteristic Polynomial", 2005).
  [[nodiscard]] FLO_HD double likeness(bool is_mirrored) const {
    const PointPairs own = centred();
    const double spread = (own.pp[0].x + own.pp[1].y + own.pp[2].z) * own.q_squared;
    if (!(spread > 0)) return 0;
    Triple<Vec3> m{};
    for (int c = 0; c < 3; ++c) m[c] = ((is_mirrored ? -1 : 1) / std::sqrt(spread)) * own.pq[c];
    double squares = 0;
    double fourths = 0;
    for (int c = 0; c < 3; ++c) {
      squares += dot(m[c], m[c]);
      for (int d = 0; d < 3; ++d) fourths += dot(m[c], m[d]) * dot(m[c], m[d]);
    }
    const double det = dot(m[0], cross(m[1], m[2]));
    double root = 1;
    for (int step = 0; step < 12; ++step) {
      const double gap = root * root - squares;
      root -= (gap * gap - 8 * det * root + 2 * (fourths - squares * squares)) /
              greater(4 * root * gap - 8 * det, 1e-9);
    }
    return root;
  }
};

/// An affine map, since heads differ in each of their three sizes.
struct Pose {
  Triple<Vec3> axes;
  Vec3 shift;

  FLO_HD Vec3 operator()(Vec3 p) const { return shift + p.x * axes[0] + p.y * axes[1] + p.z * axes[2]; }
};

/// The rotation nearest to a matrix, by Newton's method (Higham, "Computing the Polar Decomposition", 1986).
inline Triple<Vec3> rotation_in(Triple<Vec3> m) {
  for (int step = 0; step < 20; ++step) {
    const double det = dot(m[0], cross(m[1], m[2]));
    if (!(std::abs(det) > 1e-200)) return {};
    const double scale = 1 / std::cbrt(det);
    const Triple<Vec3> unit{{scale * m[0], scale * m[1], scale * m[2]}};
    for (int c = 0; c < 3; ++c) m[c] = 0.5 * (unit[c] + cross(unit[next(c)], unit[previous(c)]));
  }
  return m;
}

/// The one that takes each p closest to its q, and stays near a rotation and a change of size. A free one
/// could turn an ellipsoid within itself, and so hide a slip of the whole.
inline Pose fitted_pose(const PointPairs& pairs) {
  PointPairs own = pairs.centred();
  const double spread = greater(own.pp[0].x + own.pp[1].y + own.pp[2].z, 1e-30);
  const double ridge = 0.3 * spread;
  const Triple<Vec3> rotation = rotation_in(own.pq);
  const double size =
      (dot(rotation[0], own.pq[0]) + dot(rotation[1], own.pq[1]) + dot(rotation[2], own.pq[2])) / spread;
  for (int c = 0; c < 3; ++c) own.pq[c] += (ridge * size) * rotation[c];
  const auto row = [&](double Vec3::*axis) {
    return spherical::solved(own.pp[0] + Vec3{ridge, 0, 0}, own.pp[1] + Vec3{0, ridge, 0},
                             own.pp[2] + Vec3{0, 0, ridge},
                             {own.pq[0].*axis, own.pq[1].*axis, own.pq[2].*axis});
  };
  const Vec3 x = row(&Vec3::x);
  const Vec3 y = row(&Vec3::y);
  const Vec3 z = row(&Vec3::z);
  Pose pose{{{{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}}, {}};
  pose.shift = (1 / greater(pairs.mass, 1e-30)) * (pairs.q - pose(pairs.p));
  return pose;
}

}  // namespace flo::detail::registration
