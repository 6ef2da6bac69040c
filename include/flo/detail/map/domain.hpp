#pragma once

#include "flo/detail/surface/surface.hpp"

namespace flo::detail::spherical {

/// What loops need of a Surface that is a sphere, and has area.
struct Domain {
  Index vertex_count;
  Rings rings;
  const Vec3* rest;
  const RestFace* rest_faces;
  /// They add up to 4 pi.
  const double* masses;

  [[nodiscard]] FLO_HD Index face_count() const { return 2 * vertex_count - 4; }

  /// Visits each face at vertex i, with the number of that corner.
  template <class Visit>
  FLO_HD void around(Index i, Visit visit) const {
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      visit(rings.left[k] / 3, next(rings.left[k] % 3));
    }
  }
};

/// -1 if the faces look inwards.
inline double sign_of(const Surface& surface) { return surface.volume < -1e-12 ? -1 : 1; }

inline Domain domain_of(const Surface& surface) {
  return {surface.vertex_count, surface.rings(), surface.rest.data(), surface.rest_faces.data(),
          surface.rest_mass.data()};
}

}  // namespace flo::detail::spherical
