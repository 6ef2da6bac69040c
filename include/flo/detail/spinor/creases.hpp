#pragma once

// A solve that holds vertices meets its equation everywhere but at them, and what is left over there is a
// crease. To spread it, the free vertices move by the u that minimizes the integral of |L u - crease|^2 / M^2
// over all interior vertices, the held ones included.

#include <cstdint>

#include "flo/detail/spinor/positions.hpp"

namespace flo::detail {

/// L M^-1 L on the free vertices. The border is left out, so a held boundary is a hinge.
struct BendingSystem {
  const double* mass;
  const std::uint8_t* border;
  /// The right side of the preconditioner's second cycle.
  Float4* spare;

  /// The floor keeps a vertex without area from having infinite stiffness.
  [[nodiscard]] FLO_HD float mass_at(Index i) const { return static_cast<float>(greater(mass[i], 1e-14)); }
  [[nodiscard]] FLO_HD float weight_at(Index i) const {
    return border[i] == 0 && mass[i] > 0 ? 1 / mass_at(i) : 0;
  }

  template <class Team>
  FLO_HD double multiply(Team& team, const VCycle& cycle, const Float4* x, Float4* product) const {
    const Rows a = cycle.levels[0].laplacian;
    const BendingSystem system = *this;
    const double energy = team.sum_rows(a, LaplacianTerm(a, x), [=](Index i, const Float4& total) {
      const Float4 weighted = system.weight_at(i) * total;
      system.spare[i] = weighted;
      return dot(total, weighted);
    });
    const Shift* shifts = cycle.shifts;
    team.rows(a, LaplacianTerm(a, spare), [=](Index i, const Float4& total) {
      product[i] = shifts[i].damping == 0 ? Float4::zero() : total;
    });
    return energy;
  }

  /// Two cycles around M.
  template <class Team>
  FLO_HD double precondition(Team& team, const VCycle& cycle, CycleVectors vectors) const {
    const BendingSystem system = *this;
    const Shift* shifts = cycle.shifts;
    double size = 0;
    for (int pass = 0; pass < 2; ++pass) {
      cycle.apply(team, vectors);
      if (pass == 1) break;
      vectors.right_side = spare;
      size = team.sum(cycle.levels[0].laplacian.count, [=](Index i) {
        const Float4 weighted = system.mass_at(i) * vectors.result[i];
        vectors.right_side[i] = weighted;
        vectors.guess[i] = shifts[i].damping * weighted;
        return dot(weighted, vectors.result[i]);
      });
    }
    return size;
  }
};

/// Moves a measured shape's free vertices so that its held ones have the given mean curvature, as nearly as
/// smoothness allows. The shape must be measured again afterwards.
template <class Backend>
void spread_creases(Backend& backend, const Surface& surface, const Solver& solver, const std::uint8_t* held,
                    const Shape& shape, const double* curvature, SolveTally* tally) {
  const Rows a = surface.laplacian();
  const Array<Float4> spare_rows(backend, solver.workspaces.all_rows);
  Float4* spare = spare_rows.data();
  const BendingSystem system{shape.mass.data(), surface.border.data(), spare};
  Vec3* x = shape.positions.data();
  const Vec3* normals = shape.normals.data();
  prepare_shifted(backend, solver, {poisson_shift, system.mass, held});
  backend.for_each(a.count, [=] FLO_KERNEL(Index i) {
    const Vec3 crease =
        held[i] == 0 ? Vec3{0, 0, 0} : 2 * curvature[i] * system.mass[i] * normals[i] - laplacian_at(a, x, i);
    spare[i] = system.weight_at(i) * narrowed(crease);
  });
  const auto right_side = [=] FLO_KERNEL(Index i) {
    return row_total(a.offsets, i, LaplacianTerm(a, spare));
  };
  // The sharpest part of a crease goes first, so stopping early leaves only a gentle bend.
  add_moves(backend, a.count, x, solve(backend, solver, system, right_side, {{1e-3, 60}, tally}), x);
}

}  // namespace flo::detail
