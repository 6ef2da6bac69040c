#pragma once

// What `minimize` lowers: the Helfrich energy, and the terms that keep a mesh from lowering it by cheating.

#include <cmath>

#include "flo/detail/descent/bending.hpp"
#include "flo/detail/descent/membrane.hpp"

namespace flo::detail::membrane {

using Terms = TermSum<HelfrichTerm, FoldTerm, SlidingTerm, SoundnessTerm>;

/// A coarse mesh can cheat more, so its guards are firmer. `workspace` has room for each vertex.
inline Terms terms_for(const Surface& surface, const HelfrichTerm& bending, Vec3* workspace) {
  const double faces = surface.face_count;
  const double coarseness = 1e4 / faces;
  // Moebius maps leave the energy alone. With several handles they lead to shapes that the mesh cannot
  // follow.
  const bool has_handles = surface.is_closed() && surface.euler_characteristic() < 0;
  const double elasticity = (has_handles ? 0.025 : 0.001) * std::sqrt(coarseness);
  return Terms(bending, {{}, 0.018},
               {{}, surface.laplacian(), 0.075 * greater(coarseness, 1.0) / (16 * pi), workspace},
               {{}, surface.rest_faces.data(), elasticity / faces, 0.1 / faces, 0.01, 4 * pi / faces});
}

inline Terms without_guards(Terms terms) {
  terms.rest.first.weight = 0;
  terms.rest.rest.first.weight = 0;
  SoundnessTerm& soundness = terms.rest.rest.rest;
  soundness.elasticity = soundness.guard = soundness.swelling = 0;
  return terms;
}

}  // namespace flo::detail::membrane
