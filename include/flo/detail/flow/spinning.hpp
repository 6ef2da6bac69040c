#pragma once

// The flow by spin steps (Crane, Pinkall and Schroeder, "Robust Fairing via Conformal Curvature Flow", 2013).

#include <cstdint>
#include <initializer_list>

#include "flo/detail/flow/method.hpp"
#include "flo/detail/flow/standing.hpp"
#include "flo/detail/spinor/spin_step.hpp"

namespace flo::detail {

template <class Backend>
class Spinning {
 public:
  /// Nothing is held. The setting must outlive this.
  Spinning(Backend& backend, const FlowSetting& setting, const Standing& standing)
      : setting_(setting),
        step_(backend, setting.surface, nullptr, Detail::smoothed),
        rho_(backend, setting.surface.vertex_count),
        first_energy_(standing.figures.totals.energy) {}

  [[nodiscard]] Iterations iterations() const { return readings_.iterations(); }

  Verdict step(Standing& standing) {
    const ShapeFigures before = standing.figures;
    step_.project(standing.shape, standing.shape.curvature.data(), -1, rho_.data());
    for (const double share : {1.0, 0.5, 0.25}) {
      const double tau = share * setting_.tau;
      step_.attempt(standing.shape, {rho_.data(), tau, (step_.has_handles() ? 4 : 1) / (tau * tau)});
      const std::int64_t unfinished = readings_.solves().unfinished;
      readings_ = step_.readings();
      if (readings_.solves().unfinished > unfinished) return Verdict::failed;
      if (!is_acceptable(before)) continue;
      standing.advance(step_.trial(), readings_.trial);
      if (!has_gained(before, readings_.trial)) return share == 1 ? Verdict::settled : Verdict::failed;
      return standing.steps * setting_.tau < most_full_steps ? Verdict::gained : Verdict::failed;
    }
    return Verdict::failed;
  }

 private:
  /// Changes of the energy and the distortion that count as none, in a step of size 1.
  static constexpr double negligible = 1e-3;
  /// Away from the sphere, descent must finish anyway, and takes over once a step gains less than this share.
  static constexpr double worthwhile = 0.03;
  static constexpr int most_full_steps = 30;

  /// The way to the sphere is taken whatever it costs in distortion.
  [[nodiscard]] bool is_acceptable(const ShapeFigures& before) const {
    const ShapeFigures& after = readings_.trial;
    if (!is_sound(after, Tears::refused)) return false;
    if (!setting_.heads_for_sphere()) return setting_.prefers({after, false}, {before, false});
    return after.totals.energy < lesser(before.totals.energy + negligible, first_energy_);
  }

  [[nodiscard]] bool has_gained(const ShapeFigures& before, const ShapeFigures& after) const {
    const double least = negligible * setting_.tau;
    if (!setting_.heads_for_sphere())
      return setting_.cost(before) - setting_.cost(after) >=
             worthwhile * setting_.tau * greater(setting_.cost(before), 1.0);
    return before.totals.energy - after.totals.energy >= least * greater(before.totals.energy, 1.0) ||
           before.distortion.mean - after.distortion.mean >= least;
  }

  const FlowSetting& setting_;
  SpinStep<Backend> step_;
  /// The change of curvature in a step of size 1.
  Array<double> rho_;
  SpinReadings readings_{};
  double first_energy_;
};

}  // namespace flo::detail
