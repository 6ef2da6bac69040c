#pragma once

// The constraints that keep a surface's handles and holes from tearing open: for each harmonic form w,
// solve (E + M) y = div(w df), and take the three imaginary parts of D y.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "flo/detail/mesh/closed_forms.hpp"
#include "flo/detail/solver/solver.hpp"
#include "flo/detail/spinor/dirac.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

/// The input's harmonic forms, each a closed form less the differences of a potential.
struct Handles {
  Index count = 0;
  /// By form, then by corner: the closed form on the opposite edge.
  Array<std::int8_t> closed;
  /// By form, then by vertex.
  Array<float> potentials;
  /// The last solutions, from which the next start.
  Array<Float4> guesses;
  /// For each form, the squared size of the right side when it was solved from 0; until then 0.
  Array<double> sizes;
  Array<SolveTally> tallies;
};

/// One of the forms, for a team's loops.
struct HandleForm {
  Rings rings;
  const float* weights;
  std::size_t vertex_count;
  std::size_t corner_count;
  const std::int8_t* closed;
  float* potential;

  [[nodiscard]] FLO_HD HandleForm operator[](Index form) const {
    return {rings,
            weights,
            vertex_count,
            corner_count,
            closed + form * corner_count,
            potential + form * vertex_count};
  }
  /// Along entry k, away from its row's vertex.
  [[nodiscard]] FLO_HD float closed_along(Index k) const {
    return static_cast<float>(rings.left[k] != none ? closed[rings.left[k]] : -closed[rings.right[k]]);
  }
  [[nodiscard]] FLO_HD float harmonic_along(Index i, Index k) const {
    return closed_along(k) - (potential[rings.columns[k]] - potential[i]);
  }
};

inline HandleForm first_form(const Surface& surface, const Handles& handles) {
  return {surface.rings(),
          surface.weights.data(),
          static_cast<std::size_t>(surface.vertex_count),
          3 * static_cast<std::size_t>(surface.face_count),
          handles.closed.data(),
          handles.potentials.data()};
}

/// Finds the closed forms, which is a graph search and so the host's work. Spheres and disks need none.
template <class Backend>
Handles find_handles(Backend& backend, const Surface& surface) {
  Handles handles;
  if (surface.topology.defective_vertices == 0 && surface.euler_characteristic() > 0) return handles;
  const std::vector<Face> faces = downloaded(backend, surface.connectivity.faces);
  const ClosedForms forms = closed_forms(faces.data(), surface.face_count, surface.vertex_count);
  const std::size_t count = handles.count = forms.count;
  const std::size_t corners = 3 * faces.size();
  handles.closed = Array<std::int8_t>(backend, count * corners);
  std::vector<std::int8_t> values;
  for (std::size_t form = 0; form < count; ++form) {
    values.assign(corners, 0);
    for (Index k = forms.offsets[form]; k < forms.offsets[form + 1]; ++k) {
      values[forms.corners[k]] = static_cast<std::int8_t>(values[forms.corners[k]] + forms.values[k]);
    }
    backend.upload(handles.closed.data() + form * corners, values.data(), corners);
  }
  handles.potentials = Array<float>(backend, count * surface.vertex_count);
  handles.guesses = zeros<Float4>(backend, count * surface.vertex_count);
  handles.sizes = zeros<double>(backend, count);
  handles.tallies = zeros<SolveTally>(backend, count);
  return handles;
}

/// Solves for the potentials of four forms a task.
struct PotentialProgram {
  VCycle cycle;
  SolveSlots workspaces;
  HandleForm forms;
  Index form_count;
  SolveTally* tallies;

  template <class Team>
  FLO_HD void operator()(Team& team, Index task, Index slot) const {
    const SolveVectors v = workspaces[slot];
    const HandleForm all = forms;
    const Index last = form_count - 1;
    const auto count = static_cast<Index>(all.vertex_count);
    team.rows(
        cycle.levels[0].laplacian,
        [=](Index, Index k) {
          const auto along = [&](int lane) { return all[lesser(4 * task + lane, last)].closed_along(k); };
          return -all.weights[k] * Float4::of(along(0), along(1), along(2), along(3));
        },
        [=](Index i, const Float4& total) { v.cycle.right_side[i] = total; });
    const Outcome outcome = conjugate_gradients(team, ScalarSystem{}, cycle, v, {1e-5});
    SolveTally* tally = tallies + task;
    team.each(count, [=](Index i) {
      if (i == 0) *tally = SolveTally::of(outcome);
      const Float4 potentials = narrowed(v.solution[i]);
      for (int lane = 0; lane < 4 && 4 * task + lane <= last; ++lane)
        all[4 * task + lane].potential[i] = potentials[lane];
    });
  }
};

/// The solver must be prepared for the Poisson problem.
template <class Backend>
void make_harmonic(Backend& backend, const Surface& surface, const Solver& solver, const Handles& handles) {
  backend.run_teams((handles.count + 3) / 4, surface.vertex_count,
                    PotentialProgram{solver.cycle, solver.workspaces, first_form(surface, handles),
                                     handles.count, handles.tallies.data()});
}

/// Solves for one form a task.
struct HandleProgram {
  VCycle cycle;
  SolveSlots workspaces;
  QuaternionSystem system;
  HandleForm forms;
  const Vec3* x;
  Float4* guesses;
  double* sizes;
  SolveTally* tallies;
  double tolerance;

  template <class Team>
  FLO_HD void operator()(Team& team, Index task, Index slot) const {
    const SolveVectors v = workspaces[slot];
    const HandleForm form = forms[task];
    const auto count = static_cast<Index>(form.vertex_count);
    const Vec3* positions = x;
    Float4* guess = guesses + task * form.vertex_count;
    double* size = sizes + task;
    SolveTally* tally = tallies + task;
    const double known_size = *size;
    system.multiply(team, cycle, guess, v.cycle.result);
    team.rows(
        cycle.levels[0].laplacian,
        [=](Index i, Index k) {
          return (form.weights[k] * form.harmonic_along(i, k)) *
                 narrowed(positions[form.rings.columns[k]] - positions[i]);
        },
        [=](Index i, const Float4& total) { v.cycle.right_side[i] = total - v.cycle.result[i]; });

    const Outcome outcome =
        conjugate_gradients(team, system, cycle, v, {tolerance}, tolerance * tolerance * known_size);
    team.each(count, [=](Index i) {
      guess[i] = guess[i] + narrowed(v.solution[i]);
      if (i != 0) return;
      *tally = *tally + SolveTally::of(outcome);
      if (known_size == 0) *size = outcome.first;
    });
  }
};

/// Fills one block of constraints for each form. `matrix` is E + M at rho = 0, and the solver is prepared for
/// M.
template <class Backend>
void set_handle_constraints(Backend& backend, const Surface& surface, const Shape& shape,
                            const Solver& solver, const DiracMatrix& matrix, const Handles& handles,
                            Float4* blocks) {
  const Vec3* x = shape.positions.data();
  backend.run_teams(
      handles.count, surface.vertex_count,
      HandleProgram{solver.cycle, solver.workspaces, matrix.system(), first_form(surface, handles), x,
                    handles.guesses.data(), handles.sizes.data(), handles.tallies.data(), 1e-4});
  const Rings rings = surface.rings();
  const double* mass = shape.mass.data();
  const Float4* solutions = handles.guesses.data();
  const Index forms = handles.count;
  const std::size_t stride = surface.vertex_count;
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const auto scale = static_cast<float>(mass[i] > 0 ? -1 / (6 * mass[i]) : 0);
    for (Index form = 0; form < forms; ++form) {
      const Float4* y = solutions + form * stride;
      Float4 total = Float4::zero();
      for_faces_at(rings, i, [&](Index j, Index apex) {
        total = total + quaternion_product(narrowed(x[i] - x[apex]), y[j] - y[i]) +
                quaternion_product(narrowed(x[j] - x[i]), y[apex] - y[i]);
      });
      blocks[form * stride + i] = scale * Float4::of(total[0], total[1], total[2], 0);
    }
  });
}

}  // namespace flo::detail
