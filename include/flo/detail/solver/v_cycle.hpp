#pragma once

// One multigrid V-cycle (Saad, "Iterative Methods for Sparse Linear Systems", 2003, algorithm 13.3) for (L +
// diagonal), on four columns, as a program for a team.

#include <cmath>
#include <cstddef>

#include "flo/detail/core/float4.hpp"
#include "flo/detail/solver/dense.hpp"
#include "flo/detail/solver/hierarchy.hpp"

namespace flo::detail {

/// As an entry of a system's diagonal, keeps that vertex's solution at 0.
inline constexpr float held_diagonal = 3e38F;

/// What the diagonal adds to one row of a level. A damping of 0 marks a held vertex.
struct alignas(8) Shift {
  float diagonal;
  float damping;
};

struct Level {
  Rows laplacian;
  /// To and from the next level.
  Rows restrictor;
  const Interpolation* prolongator;
  /// Where this level starts in arrays that span all levels.
  Index first;
};

/// One team's vectors, each spanning all levels.
struct CycleVectors {
  Float4* right_side;
  Float4* guess;
  Float4* result;

  [[nodiscard]] FLO_HD CycleVectors at(const Level& level) const {
    return {right_side + level.first, guess + level.first, result + level.first};
  }
};

/// One entry's share of a Laplacian's product with x.
struct LaplacianTerm {
  const Index* columns;
  const float* weights;
  const Float4* x;

  FLO_HD LaplacianTerm(const Rows& a, const Float4* vector)
      : columns(a.columns), weights(a.values), x(vector) {}
  FLO_HD Float4 operator()(Index i, Index k) const { return weights[k] * (x[i] - x[columns[k]]); }
};

struct VCycle {
  Level levels[Hierarchy::max_levels];  // NOLINT(modernize-avoid-c-arrays): passed to the GPU by value
  int last;
  /// The absolute row sums of each level's Laplacian.
  const float* row_bounds;
  Shift* shifts;
  DenseMatrix coarsest;
  /// Its rows, as offsets alone.
  Rows coarsest_rows;

  /// Carries a new diagonal down the levels, and inverts the coarsest.
  template <class Team>
  FLO_HD void prepare(Team& team, const float* diagonal) const {
    for (int l = 0; l <= last; ++l) {
      Team part = team.fitted(levels[greater(l - 1, 0)].laplacian.count);
      if (l > 0) restrict_diagonal(part, levels[l - 1], levels[l]);
      const Rows a = levels[l].laplacian;
      Shift* shift = shifts + levels[l].first;
      const float* row_bound = row_bounds + levels[l].first;
      part.each(a.count, [=](Index i) {
        const float added = l == 0 ? diagonal[i] : shift[i].diagonal;
        // Jacobi converges while the damping is under 2 over the absolute row sum.
        const float bound = row_bound[i] * (1 / 1.85F) + added;
        // Coarse levels see a held vertex as a spring as stiff as its edges.
        shift[i] =
            added == held_diagonal ? Shift{row_bound[i] / 2, 0} : Shift{added, 1 / greater(bound, 1e-20F)};
      });
    }
    Team few = team.fitted(0);
    if (coarsest.size > 0) invert_coarsest(few);
    team.join();
  }

  /// result = the cycle applied to right_side. The caller has set guess = damping * right_side, which is the
  /// first smoothing sweep. Returns the dot product of right_side and result.
  template <class Team>
  FLO_HD double apply(Team& team, const CycleVectors& vectors) const {
    if (last > 0) correct_guess(team, vectors);
    const Rows a = levels[0].laplacian;
    return team.sum_rows(a, LaplacianTerm(a, vectors.guess), Smooth{vectors, shifts});
  }

 private:
  struct Smooth {
    CycleVectors vectors;
    const Shift* shifts;

    FLO_HD float operator()(Index i, const Float4& product) const {
      const Float4 b = vectors.right_side[i];
      const Float4 x = vectors.guess[i];
      const Shift shift = shifts[i];
      const Float4 smoothed = x + shift.damping * (b - product - shift.diagonal * x);
      vectors.result[i] = smoothed;
      return dot(b, smoothed);
    }
  };

  /// Adds to the guess what the coarse levels make of its residual.
  template <class Team>
  FLO_HD void correct_guess(Team& team, const CycleVectors& vectors) const {
    for (int l = 0; l < last; ++l) {
      Team part = l == 0 ? team : team.fitted(levels[l].laplacian.count);
      descend(part, l, vectors);
    }
    Team few = team.fitted(0);
    solve_coarsest(few, vectors.at(levels[last]));
    bool is_split = true;
    for (int l = last - 1; l > 0; --l) {
      const Rows a = levels[l].laplacian;
      if (is_split && !team.is_too_wide_for(a.count)) {
        team.join();
        is_split = false;
      }
      Team part = team.fitted(a.count);
      prolong(part, l, vectors);
      const CycleVectors own = vectors.at(levels[l]);
      part.rows(a, LaplacianTerm(a, own.guess), Smooth{own, shifts + levels[l].first});
    }
    if (is_split) team.join();
    prolong(team, 0, vectors);
  }

  template <class Team>
  FLO_HD void restrict_diagonal(Team& team, const Level& fine, const Level& coarse) const {
    const Rows r = fine.restrictor;
    const Shift* from = shifts + fine.first;
    Shift* to = shifts + coarse.first;
    team.rows(
        r, [=](Index, Index k) { return Float4::all(std::fabs(r.values[k]) * from[r.columns[k]].diagonal); },
        [=](Index i, const Float4& total) { to[i].diagonal = total[0]; });
  }

  template <class Team>
  FLO_HD void invert_coarsest(Team& team) const {
    const Rows a = levels[last].laplacian;
    const Shift* shift = shifts + levels[last].first;
    const DenseMatrix dense = coarsest;
    team.each(a.count * a.count, [=](Index cell) { dense.values[cell] = 0; });
    // The upper triangle serves for both, since rounding leaves the two slightly different.
    team.each(a.count, [=](Index i) {
      for (Index k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
        if (a.columns[k] > i) dense(i, a.columns[k]) = dense(a.columns[k], i) = -a.values[k];
      }
    });
    team.each(a.count, [=](Index i) {
      double total = shift[i].diagonal;
      for (Index j = 0; j < a.count; ++j) total -= dense(i, j);
      dense(i, i) = total;
    });
    invert(team, dense, 1e-9);
  }

  template <class Team>
  FLO_HD void descend(Team& team, int l, const CycleVectors& vectors) const {
    const Rows a = levels[l].laplacian;
    const CycleVectors own = vectors.at(levels[l]);
    const Shift* shift = shifts + levels[l].first;
    team.rows(a, LaplacianTerm(a, own.guess), [=](Index i, const Float4& product) {
      const Shift s = shift[i];
      own.result[i] =
          s.damping == 0 ? Float4::zero() : own.right_side[i] - product - s.diagonal * own.guess[i];
    });
    const Rows r = levels[l].restrictor;
    const CycleVectors below = vectors.at(levels[l + 1]);
    const Shift* shift_below = shifts + levels[l + 1].first;
    team.rows(
        r, [=](Index, Index k) { return r.values[k] * own.result[r.columns[k]]; },
        [=](Index i, const Float4& total) {
          below.right_side[i] = total;
          below.guess[i] = shift_below[i].damping * total;
        });
  }

  template <class Team>
  FLO_HD void solve_coarsest(Team& team, const CycleVectors& own) const {
    const Index size = coarsest.size;
    // The rows of a crowd's last level have no entries, so smoothing solves them.
    if (size == 0)
      return team.each(levels[last].laplacian.count, [=](Index i) { own.result[i] = own.guess[i]; });
    const double* inverse = coarsest.values;
    team.rows(
        coarsest_rows,
        [=](Index i, Index k) { return static_cast<float>(inverse[k]) * own.right_side[k - i * size]; },
        [=](Index i, const Float4& total) { own.result[i] = total; });
  }

  template <class Team>
  FLO_HD void prolong(Team& team, int l, const CycleVectors& vectors) const {
    const Interpolation* p = levels[l].prolongator;
    const Shift* shift = shifts + levels[l].first;
    const Float4* below = vectors.at(levels[l + 1]).result;
    Float4* guess = vectors.at(levels[l]).guess;
    team.each(levels[l].laplacian.count, [=](Index i) {
      const Interpolation row = p[i];
      Float4 total = guess[i];
      for (int c = 0; c < Interpolation::width; ++c) total = total + row.weights[c] * below[row.columns[c]];
      guess[i] = shift[i].damping == 0 ? Float4::zero() : total;
    });
  }
};

}  // namespace flo::detail
