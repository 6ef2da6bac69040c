#pragma once

// The steps in which one component is faired. Both filters are flows of fourth order, so radius R takes a
// time of R^4, and times add up. The smoother takes the first half edge length of the radius, and surface
// diffusion the rest.

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/core/short_text.hpp"
#include "flo/detail/engine/progress.hpp"

namespace flo::detail {

/// What a step came to.
struct FairTrial {
  ShapeFigures figures;
  /// The energy of the curvature that its blur removed.
  double detail;
};

class FairSchedule {
 public:
  /// The radius is in edges. A component with nothing to move has no time.
  FairSchedule(double edge, double radius, double energy, bool may_move)
      : edge_(edge),
        duration_(may_move && energy >= 1e-12
                      ? std::pow(lesser(radius, widest_blur / (blur_per_radius * edge)), 4)
                      : 0),
        first_energy_(energy),
        energy_(energy),
        least_energy_(energy) {}

  [[nodiscard]] double edge() const { return edge_; }
  [[nodiscard]] bool has_time_left() const { return duration_ - time_ > 1e-8 * greater(duration_, 1.0); }
  [[nodiscard]] bool goes_on() const { return has_time_left() && refusals_ < most_refusals; }

  [[nodiscard]] double smoothing_amount() const {
    return smoothing_per_time * lesser(duration_, smoothing_time);
  }
  /// If it is refused, as on a coarse CAD model, diffusion takes over its time.
  bool take_smoothing(const FairTrial& trial) {
    if (!goes_on() || !accept(trial)) return false;
    time_ = lesser(duration_, smoothing_time);
    return true;
  }

  /// Steps start short and double, so that each meets a surface that is already smooth at nearly its scale.
  /// None takes more than a quarter of the time, which keeps the filter's cut-off sharp.
  [[nodiscard]] double next_time() const {
    return goes_on() ? (duration_ - time_) / std::ceil((duration_ - time_) / longest_step()) : short_step;
  }
  bool take_diffusion(const FairTrial& trial) {
    if (!goes_on()) return false;
    const double time = next_time();
    constexpr double negligible_detail = 0.02;
    const bool has_nothing_to_remove = trial.detail < negligible_detail * greater(energy_, 1.0);
    const bool is_accepted = accept(trial);
    if (is_accepted || has_nothing_to_remove) {
      next_step_ = 2 * longest_step();
      time_ += time;
    } else {
      ++refusals_;
      next_step_ = time / 4;
    }
    return is_accepted;
  }

  /// The inverse square of the length over which a step of that time blurs.
  [[nodiscard]] double stiffness(double time) const {
    return 1 / (blur_per_radius * blur_per_radius * edge_ * edge_ * std::sqrt(time));
  }
  [[nodiscard]] double least_stiffness() const { return stiffness(greater(duration_ / 4, short_step / 2)); }

  /// A long step clamps only what varies slowly along a rim. Ever shorter ones take out the rest of the kink.
  [[nodiscard]] std::vector<double> times_for_rims() const {
    std::vector<double> times;
    for (double time = next_step_ / 16; time > short_step / 2; time /= 4) times.push_back(time);
    return times;
  }

  /// The energy may rise a little while a thin part closes up.
  bool accept(const FairTrial& trial) {
    constexpr double tolerated_rise = 1.2;
    const double energy = trial.figures.totals.energy;
    if (!is_sound(trial.figures, Tears::tolerated) ||
        energy >= lesser(first_energy_, tolerated_rise * least_energy_))
      return false;
    least_energy_ = lesser(least_energy_, energy_ = energy);
    return true;
  }

  [[nodiscard]] std::string reason_for_stall() const {
    return "smoothing beyond radius " + short_text(std::pow(time_, 0.25)) +
           " would raise the energy, as it does where a limb or a handle is thinner than the radius";
  }

 private:
  /// With these, either filter about halves a ripple whose wavelength is ten radii.
  static constexpr double blur_per_radius = 1.7;
  static constexpr double smoothing_per_time = 115;
  static constexpr double smoothing_time = 1.0 / 16;
  /// A wider blur spans the whole component, which has the area of the unit sphere.
  static constexpr double widest_blur = 2;
  /// The time of a step that blurs over about one edge.
  static constexpr double short_step = 0.25;
  static constexpr int most_refusals = 6;

  [[nodiscard]] double longest_step() const {
    return lesser(next_step_, greater(duration_ / 4, short_step / 2));
  }

  double edge_;
  double duration_;
  double first_energy_;
  double energy_;
  double least_energy_;
  double time_ = 0;
  double next_step_ = short_step;
  int refusals_ = 0;
};

}  // namespace flo::detail
