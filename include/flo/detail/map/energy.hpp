#pragma once

// What a map to the sphere minimises.
//
// A face costs its distortion q plus a barrier on its size. Both divide by det[a, b, c], so no descent
// can flip a face. The barrier is felt only where a conformal map would shrink a limb out of reach of
// double; there it buys room with angles.

#include <cmath>

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail::spherical {

/// The cost of a face that is not upright.
inline constexpr double forbidden = 1e100;

/// det[a, b, c] of unit vectors: about twice the area, and accurate however small the triangle is.
FLO_HD inline double turn(Vec3 a, Vec3 b, Vec3 c) { return dot(a, cross(b - a, c - a)); }

/// Whether the face is far enough from flat that `times` the rounding error of its corners cannot flip it.
FLO_HD inline bool is_upright(double det, const Triple<double>& squared_lengths, double times = 100) {
  const double height = 2e-16 * times;
  return det > 0 &&
         det * det > height * height * (squared_lengths[0] + squared_lengths[1] + squared_lengths[2]);
}

/// The shape that a face should keep.
struct Target {
  Triple<double> weights;  ///< Half cotangents.
  float importance;        ///< Its area in mean areas, but never zero.
  float floor;             ///< The determinant at which the barrier doubles the cost of a conformal face.
};

/// What turns a triangle of the input into a Target.
struct RestMetric {
  double mean_area;
  /// The determinant below which a face is crowded.
  double floor;
  /// No target has less area than this, over the sum of its squared lengths: 0.144 is equilateral.
  double thinnest = 1e-6;
  /// Every face counts as this many mean areas larger than it is.
  double padding = 0.01;

  /// Asks for rounder and more even faces, which are easier to keep upright.
  [[nodiscard]] RestMetric eased() const {
    return {mean_area, greater(floor, lesser(1e3 * floor, 1e-12)), thinnest < 0.02 ? 0.02 : 0.1,
            10 * padding};
  }

  /// A coarse triangle stands for several `faces`. A sliver with next to no area is widened, so that it does
  /// not strain its neighbours; a coarse one sooner, since its corners can be in line by chance.
  [[nodiscard]] FLO_HD Target target_of(const Edges& e, double faces = 1) const {
    const double area = norm(area_vector(e));
    const double size = dot(e[0], e[0]) + dot(e[1], e[1]) + dot(e[2], e[2]);
    const double least_area = (faces > 1 ? 0.1 * faces : 0.01) * mean_area;
    const double widened = least_area < 0.01 * size ? least_area / size : 0.01;
    return {half_cotangents(e, area, greater(widened, thinnest)),
            static_cast<float>(area / mean_area + padding * faces), static_cast<float>(floor * faces)};
  }
};

/// A face as seen from one of its corners: the other two corners, and its shape starting at this one.
struct CornerFace {
  Vec3 a, b;
  Target target;
};

FLO_HD inline CornerFace corner_face_at(const Vec3* x, Face face, const Target& target, int corner) {
  const int j = next(corner);
  const int k = previous(corner);
  return {
      x[face[j]],
      x[face[k]],
      {{{target.weights[corner], target.weights[j], target.weights[k]}}, target.importance, target.floor}};
}

/// A face's cost. With k its Dirichlet energy over its determinant, q = k + sqrt(k^2 - 1).
struct Strain {
  double cost = forbidden;
  double inverse = 0;  ///< Of the determinant.
  double k = 0;
  double root_by_k = 0;
  double barrier = 0;

  FLO_HD Strain(Vec3 p, const CornerFace& w) {
    // Rounds off the kink that q has at the conformal map.
    constexpr double rounding = 0.01;
    const Triple<double> squared = squared_lengths(edges_of(p, w.a, w.b));
    const double det = turn(p, w.a, w.b);
    if (!is_upright(det, squared)) return;
    const Target& target = w.target;
    inverse = 1 / det;
    k = inverse * dirichlet_energy(target.weights, squared);
    const RoundedDistortion<double> q(k, rounding);
    root_by_k = q.root_by_k;
    barrier = target.importance * (target.floor * inverse) * (target.floor * inverse);
    cost = target.importance * (k + q.root) + barrier;
  }
};

/// The derivatives of a face's cost with respect to its corner p.
struct Slopes {
  double by_k;
  Vec3 of_log_det;
  Vec3 of_k;
  Vec3 of_cost;

  FLO_HD Slopes(Vec3 p, const CornerFace& w, const Strain& strain)
      : by_k(w.target.importance * (1 + strain.root_by_k)),
        of_log_det(strain.inverse * cross(w.a, w.b - w.a)),
        of_k(strain.inverse * dirichlet_gradient(w.target.weights, edges_of(p, w.a, w.b), 0) -
             strain.k * of_log_det),
        of_cost(by_k * of_k - 2 * strain.barrier * of_log_det) {}
};

/// A right-handed orthonormal basis of the plane normal to p.
struct Tangents {
  Vec3 s, t;

  FLO_HD explicit Tangents(Vec3 p)
      : s(normalized(std::abs(p.x) < 0.7 ? Vec3{0, -p.z, p.y} : Vec3{p.z, 0, -p.x})), t(cross(p, s)) {}
};

}  // namespace flo::detail::spherical
