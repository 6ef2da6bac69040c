#pragma once

// Takes from a change of curvature what would keep the new edges from closing up into a surface (Crane,
// Pinkall and Schroeder, "Robust Fairing via Conformal Curvature Flow", 2013).

#include <utility>

#include "flo/detail/spinor/constraints.hpp"
#include "flo/detail/spinor/handles.hpp"
#include "flo/detail/spinor/positions.hpp"

namespace flo::detail {

/// A solver with room for all the handles' solves that can run at once.
template <class Backend>
Solver build_solver_for(Backend& backend, const Surface& surface, const Handles& handles) {
  const Index count = surface.vertex_count;
  return build_solver(
      backend, surface.laplacian(),
      greater(backend.team_count(handles.count, count), backend.team_count((handles.count + 3) / 4, count)));
}

/// The constraints of a surface, and the solver that finds them and serves the other stages too.
struct Projection {
  Handles handles;
  Solver solver;
  Constraints constraints;
};

/// The surface must have area, and outlive the result.
template <class Backend>
Projection build_projection(Backend& backend, const Surface& surface) {
  Handles handles = find_handles(backend, surface);
  Solver solver = build_solver_for(backend, surface, handles);
  if (handles.count > 0) {
    prepare_shifted(backend, solver, {poisson_shift, surface.rest_mass.data(), nullptr});
    make_harmonic(backend, surface, solver, handles);
  }
  Constraints constraints(backend, handles.count + (surface.is_closed() ? 1 : 0), surface.vertex_count);
  return {std::move(handles), std::move(solver), std::move(constraints)};
}

/// Computes the constraints of a measured shape. It overwrites `dirac`, and sets `tally` to that of all the
/// handles' solves so far.
template <class Backend>
void update_constraints(Backend& backend, const Surface& surface, const Projection& projection,
                        const Shape& shape, const DiracMatrix& dirac, SolveTally* tally) {
  Float4* blocks = projection.constraints.functions.data();
  if (surface.is_closed()) {
    set_closure_constraints(backend, shape, blocks);
    blocks += surface.vertex_count;
  }
  const Handles& handles = projection.handles;
  if (handles.count == 0) return;
  const Array<float> diagonal(backend, surface.vertex_count);
  assemble_dirac(backend, surface, shape.positions.data(), shape.curvature.data(), 0,
                 {1, shape.mass.data(), nullptr}, dirac, diagonal.data(), nullptr);
  prepare(backend, projection.solver, diagonal.data());
  set_handle_constraints(backend, surface, shape, projection.solver, dirac, handles, blocks);
  const SolveTally* tallies = handles.tallies.data();
  sum_into(backend, tally, handles.count, [=] FLO_KERNEL(Index form) { return tallies[form]; });
}

}  // namespace flo::detail
