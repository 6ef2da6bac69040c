#pragma once

#include "flo/detail/descent/strains.hpp"
#include "flo/types/per_vertex.hpp"

namespace flo::terms {

/// The integral of stiffness * (H - H0)^2 over interior vertices, divided by 4 pi (Helfrich 1973, equation
/// 12). Its H errs on the high side, so descent prefers a shape that the mesh resolves.
struct Helfrich {
  static constexpr const char* name = "helfrich";
  /// H0, in 1 / length. A positive one prefers to be convex.
  PerVertex curvature = 0;
  PerVertex stiffness = 1;
};

}  // namespace flo::terms

namespace flo::detail {

struct HelfrichKernel {
  using Term = terms::Helfrich;
  static constexpr unsigned sees = Sees::star;
  double weight = 1;
  VertexField curvature{0, nullptr};
  VertexField stiffness{1, nullptr};

  HelfrichKernel() = default;
  template <class Binding>
  HelfrichKernel(const terms::Helfrich& term, Binding& on)
      : curvature(on.field(term.curvature, "the curvature", on.outwards() * on.length())),
        stiffness(on.field(term.stiffness, "the stiffness", 1, /*least=*/0)) {}

  template <class T>
  FLO_HD T on_star(const StarView<T>& star, StarDerivatives<T>& d) const {
    if (!star.is_interior) return 0;
    const double twice_h0 = 2 * curvature[star.index];
    const PerSquaredVolumeGradient<T> per_squared(star);
    const T per_mass = (weight * stiffness[star.index] * (1 / (16 * pi))) * per_squared.value;
    const T factor = per_mass * star.mass;
    const Vector3<T> excess = star.area_gradient - twice_h0 * star.volume_gradient;
    const T squared = dot(excess, excess);
    d.by_area_gradient += (2 * factor) * excess;
    d.by_volume_gradient -= (2 * twice_h0 * factor) * excess;
    d.by_mass += per_mass * squared;
    per_squared.differentiate(star, factor * squared, d);
    d.bending_stiffness += 2 * factor;
    return factor * squared;
  }
};

}  // namespace flo::detail
