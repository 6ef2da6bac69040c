#pragma once

// 8 pi (L + M / length^2)^-1 M (L + M / length^2)^-1 on one component of the reference. It is about the
// inverse of the bending energy's Hessian.

#include <cstddef>

#include "flo/detail/energies/reals.hpp"
#include "flo/detail/solver/solver.hpp"
#include "flo/detail/surface/surface.hpp"

namespace flo::detail::energies {

/// The rows of one mesh, from `first` on.
struct MeshRows {
  Reals all;
  std::size_t first;
};

template <class Backend>
void smooth_twice(Backend& backend, const Surface& surface, const Solver& solver, const MeshRows gradient,
                  const MeshRows moves, SolveTally* tally) {
  const Index* source = surface.source_vertices.data();
  const double* mass = surface.rest_mass.data();
  const SolveRequest request{{1e-5}, tally};
  // The solver has floats, so the gradient is brought to a size of 1.
  const auto size = sum<double>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
    return norm(gradient.all.row(gradient.first + source[i]));
  });
  if (!std::isfinite(size)) throw InputError("the gradient is not finite");
  if (size == 0) return;
  const Quaternion* once = solve(
      backend, solver, ScalarSystem{},
      [=] FLO_KERNEL(Index i) { return narrowed((1 / size) * gradient.all.row(gradient.first + source[i])); },
      request);
  const Quaternion* twice = solve(
      backend, solver, ScalarSystem{}, [=] FLO_KERNEL(Index i) { return narrowed(mass[i] * once[i].v); },
      request);
  const double factor = 8 * pi * size * surface.frame.scale * surface.frame.scale;
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    moves.all.set_row(moves.first + source[i], factor * twice[i].v);
  });
}

}  // namespace flo::detail::energies
