#pragma once

// Preconditioned conjugate gradients, as a program for a team: its scalars never leave the device.

#include "flo/detail/solver/v_cycle.hpp"

namespace flo::detail {

/// One team's vectors. The search directions are floats; the solution adds them up in double, and each is
/// multiplied exactly as it was rounded, so the rounding is corrected by the iterations that follow.
struct SolveVectors {
  /// `cycle.right_side` holds the right side before a solve, which uses it up.
  CycleVectors cycle;
  Float4* direction;
  Quaternion* solution;
};

inline constexpr int default_iterations = 300;

struct Accuracy {
  /// The factor by which the preconditioned residual must fall.
  double tolerance = 0;
  int max_iterations = default_iterations;
  /// The solve may stop earlier: once the residual has fallen by `loosest`, and its square is under
  /// `harmless`.
  double loosest = 0;
  double harmless = 0;
  /// Unless it is null, the inverse mass of the smallest triangle, which the error must not much exceed
  /// either.
  const double* fineness = nullptr;
  /// Meeting the tolerance is not enough while the squared residual is above this.
  double ceiling = 1e300;

  [[nodiscard]] FLO_HD double goal(double first) const {
    const double bound = fineness == nullptr ? harmless : lesser(harmless, 10 / *fineness);
    return greater(lesser(tolerance * tolerance * first, ceiling), lesser(bound, loosest * loosest * first));
  }

  /// A hint carries the last step's detail, which the residual cannot see, but which would wreck triangles a
  /// thousand times narrower than the mean.
  [[nodiscard]] FLO_HD bool trusts_hints(Index rows) const {
    return fineness == nullptr || *fineness < 1e5 * rows;
  }
};

struct Outcome {
  int iterations;
  /// The square of the preconditioned residual, at the start and at the end.
  double first;
  double last;
  bool reached_goal;
};

/// A system has `multiply`, which returns x . A x, and `precondition`, which is as `VCycle::apply`.
struct CyclePreconditioned {
  template <class Team>
  FLO_HD double precondition(Team& team, const VCycle& cycle, const CycleVectors& vectors) const {
    return cycle.apply(team, vectors);
  }
};

/// L + diagonal, with the diagonal that the cycle was prepared for.
struct ScalarSystem : CyclePreconditioned {
  template <class Team>
  FLO_HD double multiply(Team& team, const VCycle& cycle, const Float4* x, Float4* product) const {
    const Rows a = cycle.levels[0].laplacian;
    const Shift* shifts = cycle.shifts;
    return team.sum_rows(a, LaplacianTerm(a, x), [=](Index i, const Float4& total) {
      const Shift shift = shifts[i];
      const Float4 own = x[i];
      const Float4 value = shift.damping == 0 ? Float4::zero() : total + shift.diagonal * own;
      product[i] = value;
      return dot(own, value);
    });
  }
};

/// A Hermitian matrix of quaternions on the Laplacian's pattern, applied to differences like it.
struct QuaternionSystem : CyclePreconditioned {
  const Float4* entries;
  const Float4* row_sums;

  template <class Team>
  FLO_HD double multiply(Team& team, const VCycle& cycle, const Float4* x, Float4* product) const {
    const Rows a = cycle.levels[0].laplacian;
    const Shift* shifts = cycle.shifts;
    const QuaternionSystem system = *this;
    return team.sum_rows(
        a, [=](Index i, Index k) { return quaternion_product(system.entries[k], x[a.columns[k]] - x[i]); },
        [=](Index i, const Float4& total) {
          const Float4 own = x[i];
          const Float4 free_value = total + quaternion_product(system.row_sums[i], own);
          const Float4 value = shifts[i].damping == 0 ? Float4::zero() : free_value;
          product[i] = value;
          return dot(own, value);
        });
  }
};

/// Starts a solve at the best multiple of `hint`, or at 0 if that is null. Returns the share of the squared
/// residual that this removes.
template <class Team, class System>
FLO_HD double start_solve(Team& team, const System& system, const VCycle& cycle, const SolveVectors& v,
                          const Float4* hint) {
  const Index count = cycle.levels[0].laplacian.count;
  const Shift* shifts = cycle.shifts;
  Float4* residual = v.cycle.right_side;
  Float4* product = v.cycle.result;
  const double curvature = hint == nullptr ? 0 : system.multiply(team, cycle, hint, product);
  const bool has_hint = curvature > 1e-30 && curvature < 1e30;
  const double slope = has_hint ? team.sum(count, [=](Index i) { return dot(hint[i], residual[i]); }) : 0;
  const float length = has_hint ? static_cast<float>(slope / curvature) : 0;
  team.each(count, [=](Index i) {
    Float4 rest = has_hint ? residual[i] - length * product[i] : residual[i];
    if (shifts[i].damping == 0) rest = Float4::zero();
    residual[i] = rest;
    v.cycle.guess[i] = shifts[i].damping * rest;
    v.direction[i] = Float4::zero();
    v.solution[i] = has_hint ? length * widened(hint[i]) : Quaternion{};
  });
  return length * slope;
}

/// The method itself (Saad, "Iterative Methods for Sparse Linear Systems", 2003, algorithm 9.1). `steps` has
/// the vectors, so that it can fuse their loops:
/// - `precondition(team)` sets z from the residual r, and returns r . z;
/// - `turn(team, length, share)` adds length * p to the solution, and then sets p = z + share * p;
/// - `multiply(team)` returns p . A p, and `reduce(team, length)` takes length * A p from r.
/// It also stops once the squared residual is under `good_enough`, and on a breakdown, always with a finite
/// solution. `removed` is the share of the squared residual that a first guess has removed.
template <class Team, class Steps>
FLO_HD Outcome iterate_conjugate(Team& team, Steps& steps, Accuracy accuracy, double good_enough = 0,
                                 double removed = 0) {
  Outcome outcome{0, 0, 0, false};
  double goal = 0;
  for (float length = 0;; ++outcome.iterations) {
    const double size = steps.precondition(team);
    if (outcome.iterations == 0) {
      outcome.first = removed + size;
      goal = greater(good_enough, accuracy.goal(outcome.first));
    }
    const double rate = outcome.iterations == 0 ? 0 : size / outcome.last;
    outcome.last = size;
    // The last iteration's move is made here, where its direction is read anyway.
    steps.turn(team, length, static_cast<float>(rate));
    outcome.reached_goal = size <= goal;
    if (outcome.reached_goal || !(size < 1e30) || outcome.iterations == accuracy.max_iterations ||
        team.is_interrupted())
      return outcome;

    const double curvature = steps.multiply(team);
    if (!(curvature > 1e-20 * size)) return outcome;
    length = static_cast<float>(size / curvature);
    // Checking costs a cycle, so a move that reaches the goal at the present rate is the last. A sudden
    // drop says little about the next.
    const double expected = greater(rate, 0.1) * size;
    if (outcome.iterations > 0 && expected <= goal) {
      steps.finish(team, length);
      return {outcome.iterations + 1, outcome.first, expected, true};
    }
    steps.reduce(team, length);
  }
}

/// The part of the steps that every system has. `finish` only adds the last move to the solution.
template <class Solution>
struct SearchVectors {
  Index count;
  Solution* solution;
  /// It starts as 0.
  Float4* direction;
  /// Holds the preconditioned residual, then the product with the direction.
  Float4* scratch;

  FLO_HD static void add(Quaternion& total, float length, const Float4& move) {
    total = total + length * widened(move);
  }
  FLO_HD static void add(Float4& total, float length, const Float4& move) { total = total + length * move; }

  template <class Team>
  FLO_HD void turn(Team& team, float length, float share) const {
    const SearchVectors v = *this;
    team.each(count, [=](Index i) {
      const Float4 old = v.direction[i];
      add(v.solution[i], length, old);
      v.direction[i] = v.scratch[i] + share * old;
    });
  }

  template <class Team>
  FLO_HD void finish(Team& team, float length) const {
    const SearchVectors v = *this;
    team.each(count, [=](Index i) { add(v.solution[i], length, v.direction[i]); });
  }
};

template <class System>
struct MultigridSteps : SearchVectors<Quaternion> {
  const System& system;
  const VCycle& cycle;
  const CycleVectors& vectors;

  template <class Team>
  FLO_HD double precondition(Team& team) const {
    return system.precondition(team, cycle, vectors);
  }

  template <class Team>
  FLO_HD double multiply(Team& team) const {
    return system.multiply(team, cycle, direction, scratch);
  }

  template <class Team>
  FLO_HD void reduce(Team& team, float length) const {
    const Shift* shifts = cycle.shifts;
    const Float4* product = scratch;
    Float4* residual = vectors.right_side;
    Float4* guess = vectors.guess;
    team.each(count, [=](Index i) {
      const Float4 rest = residual[i] - length * product[i];
      residual[i] = rest;
      guess[i] = shifts[i].damping * rest;
    });
  }
};

/// All four columns share one recurrence. A hint must be 0 at held vertices.
template <class Team, class System>
FLO_HD Outcome conjugate_gradients(Team& team, const System& system, const VCycle& cycle,
                                   const SolveVectors& v, Accuracy accuracy, double good_enough = 0,
                                   const Float4* hint = nullptr) {
  const Index count = cycle.levels[0].laplacian.count;
  const double removed = start_solve(team, system, cycle, v, accuracy.trusts_hints(count) ? hint : nullptr);
  const MultigridSteps<System> steps{
      {count, v.solution, v.direction, v.cycle.result}, system, cycle, v.cycle};
  return iterate_conjugate(team, steps, accuracy, good_enough, removed);
}

}  // namespace flo::detail
