#pragma once

// The flow by descent: which iterates become its steps, and when it has arrived. See docs/flow.md.

#include <algorithm>
#include <cmath>

#include "flo/detail/descent/optimizer.hpp"
#include "flo/detail/descent/recent_gain.hpp"
#include "flo/detail/descent/shell_metric.hpp"
#include "flo/detail/flow/energy.hpp"
#include "flo/detail/flow/method.hpp"

namespace flo::detail {

template <class Backend>
class Descending {
 public:
  /// The setting must outlive this.
  Descending(Backend& backend, const FlowSetting& setting, const Standing& standing)
      : backend_(backend),
        setting_(setting),
        floors_(area_floors(backend, setting.surface, standing.shape.positions.data())),
        optimizer_(backend, setting.surface, setting.held, standing.shape.positions.data(), terms()),
        is_standing_round_(is_round(backend, setting, standing.shape)) {
    recent_.restart(first_value_ = optimizer_.value());
    if (!is_standing_round_) return;
    sphere_stage_ = 2;
    tighten_sphere();
  }

  /// The energy is not quite the cost, so on a coarse mesh some iterates are no better than the standing
  /// shape. They are passed over.
  Verdict step(Standing& standing) {
    for (;;) {
      const Verdict verdict = iterate(setting_.cost(standing.figures));
      const bool has_stopped = verdict != Verdict::gained;
      Shape trial(backend_, setting_.surface.vertex_count);
      backend_.copy(trial.positions.data(), optimizer_.positions(), trial.positions.size() * sizeof(Vec3));
      const ShapeFigures figures = assess_in_place(backend_, setting_, trial);
      const bool is_trial_round = is_round(backend_, setting_, trial);
      const bool is_better =
          setting_.prefers({figures, is_trial_round}, {standing.figures, is_standing_round_});
      if (is_better) {
        standing.advance(trial, figures);
        is_standing_round_ = is_trial_round;
      }
      const bool lacks_roundness = setting_.heads_for_sphere() && !is_trial_round;
      if (lacks_roundness && (has_stopped || recent_.iterations() >= at_this_tau(iterations_per_stage, 10))) {
        if (!tighten_sphere()) return Verdict::failed;
      } else if (!sharpen_price(figures, has_stopped) && has_stopped) {
        return verdict;
      }
      if (is_exhausted()) return Verdict::failed;
      if (is_better) return Verdict::gained;
    }
  }

  [[nodiscard]] int iterations() const { return iterations_; }
  [[nodiscard]] bool is_exhausted() const { return iterations_ >= at_this_tau(most_iterations, 100); }

  /// The share of its first value that the energy has now.
  [[nodiscard]] double share_left() const { return optimizer_.value() / first_value_; }

 private:
  static constexpr int iterations_per_step = 30;
  static constexpr int iterations_per_stage = 60;
  static constexpr int sphere_stages = 6;
  static constexpr int most_iterations = 5000;
  /// A recent gain under this share of the cost seldom leaves 0.5% to gain.
  static constexpr double negligible_share = 3e-4;

  /// A small tau limits what each iteration gains, so more of them are allowed.
  [[nodiscard]] double at_this_tau(int iterations, double full_steps) const {
    return greater<double>(iterations, full_steps / setting_.tau);
  }

  [[nodiscard]] FlowTerms terms() const { return flow_terms(setting_, floors_.data(), rounding_, sphere_); }

  /// Makes one visible move: a third of the energy, or a run of iterations, each in proportion to tau.
  Verdict iterate(double cost) {
    const double start = optimizer_.value();
    const double goal = setting_.tau * start / 3;
    const double negligible = negligible_share * greater(1.0, lesser(start, cost));
    for (int count = 0; count < setting_.tau * iterations_per_step && start - optimizer_.value() <= goal;
         ++count) {
      ++iterations_;
      if (!optimizer_.iterate(greater(2 * goal, negligible)))
        return std::abs(optimizer_.promise()) < negligible ? Verdict::settled : Verdict::failed;
      recent_.note(optimizer_.value());
      if (recent_.gain() < negligible) return Verdict::settled;
    }
    return Verdict::gained;
  }

  /// The kink of q - 1 is rounded widely at first, which is quick. Then the rounding shrinks until it is
  /// small beside the distortion. Returns whether it has changed.
  bool sharpen_price(const ShapeFigures& figures, bool has_stopped) {
    const double wanted = std::clamp(0.2 * (figures.distortion.mean - 1), 0.002, rounding_);
    if (wanted > 0.6 * rounding_ || (!has_stopped && iterations_ <= iterations_per_step)) return false;
    rounding_ = greater(wanted, rounding_ / 4);
    change_terms();
    return true;
  }

  /// Returns false if it is as tight as it gets.
  bool tighten_sphere() {
    if (sphere_stage_ == sphere_stages) return false;
    sphere_ = sphere_term(backend_, setting_.surface, optimizer_.positions(), sphere_stage_++);
    change_terms();
    return true;
  }

  void change_terms() {
    optimizer_.set_terms(terms());
    recent_.restart(optimizer_.value());
  }

  Backend& backend_;
  const FlowSetting& setting_;
  double rounding_ = 0.02;
  SphereTerm sphere_{};
  Array<float> floors_;
  Optimizer<Backend, FlowTerms, ShellMetric<Backend>> optimizer_;
  bool is_standing_round_;
  RecentGain recent_;
  double first_value_ = 0;
  int iterations_ = 0;
  int sphere_stage_ = 0;
};

}  // namespace flo::detail
