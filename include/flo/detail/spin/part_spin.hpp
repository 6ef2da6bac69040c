#pragma once

// A given change of curvature, on one component. Each step spins by a share of what the shape still lacks, so
// later steps mend the errors of earlier ones. See docs/spin.md.

#include <cmath>
#include <string>
#include <utility>

#include "flo/detail/engine/caller_order.hpp"
#include "flo/detail/spin/target.hpp"
#include "flo/detail/spinor/bending.hpp"
#include "flo/detail/surface/holding.hpp"
#include "flo/spin_options.hpp"

namespace flo::detail {

/// Integrals of squares, summed over the components that have ended.
struct SpinBalance {
  double asked = 0;
  /// Not reached because the constraints forbid it, and not reached for other reasons.
  double forbidden = 0;
  double missed = 0;
  bool holds_vertices = false;
};

struct BalancedSpin {
  const SpinRequest& request;
  SpinBalance& balance;
};

inline std::string percent(double share) { return std::to_string(std::lround(100 * share)) + "%"; }

template <class Backend>
class PartSpin {
 public:
  struct Shared {
    const double* rho;
    bool per_triangle;
    /// From the caller's rho to the caller's units: `scale` over the radius of a sphere of the mesh's area.
    double unit = 0;
    HeldMarks held;
    SpinBalance& balance;

    Shared(Backend& backend, const LoadedMesh& mesh, const BalancedSpin& spin)
        : rho(spin.request.rho),
          per_triangle(spin.request.per_triangle),
          held(mark_held(backend, spin.request.held, static_cast<Index>(mesh.positions.size()))),
          balance(spin.balance) {
      double radius = 0;
      for (const Surface& surface : mesh.surfaces) radius = std::hypot(radius, surface.frame.scale);
      if (radius > 0) unit = spin.request.scale / radius;
    }
  };

  PartSpin(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend),
        balance_(shared.balance),
        bending_(backend, surface, held_on(backend, surface, shared.held).marks),
        change_(import_rho(backend, surface, shared)),
        goal_(backend, surface.vertex_count),
        rho_(backend, surface.vertex_count),
        next_rho_(backend, surface.vertex_count),
        unprojected_(backend, 1),
        asked_(make_target(backend, bending_.spinner(), bending_.shape(), change_.data(), goal_.data())) {
    const Readings readings = find_lack(bending_.shape(), remaining_, false, rho_.data());
    progress_.energy = progress_.energy_before = readings.totals.energy;
    note_lack(readings);
    stride_ = greater(least_stride, lack_ / most_strides);
    if (is_reached()) conclude();
  }

  [[nodiscard]] const Progress& progress() const { return progress_; }

  void step() {
    double amount = lesser(1.0, stride_ / lack_);
    for (int attempt = 0; attempt < attempts; ++attempt, amount /= 2) {
      bending_.try_step(rho_.data(), amount, shift);
      const double remaining = remaining_ * (1 - amount);
      const Readings trial = find_lack(bending_.trial(), remaining, is_blind(remaining), next_rho_.data());
      if (is_acceptable(trial)) return accept(trial, amount);
      if (holds_vertices() && remaining_ == 0) break;
    }
    conclude();
  }

  void store(Vec3* positions) { bending_.store(positions); }

 private:
  static constexpr int attempts = 3;
  static constexpr int most_steps = 100;
  /// The root of the integral of a step's rho^2: about the angle, in radians, by which it turns the surface.
  static constexpr double least_stride = 0.4;
  static constexpr double most_strides = 32;
  /// Far below the flow's, which would damp a broad change and distort the mesh in making up for it.
  static constexpr double shift = 0.02;

  static Array<double> import_rho(Backend& backend, const Surface& surface, const Shared& shared) {
    const CallerOrder order(backend, shared.per_triangle ? surface.source_faces : surface.source_vertices);
    Array<double> rho = uploaded(backend, order.gathered_rho(shared.rho, shared.unit * surface.frame.scale,
                                                             shared.per_triangle ? "triangle" : "vertex"));
    return shared.per_triangle ? averaged_to_vertices(backend, surface, rho) : std::move(rho);
  }

  [[nodiscard]] bool holds_vertices() const { return bending_.spinner().holds_vertices(); }

  /// Held vertices forbid much of any rho, and no projection tells how much. What the shape lacks would be
  /// mostly that, so all of rho is applied first, whatever comes of it.
  [[nodiscard]] bool is_blind(double remaining) const { return holds_vertices() && remaining > 0; }

  [[nodiscard]] bool is_acceptable(const Readings& trial) const {
    const double bound = (holds_vertices() ? 0.5 : 1) * lack_;
    return bending_.is_sound(trial) && (is_blind(remaining_) || trial.projected < bound * bound);
  }

  Readings find_lack(const Shape& shape, double remaining, bool blindly, double* rho) {
    const SpinTarget target{change_.data(), goal_.data(), remaining, blindly, 1.5 * asked_.largest};
    set_shortfall(backend_, bending_.spinner(), shape, target, rho, unprojected_.data());
    bending_.project_for(shape, rho);
    return bending_.readings();
  }

  void note_lack(const Readings& readings) {
    lack_ = std::sqrt(readings.projected);
    forbidden_ = greater(0.0, fetch(backend_, unprojected_.data()) - readings.projected);
  }

  [[nodiscard]] bool is_reached() const { return lack_ <= 2e-3 * std::sqrt(asked_.squared) + 1e-10; }

  void accept(const Readings& trial, double amount) {
    const bool is_slow = !is_blind(remaining_) && std::sqrt(trial.projected) > lack_ * (1 - 0.1 * amount);
    bending_.accept(trial, progress_);
    rho_.swap(next_rho_);
    remaining_ *= 1 - amount;
    note_lack(trial);
    if (is_reached() || is_slow || progress_.steps == most_steps) conclude();
  }

  void conclude() {
    const bool is_cut_short = is_blind(remaining_) && !is_reached();
    if (is_blind(remaining_)) note_lack(find_lack(bending_.shape(), remaining_, false, rho_.data()));
    balance_.asked += asked_.squared;
    balance_.forbidden += forbidden_;
    balance_.missed += is_reached() ? 0 : lack_ * lack_;
    balance_.holds_vertices = balance_.holds_vertices || holds_vertices();
    progress_.status = Status::converged;
    if (is_reached() || (holds_vertices() && !is_cut_short)) return;
    const double missed = lack_ / std::sqrt(asked_.squared);
    if (missed <= 0.75 && progress_.steps > 0 && !is_cut_short) return;
    progress_.status = Status::stalled;
    progress_.reason = "no sound step comes closer to the curvature asked for, which is missed by " +
                       percent(missed) + " of rho; use a smaller scale, or a finer and more even mesh";
  }

  Backend& backend_;
  SpinBalance& balance_;
  Bending<Backend> bending_;
  /// See SpinTarget.
  Array<double> change_;
  Array<double> goal_;
  /// What the shape lacks and what the trial does, projected.
  Array<double> rho_;
  Array<double> next_rho_;
  Array<double> unprojected_;
  RhoSize asked_;
  /// The root of the integral of the square of `rho_`.
  double lack_ = 0;
  double forbidden_ = 0;
  double remaining_ = 1;
  double stride_ = 0;
  Progress progress_;
};

}  // namespace flo::detail
