#pragma once

// The flow by spin steps (Crane, Pinkall and Schroeder, "Robust Fairing via Conformal Curvature Flow", 2013).

#include <cstdint>

#include "flo/detail/contact/contact_term.hpp"
#include "flo/detail/flow/spin_plan.hpp"
#include "flo/detail/spinor/spin_step.hpp"

namespace flo::detail {

template <class Backend>
class Spinning {
 public:
  /// Nothing is held. The setting must outlive this.
  Spinning(Backend& backend, const FlowSetting& setting, const Incumbent& incumbent)
      : backend_(backend),
        setting_(setting),
        plan_(setting, incumbent.figures.totals.energy),
        step_(backend, setting.surface, nullptr, Detail::smoothed),
        rho_(backend, setting.surface.vertex_count) {}

  [[nodiscard]] Iterations iterations() const { return readings_.iterations(); }

  StepOutcome step(Incumbent& incumbent) {
    const ShapeFigures before = incumbent.figures;
    step_.project(incumbent.shape, incumbent.shape.curvature.data(), -1, rho_.data());
    for (;;) {
      const double tau = plan_.tau();
      step_.attempt(incumbent.shape, {rho_.data(), tau, (step_.has_handles() ? 4 : 1) * plan_.shift(before)},
                    settling_stiffness / (tau * plan_.reach(before)));
      const std::int64_t unfinished = readings_.solves().unfinished;
      readings_ = step_.readings();
      if (readings_.solves().unfinished > unfinished) return StepOutcome::failed;
      const bool is_in_way = setting_.keeps_apart && plan_.is_acceptable(before, readings_.trial) &&
                             is_blocked(incumbent.shape.positions.data());
      const SpinPlan::Ruling ruling = plan_.judge(before, readings_.trial, incumbent.steps, is_in_way);
      if (ruling.is_taken) incumbent.advance(step_.trial(), readings_.trial);
      if (ruling.outcome == StepOutcome::settled && setting_.heads_for_sphere())
        return plan_.reconsider(roundness(backend_, setting_.surface, incumbent.shape.positions.data()),
                                incumbent.steps);
      if (ruling.outcome) return *ruling.outcome;
    }
  }

 private:
  /// Any two spheres or discs can be joined without a crossing, but a surface with a handle or a hole can be
  /// knotted, and must not jump through itself either.
  bool is_blocked(const Vec3* x) {
    const Vec3* trial = step_.trial().positions.data();
    if (setting_.surface.euler_characteristic() > 0)
      return makes_crossing(backend_, setting_.surface, x, trial);
    const Discretization mesh(backend_, setting_.surface);
    return !ContactTerm<Backend>(backend_, mesh).allows(x, trial);
  }

  Backend& backend_;
  const FlowSetting& setting_;
  SpinPlan plan_;
  SpinStep<Backend> step_;
  /// The change of curvature in a step of size 1.
  Array<double> rho_;
  SpinReadings readings_{};
};

}  // namespace flo::detail
