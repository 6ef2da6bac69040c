#pragma once

// The flow by descent: which iterates become its steps, and when it has arrived. See docs/flow.md.

#include <algorithm>
#include <cmath>

#include "flo/detail/descent/optimizer.hpp"
#include "flo/detail/descent/recent_gain.hpp"
#include "flo/detail/flow/energy.hpp"
#include "flo/detail/flow/method.hpp"
#include "flo/detail/flow/saddle.hpp"

namespace flo::detail {

template <class Backend>
class Descending {
 public:
  /// The setting must outlive this.
  Descending(Backend& backend, const FlowSetting& setting, const Incumbent& incumbent)
      : backend_(backend),
        setting_(setting),
        energy_(backend, setting, incumbent.shape.positions.data()),
        optimizer_(energy_.sum(), setting.held, incumbent.shape.positions.data()),
        is_incumbent_round_(is_round(backend, setting, incumbent.shape)) {
    recent_.restart(first_value_ = optimizer_.value());
    if (setting.keeps_apart)
      last_clear_ = copied(backend, optimizer_.positions(), setting.surface.vertex_count);
    if (!is_incumbent_round_) return;
    // A round shape is only polished, and a loose sphere would let it wander off.
    sphere_stage_ = 3;
    iterations_per_stage_ = iterations_per_step;
    tighten_sphere();
  }

  /// The energy is not quite the cost, so on a coarse mesh some iterates are no better than the incumbent
  /// shape. They are passed over.
  StepOutcome step(Incumbent& incumbent) {
    for (;;) {
      const StepOutcome outcome = iterate(setting_.cost(incumbent.figures));
      if (!has_kept_clear()) continue;
      const bool has_stopped = outcome != StepOutcome::gained;
      Shape trial(backend_, setting_.surface.vertex_count);
      backend_.copy(trial.positions.data(), optimizer_.positions(), trial.positions.size() * sizeof(Vec3));
      const ShapeFigures figures = assess_in_place(backend_, setting_, trial);
      const bool is_trial_round = is_round(backend_, setting_, trial);
      const bool is_better =
          setting_.prefers({figures, is_trial_round}, {incumbent.figures, is_incumbent_round_});
      if (is_better) {
        incumbent.advance(trial, figures);
        is_incumbent_round_ = is_trial_round;
      }
      const bool lacks_roundness = setting_.heads_for_sphere() && !is_trial_round;
      if (lacks_roundness &&
          (has_stopped || recent_.iterations() >= at_this_tau(iterations_per_stage_, 10))) {
        if (!tighten_sphere()) return StepOutcome::failed;
      } else if (!sharpen_price(figures, has_stopped) && has_stopped &&
                 !(outcome == StepOutcome::settled && leave_saddle(incumbent))) {
        // A way down from a saddle that led nowhere leaves the shape that had settled.
        return setting_.cost(incumbent.figures) == cost_at_saddle_ ? StepOutcome::settled : outcome;
      }
      if (is_exhausted()) return StepOutcome::failed;
      if (is_better) return StepOutcome::gained;
    }
  }

  /// From a draft's shape there is little left to move.
  void start_late() { optimizer_.start_late(2 * iterations_per_step); }

  [[nodiscard]] int iterations() const { return iterations_; }
  [[nodiscard]] bool is_exhausted() const { return iterations_ >= at_this_tau(most_iterations, 100); }

  /// The share of its first value that the energy has now.
  [[nodiscard]] double share_left() const { return optimizer_.energy() / first_value_; }

 private:
  static constexpr int iterations_per_step = 30;
  static constexpr int sphere_stages = 6;
  static constexpr int most_iterations = 5000;
  /// A recent gain under this share of the cost seldom leaves 0.5% to gain.
  static constexpr double negligible_share = 3e-4;

  /// The rounding ends at this share of the distortion, which then hardly feels it.
  static constexpr double rounding_share = 0.2;
  static constexpr double least_rounding = 0.002;
  /// At its kink the price stiffens a mesh against every small move, so a way down shows only under a wide
  /// rounding.
  static constexpr double saddle_rounding = 0.1;

  /// A small tau limits what each iteration gains, so more of them are allowed.
  [[nodiscard]] double at_this_tau(int iterations, double full_steps) const {
    return greater<double>(iterations, full_steps / setting_.tau);
  }

  /// Makes one visible move: a third of the energy, or a run of iterations, each in proportion to tau.
  StepOutcome iterate(double cost) {
    const double start = optimizer_.value();
    const double goal = setting_.tau * optimizer_.energy() / 3;
    const double negligible = negligible_share * greater(1.0, lesser(optimizer_.energy(), cost));
    for (int count = 0; count < setting_.tau * iterations_per_step && start - optimizer_.value() <= goal;
         ++count) {
      ++iterations_;
      if (!optimizer_.iterate(greater(2 * goal, negligible)))
        return std::abs(optimizer_.promise()) < negligible ? StepOutcome::settled : StepOutcome::failed;
      recent_.note(optimizer_.value());
      if (recent_.gain() < negligible) return StepOutcome::settled;
    }
    return StepOutcome::gained;
  }

  /// Contact costs more than all other terms, and most surfaces never touch. So it waits until the straight
  /// way from one visible move to the next is blocked, and that move is then made again.
  bool has_kept_clear() {
    if (last_clear_.empty()) return true;
    const Vec3* x = optimizer_.positions();
    if (ContactTerm<Backend>(backend_, energy_.mesh()).allows(last_clear_.data(), x)) {
      backend_.copy(last_clear_.data(), x, last_clear_.size() * sizeof(Vec3));
      return true;
    }
    optimizer_.return_to(last_clear_.data());
    optimizer_.forget();
    last_clear_ = {};
    energy_.add_contact();
    change_terms();
    return false;
  }

  /// The kink of q - 1 is rounded widely at first, which is quick. Then the rounding shrinks until it is
  /// small beside the distortion. Returns whether it has changed.
  bool sharpen_price(const ShapeFigures& figures, bool has_stopped) {
    const double wanted =
        std::clamp(rounding_share * (figures.distortion.mean - 1), least_rounding, rounding_);
    if (wanted > 0.6 * rounding_ || (!has_stopped && iterations_ <= sharpens_from_)) return false;
    rounding_ = greater(wanted, rounding_ / 4);
    energy_.round_price(rounding_, optimizer_.positions());
    change_terms();
    return true;
  }

  /// Symmetry can hold descent on a saddle, as on a slender round torus, which would rather grow lobes.
  /// Returns whether it has found a way down, and has moved along it.
  bool leave_saddle(const Incumbent& incumbent) {
    const double cost = setting_.cost(incumbent.figures);
    if (setting_.heads_for_sphere() || !(cost < 0.99 * cost_at_saddle_)) return false;
    cost_at_saddle_ = cost;
    if (!may_be_saddle(backend_, setting_.surface, optimizer_.views(), cost)) return false;
    rounding_ = saddle_rounding;
    energy_.round_price(rounding_, optimizer_.positions());
    change_terms();
    while (recent_.iterations() < iterations_per_step && recent_.gain(3) > 0.1 * negligible_share * cost &&
           optimizer_.iterate()) {
      ++iterations_;
      recent_.note(optimizer_.value());
    }
    if (!move_down_softest_mode(backend_, optimizer_, setting_.held)) return false;
    recent_.restart(optimizer_.value());
    sharpens_from_ = iterations_ + 4 * iterations_per_step;
    return true;
  }

  /// Returns false if it is as tight as it gets.
  bool tighten_sphere() {
    if (sphere_stage_ == sphere_stages) return false;
    energy_.draw_to_sphere(sphere_stage_++, optimizer_.positions());
    change_terms();
    return true;
  }

  void change_terms() {
    optimizer_.set_terms(energy_.sum());
    recent_.restart(optimizer_.value());
  }

  Backend& backend_;
  const FlowSetting& setting_;
  double rounding_ = FlowEnergy<Backend>::first_rounding;
  FlowEnergy<Backend> energy_;
  Optimizer<Backend, FlowKernels> optimizer_;
  bool is_incumbent_round_;
  /// Empty unless contact is still waiting.
  Array<Vec3> last_clear_;
  RecentGain recent_;
  double first_value_ = 0;
  int iterations_ = 0;
  int sphere_stage_ = 0;
  int iterations_per_stage_ = 2 * iterations_per_step;
  int sharpens_from_ = iterations_per_step;
  double cost_at_saddle_ = HUGE_VAL;
};

}  // namespace flo::detail
