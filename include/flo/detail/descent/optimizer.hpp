#pragma once

// L-BFGS with a backtracking line search, on any sum of terms, in any metric and under any constraints. All
// vectors stay in the back end's memory, and the host reads one set of scalars for each trial.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>

#include "flo/detail/descent/evaluation.hpp"
#include "flo/detail/descent/two_loop.hpp"

namespace flo::detail {

/// Positions, and what follows from them.
struct Iterate {
  Array<Vec3> positions;
  Array<Facet> facets;
  Array<Float4> gradient;
  double value = 0;

  template <class Backend>
  Iterate(Backend& backend, const Surface& surface)
      : positions(backend, surface.vertex_count),
        facets(backend, surface.face_count),
        gradient(backend, surface.vertex_count) {}
};

struct TrialReadings {
  EvaluationTotals totals;
  double slope;
};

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

template <class Backend>
void move_along(Backend& backend, Index count, const Vec3* from, double length, const Float4* direction,
                Vec3* to) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) { to[i] = from[i] + length * widened(direction[i]).v; });
}

/// The constraints of an optimizer that has none. AreaAndVolume says what each function does.
struct Unconstrained {
  template <class Metric>
  static bool refresh(const Views& /*views*/, const Metric& /*metric*/) {
    return false;
  }
  static bool restore(Vec3* /*x*/) { return true; }
  template <class Backend, class Terms>
  static void evaluate(Backend& backend, const Surface& surface, const Views& views, const Terms& terms,
                       EvaluationTotals* totals, const GradientReceiver& receiver) {
    detail::evaluate(backend, surface, views, terms, totals, receiver);
  }
};

/// See Term for the terms, and ShellMetric for what a metric has.
template <class Backend, class Terms, class Metric, class Constraints = Unconstrained>
class Optimizer {
 public:
  /// Starts at `x`. `held` marks the vertices that stay, and may be null. It and the surface must outlive
  /// this.
  Optimizer(Backend& backend, const Surface& surface, const std::uint8_t* held, const Vec3* x,
            const Terms& terms, Constraints constraints = {})
      : backend_(backend),
        surface_(surface),
        held_(held),
        terms_(terms),
        constraints_(std::move(constraints)),
        metric_(backend, surface, held),
        links_(link_faces(backend, surface)),
        current_(backend, surface),
        trial_(backend, surface),
        secants_(backend, std::size_t{2} * (SecantHistory::capacity + 1) * surface.vertex_count),
        readings_(zeros<TrialReadings>(backend, 1)) {
    backend.copy(current_.positions.data(), x, current_.positions.size() * sizeof(Vec3));
    set_terms(terms);
  }

  [[nodiscard]] const Vec3* positions() const { return current_.positions.data(); }
  [[nodiscard]] double value() const { return current_.value; }
  /// What the last iteration's direction promised for a step of full length, to first order.
  [[nodiscard]] double promise() const { return promise_; }

  [[nodiscard]] const Float4* gradient() const { return current_.gradient.data(); }
  [[nodiscard]] Views views() const { return views_of(current_); }
  [[nodiscard]] const Terms& terms() const { return terms_; }
  [[nodiscard]] const Metric& metric() const { return metric_; }
  Constraints& constraints() { return constraints_; }

  /// Goes on with other weights. What was learnt of the curvature is kept.
  void set_terms(const Terms& terms) {
    terms_ = terms;
    measure_current();
    metric_age_ = none;
  }

  /// Takes one iteration, which aims to gain no more than `most_gain`. Returns false, and stays, if no step
  /// down the preconditioned gradient lowers the value.
  bool iterate(double most_gain = std::numeric_limits<double>::infinity()) {
    if (is_metric_stale()) refresh_metric();
    if (search(most_gain)) return true;
    if (history_.size == 0 && metric_age_ == 0) return false;
    history_.size = 0;
    scale_ = 1;
    refresh_metric();
    return search(most_gain);
  }

  /// Fits the metric to the present positions. `iterate` does so by itself from time to time.
  void refresh_metric() {
    if (metric_age_ == 0) return;
    metric_.refresh(views(), terms_);
    if (constraints_.refresh(views(), metric_)) measure_current();
    metric_age_ = 0;
  }

  /// Makes a move of the caller's choosing, which may shift held vertices, and meets the constraints there.
  /// Returns false, and stays, if that fails, turns a face over or gives more than `most_value`.
  bool leap(const Float4* direction, double length, double most_value) {
    move_along(backend_, surface_.vertex_count, positions(), length, direction, trial_.positions.data());
    if (!constraints_.restore(trial_.positions.data())) return false;
    const EvaluationTotals totals = measure(trial_, current_.facets.data(), first_receiver(trial_)).totals;
    if (totals.facets.overturned > 0 || !(totals.value() <= most_value)) return false;
    std::swap(current_, trial_);
    current_.value = totals.value();
    if (metric_age_ != none) ++metric_age_;
    return true;
  }

  /// Goes back to earlier positions, or after a leap that failed to the present ones.
  void return_to(const Vec3* x) {
    if (x != positions())
      backend_.copy(current_.positions.data(), x, current_.positions.size() * sizeof(Vec3));
    constraints_.restore(current_.positions.data());
    set_terms(terms_);
  }

 private:
  /// The metric is dear, and changes ever more slowly.
  [[nodiscard]] bool is_metric_stale() const {
    return metric_age_ == none || metric_age_ >= std::clamp(iterations_ / 2, 10, 25);
  }

  [[nodiscard]] Views views_of(const Iterate& iterate) const {
    return {surface_.rings(), surface_.border.data(), links_.data(), iterate.positions.data(),
            iterate.facets.data()};
  }

  [[nodiscard]] Float4* spare_move() const {
    return secants_.data() + std::size_t{2} * spare_ * surface_.vertex_count;
  }
  [[nodiscard]] Float4* spare_change() const { return spare_move() + surface_.vertex_count; }

  [[nodiscard]] GradientReceiver first_receiver(const Iterate& iterate) const {
    return {held_, iterate.gradient.data(), nullptr, nullptr, nullptr, 0};
  }

  void measure_current() {
    current_.value = measure(current_, nullptr, first_receiver(current_)).totals.value();
  }

  TrialReadings measure(const Iterate& iterate, const Facet* before, const GradientReceiver& receiver) {
    EvaluationTotals* totals = &readings_.data()->totals;
    find_facets(backend_, surface_, links_.data(), iterate.positions.data(), before, iterate.facets.data(),
                &totals->facets);
    constraints_.evaluate(backend_, surface_, views_of(iterate), terms_, totals, receiver);
    return fetch(backend_, readings_.data());
  }

  void find_direction() {
    const Array<Float4> workspace(backend_, metric_.workspace_size());
    const auto cycle = metric_.cycle(workspace.data());
    backend_.run_teams(1, surface_.vertex_count,
                       TwoLoopProgram<decltype(metric_.cycle(nullptr))>{
                           cycle, static_cast<float>(scale_), history_, surface_.vertex_count,
                           current_.gradient.data(), spare_change(), spare_move(), &readings_.data()->slope});
  }

  TrialReadings try_length(double length) {
    move_along(backend_, surface_.vertex_count, positions(), length, spare_move(), trial_.positions.data());
    if (!constraints_.restore(trial_.positions.data())) {
      TrialReadings unmet = fetch(backend_, readings_.data());
      unmet.totals.of_stars = std::numeric_limits<double>::infinity();
      return unmet;
    }
    return measure(trial_, current_.facets.data(),
                   {held_, trial_.gradient.data(), current_.gradient.data(), spare_move(), spare_change(),
                    static_cast<float>(1 / length)});
  }

  /// Written so that NaN fails.
  bool search(double most_gain) {
    find_direction();
    double length = 1;
    for (int trials = 0; trials < 20; ++trials) {
      const TrialReadings trial = try_length(length);
      promise_ = -trial.slope;
      const double foreseen = length * promise_;
      if (!(foreseen > 1e-13 * std::abs(current_.value))) return false;
      const double gain = current_.value - trial.totals.value();
      if (gain > most_gain) {
        length *= 0.9 * most_gain / foreseen;
      } else if (gain >= 1e-4 * foreseen && trial.totals.facets.overturned == 0) {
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

  void accept(const TrialReadings& trial) {
    std::swap(current_, trial_);
    current_.value = trial.totals.value();
    ++metric_age_;
    ++iterations_;
    const double curvature = trial.totals.received;
    if (!(curvature > 0)) return;
    // The length that would have been best says how to scale the metric, without a second cycle.
    scale_ = std::clamp(scale_ * std::sqrt(std::clamp(-trial.slope / curvature, 0.25, 4.0)), 0.1, 100.0);
    history_.size = lesser(history_.size + 1, SecantHistory::capacity);
    std::copy_backward(history_.pairs, history_.pairs + history_.size - 1, history_.pairs + history_.size);
    history_.pairs[0] = {spare_move(), spare_change(), curvature};
    spare_ = (spare_ + 1) % (SecantHistory::capacity + 1);
  }

  Backend& backend_;
  const Surface& surface_;
  const std::uint8_t* held_;
  Terms terms_;
  Constraints constraints_;
  Metric metric_;
  Array<FaceLinks> links_;
  Iterate current_;
  Iterate trial_;
  /// Room for the pairs of the history, and for a spare one that the present iteration fills.
  Array<Float4> secants_;
  Array<TrialReadings> readings_;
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
