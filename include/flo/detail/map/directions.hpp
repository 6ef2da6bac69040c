#pragma once

// From a map to the sphere to the caller's positions.

#include "flo/detail/surface/surface.hpp"

namespace flo::detail {

/// Replaces each position by its direction from the centre, which is all that an unreferenced vertex gets.
template <class Backend>
void project_to_sphere(Backend& backend, Frame frame, const Array<Vec3>& positions) {
  Vec3* x = positions.data();
  backend.for_each(static_cast<Index>(positions.size()), [=] FLO_KERNEL(Index i) {
    const Vec3 direction = normalized(frame.from_caller(x[i]));
    x[i] = std::fabs(norm(direction) - 1) < 1e-12 ? direction : Vec3{0, 0, 1};
  });
}

template <class Backend>
void store_directions(Backend& backend, const Surface& surface, const Vec3* x, double sign, Vec3* positions) {
  const Index* source = surface.source_vertices.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) { positions[source[i]] = sign * x[i]; });
}

}  // namespace flo::detail
