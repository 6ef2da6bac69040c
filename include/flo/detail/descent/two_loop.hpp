#pragma once

// The direction of L-BFGS (Nocedal, "Updating Quasi-Newton Matrices with Limited Storage", 1980), as a
// program for a team.

#include "flo/detail/core/float4.hpp"
#include "flo/detail/core/reductions.hpp"

namespace flo::detail {

/// The direction of an earlier iteration, and the change of the gradient for each unit of it.
struct SecantPair {
  const Float4* move;
  const Float4* change;
  /// Their dot product, which is positive.
  double curvature;
};

struct SecantHistory {
  /// With so good a metric, more pairs save no iterations.
  static constexpr int capacity = 4;

  /// The newest first.
  SecantPair pairs[capacity];  // NOLINT(modernize-avoid-c-arrays): passed to the GPU by value
  int size;
};

template <class Cycle>
struct TwoLoopProgram {
  Cycle cycle;
  /// Multiplies the cycle's result.
  float scale;
  SecantHistory history;
  Index count;
  const Float4* gradient;
  Float4* forces;
  Float4* direction;
  /// Gets the dot product of the gradient and the direction.
  double* slope;

  /// Each of the two loops needs only dot products that are known before it, so it is one pass for those and
  /// one for its result (Chen, Wang and Zhou, "Large-scale L-BFGS using MapReduce", 2014).
  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    const Vectors v = vectors();
    const auto first = team.template sums<first_sums>(count, [=](Index i) {
      Sums<first_sums> own;
      FLO_UNROLL_ALL
      for (int k = 0; k < most; ++k) {
        own[k] = dot(v.moves[k][i], v.gradient[i]);
        FLO_UNROLL_ALL
        for (int newer = 0; newer < k; ++newer)
          own[crossed(k, newer)] = dot(v.moves[k][i], v.changes[newer][i]);
      }
      return own;
    });
    Factors shares{};
    for (int k = 0; k < most; ++k) {
      double product = -first[k];
      for (int newer = 0; newer < k; ++newer) product -= shares.item[newer] * first[crossed(k, newer)];
      shares.item[k] = over_curvature(product, k);
    }
    team.each(count,
              [=, to = forces](Index i) { to[i] = -1 * (v.gradient[i] + shares.times(v.changes, i)); });

    cycle.apply(team, forces, direction);

    Float4* result = direction;
    const auto second = team.template sums<most + 1>(count, [=](Index i) {
      Sums<most + 1> own;
      FLO_UNROLL_ALL
      for (int k = 0; k < most; ++k) own[k] = dot(v.changes[k][i], result[i]);
      own[most] = dot(v.gradient[i], result[i]);
      return own;
    });
    Factors added{};
    double total_slope = scale * second[most];
    for (int k = most - 1; k >= 0; --k) {
      if (k >= history.size) continue;
      double product = scale * second[k];
      for (int older = k + 1; older < most; ++older)
        product += older < history.size ? added.item[older] * first[crossed(older, k)] : 0;
      added.item[k] = shares.item[k] - over_curvature(product, k);
      total_slope += added.item[k] * first[k];
    }
    team.each(count, [=, factor = scale, kept = slope](Index i) {
      result[i] = factor * result[i] + added.times(v.moves, i);
      if (i == 0) *kept = total_slope;
    });
  }

 private:
  static constexpr int most = SecantHistory::capacity;
  /// Each move times the gradient, and times each newer change.
  static constexpr int first_sums = most * (most + 1) / 2;

  // NOLINTBEGIN(modernize-avoid-c-arrays): std::array is not usable in device code
  /// The gradient stands in for the pairs that are missing, with a factor of 0.
  struct Vectors {
    const Float4* gradient;
    const Float4* moves[most];
    const Float4* changes[most];
  };

  struct Factors {
    float item[most];

    [[nodiscard]] FLO_HD Float4 times(const Float4* const* vectors, Index i) const {
      Float4 total = item[0] * vectors[0][i];
      FLO_UNROLL_ALL
      for (int k = 1; k < most; ++k) total = total + item[k] * vectors[k][i];
      return total;
    }
  };
  // NOLINTEND(modernize-avoid-c-arrays)

  /// The place of an older move times a newer change, among the first sums.
  FLO_HD static constexpr int crossed(int older, int newer) { return most + older * (older - 1) / 2 + newer; }

  [[nodiscard]] FLO_HD float over_curvature(double product, int k) const {
    return k < history.size ? static_cast<float>(product / history.pairs[k].curvature) : 0;
  }

  [[nodiscard]] FLO_HD Vectors vectors() const {
    Vectors all{gradient, {}, {}};
    for (int k = 0; k < most; ++k) {
      all.moves[k] = k < history.size ? history.pairs[k].move : gradient;
      all.changes[k] = k < history.size ? history.pairs[k].change : gradient;
    }
    return all;
  }
};

}  // namespace flo::detail
