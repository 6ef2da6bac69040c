#pragma once

// What the flow's descent lowers: the cost C, and the terms that keep a mesh from lowering it by cheating.

#include <cmath>

#include "flo/detail/descent/bending.hpp"
#include "flo/detail/descent/distortion.hpp"
#include "flo/detail/descent/sphere.hpp"
#include "flo/detail/flow/standing.hpp"

namespace flo::detail {

using FlowTerms = TermSum<WillmoreTerm, FoldTerm, DistortionTerm, AreaFloorTerm, TotalAreaTerm, SphereTerm>;

/// A conformal flow shrinks limbs exponentially, until floats cannot resolve them. A face that is already
/// smaller than the usual floor keeps its present area as its own.
template <class Backend>
Array<float> area_floors(Backend& backend, const Surface& surface, const Vec3* x) {
  const double usual = 1e-5 * 4 * pi / surface.face_count;
  Array<float> floors(backend, surface.face_count);
  float* floor = floors.data();
  const Face* faces = surface.connectivity.faces.data();
  backend.for_each(surface.face_count, [=] FLO_KERNEL(Index f) {
    floor[f] = static_cast<float>(lesser(usual, norm(area_vector(edges_of(x, faces[f])))));
  });
  return floors;
}

/// Draws the positions x to the sphere that fits them best, 16 times as hard at each stage from 0.
template <class Backend>
SphereTerm sphere_term(Backend& backend, const Surface& surface, const Vec3* x, int stage) {
  const double weight = 20 * std::pow(16, stage);
  const Ball ball = fetch(backend, fit_balls(backend, surface, x).data());
  return {{},
          ball.centre,
          ball.radius,
          0.6 * most_off_sphere,
          surface.volume < 0 ? -1.0 : 1.0,
          weight / surface.vertex_count,
          lesser(0.1 * weight / surface.face_count, 1.0)};
}

inline FlowTerms flow_terms(const FlowSetting& setting, const float* floors, double rounding,
                            const SphereTerm& sphere) {
  const Surface& surface = setting.surface;
  // Without any price, nothing would hold the vertices apart along the surface.
  const double price = greater(setting.price, 0.01);
  // A free surface is scaled back afterwards, so its area need only not drift. A held one would lower W by
  // swelling into bubbles, but may lose the area of its bumps, and between a held boundary may become a
  // minimal surface.
  const TotalAreaTerm area = setting.held == nullptr ? TotalAreaTerm{{}, 0.1, 0.1}
                                                     : TotalAreaTerm{{}, 30, surface.is_closed() ? 0.5 : 0};
  return FlowTerms({}, {{}, 0.02}, {{}, surface.rest_faces.data(), price, rounding, 1e-3},
                   {{}, floors, 100.0 / surface.face_count}, area, sphere);
}

}  // namespace flo::detail
