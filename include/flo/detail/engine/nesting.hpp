// For a job that runs another as a part of its work.
#pragma once

#include <vector>

#include "flo/detail/core/interrupt.hpp"
#include "flo/detail/core/placement.hpp"
#include "flo/detail/engine/engine.hpp"

namespace flo::detail {

template <class JobOptions>
struct WithPlacement : JobOptions {
  Placement placement;
};

/// Returns whether it has converged. Throws Interrupted.
inline bool run_within(Engine& engine) {
  while (engine.step()) {
  }
  if (engine.report().status == Status::cancelled) throw Interrupted();
  return engine.report().converged();
}

inline std::vector<Vec3> host_positions(Engine& engine) {
  std::vector<Vec3> x(engine.report().vertices);
  engine.write_positions({&x.front().x, static_cast<Index>(x.size())});
  return x;
}

}  // namespace flo::detail
