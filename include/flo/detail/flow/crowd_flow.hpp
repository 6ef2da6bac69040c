#pragma once

// The flow of many small spheres, by spin steps in the same solves. Each has step sizes and outcomes of its
// own. One that needs another method is given up, and flows again by itself.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "flo/detail/engine/crowd.hpp"
#include "flo/detail/engine/part_job.hpp"
#include "flo/detail/flow/spin_plan.hpp"
#include "flo/detail/proximity/known_crossings.hpp"
#include "flo/detail/spinor/spin_step.hpp"

namespace flo::detail {

/// rho = -tau (H less its best fit by 1 and the normal), in each part.
template <class Backend>
void project_parts(Backend& backend, const Surface& surface, const Shape& shape, const PartValue tau,
                   double* rho) {
  const Partition parts = surface.parts();
  const ShapeView at = shape.view();
  const Array<Sums<14>> all_products(backend, parts.count);
  const Array<Quaternion> all_fits(backend, parts.count);
  Sums<14>* products = all_products.data();
  Quaternion* fits = all_fits.data();
  sum_over_vertices(backend, surface, products, [=] FLO_KERNEL(Index i) {
    const Vec3 n = at.normals[i];
    const Vec3 m = at.mass[i] * n;
    const double h = at.curvature[i];
    return Sums<14>{{m.x, m.y, m.z, m.x * n.x, m.x * n.y, m.x * n.z, m.y * n.y, m.y * n.z, m.z * n.z, h * m.x,
                     h * m.y, h * m.z, h * at.mass[i], at.mass[i]}};
  });
  backend.for_each(parts.count, [=] FLO_KERNEL(Index p) { fits[p] = affine_fit(products[p]); });
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const Quaternion fit = fits[parts.of(i)];
    rho[i] = tau(i) * (dot(fit.v, at.normals[i]) + fit.w - at.curvature[i]);
  });
}

template <class Backend>
class CrowdFlow final : public PartJob {
 public:
  static bool admits(const Piece& piece) { return piece.is_small() && piece.is_sphere(); }

  template <class Shared>
  CrowdFlow(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend),
        setting_{surface, nullptr, shared.price, shared.tau},
        most_steps_(shared.steps),
        step_(backend, surface, nullptr, Detail::smoothed),
        shape_(backend, surface.vertex_count),
        rho_(backend, surface.vertex_count) {
    setting_.keeps_apart = shared.keeps_apart && !shared.may_map;
    for (const Totals& totals : totals_at_rest(backend, surface, shape_)) {
      parts_.push_back({{setting_, totals.energy}, {totals, {1, 0, 0}}});
      Progress& progress = progresses_.emplace_back();
      progress.energy = progress.energy_before = totals.energy;
      if (most_steps_ == 0) progress.status = Status::steps_taken;
    }
  }

  [[nodiscard]] const Progress& progress(Index part) const override { return progresses_[part]; }
  [[nodiscard]] bool has_given_up(Index part) const override {
    return progresses_[part].status == Status::stalled;
  }

  void step() override {
    const auto is_running = [](const Progress& progress) { return progress.status == Status::running; };
    while (!attempt() && std::any_of(progresses_.begin(), progresses_.end(), is_running)) {
    }
  }

  void store(Vec3* positions) override {
    store_moved(backend_, setting_.surface, shape_.positions.data(), nullptr, progresses_, positions);
  }

 private:
  struct Member {
    SpinPlan plan;
    ShapeFigures figures;
    std::optional<StepOutcome> outcome = {};
  };

  /// Parts that have ended ride along with a step so small that it costs no iterations.
  void take_trial() {
    std::vector<double> taus;
    std::vector<double> shifts;
    std::vector<double> stiffnesses;
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      const bool is_running = progresses_[p].status == Status::running;
      const double tau = is_running ? parts_[p].plan.tau() : 1e-4;
      taus.push_back(tau);
      shifts.push_back(is_running ? parts_[p].plan.shift(parts_[p].figures) : 1 / (tau * tau));
      stiffnesses.push_back(settling_stiffness / (tau * parts_[p].plan.reach(parts_[p].figures)));
    }
    const Partition parts = setting_.surface.parts();
    project_parts(backend_, setting_.surface, shape_, PerPart(backend_, parts, taus).view(), rho_.data());
    step_.attempt(shape_, {rho_.data(), 1, PerPart(backend_, parts, shifts).view()},
                  PerPart(backend_, parts, stiffnesses).view());
  }

  /// Returns whether any part took a step.
  bool attempt() {
    take_trial();
    const SpinReadings readings = step_.readings();
    const std::vector<std::uint8_t> crosses =
        setting_.keeps_apart ? crossing_parts(backend_, setting_.surface, step_.trial().positions.data())
                             : std::vector<std::uint8_t>(parts_.size());
    // Nothing from here on may be left half done.
    const InterruptScope uninterrupted(nullptr);
    const std::vector<ShapeFigures> trials = step_.figures_of_parts();
    progresses_.front().iterations = readings.iterations();
    std::vector<std::uint8_t> is_taken(parts_.size());
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      Progress& progress = progresses_[p];
      if (progress.status != Status::running) continue;
      const SpinPlan::Ruling ruling =
          readings.solves().unfinished > 0
              ? SpinPlan::Ruling{false, StepOutcome::failed}
              : parts_[p].plan.judge(parts_[p].figures, trials[p], progress.steps);
      parts_[p].outcome = ruling.outcome;
      if (ruling.is_taken && crosses[p] != 0) progress.status = Status::stalled;
      if (!ruling.is_taken || crosses[p] != 0) continue;
      is_taken[p] = 1;
      progress.count_step(parts_[p].figures = trials[p]);
      progress.methods.push_back(static_cast<int>(Phase::spin));
    }
    const bool has_moved = adopt(backend_, setting_.surface, is_taken, step_.trial(), shape_);
    follow_outcomes();
    return has_moved;
  }

  void follow_outcomes() {
    std::vector<Roundness> round;
    for (std::size_t p = 0; p < parts_.size(); ++p) {
      Progress& progress = progresses_[p];
      if (progress.status != Status::running) continue;
      StepOutcome outcome = parts_[p].outcome.value_or(StepOutcome::gained);
      if (outcome != StepOutcome::gained && round.empty())
        round = roundness_of_parts(backend_, setting_.surface, shape_.positions.data());
      if (outcome == StepOutcome::settled) outcome = parts_[p].plan.reconsider(round[p], progress.steps);
      const bool is_round = outcome != StepOutcome::gained && round[p].is_round();
      const Phase phase = next_phase({true, false, true, 0, 0, false},
                                     {Phase::spin, outcome, is_round, is_smooth(parts_[p].figures), false});
      if (phase == Phase::converged) {
        progress.status = Status::converged;
      } else if (progress.steps == most_steps_) {
        progress.status = Status::steps_taken;
      } else if (phase != Phase::spin) {
        progress.status = Status::stalled;
      }
    }
  }

  Backend& backend_;
  FlowSetting setting_;
  std::optional<int> most_steps_;
  SpinStep<Backend> step_;
  Shape shape_;
  Array<double> rho_;
  std::vector<Member> parts_;
  std::vector<Progress> progresses_;
};

}  // namespace flo::detail
