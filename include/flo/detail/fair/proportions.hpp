#pragma once

// Whether a faired shape still has the length, width and thickness of its input.

#include "flo/detail/surface/extents.hpp"

namespace flo::detail {

/// Taking off noise makes a flat part thinner, so only growth counts against the thickness.
template <class Backend>
bool keeps_proportions(Backend& backend, const Surface& surface, const Vec3* x, double mean_edge) {
  constexpr double most_change = 0.2;
  const Triple<Vec3> axes = principal_axes(backend, surface);
  const Vec3 before = extents_along(backend, axes, surface.rest.data(), surface.vertex_count);
  const Vec3 after = extents_along(backend, axes, x, surface.vertex_count);
  const auto grew = [&](double from, double to) { return to > (1 + most_change) * from + 0.01 * mean_edge; };
  const auto shrank = [&](double from, double to) { return to < (1 - most_change) * from; };
  return !grew(before.x, after.x) && !grew(before.y, after.y) && !shrank(before.y, after.y) &&
         !shrank(before.z, after.z);
}

}  // namespace flo::detail
