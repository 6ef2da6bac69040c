#pragma once

#include "flo/detail/descent/term.hpp"
#include "flo/detail/solver/rows.hpp"

namespace flo::terms {

/// A guard that keeps a vertex from sliding among its neighbours, which would let a mesh hide area and
/// curvature in pleats. It goes with the square of the part of L0 x along the surface, where L0 is the
/// input's Laplacian. That is the tension field of Eells and Sampson (1964), which is 0 for any harmonic map,
/// so it does not mind the shape.
struct Sliding {
  static constexpr const char* name = "sliding";
};

}  // namespace flo::terms

namespace flo::detail {

struct SlidingKernel {
  using Term = terms::Sliding;
  static constexpr unsigned sees = Sees::star | Sees::rest_laplacian;
  /// Beside the stiffness of bending. It trades the pleats of a coarse mesh against the freedom of a fluid.
  static constexpr double firmness = 0.075;
  double weight = 1;
  Rows rest_laplacian;
  double modulus;

  template <class Binding>
  SlidingKernel(const terms::Sliding& /*term*/, Binding& on)
      : rest_laplacian(on.surface().laplacian()),
        modulus(firmness * greater(on.coarseness(), 1.0) / (16 * pi)) {}

  template <class T>
  FLO_HD T on_star(const StarView<T>& star, StarDerivatives<T>& d) const {
    if (!star.is_interior) return 0;
    const Vector3<T> tension = laplacian_at(rest_laplacian, star.positions, star.index);
    const Vector3<T> normal = star.volume_gradient;
    const T across = dot(tension, normal) / (dot(normal, normal) + 1e-150);
    const Vector3<T> along = tension - across * normal;
    const T per_mass = 1 / star.mass;
    const T stiffness = (weight * modulus) * per_mass;
    const T value = stiffness * dot(along, along);
    d.by_rest_laplacian += (2 * stiffness) * along;
    d.by_volume_gradient -= (2 * stiffness * across) * along;
    d.by_mass -= value * per_mass;
    return value;
  }
};

}  // namespace flo::detail
