#pragma once

// L-BFGS with a backtracking line search (Nocedal and Wright, "Numerical Optimization", 2006, algorithms 7.5
// and 3.1), on any objective and in any metric. All vectors stay in the back end's memory, and the host reads
// one set of scalars for each trial.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "flo/detail/core/array.hpp"
#include "flo/detail/descent/two_loop.hpp"

namespace flo::detail {

/// Stores a trial's gradient and its change, and returns the latter's share of the curvature.
struct GradientReceiver {
  const std::uint8_t* held;
  Float4* gradient;
  /// The rest is null for the first gradient.
  const Float4* before;
  const Float4* direction;
  Float4* change;
  float per_length;

  FLO_HD double operator()(Index i, Vec3 exact) const {
    const Float4 own = held != nullptr && held[i] != 0 ? Float4::zero() : narrowed(exact);
    gradient[i] = own;
    if (before == nullptr) return 0;
    const Float4 difference = per_length * (own - before[i]);
    change[i] = difference;
    return dot(difference, direction[i]);
  }
};

/// Whether positions are the descent's present ones, or a trial that may take their place.
enum class Role { present, trial };

/// An Objective has:
/// - a type `Totals`, with `value()`, `is_allowed()`, and `curvature()`, the sum of what the receiver
/// returned;
/// - `move(from, length, direction, to)`, which returns the share of the way that is free, or 0 if
///   it found no place there;
/// - `evaluate(x, role, totals, receiver)`, which does not wait, and `accept_trial()`;
/// - `refresh(x)`, which fits `metric()` to the present positions, and returns whether the value changed;
/// - `metric_life(iterations)`, the iterations for which a metric is worth keeping.
/// A metric has `workspace_size()` and `cycle(workspace)`, whose `apply(team, forces, moves)` is its inverse.
template <class Backend, class Objective>
class QuasiNewton {
 public:
  /// Starts at `x`. `held` marks the vertices that stay, and may be null. It must outlive this. The arguments
  /// make the objective.
  template <class... Arguments>
  QuasiNewton(Backend& backend, Index count, const std::uint8_t* held, const Vec3* x,
              Arguments&&... arguments)
      : backend_(backend),
        count_(count),
        held_(held),
        objective_(backend, std::forward<Arguments>(arguments)...),
        current_{copied(backend, x, count), Array<Float4>(backend, count)},
        secants_(backend, std::size_t{2} * (SecantHistory::capacity + 1) * count),
        readings_(zeros<Readings>(backend, 1)) {
    measure_current();
  }

  [[nodiscard]] const Vec3* positions() const { return current_.positions.data(); }
  [[nodiscard]] double value() const { return current_.value; }
  /// What the last iteration's direction promised for a step of full length, to first order.
  [[nodiscard]] double promise() const { return promise_; }
  [[nodiscard]] const Float4* gradient() const { return current_.gradient.data(); }
  [[nodiscard]] const Objective& objective() const { return objective_; }
  Objective& objective() { return objective_; }

  /// Goes on after the objective has changed. What was learnt of the curvature is kept.
  void restart() {
    measure_current();
    metric_age_ = none;
  }

  /// What was learnt of the curvature misleads at positions far from where it was learnt.
  void forget() {
    history_.size = 0;
    scale_ = 1;
  }

  /// Treats the start as if that many iterations had led there, so the metric is kept for longer.
  void start_late(int iterations) { iterations_ += iterations; }

  /// Takes one iteration, which aims to gain no more than `most_gain`. Returns false, and stays, if no step
  /// down the preconditioned gradient lowers the value.
  bool iterate(double most_gain = std::numeric_limits<double>::infinity()) {
    if (metric_age_ == none || metric_age_ >= objective_.metric_life(iterations_)) refresh_metric();
    if (search(most_gain)) return true;
    if (history_.size == 0 && metric_age_ == 0) return false;
    forget();
    refresh_metric();
    return search(most_gain);
  }

  /// Fits the metric to the present positions. `iterate` does so by itself from time to time.
  void refresh_metric() {
    if (metric_age_ == 0) return;
    // Its room serves the refresh, which is the peak of the memory.
    trial_ = {};
    if (objective_.refresh(positions())) measure_current();
    metric_age_ = 0;
  }

  /// Makes a move of the caller's choosing, which may shift held vertices. Returns false, and stays, if the
  /// objective does not allow it, or it gives more than `most_value`.
  bool leap(const Float4* direction, double length, double most_value) {
    if (move_trial(length, direction) < 1) return false;
    const Totals totals = measure(trial_, Role::trial, first_receiver(trial_)).totals;
    if (!totals.is_allowed() || !(totals.value() <= most_value)) return false;
    take_trial(totals);
    return true;
  }

 protected:
  [[nodiscard]] Vec3* own_positions() { return current_.positions.data(); }
  [[nodiscard]] Backend& backend() const { return backend_; }
  [[nodiscard]] Index count() const { return count_; }

 private:
  using Totals = typename Objective::Totals;

  /// Armijo's condition: a step must gain this share of what its slope foresees.
  static constexpr double sufficient_decrease = 1e-4;
  static constexpr int most_trials = 20;
  /// A step that would run into something goes this share of the way there.
  static constexpr double short_of_obstacle = 0.8;
  struct Iterate {
    Array<Vec3> positions;
    Array<Float4> gradient;
    double value = 0;
  };

  struct Readings {
    Totals totals;
    double slope;
  };

  [[nodiscard]] Float4* spare_move() const { return secants_.data() + std::size_t{2} * spare_ * count_; }
  [[nodiscard]] Float4* spare_change() const { return spare_move() + count_; }

  [[nodiscard]] GradientReceiver first_receiver(const Iterate& iterate) const {
    return {held_, iterate.gradient.data(), nullptr, nullptr, nullptr, 0};
  }

  double move_trial(double length, const Float4* direction) {
    if (trial_.gradient.empty()) trial_ = {Array<Vec3>(backend_, count_), Array<Float4>(backend_, count_)};
    return objective_.move(positions(), length, direction, trial_.positions.data());
  }

  void measure_current() {
    current_.value = measure(current_, Role::present, first_receiver(current_)).totals.value();
  }

  Readings measure(const Iterate& iterate, Role role, const GradientReceiver& receiver) {
    objective_.evaluate(iterate.positions.data(), role, &readings_.data()->totals, receiver);
    return fetch(backend_, readings_.data());
  }

  void find_direction() {
    const Array<Float4> workspace(backend_, objective_.metric().workspace_size());
    auto cycle = objective_.metric().cycle(workspace.data());
    backend_.run_teams(1, count_,
                       TwoLoopProgram<decltype(cycle)>{cycle, static_cast<float>(scale_), history_, count_,
                                                       current_.gradient.data(), spare_change(), spare_move(),
                                                       &readings_.data()->slope});
  }

  /// Written so that NaN fails.
  bool search(double most_gain) {
    find_direction();
    double length = 1;
    for (int trials = 0; trials < most_trials; ++trials) {
      const double free_share = move_trial(length, spare_move());
      const bool has_moved = free_share == 1;
      const GradientReceiver receiver{held_,        trial_.gradient.data(), current_.gradient.data(),
                                      spare_move(), spare_change(),         static_cast<float>(1 / length)};
      const Readings trial =
          has_moved ? measure(trial_, Role::trial, receiver) : fetch(backend_, readings_.data());
      promise_ = -trial.slope;
      const double foreseen = length * promise_;
      if (!(foreseen > 1e-13 * std::abs(current_.value))) return false;
      const double gain =
          has_moved ? current_.value - trial.totals.value() : -std::numeric_limits<double>::infinity();
      if (!has_moved && free_share > 0) {
        length *= short_of_obstacle * free_share;
      } else if (gain > most_gain) {
        length *= 0.9 * most_gain / greater(foreseen, gain);
      } else if (gain >= sufficient_decrease * foreseen && trial.totals.is_allowed()) {
        accept(trial);
        return true;
      } else {
        // To the lowest point of the parabola, within reason.
        const double share = foreseen / (2 * (foreseen - gain));
        length *= share > 0.2 ? lesser(share, 0.5) : 0.2;
      }
    }
    return false;
  }

  void take_trial(const Totals& totals) {
    std::swap(current_, trial_);
    objective_.accept_trial();
    current_.value = totals.value();
    if (metric_age_ != none) ++metric_age_;
  }

  void accept(const Readings& trial) {
    take_trial(trial.totals);
    ++iterations_;
    const double curvature = trial.totals.curvature();
    if (!(curvature > 0)) return;
    // The length that would have been best says how to scale the metric, without a second cycle.
    scale_ = std::clamp(scale_ * std::sqrt(std::clamp(-trial.slope / curvature, 0.25, 4.0)), 0.1, 100.0);
    history_.size = lesser(history_.size + 1, SecantHistory::capacity);
    std::copy_backward(history_.pairs, history_.pairs + history_.size - 1, history_.pairs + history_.size);
    history_.pairs[0] = {spare_move(), spare_change(), curvature};
    spare_ = (spare_ + 1) % (SecantHistory::capacity + 1);
  }

  Backend& backend_;
  Index count_;
  const std::uint8_t* held_;
  Objective objective_;
  Iterate current_;
  Iterate trial_;
  /// Room for the pairs of the history, and for a spare one that the present iteration fills.
  Array<Float4> secants_;
  Array<Readings> readings_;
  SecantHistory history_{};
  int spare_ = 0;
  int iterations_ = 0;
  double promise_ = 0;
  /// Multiplies the metric.
  double scale_ = 1;
  /// Iterations since the metric was refreshed.
  int metric_age_ = none;
};

}  // namespace flo::detail
