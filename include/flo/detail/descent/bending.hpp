#pragma once

// The terms that resist bending.

#include "flo/detail/descent/term.hpp"

namespace flo::detail {

/// The Willmore energy W, the integral of H^2 over interior vertices divided by 4 pi, with
/// H = |area gradient| / 2 |volume gradient|. The usual H divides by the mass instead, and is too low on a
/// coarse mesh: descent on it blows a few triangles up into a tetrahedron, whose W is 0.37. This one errs by
/// as much on the high side, so it prefers a shape that the mesh resolves. The two meet under refinement.
struct WillmoreTerm : Term {
  FLO_HD static double on_star(const StarView& star, StarDerivatives& d) {
    if (!star.is_interior) return 0;
    // Keeps the energy of a star that is folded flat finite.
    constexpr double least = 0.01;
    const double per_squared =
        (1 + least) / (dot(star.volume_gradient, star.volume_gradient) + least * star.mass * star.mass);
    const double weight = star.mass * per_squared * (1 / (16 * pi));
    const double value = weight * dot(star.area_gradient, star.area_gradient);
    const double by_squared = -value * per_squared * (1 / (1 + least));
    d.by_area_gradient += (2 * weight) * star.area_gradient;
    d.by_volume_gradient += (2 * by_squared) * star.volume_gradient;
    d.by_mass += value / star.mass + 2 * least * star.mass * by_squared;
    d.bending_stiffness += 2 * weight;
    return value;
  }
};

/// About weight * tan^4 of half the dihedral angle, but finite for a complete fold. It vanishes under
/// refinement, and keeps a surface from hiding its curvature in folds.
struct FoldTerm : Term {
  double weight;

  FLO_HD double on_hinge(const HingeView& hinge, HingeDerivatives& d) const {
    constexpr double cushion = 0.1;
    const double squared_sine = 0.5 * (1 - hinge.cosine);
    const double per_gap = 1 / (1 + cushion - squared_sine);
    const double tangent = squared_sine * per_gap;
    const double rate = (1 + cushion) * per_gap * per_gap;
    d.by_cosine -= weight * tangent * rate;
    return weight * tangent * tangent;
  }
};

}  // namespace flo::detail
