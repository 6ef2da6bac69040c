#pragma once

// The quaternions whose turns of the edges change a shape's curvature by rho: the solution of (D - rho)
// lambda = 0 in Crane, Pinkall and Schroeder (2011).

#include <cstdint>

#include "flo/detail/spinor/dirac.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

/// A change of curvature by amount * rho.
struct CurvatureChange {
  const double* rho;
  double amount;
  /// How strongly the rotations are drawn towards the identity.
  PartValue shift;
};

struct Rotations {
  DiracMatrix dirac;
  Array<Quaternion> lambda;
  /// The area and fineness that the edges turned by lambda would give each part.
  Array<Totals> turned;

  template <class Backend>
  Rotations(Backend& backend, const Surface& surface)
      : dirac(backend, surface),
        lambda(backend, surface.vertex_count),
        turned(backend, surface.parts().count) {}
};

/// Finds the lambda near 1 that makes the change: the solution of (E + shift M) lambda = shift M 1. It is 1
/// where `fixed` says so, unless that is null.
template <class Backend>
void solve_rotations(Backend& backend, const Surface& surface, const Solver& solver, const Shape& shape,
                     const CurvatureChange& change, const std::uint8_t* fixed, const Rotations& rotations,
                     const SolveRequest& request) {
  const double* mass = shape.mass.data();
  const Array<Float4> right_side(backend, surface.vertex_count);
  const Array<float> diagonal(backend, surface.vertex_count);
  assemble_dirac(backend, surface, shape.positions.data(), change.rho, change.amount,
                 {change.shift, mass, fixed}, rotations.dirac, diagonal.data(), right_side.data());
  prepare(backend, solver, diagonal.data());
  const Quaternion* correction =
      solve(backend, solver, rotations.dirac.system(), StoredRows{right_side.data()}, request);
  Quaternion* lambda = rotations.lambda.data();
  sum_over_vertices(backend, surface, rotations.turned.data(), [=] FLO_KERNEL(Index i) {
    lambda[i] = {correction[i].v, 1 + correction[i].w};
    const double turned_mass = mass[i] * squared_norm(lambda[i]) * squared_norm(lambda[i]);
    return Totals{turned_mass, {0, 0, 0}, 0, turned_mass > 0 ? 1 / turned_mass : 0};
  });
}

}  // namespace flo::detail
