#pragma once

#include <functional>
#include <memory>

#include "flo/detail/engine/nesting.hpp"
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

}  // namespace flo::detail
