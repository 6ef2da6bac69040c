#pragma once

// One spin transformation by any rho. What it changes is the mean curvature half-density H |df|, here
// H sqrt(M), which has no unit and so can be compared between shapes of any scale.

#include <cmath>
#include <cstdint>
#include <utility>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/spinor/held_spin.hpp"

namespace flo::detail {

/// L x - 2 H M N at vertex i, given H M N. It vanishes on a smooth conformal image of the input.
FLO_HD inline Vec3 excess_at(const Rows& laplacian, const Vec3* x, Index i, Vec3 curvature_normal) {
  return laplacian_at(laplacian, x, i) - 2 * curvature_normal;
}

/// What a vertex should have after a step, per root of its mass.
struct VertexGoal {
  Vec3 excess;
  double half_density;
};

/// The goals of a step from `shape` with `spinner.rotations`. A mesh has some excess of its own, which turns
/// with it; the flow's `settle` would smooth that away, and so move the mesh even for rho = 0.
template <class Backend>
void set_goals(Backend& backend, const Spinner& spinner, const Shape& shape, const double* rho, double amount,
               VertexGoal* goals) {
  const Rows laplacian = spinner.surface->laplacian();
  const Quaternion* lambda = spinner.rotations.data();
  const Vec3* x = shape.positions.data();
  const double* mass = shape.mass.data();
  const double* curvature = shape.curvature.data();
  const Vec3* normals = shape.normals.data();
  backend.for_each(laplacian.count, [=] FLO_KERNEL(Index i) {
    const Vec3 excess = excess_at(laplacian, x, i, curvature[i] * mass[i] * normals[i]);
    const double root = std::sqrt(mass[i]);
    const double size = squared_norm(lambda[i]) * root;
    goals[i] = {(size > 0 ? 1 / size : 0) * turned(excess, lambda[i]),
                (curvature[i] + amount * rho[i]) * root};
  });
}

/// Pulls a measured shape towards its goals at the scale of the mesh, where rotations cannot reach. The
/// shape must be measured again afterwards.
template <class Backend>
void settle_at_goals(Backend& backend, const Spinner& spinner, const Shape& shape, const VertexGoal* goals) {
  constexpr double stiffness = 30;
  const Rows laplacian = spinner.surface->laplacian();
  const std::uint8_t* border = spinner.surface->border.data();
  Vec3* x = shape.positions.data();
  const double* mass = shape.mass.data();
  const Vec3* normals = shape.normals.data();
  Float4* right_side = spinner.solver.right_side();
  prepare_shifted(backend, spinner.solver, stiffness, mass, spinner.held.data());
  backend.for_each(laplacian.count, [=] FLO_KERNEL(Index i) {
    const double root = std::sqrt(mass[i]);
    const Vec3 excess = excess_at(laplacian, x, i, goals[i].half_density * root * normals[i]);
    right_side[i] = border[i] == 0 && root > 0 ? narrowed(root * goals[i].excess - excess) : Float4::zero();
  });
  solve_scalar(backend, spinner.solver, {1e-3}, &spinner.readings.data()->settling);
  add_solution(backend, spinner.solver, x, x);
}

/// A component's measured shape, and the one that a step would give it.
template <class Backend>
class Bending {
 public:
  Bending(Backend& backend, const Surface& surface, Array<std::uint8_t> held)
      : backend_(backend),
        spinner_(build_spinner(backend, surface, std::move(held))),
        shape_(backend, surface.vertex_count),
        trial_(backend, surface.vertex_count),
        goals_(backend, surface.vertex_count) {
    if (spinner_.holds_vertices()) clamps_ = find_clamps(backend, spinner_);
    backend.copy(shape_.positions.data(), surface.rest.data(), surface.rest.size() * sizeof(Vec3));
    measure(backend, surface, shape_, &spinner_.readings.data()->totals);
  }

  [[nodiscard]] const Surface& surface() const { return *spinner_.surface; }
  [[nodiscard]] const Spinner& spinner() const { return spinner_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Shape& trial() const { return trial_; }
  /// Waits for the back end.
  [[nodiscard]] Readings readings() const { return fetch(backend_, spinner_.readings.data()); }

  /// Projects rho in place, off the constraints of `shape()` or `trial()`.
  void project_for(const Shape& shape, double* rho) {
    update_constraints(backend_, spinner_, shape);
    project(backend_, spinner_.constraints, shape.mass.data(), surface().vertex_count, rho, 1, rho,
            &spinner_.readings.data()->projected);
  }

  /// Sets `trial()` to the shape changed by amount * rho.
  void try_step(const double* rho, double amount, double shift) {
    if (spinner_.holds_vertices()) {
      solve_clamped_rotations(backend_, spinner_, clamps_, shape_, rho, amount, shift);
    } else {
      solve_rotations(backend_, spinner_, shape_, rho, amount, shift);
    }
    set_goals(backend_, spinner_, shape_, rho, amount, goals_.data());
    solve_positions(backend_, spinner_, shape_, trial_.positions.data());
    smooth_beside_pins();
    for (int pass = 0; pass < 2; ++pass) {
      measure_in_place(backend_, spinner_, trial_);
      settle_at_goals(backend_, spinner_, trial_, goals_.data());
    }
    smooth_beside_pins();
    measure_in_place(backend_, spinner_, trial_);
    measure_distortion(backend_, surface(), trial_.positions.data(), &spinner_.readings.data()->distortion);
  }

  /// Written so that NaN fails.
  [[nodiscard]] static bool is_sound(const Readings& trial) {
    return std::isfinite(trial.totals.energy) && trial.distortion.torn == 0 &&
           trial.distortion.mean < largest_distortion;
  }

  /// Takes the trial, whose readings these are, and counts the step.
  void accept(const Readings& trial, Progress& progress) {
    std::swap(shape_, trial_);
    has_moved_ = true;
    ++progress.steps;
    progress.energy = trial.totals.energy;
    progress.distortion = trial.distortion.mean;
    progress.iterations = {trial.rotations.iterations, trial.positions.iterations, trial.settling.iterations,
                           trial.handle_iterations};
  }

  void store(Vec3* positions) const {
    if (has_moved_)
      detail::store(backend_, surface(), shape_.positions.data(), spinner_.held.data(), positions);
  }

 private:
  void smooth_beside_pins() {
    if (spinner_.holds_vertices()) uncrease(backend_, spinner_, clamps_, trial_, shape_.curvature.data());
  }

  Backend& backend_;
  Spinner spinner_;
  Clamps clamps_;
  Shape shape_;
  Shape trial_;
  Array<VertexGoal> goals_;
  bool has_moved_ = false;
};

}  // namespace flo::detail
