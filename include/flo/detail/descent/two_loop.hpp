#pragma once

// The direction of L-BFGS (Nocedal, "Updating Quasi-Newton Matrices with Limited Storage", 1980), as a
// program for a team.

#include "flo/detail/core/float4.hpp"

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

  /// Each loop over the vertices makes one update, and takes the dot product that the next one needs.
  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    const auto update = [&](Float4* vector, double keep, double factor, const Float4* added,
                            const Float4* probe) {
      const auto own = static_cast<float>(keep);
      const auto other = static_cast<float>(factor);
      return team.sum(count, [=](Index i) {
        const Float4 value = own == 0 ? other * added[i] : own * vector[i] + other * added[i];
        vector[i] = value;
        return dot(value, probe[i]);
      });
    };
    const auto move_or_gradient = [&](int k) { return k < history.size ? history.pairs[k].move : gradient; };
    const auto change_or_gradient = [&](int k) { return k >= 0 ? history.pairs[k].change : gradient; };

    double shares[SecantHistory::capacity];  // NOLINT(modernize-avoid-c-arrays)
    double product = update(forces, 0, -1, gradient, move_or_gradient(0));
    for (int k = 0; k < history.size; ++k) {
      shares[k] = product / history.pairs[k].curvature;
      product = update(forces, 1, -shares[k], history.pairs[k].change, move_or_gradient(k + 1));
    }
    cycle.apply(team, forces, direction);
    product = update(direction, 0, scale, direction, change_or_gradient(history.size - 1));
    for (int k = history.size - 1; k >= 0; --k) {
      product = update(direction, 1, shares[k] - product / history.pairs[k].curvature, history.pairs[k].move,
                       change_or_gradient(k - 1));
    }
    double* result = slope;
    team.each(1, [=](Index) { *result = product; });
  }
};

}  // namespace flo::detail
