#pragma once

// The rotations of a surface with held vertices.

#include <cstdint>

#include "flo/detail/spinor/rotations.hpp"

namespace flo::detail {

/// 1 where an edge is held, and with it a direction and a length. A lone pin lets the surface turn on it.
template <class Backend>
Array<std::uint8_t> find_clamps(Backend& backend, const Surface& surface, const std::uint8_t* held) {
  const Rows a = surface.laplacian();
  Array<std::uint8_t> clamps(backend, a.count);
  std::uint8_t* marks = clamps.data();
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    marks[i] = 0;
    for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) marks[i] |= held[i] & held[a.columns[k]];
  });
  return clamps;
}

/// The t in [0, 3] at which a rising quartic comes closest to `goal`.
FLO_HD inline double pull_for_area(const Sums<5>& area, double goal) {
  double low = 0;
  for (double step = 1.5; step > 1e-6; step /= 2) {
    const double t = low + step;
    if (area[0] + t * (area[1] + t * (area[2] + t * (area[3] + t * area[4]))) < goal) low = t;
  }
  return low;
}

/// As `solve_rotations`, with lambda = 1 at the clamps. The result cannot be rescaled, so the pull towards
/// the identity is made stronger instead, until the area is kept. The bound on that lets a small patch
/// between clamps, which hardly feels the pull, lose the area of its bumps. `held` may be null.
template <class Backend>
void solve_clamped_rotations(Backend& backend, const Surface& surface, const Solver& solver,
                             const Shape& shape, const CurvatureChange change, const std::uint8_t* held,
                             const Rotations& rotations, const SolveRequest& request) {
  if (held == nullptr) {
    solve_rotations(backend, surface, solver, shape, change, nullptr, rotations, request);
    return;
  }
  const double* mass = shape.mass.data();
  Quaternion* lambda = rotations.lambda.data();
  const Array<std::uint8_t> clamps = find_clamps(backend, surface, held);
  solve_rotations(backend, surface, solver, shape, change, clamps.data(), rotations, request);
  const auto pull = [=] FLO_KERNEL(Index i) { return narrowed({0, 0, 0}, change.shift(i) * mass[i]); };
  const Quaternion* pulled =
      solve(backend, solver, rotations.dirac.system(), pull, {request.accuracy, request.tally});
  // The area, as a polynomial in the strength of the pull.
  const Array<Sums<5>> coefficients(backend, 1);
  Sums<5>* area = coefficients.data();
  sum_into(backend, area, solver.rows(), [=] FLO_KERNEL(Index i) {
    const double a = squared_norm(lambda[i]);
    const double c = squared_norm(pulled[i]);
    const double b = squared_norm(lambda[i] + pulled[i]) - a - c;
    const double m = mass[i];
    return Sums<5>{{m * a * a, 2 * m * a * b, m * (2 * a * c + b * b), 2 * m * b * c, m * c * c}};
  });
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) {
    lambda[i] = lambda[i] + pull_for_area(*area, 4 * pi) * pulled[i];
  });
}

}  // namespace flo::detail
