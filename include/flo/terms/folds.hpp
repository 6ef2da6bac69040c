#pragma once

#include "flo/detail/descent/term.hpp"

namespace flo::terms {

/// A guard that keeps a mesh from hiding its curvature in folds. It goes with the sum of tan^4 of half of
/// each dihedral angle, so it vanishes under refinement.
struct Folds {
  static constexpr const char* name = "folds";
};

}  // namespace flo::terms

namespace flo::detail {

struct FoldsKernel {
  using Term = terms::Folds;
  static constexpr unsigned sees = Sees::hinge;
  /// Firmer, it would raise the energy of a coarse mesh. Fainter, creases would hide curvature.
  static constexpr double firmness = 0.018;
  /// Keeps a complete fold finite.
  static constexpr double cushion = 0.1;
  double weight = 1;

  template <class Binding>
  FoldsKernel(const terms::Folds& /*term*/, Binding& /*on*/) {}

  template <class T>
  FLO_HD T on_hinge(const HingeView<T>& hinge, HingeDerivatives<T>& d) const {
    const T squared_sine = 0.5 * (1 - dot(hinge.normal, hinge.other_normal));
    const T per_gap = 1 / (1 + cushion - squared_sine);
    const T tangent = squared_sine * per_gap;
    d.by_normal -= ((weight * firmness * (1 + cushion)) * tangent * per_gap * per_gap) * hinge.other_normal;
    return (weight * firmness) * tangent * tangent;
  }
};

}  // namespace flo::detail
