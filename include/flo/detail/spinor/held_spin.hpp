#pragma once

// The rotation and position stages for a surface with held vertices.

#include <cstdint>

#include "flo/detail/spinor/creases.hpp"
#include "flo/detail/spinor/spinner.hpp"

namespace flo::detail {

struct Clamps {
  /// 1 where an edge is held, and with it a direction and a length. A lone pin lets the surface turn on it.
  Array<std::uint8_t> marks;
  /// The area, as a polynomial in the strength of the pull towards the identity.
  Array<Sums<5>> area;
  Array<Float4> spare;
};

template <class Backend>
Clamps find_clamps(Backend& backend, const Spinner& spinner) {
  const Rows a = spinner.surface->laplacian();
  Clamps clamps{Array<std::uint8_t>(backend, a.count), Array<Sums<5>>(backend, 1),
                Array<Float4>(backend, spinner.solver.workspaces.all_rows)};
  const std::uint8_t* held = spinner.held.data();

  std::uint8_t* marks = clamps.marks.data();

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
/// between clamps, which hardly feels the pull, lose the area of its bumps.
template <class Backend>
void solve_clamped_rotations(Backend& backend, const Spinner& spinner, const Clamps& clamps,
                             const Shape& shape, const double* rho, double amount, double shift) {
  const Solver& solver = spinner.solver;
  const double* mass = shape.mass.data();
  Quaternion* lambda = spinner.rotations.data();
  Float4* right_side = solver.right_side();
  solve_rotations_holding(backend, spinner, clamps.marks.data(), shape, rho, amount, shift);
  backend.for_each(solver.rows(), [=] FLO_KERNEL(Index i) {
    right_side[i] = narrowed({0, 0, 0}, shift * mass[i]);
  });
  solve_quaternion(backend, solver, spinner.dirac.system(), spinner.rotation_accuracy(),
                   &spinner.readings.data()->rotations);
  const Quaternion* pulled = solver.solution();
  const Sums<5>* area = clamps.area.data();
  sum_into(backend, clamps.area.data(), solver.rows(), [=] FLO_KERNEL(Index i) {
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

/// Measures the shape, and spreads the creases beside its held vertices. It must be measured again
/// afterwards.
template <class Backend>
void uncrease(Backend& backend, const Spinner& spinner, const Clamps& clamps, const Shape& shape,
              const double* curvature) {
  Readings* readings = spinner.readings.data();
  measure(backend, *spinner.surface, shape, &readings->totals);
  prepare_shifted(backend, spinner.solver, poisson_shift, shape.mass.data(), spinner.held.data());
  spread_creases(backend, *spinner.surface, spinner.solver, spinner.held.data(), shape, curvature,
                 clamps.spare.data(), &readings->settling);
}

}  // namespace flo::detail
