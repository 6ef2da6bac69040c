#pragma once

// Whether each part of a faired shape still has the length, width and thickness of its input.

#include "flo/detail/surface/extents.hpp"

namespace flo::detail {

/// Taking off noise makes a flat part thinner, so only growth counts against the thickness.
inline bool keeps_proportions(Vec3 before, Vec3 after, double mean_edge) {
  constexpr double most_change = 0.2;
  const auto grew = [&](double from, double to) { return to > (1 + most_change) * from + 0.01 * mean_edge; };
  const auto shrank = [&](double from, double to) { return to < (1 - most_change) * from; };
  return !grew(before.x, after.x) && !grew(before.y, after.y) && !shrank(before.y, after.y) &&
         !shrank(before.z, after.z);
}

}  // namespace flo::detail
