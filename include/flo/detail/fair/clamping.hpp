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

/// The moves that a load causes, which is `loads` at the clamped vertices.
template <class Backend>
const Quaternion* solve_for_loads(Backend& backend, const Solver& solver, HeldSystem system,
                                  const Vec3* loads, SolveTally* tally) {
  const SolveRequest request{{1e-2}, tally};
  const auto pull = [=] FLO_KERNEL(Index i) {
    return narrowed(system.pull(i, [&](Index j) { return system.is_clamped(j) ? loads[j] : Vec3{0, 0, 0}; }));
  };
  const Quaternion* faded = solve(backend, solver, ScalarSystem{}, pull, request);
  const auto load = [=] FLO_KERNEL(Index i) { return narrowed(system.spring(i) * faded[i].v); };
  return solve(backend, solver, ScalarSystem{}, load, request);
}

/// Given the moves that `forces` cause, returns what must be added to them to leave no kink. The forces are
/// overwritten.
template <class Backend>
const Quaternion* solve_clamping(Backend& backend, const Solver& solver, HeldSystem system,
                                 const Quaternion* moves, Vec3* forces, SolveTally* tally) {
  const Array<Vec3> all_loads(backend, solver.rows());
  Vec3* loads = all_loads.data();
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) {
    if (!system.is_clamped(i)) return;
    forces[i] += system.pull(i, [&](Index j) { return moves[j].v; });
    loads[i] = {1, 0, 0};
  });
  const Quaternion* of_unit_load = solve_for_loads(backend, solver, system, loads, tally);
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) {
    if (!system.is_clamped(i)) return;
    const double response =
        system.spring(i) + std::fabs(system.pull(i, [&](Index j) { return of_unit_load[j].v; }).x);
    loads[i] = (response > 0 ? -1 / response : 0) * forces[i];
  });
  return solve_for_loads(backend, solver, system, loads, tally);
}

}  // namespace flo::detail
