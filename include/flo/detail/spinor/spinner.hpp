#pragma once

// The stages of one spin transformation, with the workspace that they share. See docs/flow.md.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "flo/detail/solver/solver.hpp"
#include "flo/detail/spinor/constraints.hpp"
#include "flo/detail/spinor/dirac.hpp"
#include "flo/detail/spinor/handles.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

/// All the scalars of a step, in the back end's memory, so that one read-back fetches them.
struct Readings {
  Totals totals;
  Distortion distortion;
  Index creases;
  /// The integral of the square of the last projected function.
  double projected;
  /// The area and fineness that the last rotations would give.
  Totals turned;
  SolveTally rotations;
  SolveTally positions;
  SolveTally settling;
  std::int64_t handle_iterations;
};

/// The squared error of a solve, in its energy norm, that moves the result by about 0.03% of its size at
/// most.
inline constexpr double harmless_error = 1e-6;

enum class Hint { rotations, positions, first_settling, second_settling };

struct Spinner {
  /// Not owned. It must have area, and stay where it is.
  const Surface* surface;
  /// 1 for each vertex that stays; empty if none does.
  Array<std::uint8_t> held;
  Handles handles;
  Solver solver;
  DiracMatrix dirac;
  Constraints constraints;
  Array<Quaternion> rotations;
  Array<Readings> readings;
  /// Lets solves stop as soon as a step that is checked, and corrected by the next, can bear their error.
  bool is_quick = false;
  /// For a job whose steps resemble each other, the last solution of each `Hint`; otherwise empty.
  Array<Float4> hints = {};

  [[nodiscard]] Float4* hint(Hint solve) const {
    if (!is_quick || hints.empty()) return nullptr;
    return hints.data() + static_cast<std::size_t>(solve) * surface->vertex_count;
  }

  [[nodiscard]] bool holds_vertices() const { return !held.empty(); }

  [[nodiscard]] Accuracy rotation_accuracy() const {
    return {1e-4, default_iterations, is_quick ? 2e-2 : 0, harmless_error};
  }

  [[nodiscard]] Accuracy position_accuracy() const {
    return {1e-6, default_iterations, is_quick ? 1e-2 : 0, harmless_error, &readings.data()->turned.fineness};
  }

  /// The next steps magnify what a large settling leaves in a thin limb, hence the ceiling.
  [[nodiscard]] Accuracy settling_accuracy() const {
    return {is_quick ? 1e-3 : 1e-5,
            default_iterations,
            is_quick ? 3e-2 : 1e-3,
            harmless_error,
            &readings.data()->totals.fineness,
            3e-9};
  }
};

/// Keeps the Poisson problem regular. It biases a correction by about this share, and smoothly.
inline constexpr double poisson_shift = 1e-4;

/// Sets the solver's diagonal to `factor` times the masses, holding the vertices marked in `held` unless that
/// is null.
template <class Backend>
void set_diagonal(Backend& backend, const Solver& solver, double factor, const double* mass,
                  const std::uint8_t* held) {
  float* diagonal = solver.diagonal.data();
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) {
    diagonal[i] = held != nullptr && held[i] != 0 ? held_diagonal : static_cast<float>(factor * mass[i]);
  });
}

template <class Backend>
void prepare_shifted(Backend& backend, const Solver& solver, double factor, const double* mass,
                     const std::uint8_t* held) {
  set_diagonal(backend, solver, factor, mass, held);
  prepare(backend, solver);
}

template <class Backend>
Spinner build_spinner(Backend& backend, const Surface& surface, Array<std::uint8_t> held) {
  const Index count = surface.vertex_count;
  Handles handles = find_handles(backend, surface);
  const Index workspaces =
      greater(backend.team_count(handles.count, count), backend.team_count((handles.count + 3) / 4, count));
  const Index blocks = handles.count + (surface.is_closed() ? 1 : 0);
  Spinner spinner{&surface,
                  std::move(held),
                  std::move(handles),
                  build_solver(backend, surface.laplacian(), workspaces),
                  DiracMatrix(backend, surface),
                  Constraints(backend, blocks, count),
                  Array<Quaternion>(backend, count),
                  zeros<Readings>(backend, 1)};
  if (spinner.handles.count > 0) {
    prepare_shifted(backend, spinner.solver, poisson_shift, surface.rest_mass.data(), nullptr);
    make_harmonic(backend, surface, spinner.solver, spinner.handles);
  }
  return spinner;
}

/// Computes the constraints of a measured shape, for `project`.
template <class Backend>
void update_constraints(Backend& backend, const Spinner& spinner, const Shape& shape) {
  const Surface& surface = *spinner.surface;
  Float4* blocks = spinner.constraints.functions.data();
  if (surface.is_closed()) {
    set_closure_constraints(backend, shape, blocks);
    blocks += surface.vertex_count;
  }
  if (spinner.handles.count == 0) return;
  prepare_shifted(backend, spinner.solver, 1, shape.mass.data(), nullptr);
  assemble_dirac(backend, surface, shape.positions.data(), shape.curvature.data(), 0,
                 spinner.solver.diagonal.data(), spinner.dirac, nullptr);
  set_handle_constraints(backend, surface, shape, spinner.solver, spinner.dirac, spinner.handles, blocks);
  const SolveTally* tallies = spinner.handles.tallies.data();
  sum_into(backend, &spinner.readings.data()->handle_iterations, spinner.handles.count,
           [=] FLO_KERNEL(Index form) { return tallies[form].iterations; });
}

/// As `solve_rotations`, with lambda = 1 where `fixed` says so.
template <class Backend>
void solve_rotations_holding(Backend& backend, const Spinner& spinner, const std::uint8_t* fixed,
                             const Shape& shape, const double* rho, double amount, double shift) {
  const Solver& solver = spinner.solver;
  Readings* readings = spinner.readings.data();
  const double* mass = shape.mass.data();
  set_diagonal(backend, solver, shift, mass, fixed);
  assemble_dirac(backend, *spinner.surface, shape.positions.data(), rho, amount, solver.diagonal.data(),
                 spinner.dirac, solver.right_side());
  prepare(backend, solver);
  solve_quaternion(backend, solver, spinner.dirac.system(), spinner.rotation_accuracy(), &readings->rotations,
                   spinner.hint(Hint::rotations));
  const Quaternion* correction = solver.solution();
  Quaternion* lambda = spinner.rotations.data();
  sum_into(backend, &readings->turned, solver.rows(), [=] FLO_KERNEL(Index i) {
    lambda[i] = {correction[i].v, 1 + correction[i].w};
    const double turned_mass = mass[i] * squared_norm(lambda[i]) * squared_norm(lambda[i]);
    return Totals{turned_mass, {0, 0, 0}, 0, turned_mass > 0 ? 1 / turned_mass : 0};
  });
}

/// Sets `spinner.rotations` to the lambda near 1 that changes the shape's curvature by amount * rho: the
/// solution of (E + shift M) lambda = shift M 1. Without held vertices it is scaled to keep the area.
template <class Backend>
void solve_rotations(Backend& backend, const Spinner& spinner, const Shape& shape, const double* rho,
                     double amount, double shift) {
  solve_rotations_holding(backend, spinner, spinner.held.data(), shape, rho, amount, shift);
}

/// Sets the solver's right side to L (turned edges - edges): the Poisson problem for the move from x.
template <class Backend>
void set_turned_divergence(Backend& backend, const Spinner& spinner, const Vec3* x) {
  const Rows a = spinner.surface->laplacian();
  const Quaternion* lambda = spinner.rotations.data();
  const double* turned_area = spinner.holds_vertices() ? nullptr : &spinner.readings.data()->turned.area;
  Float4* right_side = spinner.solver.right_side();
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    Vec3 after{0, 0, 0};
    Vec3 before{0, 0, 0};
    for (Index k = a.offsets[i], end = a.offsets[i + 1]; k < end; ++k) {
      const Index j = a.columns[k];
      const Vec3 edge = a.values[k] * (x[i] - x[j]);
      after += turned_along(edge, lambda[i], lambda[j]);
      before += edge;
    }
    const double growth = turned_area == nullptr ? 1 : std::sqrt(4 * pi / *turned_area);
    right_side[i] = narrowed(growth * after - before);
  });
}

/// The positions whose edges best match the shape's, turned by `spinner.rotations`.
template <class Backend>
void solve_positions(Backend& backend, const Spinner& spinner, const Shape& shape, Vec3* positions) {
  prepare_shifted(backend, spinner.solver, poisson_shift, shape.mass.data(), spinner.held.data());
  set_turned_divergence(backend, spinner, shape.positions.data());
  solve_scalar(backend, spinner.solver, spinner.position_accuracy(), &spinner.readings.data()->positions,
               spinner.hint(Hint::positions));
  add_solution(backend, spinner.solver, shape.positions.data(), positions);
}

/// Measures a shape, and unless vertices are held, restores its centre and area.
template <class Backend>
void measure_in_place(Backend& backend, const Spinner& spinner, const Shape& shape) {
  Totals* totals = &spinner.readings.data()->totals;
  measure(backend, *spinner.surface, shape, totals);
  if (!spinner.holds_vertices()) normalize(backend, shape, totals);
}

/// Pulls a measured shape towards the conformal image of the input whose mean curvature is
/// curvature + amount * rho, that is towards L x = 2 H M N. This removes error at the scale of the mesh,
/// which would otherwise build up at slivers. The shape must be measured again afterwards.
template <class Backend>
void settle(Backend& backend, const Spinner& spinner, const Shape& shape, const double* curvature,
            const double* rho, double amount, double stiffness, Float4* hint = nullptr) {
  const Rows a = spinner.surface->laplacian();
  const std::uint8_t* border = spinner.surface->border.data();
  Vec3* x = shape.positions.data();
  const double* mass = shape.mass.data();
  const Vec3* normals = shape.normals.data();
  Float4* right_side = spinner.solver.right_side();
  prepare_shifted(backend, spinner.solver, stiffness, mass, spinner.held.data());
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    const Vec3 residual = 2 * (curvature[i] + amount * rho[i]) * mass[i] * normals[i] - laplacian_at(a, x, i);
    right_side[i] = border[i] == 0 ? narrowed(residual) : Float4::zero();
  });
  solve_scalar(backend, spinner.solver, spinner.settling_accuracy(), &spinner.readings.data()->settling,
               hint);
  add_solution(backend, spinner.solver, x, x);
}

}  // namespace flo::detail
