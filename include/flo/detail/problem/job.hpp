// The engine behind flo::Problem.
#pragma once

#include <memory>

#include "flo/detail/follow/follower.hpp"
#include "flo/detail/problem/fixed_problem.hpp"

namespace flo::detail {

template <class Backend>
Workshop workshop_on(const Placement& placement) {
  return {
      [placement](const MeshView& mesh, const ProblemOptions& options, Report& report) {
        return std::unique_ptr<FixedProblem>(new ProblemOnMesh<Backend>(placement, mesh, options, report));
      },
      [placement](const MeshView& mesh, const RemeshOptions& options) {
        return start_on<Backend>(placement, mesh, options);
      }};
}

template <>
struct Job<ProblemOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const ProblemOptions& options) {
    return std::make_unique<Follower>(workshop_on<Backend>(placement), mesh, options);
  }
};

}  // namespace flo::detail
