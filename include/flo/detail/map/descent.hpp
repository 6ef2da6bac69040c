#pragma once

// Descent on a map's distortion and its pulls. The cost is infinite at a flip, so every iterate is valid.

#include <cstddef>
#include <functional>

#include "flo/detail/descent/quasi_newton.hpp"
#include "flo/detail/descent/recent_gain.hpp"
#include "flo/detail/map/pulls.hpp"
#include "flo/detail/map/sheet.hpp"
#include "flo/detail/solver/solver.hpp"

namespace flo::detail::maps {

/// Gives the pushes that keep a map from overlapping itself.
using Barrier = std::function<Array<Push>(const Vec3*)>;

struct Problem {
  Sheet sheet;
  Prices prices;
  Pulls pulls = {};
  const Barrier* barrier = nullptr;
};

struct MapTotals {
  double of_faces;
  /// The pulls' cost, and what the gradient's receiver returned.
  Sums<2> of_vertices;

  [[nodiscard]] double value() const { return of_faces + of_vertices[0]; }
  [[nodiscard]] bool is_allowed() const { return of_faces < flipped_cost / 2; }
  [[nodiscard]] double curvature() const { return of_vertices[1]; }
};

template <class Backend>
double value_of(Backend& backend, const Problem problem, const Vec3* x) {
  const Sheet sheet = problem.sheet;
  return sum<double>(backend, greater(sheet.face_count, sheet.vertex_count), [=] FLO_KERNEL(Index i) {
    Vec3 unused{};
    return (i < sheet.face_count ? Patch(x, sheet.rings.faces[i]).cost(sheet.goals[i], problem.prices).value
                                 : 0) +
           (i < sheet.vertex_count ? problem.pulls.cost(i, x[i], unused) : 0);
  });
}

template <class Backend>
void evaluate_map(Backend& backend, const Problem problem, const Vec3* x, MapTotals* totals,
                  const GradientReceiver receiver) {
  const Sheet sheet = problem.sheet;
  const Array<Triple<Float4>> of_corners(backend, sheet.face_count);
  Triple<Float4>* corners = of_corners.data();
  sum_into(backend, &totals->of_faces, sheet.face_count, [=] FLO_KERNEL(Index f) FLO_FLATTEN {
    const Patch patch(x, sheet.rings.faces[f]);
    const Goal goal = sheet.goals[f];
    const FaceCost cost = patch.cost(goal, problem.prices);
    corners[f] = {{narrowed(patch.gradient(goal, cost, 0)), narrowed(patch.gradient(goal, cost, 1)),
                   narrowed(patch.gradient(goal, cost, 2))}};
    return cost.value;
  });
  sum_into(backend, &totals->of_vertices, sheet.vertex_count, [=] FLO_KERNEL(Index i) FLO_FLATTEN {
    Float4 total = Float4::zero();
    for_corners_at(sheet.rings, i, [&](Index f, int corner) { total = total + corners[f][corner]; });
    Vec3 gradient = widened(total).v;
    const double value = problem.pulls.cost(i, x[i], gradient);
    const Vec3 normal = sheet.normal_at(x[i]);
    return Sums<2>{{value, receiver(i, gradient - dot(gradient, normal) * normal)}};
  });
}

template <class Backend>
void slide(Backend& backend, const Sheet sheet, const Vec3* from, double length, const Float4* direction,
           Vec3* to) {
  backend.for_each(sheet.vertex_count, [=] FLO_KERNEL(Index i) {
    to[i] = sheet.placed(from[i] + length * widened(direction[i]).v);
  });
}

/// The Laplacian of the map as it lies, weighted by each face's stiffness. In those coordinates the cost's
/// curvature is about the same for every kind of strain, however distorted the face is.
template <class Backend>
void weigh_map(Backend& backend, const Problem problem, const Vec3* x, float* weights, float* diagonal) {
  const Sheet sheet = problem.sheet;
  const Array<Triple<float>> of_corners(backend, sheet.face_count);
  Triple<float>* corners = of_corners.data();
  backend.for_each(sheet.face_count, [=] FLO_KERNEL(Index f) {
    const Patch patch(x, sheet.rings.faces[f]);
    const double scale = patch.cost(sheet.goals[f], problem.prices).stiffness / (patch.det * patch.det);
    const double least = 0.03 * patch.det;
    for (int c = 0; c < 3; ++c) {
      // Multigrid wants positive weights.
      const double twice_cotangent = greater(-dot(patch.edges[next(c)], patch.edges[previous(c)]), least);
      corners[f][c] = static_cast<float>(scale * twice_cotangent);
    }
  });
  const auto* by_corner = reinterpret_cast<const float*>(corners);
  backend.for_each(sheet.vertex_count, [=] FLO_KERNEL(Index i) {
    const auto share = [&](Index corner) { return corner == none ? 0 : by_corner[corner]; };
    for (Index k = sheet.rings.offsets[i]; k < sheet.rings.offsets[i + 1]; ++k)
      weights[k] = share(sheet.rings.left[k]) + share(sheet.rings.right[k]);
    // Nothing resists a shift of the whole.
    diagonal[i] = (sheet.is_spherical ? 1 : 1e-4F) * share_at(sheet, i) +
                  static_cast<float>(problem.pulls.stiffness(i));
  });
}

/// One V-cycle, of which only the part along the sheet is kept.
struct SlidingCycle {
  VCycle cycle;
  CycleVectors vectors;
  Sheet sheet;
  const Vec3* x;

  template <class Team>
  FLO_HD void apply(Team& team, const Float4* forces, Float4* moves) const {
    const CycleVectors own = vectors;
    const Shift* shifts = cycle.shifts;
    const auto along = [on = sheet, at = x](Index i, const Float4& vector) {
      const Float4 normal = narrowed(on.normal_at(at[i]));
      return vector - dot(vector, normal) * normal;
    };
    team.each(sheet.vertex_count, [=](Index i) {
      const Float4 force = along(i, forces[i]);
      own.right_side[i] = force;
      own.guess[i] = shifts[i].damping * force;
    });
    cycle.apply(team, own);
    team.each(sheet.vertex_count, [=](Index i) { moves[i] = along(i, own.result[i]); });
  }
};

/// An objective for QuasiNewton, which is its own metric.
template <class Backend>
class MapObjective {
 public:
  using Totals = MapTotals;

  MapObjective(Backend& backend, const Problem& problem)
      : backend_(backend),
        problem_(problem),
        weights_(backend, fetch(backend, problem.sheet.rings.offsets + problem.sheet.vertex_count)) {}

  void set_problem(const Problem& problem) { problem_ = problem; }

  double move(const Vec3* from, double length, const Float4* direction, Vec3* to) {
    slide(backend_, problem_.sheet, from, length, direction, to);
    return 1;
  }

  void evaluate(const Vec3* x, Role role, Totals* totals, const GradientReceiver& receiver) {
    (role == Role::trial ? trial_ : present_) = x;
    const Array<Push> pushes = push(x);
    evaluate_map(backend_, problem_, x, totals, receiver);
  }

  void accept_trial() { present_ = trial_; }

  bool refresh(const Vec3* x) {
    const Sheet& sheet = problem_.sheet;
    solver_ = {};
    const Array<float> diagonal(backend_, sheet.vertex_count);
    const Array<Push> pushes = push(x);
    weigh_map(backend_, problem_, x, weights_.data(), diagonal.data());
    solver_ = build_solver(backend_, {sheet.vertex_count, static_cast<Index>(weights_.size()),
                                      sheet.rings.offsets, sheet.rings.columns, weights_.data()});
    prepare(backend_, solver_, diagonal.data());
    return false;
  }

  static int metric_life(int iterations) { return iterations < 20 ? 12 : 20; }
  [[nodiscard]] const MapObjective& metric() const { return *this; }
  static std::size_t workspace_size() { return 0; }
  [[nodiscard]] SlidingCycle cycle(Float4* /*workspace*/) const {
    return {solver_.cycle, solver_.workspaces[0].cycle, problem_.sheet, present_};
  }

 private:
  /// The problem has them for as long as they live.
  Array<Push> push(const Vec3* x) {
    Array<Push> pushes = problem_.barrier != nullptr ? (*problem_.barrier)(x) : Array<Push>();
    problem_.pulls.pushes = pushes.data();
    return pushes;
  }

  Backend& backend_;
  Problem problem_;
  Array<float> weights_;
  Solver solver_;
  const Vec3* present_ = nullptr;
  const Vec3* trial_ = nullptr;
};

/// When a descent ends.
struct Effort {
  /// Of the last five iterations together, as a share of the value.
  double least_gain;
  int most_iterations;
};

struct Descended {
  int iterations;
  double value;
  /// Whether it ended before `most_iterations`.
  bool has_converged;
};

/// Moves a valid map downhill.
template <class Backend>
Descended descend(Backend& backend, const Problem& problem, Effort effort, Vec3* x) {
  const Index count = problem.sheet.vertex_count;
  QuasiNewton<Backend, MapObjective<Backend>> descent(backend, count, nullptr, x, problem);
  RecentGain recent;
  recent.restart(descent.value());
  bool goes_on = true;
  while (goes_on && recent.iterations() < effort.most_iterations) {
    goes_on = descent.iterate();
    recent.note(descent.value());
    goes_on = goes_on && recent.gain(5) > effort.least_gain * descent.value() + 1e-9;
  }
  backend.copy(x, descent.positions(), count * sizeof(Vec3));
  return {recent.iterations(), descent.value(), !goes_on};
}

}  // namespace flo::detail::maps
