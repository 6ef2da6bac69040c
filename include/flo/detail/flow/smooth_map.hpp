#pragma once

#include "flo/detail/flow/spinning.hpp"
#include "flo/detail/surface/loading.hpp"

namespace flo::detail {

/// An uneven mesh has more energy exactly on the sphere than just beside it. This finds that place for a
/// sphere map x, by the spin steps of a flow that takes the map as its input. They move it too little to
/// matter to its angles, and cost far less than descent.
template <class Backend>
void smooth_map(Backend& backend, const FlowSetting& original, const Array<Vec3>& x) {
  const Surface map = whole_surface(backend, x, original.surface.connectivity.faces);
  const FlowSetting setting{map, nullptr, original.price, 1};
  Incumbent incumbent = incumbent_at_rest(backend, map);
  Spinning<Backend> spinning(backend, setting, incumbent);
  while (spinning.step(incumbent) == StepOutcome::gained) {
  }
  store(backend, map, incumbent.shape.positions.data(), nullptr, x.data());
}

}  // namespace flo::detail
