// A problem's draft. See descent/draft.hpp.
#pragma once

#include <memory>
#include <utility>

#include "flo/detail/follow/restate.hpp"
#include "flo/detail/follow/workshop.hpp"

namespace flo::detail {

/// Whether its terms mean the same on another mesh.
inline bool is_geometric(const Statement& statement) {
  bool holds = true;
  for_each_term(statement, [&](const auto& term) {
    if constexpr (is_any_of<decltype(term), terms::Elements>)
      holds = holds && term.kind != ElementKind::vertex;
    holds = holds && !is_any_of<decltype(term), terms::Function, terms::Springs, terms::Points,
                                terms::Distortion, terms::HingeBending, terms::AreaChange>;
  });
  return holds && !statement.terms.empty();
}

/// Returns whether the problem has moved. Throws Interrupted.
inline bool start_from_draft(const Workshop& workshop, const ProblemOptions& options, FixedProblem& problem) {
  const Statement statement = problem.statement();
  if (!is_geometric(statement)) return false;
  const std::unique_ptr<Engine> remesher =
      workshop.remesh(statement.mesh.view(),
                      remeshing_for_draft(options, static_cast<Index>(statement.mesh.positions.size())));
  run_within(*remesher);
  HostMesh rest{host_positions(*remesher), remesher->new_mesh()->faces};
  ProblemOptions own{static_cast<const Options&>(options)};
  own.keep_apart = options.keep_apart;
  Report report;
  const std::unique_ptr<FixedProblem> draft = workshop.pose(rest.view(), own, report);
  draft->set_leg(Leg::draft);
  state_on(*draft, Restater(statement, statement.mesh, rest, *remesher->new_mesh()).restated());
  return run_within(*draft) && problem.start_from({std::move(rest), host_positions(*draft), report.energy,
                                                   report.named_iterations["descent"]},
                                                  report.figures["total"]);
}

}  // namespace flo::detail
