#pragma once

// The stiffness of a surface as a thin shell, at the level of its vertices: a Gauss-Newton model of the
// terms' Hessian. It is a sum of squares of rows. A vertex has three for bending, (L + M) u, and three for
// its springs, as has a pair of vertices. A face has two for shear, which is the failure of the
// Cauchy-Riemann equations on it, and two for its tilt. Bending alone is the H^2 metric of Schumacher, "On
// H^2-gradient Flows for the Willmore Energy" (2017).

#include <cmath>
#include <cstdint>

#include "flo/detail/descent/stiffness.hpp"
#include "flo/detail/solver/v_cycle.hpp"

namespace flo::detail {

struct alignas(8) BendingRow {
  float stiffness;
  /// The diagonal that is added to the Laplacian.
  float shift;
};

/// In the face's plane, with axes `along` and `across`, the shear of moves u is the complex sum of
/// g_c (along . u_c + i across . u_c). g_c is the gradient of corner c's hat function, times the root of the
/// stiffness.
struct ShearRows {
  Float4 along;
  Float4 across;
  /// g_1 and g_2. g_0 is minus their sum.
  Float4 gradients;
};

/// A symmetric matrix, by columns.
using Matrix3 = Triple<Float4>;

FLO_HD inline Float4 times(const Matrix3& a, const Float4& v) {
  return v[0] * a[0] + v[1] * a[1] + v[2] * a[2];
}

/// The force of a spring with these rows.
FLO_HD inline Float4 pull_of(const Matrix3& rows, const Float4& stretch) {
  return dot(rows[0], stretch) * rows[0] + dot(rows[1], stretch) * rows[1] + dot(rows[2], stretch) * rows[2];
}

/// Rows whose squares add up to the positive part of a block.
FLO_HD inline Matrix3 rows_of(const Symmetric3& block, double added = 0) {
  const Eigenpairs3 eigen = eigenpairs(block);
  Matrix3 rows;
  for (int k = 0; k < 3; ++k)
    rows[k] = narrowed(sqrt(positive_part(eigen.values[k]) + added) * eigen.vectors[k]);
  return rows;
}

/// Springs between vertices. Pair p has the ends 2 p and 2 p + 1.
struct PairRows {
  Index count;
  const Index* vertices;
  const Matrix3* rows;
  /// The ends at each vertex.
  const Index* offsets;
  const Index* ends;

  template <class Visit>
  FLO_HD void for_ends_at(Index i, Visit visit) const {
    if (count == 0) return;
    for (Index k = offsets[i]; k < offsets[i + 1]; ++k) visit(ends[k]);
  }
};

struct Shell {
  Rings rings;
  Index face_count;
  /// At the present positions.
  Rows laplacian;
  const BendingRow* bending;
  const ShearRows* shear;
  /// These two may be null. A face's tilt is its normal, times the root of that stiffness over the shear's.
  const Matrix3* springs;
  const Float4* tilts;
  PairRows pairs;
  /// The inverse of a bound on the matrix, for each vertex. It is 0 for a held one.
  const Matrix3* smoothers;
  /// How firmly the surface around a vertex holds it. It is null without springs and pairs.
  const float* grips;
  /// Workspace: one for each vertex, three for each face, and one for each pair.
  Float4* moments;
  Float4* corner_forces;
  Float4* pair_forces;

  /// Calls finish(i, row i of the matrix times u).
  template <class Team, class Finish>
  FLO_HD void multiply(Team& team, const Float4* u, Finish finish) const {
    const Shell own = *this;
    // Two faces with each vertex, so that the members' shares are even.
    team.each(greater(laplacian.count, (face_count + 1) / 2), [=](Index i) {
      if (i < own.laplacian.count) own.set_moment(i, u);
      for (Index f = 2 * i; f < lesser(2 * i + 2, own.face_count); ++f) own.set_corner_forces(f, u);
    });
    if (pairs.count > 0) {
      team.each(pairs.count, [=](Index p) {
        const Index* ends = own.pairs.vertices + 2 * p;
        own.pair_forces[p] = pull_of(own.pairs.rows[p], u[ends[0]] - u[ends[1]]);
      });
    }
    const LaplacianTerm bend(laplacian, moments);
    team.rows(
        laplacian,
        [=](Index i, Index k) {
          const Index corner = own.rings.left[k];
          return corner == none ? bend(i, k) : bend(i, k) + own.corner_forces[corner];
        },
        [=](Index i, const Float4& total) {
          Float4 force = total + own.bending[i].shift * own.moments[i];
          if (own.springs != nullptr) force = force + pull_of(own.springs[i], u[i]);
          own.pairs.for_ends_at(i, [&](Index end) {
            force = force + (end % 2 == 0 ? 1.0F : -1.0F) * own.pair_forces[end / 2];
          });
          finish(i, force);
        });
  }

 private:
  FLO_HD void set_moment(Index i, const Float4* u) const {
    const BendingRow row = bending[i];
    moments[i] =
        row.stiffness * (row_total(laplacian.offsets, i, LaplacianTerm(laplacian, u)) + row.shift * u[i]);
  }

  /// A corner's force is stored under the corner before it, which is the one that its ring names.
  FLO_HD void set_corner_forces(Index f, const Float4* u) const {
    const Face face = rings.faces[f];
    const ShearRows rows = shear[f];
    const Float4 g = rows.gradients;
    const Float4 first = u[face[1]] - u[face[0]];
    const Float4 second = u[face[2]] - u[face[0]];
    const Float4 by_real = g[0] * first + g[2] * second;
    const Float4 by_imaginary = g[1] * first + g[3] * second;
    const float real = dot(rows.along, by_real) - dot(rows.across, by_imaginary);
    const float imaginary = dot(rows.across, by_real) + dot(rows.along, by_imaginary);
    Float4 stress = real * rows.along + imaginary * rows.across;
    Float4 turned_stress = imaginary * rows.along - real * rows.across;
    if (tilts != nullptr) {
      const Float4 tilt = tilts[f];
      stress = stress + dot(tilt, by_real) * tilt;
      turned_stress = turned_stress + dot(tilt, by_imaginary) * tilt;
    }
    const Float4 on_first = g[0] * stress + g[1] * turned_stress;
    const Float4 on_second = g[2] * stress + g[3] * turned_stress;
    corner_forces[3 * f] = on_first;
    corner_forces[3 * f + 1] = on_second;
    corner_forces[3 * f + 2] = -1 * (on_first + on_second);
  }
};

}  // namespace flo::detail
