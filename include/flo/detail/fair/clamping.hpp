#pragma once

// A solve that holds vertices leaves a kink at them: the force that holds them. Clamping adds a load, fading
// with distance from them, that makes this force vanish as it would for a thin plate. Each held vertex's load
// is its force over the force that a load of 1 at all of them would cause. That is exact for a lone pin and
// for a force that varies slowly along a rim, and a rim's own roughness is not carried far.

#include <cmath>
#include <cstdint>

#include "flo/detail/solver/solver.hpp"
#include "flo/detail/surface/surface.hpp"

namespace flo::detail {

/// The system (L + stiffness M) with held vertices, for which `solver` must be prepared.
struct HeldSystem {
  Rows laplacian;
  const std::uint8_t* held;
  /// Held vertices on the border are hinges: there is nothing beyond them to form a crease with.
  const std::uint8_t* border;
  const double* mass;
  double stiffness;

  [[nodiscard]] FLO_HD bool is_clamped(Index i) const { return held[i] != 0 && border[i] == 0; }
  [[nodiscard]] FLO_HD double spring(Index i) const { return stiffness * mass[i]; }

  /// The sum of each neighbour's value times its weight.
  template <class Value>
  [[nodiscard]] FLO_HD Vec3 pull(Index i, Value value) const {
    Vec3 total{0, 0, 0};
    for (Index k = laplacian.offsets[i], end = laplacian.offsets[i + 1]; k < end; ++k) {
      total += laplacian.values[k] * value(laplacian.columns[k]);
    }
    return total;
  }
};

/// Leaves in the solver's solution the moves that a load causes, which is `loads` at the clamped vertices.
template <class Backend>
void solve_for_loads(Backend& backend, const Solver& solver, HeldSystem system, const Vec3* loads,
                     SolveTally* tally) {
  constexpr Accuracy accuracy{1e-2};
  Float4* right_side = solver.right_side();
  const Quaternion* faded = solver.solution();
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) {
    right_side[i] = narrowed(system.pull(i, [&](Index j) {
      return system.is_clamped(j) ? loads[j] : Vec3{0, 0, 0};
    }));
  });
  solve_scalar(backend, solver, accuracy, tally);
  backend.for_each(solver.rows(),
                   [=] FLO_KERNEL(Index i) { right_side[i] = narrowed(system.spring(i) * faded[i].v); });
  solve_scalar(backend, solver, accuracy, tally);
}

/// The solver's solution must be the moves that `forces` cause. Replaces it with what must be added to them
/// to leave no kink. `forces` and `loads` are overwritten.
template <class Backend>
void solve_clamping(Backend& backend, const Solver& solver, HeldSystem system, Vec3* forces, Vec3* loads,
                    SolveTally* tally) {
  const Quaternion* moves = solver.solution();
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) {
    if (!system.is_clamped(i)) return;
    forces[i] += system.pull(i, [&](Index j) { return moves[j].v; });
    loads[i] = {1, 0, 0};
  });
  solve_for_loads(backend, solver, system, loads, tally);
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) {
    if (!system.is_clamped(i)) return;
    const double response =
        system.spring(i) + std::fabs(system.pull(i, [&](Index j) { return moves[j].v; }).x);
    loads[i] = (response > 0 ? -1 / response : 0) * forces[i];
  });
  solve_for_loads(backend, solver, system, loads, tally);
}

}  // namespace flo::detail
