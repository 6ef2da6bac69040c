#pragma once

#include "flo/detail/descent/term.hpp"

namespace flo::terms {

/// The `energy` of a report: the integral of H^2 over interior vertices, divided by 4 pi, with the cotangent
/// formula's H along the normal (Meyer, Desbrun, Schroeder and Barr 2003, equation 8). That errs on the low
/// side, so descent on it blows a few triangles of a coarse mesh up into a tetrahedron. Prefer Helfrich,
/// which it meets under refinement.
struct Willmore {
  static constexpr const char* name = "willmore";
};

}  // namespace flo::terms

namespace flo::detail {

struct WillmoreKernel {
  using Term = terms::Willmore;
  static constexpr unsigned sees = Sees::star;
  double weight = 1;

  WillmoreKernel() = default;
  template <class Binding>
  WillmoreKernel(const terms::Willmore& /*term*/, Binding& /*on*/) {}

  template <class T>
  FLO_HD T on_star(const StarView<T>& star, StarDerivatives<T>& d) const {
    const T size = norm(star.volume_gradient);
    if (!star.is_interior || !(size > 0)) return 0;
    const T per_size = 1 / size;
    const T per_mass = 1 / star.mass;
    const Vector3<T> normal = per_size * star.volume_gradient;
    const T height = dot(star.area_gradient, normal);
    const T stiffness = per_mass * (weight / (8 * pi));
    const T value = 0.5 * stiffness * height * height;
    d.by_area_gradient += (stiffness * height) * normal;
    d.by_volume_gradient += (stiffness * height * per_size) * (star.area_gradient - height * normal);
    d.by_mass -= value * per_mass;
    d.bending_stiffness += stiffness;
    return value;
  }
};

}  // namespace flo::detail
