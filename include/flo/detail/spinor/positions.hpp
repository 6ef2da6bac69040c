#pragma once

// From turned edges back to positions, by the Poisson equation L x = div(edges) of Crane, Pinkall and
// Schroeder (2011).

#include <cmath>
#include <cstdint>

#include "flo/detail/solver/solver.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

/// Keeps the Poisson problem regular. It biases a correction by about this share, and smoothly.
inline constexpr double poisson_shift = 1e-4;

struct EdgeTurns {
  const Quaternion* lambda;
  /// The area that the turned edges give each part is scaled back to 4 pi. Null leaves their size alone.
  const Totals* totals;
};

/// The positions whose edges best match the shape's, turned. `held` may be null.
template <class Backend>
void solve_positions(Backend& backend, const Surface& surface, const Solver& solver, const std::uint8_t* held,
                     const Shape& shape, const EdgeTurns turns, Vec3* positions,
                     const SolveRequest& request) {
  const Rows a = surface.laplacian();
  const Vec3* x = shape.positions.data();
  const Partition parts = surface.parts();
  // L (turned edges - edges), for the move from x.
  const auto divergence = [=] FLO_KERNEL(Index i) {
    Vec3 after{0, 0, 0};
    Vec3 before{0, 0, 0};
    for (Index k = a.offsets[i], end = a.offsets[i + 1]; k < end; ++k) {
      const Index j = a.columns[k];
      const Vec3 edge = a.values[k] * (x[i] - x[j]);
      after += turned_along(edge, turns.lambda[i], turns.lambda[j]);
      before += edge;
    }
    const double growth = turns.totals == nullptr ? 1 : std::sqrt(4 * pi / turns.totals[parts.of(i)].area);
    return narrowed(growth * after - before);
  };
  prepare_shifted(backend, solver, {poisson_shift, shape.mass.data(), held});
  add_moves(backend, a.count, x, solve(backend, solver, ScalarSystem{}, divergence, request), positions);
}

}  // namespace flo::detail
