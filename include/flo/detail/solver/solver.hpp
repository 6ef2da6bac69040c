#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/core/partition.hpp"
#include "flo/detail/solver/conjugate_gradients.hpp"

namespace flo::detail {

/// Vectors for several teams, one slot each.
struct SolveSlots {
  Float4* floats;
  Quaternion* solutions;
  /// Of the finest level, and of all levels together.
  std::size_t rows;
  std::size_t all_rows;

  [[nodiscard]] FLO_HD std::size_t floats_per_slot() const { return 3 * all_rows + rows; }
  FLO_HD SolveVectors operator[](Index slot) const {
    Float4* own = floats + slot * floats_per_slot();
    return {{own, own + all_rows, own + 2 * all_rows}, own + 3 * all_rows, solutions + slot * rows};
  }
};

/// A Laplacian's hierarchy and the workspace of its solves. See `prepare` and `solve`.
struct Solver {
  Hierarchy hierarchy;
  VCycle cycle{};
  SolveSlots workspaces{};

  Array<float> row_bounds;
  Array<Shift> shifts;
  Array<double> coarsest;
  Array<Index> coarsest_offsets;
  Array<Float4> floats;
  Array<Quaternion> solutions;

  [[nodiscard]] Index rows() const { return hierarchy.finest.count; }
};

/// The hierarchy may have no coarse levels, and the cycle then only smooths.
template <class Backend>
Solver solver_around(Backend& backend, Hierarchy hierarchy, Index slot_count) {
  Solver solver;
  solver.hierarchy = std::move(hierarchy);
  VCycle& cycle = solver.cycle;
  cycle.last = solver.hierarchy.level_count() - 1;
  Index all_rows = 0;
  for (int l = 0; l <= cycle.last; ++l) {
    cycle.levels[l] = {solver.hierarchy.laplacian(l), {}, nullptr, all_rows};
    // Each level starts on a cache line.
    all_rows += (cycle.levels[l].laplacian.count + 7) / 8 * 8;
    if (l == cycle.last) break;
    cycle.levels[l].restrictor = solver.hierarchy.coarsenings[l].restrictor.rows();
    cycle.levels[l].prolongator = solver.hierarchy.coarsenings[l].prolongator.data();
  }
  const Index last_rows = cycle.levels[cycle.last].laplacian.count;
  const Index size = cycle.last > 0 && last_rows <= Hierarchy::coarsest_rows ? last_rows : 0;
  std::vector<Index> dense_offsets(size + 1);
  for (Index i = 0; i <= size; ++i) dense_offsets[i] = i * size;
  solver.coarsest_offsets = uploaded(backend, dense_offsets);
  cycle.coarsest_rows = {size, size * size, solver.coarsest_offsets.data(), nullptr, nullptr};
  solver.coarsest = Array<double>(backend, DenseMatrix::storage(size));
  cycle.coarsest = {size, solver.coarsest.data()};
  solver.row_bounds = Array<float>(backend, all_rows);
  cycle.row_bounds = solver.row_bounds.data();
  for (int l = 0; l <= cycle.last; ++l) {
    const Rows a = cycle.levels[l].laplacian;
    float* bound = solver.row_bounds.data() + cycle.levels[l].first;
    backend.for_each(a.count, [=] FLO_KERNEL(Index i) { bound[i] = absolute_row_sum(a, i); });
  }
  solver.shifts = Array<Shift>(backend, all_rows);
  cycle.shifts = solver.shifts.data();

  SolveSlots& workspaces = solver.workspaces;
  workspaces.rows = static_cast<std::size_t>(solver.rows() + 7) / 8 * 8;
  workspaces.all_rows = all_rows;
  solver.floats = Array<Float4>(backend, slot_count * workspaces.floats_per_slot());
  solver.solutions = Array<Quaternion>(backend, slot_count * workspaces.rows);
  workspaces.floats = solver.floats.data();
  workspaces.solutions = solver.solutions.data();
  return solver;
}

/// `laplacian` must outlive the solver. `slot_count` solves can run at once.
template <class Backend>
Solver build_solver(Backend& backend, Rows laplacian, Index slot_count = 1) {
  return solver_around(backend, build_hierarchy(backend, laplacian), slot_count);
}

/// How some solves ended. It is kept in the back end's memory, so that no solve makes the host wait, and is
/// read with the other figures of a step.
struct SolveTally {
  std::int64_t iterations;
  /// Solves that ended above their tolerance.
  std::int64_t unfinished;
  /// The largest residual that a solve left, as a share of its first.
  double residual;

  FLO_HD static SolveTally of(const Outcome& outcome) {
    const double residual = outcome.first > 0 ? std::sqrt(std::fabs(outcome.last) / outcome.first) : 0;
    return {outcome.iterations, outcome.reached_goal ? 0 : 1, residual < 1e30 ? residual : 1e30};
  }
  FLO_HD friend SolveTally operator+(const SolveTally& a, const SolveTally& b) {
    return {a.iterations + b.iterations, a.unfinished + b.unfinished, greater(a.residual, b.residual)};
  }
};

/// How closely to solve, and where the outcome goes.
struct SolveRequest {
  Accuracy accuracy;
  /// The outcome is added to this, which must not be null.
  SolveTally* tally;
  /// An earlier solution to start from, which is replaced by this one. It may be null.
  Float4* hint = nullptr;
};

struct PrepareProgram {
  VCycle cycle;
  const float* diagonal;

  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    cycle.prepare(team, diagonal);
  }
};

template <class System>
struct SolveProgram {
  VCycle cycle;
  System system;
  SolveVectors vectors;
  SolveRequest request;

  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    Float4* hint = request.hint;
    const Outcome outcome = conjugate_gradients(team, system, cycle, vectors, request.accuracy, 0, hint);
    const Quaternion* solution = vectors.solution;
    // Also when this solve did not trust its hint: the next one decides anew.
    if (hint != nullptr) {
      team.each(cycle.levels[0].laplacian.count, [=](Index i) { hint[i] = narrowed(solution[i]); });
    }
    SolveTally* tally = request.tally;
    team.each(1, [=](Index) { *tally = *tally + SolveTally::of(outcome); });
  }
};

/// Sets up the multigrid for L + diagonal, for the solves that follow. The diagonal is not negative, and has
/// a positive sum. An entry of `held_diagonal` keeps that vertex's solution at 0.
template <class Backend>
void prepare(Backend& backend, const Solver& solver, const float* diagonal) {
  backend.run_teams(1, solver.rows(), PrepareProgram{solver.cycle, diagonal});
}

/// The diagonal that is `factor` times the masses.
struct ShiftedMass {
  PartValue factor;
  const double* mass;
  /// Marks the vertices to hold. It may be null.
  const std::uint8_t* held;

  FLO_HD float operator()(Index i) const {
    return held != nullptr && held[i] != 0 ? held_diagonal : static_cast<float>(factor(i) * mass[i]);
  }
};

template <class Backend>
void prepare_shifted(Backend& backend, const Solver& solver, const ShiftedMass shifted) {
  const Array<float> entries(backend, solver.rows());
  float* diagonal = entries.data();
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) { diagonal[i] = shifted(i); });
  prepare(backend, solver, diagonal);
}

/// The part of `solve` that takes long to compile.
template <class Backend, class System>
void run_solve(Backend& backend, const Solver& solver, const System& system, const SolveRequest& request) {
  backend.run_teams(1, solver.rows(),
                    SolveProgram<System>{solver.cycle, system, solver.workspaces[0], request});
}

/// Solves system x = b, where right_side(i) gives row i of b. The solver must be prepared for a matrix that
/// resembles the system. The solution lasts until the next solve, whose right side may read it.
template <class Backend, class System, class RightSide>
[[nodiscard]] const Quaternion* solve(Backend& backend, const Solver& solver, const System& system,
                                      RightSide right_side, const SolveRequest& request) {
  const SolveVectors vectors = solver.workspaces[0];
  Float4* rows = vectors.cycle.right_side;
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) { rows[i] = right_side(i); });
  run_solve(backend, solver, system, request);
  return vectors.solution;
}

/// A right side that is in an array.
struct StoredRows {
  const Float4* rows;

  FLO_HD Float4 operator()(Index i) const { return rows[i]; }
};

/// to = from + the first three columns of a solution.
template <class Backend>
void add_moves(Backend& backend, Index count, const Vec3* from, const Quaternion* moves, Vec3* to) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) { to[i] = from[i] + moves[i].v; });
}

}  // namespace flo::detail
