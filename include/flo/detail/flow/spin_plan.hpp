#pragma once

// The sizes of one component's spin steps, and which of them it keeps.

#include <algorithm>
#include <optional>
#include <utility>

#include "flo/detail/flow/incumbent.hpp"
#include "flo/detail/flow/method.hpp"

namespace flo::detail {

class SpinPlan {
 public:
  /// The setting must outlive this.
  SpinPlan(const FlowSetting& setting, double first_energy)
      : setting_(&setting), first_energy_(first_energy) {}

  /// Of the next attempt.
  [[nodiscard]] double tau() const { return share_ * setting_->tau; }

  /// Multiplies the area over which the next attempt settles. Near the sphere, settling does what is left to
  /// do, and can safely span all of it.
  [[nodiscard]] double reach(const ShapeFigures& before) const {
    if (!setting_->heads_for_sphere() || share_ < 1) return 1;
    return std::clamp(reach_per_energy / greater(before.totals.energy - 1, 1e-6), 1.0, longest_reach_);
  }

  /// How strongly the next attempt's rotations are drawn to the identity. That only slows the last steps to a
  /// sphere.
  [[nodiscard]] double shift(const ShapeFigures& before) const {
    return greater(1 / reach(before), 0.1) / (tau() * tau());
  }

  /// The way to the sphere is taken whatever it costs in distortion.
  [[nodiscard]] bool is_acceptable(const ShapeFigures& before, const ShapeFigures& after) const {
    if (!is_sound(after, Tears::refused)) return false;
    if (!setting_->heads_for_sphere()) return setting_->prefers({after, false}, {before, false});
    return after.totals.energy < lesser(before.totals.energy + negligible, first_energy_);
  }

  struct Ruling {
    bool is_taken;
    /// Nothing if there is another attempt to make.
    std::optional<StepOutcome> outcome;
  };

  /// `steps` were taken before this attempt. One that is blocked would make a crossing.
  Ruling judge(const ShapeFigures& before, const ShapeFigures& after, int steps, bool is_blocked = false) {
    if (is_blocked || !is_acceptable(before, after)) {
      const bool has_reached = reach(before) > 2;
      if (has_reached) longest_reach_ = greater(reach(before) / 6, 1.0);
      if (!has_reached) share_ /= 2;
      const bool is_hopeless = setting_->has_quick_map && after.distortion.torn > 0 && !has_reached;
      return {false, share_ < least_share || is_hopeless ? std::optional(StepOutcome::failed) : std::nullopt};
    }
    const bool has_more = has_gained(before, after);
    const bool was_whole = std::exchange(share_, 1) == 1;
    if (!has_more) return {true, was_whole ? StepOutcome::settled : StepOutcome::failed};
    return {true, (steps + 1) * setting_->tau < most_full_steps ? StepOutcome::gained : StepOutcome::failed};
  }

  /// A flow to the sphere that has settled goes on while each step brings it clearly closer. The energy
  /// hardly feels the last of an ellipsoid's shape.
  StepOutcome reconsider(const Roundness& round, int steps) {
    const double before = std::exchange(off_sphere_, round.off_sphere);
    const bool helps = round.off_sphere > 0.15 * most_off_sphere &&
                       round.off_sphere < (1 - worthwhile_rounding * setting_->tau) * before;
    return helps && steps * setting_->tau < most_full_steps ? StepOutcome::gained : StepOutcome::settled;
  }

 private:
  /// Changes of the energy and the distortion that count as none, in a step of size 1.
  static constexpr double negligible = 1e-3;
  /// Away from the sphere, descent must finish anyway, and takes over once a step gains less than this share.
  static constexpr double worthwhile = 0.03;
  /// A refused step is halved down to this share.
  static constexpr double least_share = 0.25;
  /// Settling spans this many times its usual area, over the energy that is left. More would flatten limbs
  /// too soon.
  static constexpr double reach_per_energy = 3;
  /// A settled flow goes on while a step removes this share of its distance from the sphere.
  static constexpr double worthwhile_rounding = 0.15;
  static constexpr int most_full_steps = 30;

  [[nodiscard]] bool has_gained(const ShapeFigures& before, const ShapeFigures& after) const {
    const double least = negligible * setting_->tau;
    if (!setting_->heads_for_sphere())
      return setting_->cost(before) - setting_->cost(after) >=
             worthwhile * setting_->tau * greater(setting_->cost(before), 1.0);
    return before.totals.energy - after.totals.energy >= least * greater(before.totals.energy, 1.0) ||
           before.distortion.mean - after.distortion.mean >= least;
  }

  const FlowSetting* setting_;
  double first_energy_;
  double share_ = 1;
  double off_sphere_ = 1;
  double longest_reach_ = 30;
};

}  // namespace flo::detail
