#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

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

/// A Laplacian's hierarchy and the workspace of its solves. A caller fills `diagonal` and `right_side()`,
/// calls `prepare` and `solve_scalar` or `solve_quaternion`, and reads `solution()`, all in the back end's
/// memory.
struct Solver {
  Hierarchy hierarchy;
  VCycle cycle{};
  SolveSlots workspaces{};
  /// Not negative, with a positive sum; `held_diagonal` holds a vertex.
  Array<float> diagonal;

  Array<float> row_bounds;
  Array<Shift> shifts;
  Array<double> coarsest;
  Array<Index> coarsest_offsets;
  Array<Float4> floats;
  Array<Quaternion> solutions;

  [[nodiscard]] Index rows() const { return hierarchy.finest.count; }
  [[nodiscard]] Float4* right_side() const { return floats.data(); }
  [[nodiscard]] Quaternion* solution() const { return solutions.data(); }
};

/// `laplacian` must outlive the solver. `slot_count` solves can run at once.
template <class Backend>
Solver build_solver(Backend& backend, Rows laplacian, Index slot_count = 1) {
  Solver solver;
  solver.hierarchy = build_hierarchy(backend, laplacian);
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
  const Index size = cycle.levels[cycle.last].laplacian.count;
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
  solver.diagonal = Array<float>(backend, laplacian.count);

  SolveSlots& workspaces = solver.workspaces;
  workspaces.rows = static_cast<std::size_t>(laplacian.count + 7) / 8 * 8;
  workspaces.all_rows = all_rows;
  solver.floats = Array<Float4>(backend, slot_count * workspaces.floats_per_slot());
  solver.solutions = Array<Quaternion>(backend, slot_count * workspaces.rows);
  workspaces.floats = solver.floats.data();
  workspaces.solutions = solver.solutions.data();
  return solver;
}

/// Running totals over solves, kept in the back end's memory.
struct SolveTally {
  std::int64_t iterations;
  /// Solves that ended above their tolerance.
  std::int64_t unfinished;

  FLO_HD void add(const Outcome& outcome) {
    iterations += outcome.iterations;
    unfinished += outcome.reached_goal ? 0 : 1;
  }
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
  Accuracy accuracy;
  SolveTally* tally;
  Float4* hint = nullptr;

  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    const Outcome outcome = conjugate_gradients(team, system, cycle, vectors, accuracy, 0, hint);
    Float4* next_hint = hint;
    const Quaternion* solution = vectors.solution;
    // Also when this solve did not trust its hint: the next one decides anew.
    if (hint != nullptr) {
      team.each(cycle.levels[0].laplacian.count, [=](Index i) { next_hint[i] = narrowed(solution[i]); });
    }
    SolveTally* counts = tally;
    if (counts != nullptr) team.each(1, [=](Index) { counts->add(outcome); });
  }
};

/// Takes up `solver.diagonal` for the solves that follow.
template <class Backend>
void prepare(Backend& backend, const Solver& solver) {
  backend.run_teams(1, solver.rows(), PrepareProgram{solver.cycle, solver.diagonal.data()});
}

/// Solves (L + diagonal) x = right side, after `prepare`. The tally may be null. So may the hint: an earlier
/// solution to start from, which is replaced by this one.
template <class Backend>
void solve_scalar(Backend& backend, const Solver& solver, Accuracy accuracy, SolveTally* tally,
                  Float4* hint = nullptr) {
  backend.run_teams(
      1, solver.rows(),
      SolveProgram<ScalarSystem>{solver.cycle, {}, solver.workspaces[0], accuracy, tally, hint});
}

/// Solves with a quaternion matrix that L + diagonal resembles, after `prepare`.
template <class Backend>
void solve_quaternion(Backend& backend, const Solver& solver, QuaternionSystem system, Accuracy accuracy,
                      SolveTally* tally, Float4* hint = nullptr) {
  backend.run_teams(
      1, solver.rows(),
      SolveProgram<QuaternionSystem>{solver.cycle, system, solver.workspaces[0], accuracy, tally, hint});
}

/// to = from + the solver's solution.
template <class Backend>
void add_solution(Backend& backend, const Solver& solver, const Vec3* from, Vec3* to) {
  const Quaternion* move = solver.solution();
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) { to[i] = from[i] + move[i].v; });
}

}  // namespace flo::detail
