#pragma once

#include <optional>

#include "flo/detail/descent/term.hpp"

namespace flo::terms {

/// The sum over edges of (angle - rest angle)^2 |edge|^2 / (the two faces' areas), with the input's lengths
/// and areas (Grinspun, Hirani, Desbrun and Schroeder 2003, equation 2). It is divided by 16 pi, which makes
/// it Helfrich's energy on a cylinder of equilateral triangles.
struct HingeBending {
  static constexpr const char* name = "hinge_bending";
  /// Between the faces' normals, in radians, and positive where convex. By default each edge has the input's.
  std::optional<double> rest_angle = {};
};

}  // namespace flo::terms

namespace flo::detail {

/// Positive where the surface is convex.
template <class T>
FLO_HD T hinge_angle(const Vector3<T>& edge, const Vector3<T>& normal, const Vector3<T>& other_normal) {
  return atan2(dot(cross(normal, other_normal), normalized(edge)), dot(normal, other_normal));
}

struct RestHinge {
  double angle;
  /// The edge's squared length over the two faces' areas. It is 0 beside a face without a shape.
  double aspect;
};

struct HingeBendingKernel {
  using Term = terms::HingeBending;
  static constexpr unsigned sees = Sees::hinge;
  double weight = 1;
  /// For each corner.
  const RestHinge* rest;
  bool has_angle;
  double angle;

  template <class Binding>
  HingeBendingKernel(const terms::HingeBending& term, Binding& on)
      : rest(on.rest_hinges()),
        has_angle(term.rest_angle.has_value()),
        angle(on.outwards() * on.number(term.rest_angle.value_or(0), "the rest angle", -pi, pi)) {}

  template <class T>
  FLO_HD T on_hinge(const HingeView<T>& hinge, HingeDerivatives<T>& d) const {
    const RestHinge own = rest[hinge.corner];
    if (own.aspect == 0) return 0;
    const double modulus = weight / (8 * pi);
    const T strain =
        hinge_angle(hinge.edge, hinge.normal, hinge.other_normal) - (has_angle ? angle : own.angle);
    d.by_normal += (modulus * own.aspect * strain) * cross(hinge.normal, normalized(hinge.edge));
    d.bending_modulus += modulus;
    return (0.5 * modulus * own.aspect) * strain * strain;
  }
};

}  // namespace flo::detail
