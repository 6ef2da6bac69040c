#pragma once

// The arithmetic of one triangle, shared by both back ends, `inspect` and `compare`.

#include <array>
#include <cmath>

#include "flo/detail/geometry/vec3.hpp"

namespace flo::detail {

/// One value for each corner of a triangle, or for the edge opposite it.
template <class T>
struct Triple {
  T item[3];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code

  FLO_HD T& operator[](int corner) { return item[corner]; }
  FLO_HD const T& operator[](int corner) const { return item[corner]; }
};

using Face = Triple<Index>;

/// Edge j lies opposite corner j, and runs from corner j+1 to corner j+2.
using Edges = Triple<Vec3>;

/// A face of the input.
struct RestFace {
  Triple<double> half_cotangents;
  double area;
};

FLO_HD constexpr int next(int corner) { return corner == 2 ? 0 : corner + 1; }
FLO_HD constexpr int previous(int corner) { return corner == 0 ? 2 : corner - 1; }

template <class T = double>
FLO_HD inline Triple<Vector3<T>> edges_of(const Vector3<T>& a, const Vector3<T>& b, const Vector3<T>& c) {
  return {{c - b, a - c, b - a}};
}

template <class T>
FLO_HD inline Triple<Vector3<T>> edges_of(const Vector3<T>* x, Face face) {
  return edges_of(x[face[0]], x[face[1]], x[face[2]]);
}

FLO_HD inline Triple<Vec3> corners_of(const Vec3* x, Face face) {
  return {{x[face[0]], x[face[1]], x[face[2]]}};
}

template <class T>
FLO_HD inline Triple<T> squared_lengths(const Triple<Vector3<T>>& e) {
  return {{dot(e[0], e[0]), dot(e[1], e[1]), dot(e[2], e[2])}};
}

/// The normal, scaled by the area.
template <class T>
FLO_HD inline Vector3<T> area_vector(const Triple<Vector3<T>>& e) {
  return 0.5 * cross(e[0], e[1]);
}

/// Whether the area is lost in the rounding of the edges, so that the triangle has no normal.
template <class T>
FLO_HD inline bool has_no_area(const Triple<Vector3<T>>& e, const T& area) {
  return !(area > 1e-14 * (dot(e[0], e[0]) + dot(e[1], e[1])));
}

/// Whether an angle is under 5 degrees.
FLO_HD inline bool is_sliver(const Edges& e, double area) {
  constexpr double cotangent_of_5_degrees = 11.430052302761343;
  const double sharpest = -lesser(dot(e[0], e[1]), lesser(dot(e[1], e[2]), dot(e[2], e[0])));
  return sharpest > cotangent_of_5_degrees * 2 * area;
}

/// Half the cotangent of each corner: the triangle's share of the Laplacian's weight on the opposite edge.
/// A triangle thinner than `thinnest` (area over the sum of squared lengths) is first widened to that, by
/// adding the same amount to each squared length, so the weights are always finite.
FLO_HD inline Triple<double> half_cotangents(const Edges& e, double area, double thinnest = 1e-14) {
  const Triple<double> squared = squared_lengths(e);
  const double sum = squared[0] + squared[1] + squared[2];
  if (!(sum > 0)) return {{0.28867513459481287, 0.28867513459481287, 0.28867513459481287}};
  const double shortfall = greater(0.0, thinnest * thinnest - (area / sum) * (area / sum));
  const double added = 8 * shortfall * sum;
  const double scale = 0.25 / (shortfall > 0 ? thinnest * sum : area);
  return {{scale * (added / 2 - dot(e[1], e[2])), scale * (added / 2 - dot(e[2], e[0])),
           scale * (added / 2 - dot(e[0], e[1]))}};
}

/// The gradient of the area with respect to the corner opposite `edge`: that corner's share of L x.
/// Unlike the cotangent formula it stays bounded on slivers.
template <class T>
FLO_HD inline Vector3<T> area_gradient(const Vector3<T>& unit_normal, const Vector3<T>& edge) {
  return 0.5 * cross(unit_normal, edge);
}

/// Of the map from a triangle with these half cotangents to one with these squared lengths (Pinkall and
/// Polthier 1993, lemma 1). Over twice the area it is k = (q + 1 / q) / 2, where q is the distortion.
template <class Weight, class T>
FLO_HD inline T dirichlet_energy(const Triple<Weight>& weights, const Triple<T>& squared) {
  return weights[0] * squared[0] + weights[1] * squared[1] + weights[2] * squared[2];
}

/// The gradient of that by a corner.
template <class Weight, class T>
FLO_HD inline Vector3<T> dirichlet_gradient(const Triple<Weight>& weights, const Triple<Vector3<T>>& e,
                                            int corner) {
  return (2.0 * weights[next(corner)]) * e[next(corner)] -
         (2.0 * weights[previous(corner)]) * e[previous(corner)];
}

/// q = k + sqrt(k^2 - 1), with its kink at the conformal map rounded over a width.
template <class T>
struct RoundedDistortion {
  T root;
  T root_by_k;

  FLO_HD RoundedDistortion(const T& k, double rounding) {
    using std::sqrt;
    root = sqrt((k > 1 ? k * k - 1 : T(0)) + rounding * rounding);
    // Only the widened stand-in of a sliver is clearly under 1.
    root_by_k = k > 1 - 1e-9 ? k / root : T(0);
  }
};

/// What a collapsed triangle counts as, so that every figure stays finite.
inline constexpr double largest_distortion = 1e12;

/// The ratio of the singular values of the map from a triangle with these half cotangents to `e`.
FLO_HD inline double distortion(const Triple<double>& weights, const Edges& e, double area) {
  const double dirichlet = dirichlet_energy(weights, squared_lengths(e));
  if (!(dirichlet < largest_distortion * area)) return largest_distortion;
  const double k = greater(dirichlet / (2 * area), 1.0);
  return k + std::sqrt(k * k - 1);
}

/// How many times a triangle's area has doubled or halved.
FLO_HD inline double area_distortion(double before, double after) {
  return lesser(std::fabs(std::log2(after / before)), 40.0);
}

}  // namespace flo::detail
