#pragma once

// The quadratic form of the intrinsic Dirac operator (Crane, Pinkall and Schroeder, "Spin Transformations of
// Discrete Surfaces", 2011). With e_j the edge opposite corner j of a face of area A, the face's residual is
// r = sum of (-e_j / 2A - rho_j / 3) lambda_j, and E is the sum of A |r|^2.

#include <cmath>

#include "flo/detail/solver/solver.hpp"
#include "flo/detail/surface/surface.hpp"

namespace flo::detail {

/// E on the pattern of the rings.
struct DiracMatrix {
  Array<Float4> entries;
  Array<Float4> row_sums;

  template <class Backend>
  DiracMatrix(Backend& backend, const Surface& surface)
      : entries(backend, surface.weights.size()), row_sums(backend, surface.vertex_count) {}

  [[nodiscard]] QuaternionSystem system() const { return {{}, entries.data(), row_sums.data()}; }
};

/// One face's share of E at (i, j), and of E applied to the constant 1 at i.
struct DiracShare {
  Quaternion entry;
  Quaternion row_sum;
};

/// For the face (i, j, apex), or with `side` = -1 for the face (j, i, apex).
FLO_HD inline DiracShare dirac_share(const Edges& e, Triple<double> rho, double side) {
  const Vec3 twice_normal = cross(e[0], e[1]);
  const double area = widened_area(e);
  const double scale = area > 0 ? 0.25 / area : 0;
  const double mean_rho = (rho[0] + rho[1] + rho[2]) * (1.0 / 3);
  return {{(side * (1.0 / 6)) * (rho[0] * e[1] - rho[1] * e[0]) - scale * twice_normal,
           scale * dot(e[0], e[1]) + area * rho[0] * rho[1] * (1.0 / 9)},
          {(-0.5 * mean_rho) * e[0], area * rho[0] * mean_rho * (1.0 / 3)}};
}

/// Assembles E + shift for rho scaled by `amount`. `diagonal` gets the diagonal that suits the
/// preconditioner: it has half of the rho^2 term too, which saves a quarter of the iterations on a bumpy
/// mesh. Unless it is null, `right_side` gets -E 1: the right side for a correction to the identity.
template <class Backend>
void assemble_dirac(Backend& backend, const Surface& surface, const Vec3* x, const double* rho, double amount,
                    const ShiftedMass shift, const DiracMatrix& matrix, float* diagonal, Float4* right_side) {
  const Rings rings = surface.rings();
  Float4* entries = matrix.entries.data();
  Float4* row_sums = matrix.row_sums.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const Vec3 own = x[i];
    const double own_rho = amount * rho[i];
    Quaternion row_sum{};
    for (Index k = rings.offsets[i], end = rings.offsets[i + 1]; k < end; ++k) {
      const Index j = rings.columns[k];
      const auto share = [&](Index corner, double side) {
        const Index apex = rings.vertex_at(corner);
        return dirac_share(edges_of(own, x[j], x[apex]), {{own_rho, amount * rho[j], amount * rho[apex]}},
                           side);
      };
      Quaternion entry{};
      if (rings.left[k] != none) {
        const DiracShare left = share(rings.left[k], 1);
        entry = left.entry;
        row_sum = row_sum + left.row_sum;
      }
      if (rings.right[k] != none) entry = entry + share(rings.right[k], -1).entry;
      entries[k] = narrowed(entry);
    }
    if (right_side != nullptr) right_side[i] = narrowed(-1 * row_sum);
    const float own_shift = shift(i);
    const bool is_held = own_shift == held_diagonal;
    row_sums[i] = narrowed(row_sum.v, row_sum.w + (is_held ? 0 : own_shift));
    diagonal[i] = own_shift + (is_held ? 0 : static_cast<float>(0.5 * greater(row_sum.w, 0.0)));
  });
}

}  // namespace flo::detail
