#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "flo/detail/core/interrupt.hpp"
#include "flo/detail/problem/problem_engine.hpp"
#include "flo/remesh.hpp"
#include "flo/types/problem_options.hpp"

namespace flo::detail {

/// Starts work on one back end, for code on the host that alternates between descent and remeshing.
struct Workshop {
  /// The report must outlive the problem.
  std::function<std::unique_ptr<FixedProblem>(const MeshView&, const ProblemOptions&, Report&)> pose;
  std::function<std::unique_ptr<Engine>(const MeshView&, const RemeshOptions&)> remesh;
};

/// Runs a job that is part of another, and returns whether it has converged. Throws Interrupted.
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
