#pragma once

// A given change of curvature, on one component. Each step spins by a share of the residual, which is the
// change still needed, so later steps correct the errors of earlier ones. See docs/spin.md.

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "flo/detail/engine/caller_order.hpp"
#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/spin/target.hpp"
#include "flo/detail/spinor/spin_step.hpp"
#include "flo/detail/surface/holding.hpp"
#include "flo/spin.hpp"

namespace flo::detail {

/// Integrals of squares, summed over the components that have ended.
struct SpinBalance {
  double asked = 0;
  /// Not reached because the constraints forbid it, and not reached for other reasons.
  double forbidden = 0;
  double missed = 0;
  bool holds_vertices = false;
};

struct BalancedSpin : SpinRequest {
  SpinBalance& balance;
};

template <class Backend>
class PartSpin final : public PartJob {
 public:
  struct Shared {
    const double* rho;
    bool per_triangle;
    bool keeps_apart;
    /// From the caller's rho to the caller's units: `scale` over the radius of a sphere of the mesh's area.
    double unit = 0;
    HeldMarks held;
    Copies copies;
    SpinBalance& balance;

    Shared(Backend& backend, const LoadedMesh& mesh, const BalancedSpin& spin)
        : rho(spin.rho),
          per_triangle(spin.per_triangle),
          keeps_apart(spin.keep_apart),
          held(mark_held(backend, spin.held, mesh)),
          copies(backend, mesh.leaders),
          balance(spin.balance) {
      double radius = 0;
      for (const Surface& surface : mesh.surfaces) radius = std::hypot(radius, surface.frame.scale);
      if (radius > 0) unit = spin.scale / radius;
    }
  };

  PartSpin(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend),
        surface_(surface),
        balance_(shared.balance),
        keeps_apart_(shared.keeps_apart),
        held_(held_on(backend, surface, shared.held).marks),
        step_(backend, surface, held_.data(), Detail::kept),
        shape_(backend, surface.vertex_count),
        change_(import_rho(backend, surface, shared)),
        goal_(backend, surface.vertex_count),
        rho_(backend, surface.vertex_count),
        next_rho_(backend, surface.vertex_count),
        unprojected_(backend, 1) {
    progress_.energy = progress_.energy_before = start_at_rest(backend, surface, shape_);
    progress_.is_anchored = holds_vertices();
    asked_ = make_target(backend, held_.data(), shape_, change_.data(), goal_.data());
    note_residual(find_residual(shape_, remaining_, false, rho_.data()));
    stride_ = greater(least_stride, residual_ / most_strides);
    if (is_reached()) conclude();
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  void step() override {
    double amount = lesser(1.0, stride_ / residual_);
    bool is_blocked = false;
    for (int attempt = 0; attempt < attempts; ++attempt, amount /= 2) {
      step_.attempt(shape_, {rho_.data(), amount, shift * surface_.area_share()});
      const double remaining = remaining_ * (1 - amount);
      const SpinReadings readings =
          find_residual(step_.trial(), remaining, is_open_loop(remaining), next_rho_.data());
      if (is_acceptable(readings)) {
        is_blocked = keeps_apart_ && makes_crossing(backend_, surface_, shape_.positions.data(),
                                                    step_.trial().positions.data());
        if (!is_blocked) return accept(readings, amount);
      } else if (holds_vertices() && remaining_ == 0) {
        break;
      }
    }
    conclude();
    if (!is_blocked) return;
    progress_.status = Status::stalled;
    progress_.reason = "going on would make the surface cross itself, so rho is missed by " +
                       percent(residual_ / std::sqrt(asked_.squared)) +
                       "; use a smaller scale, or do not keep it apart";
  }

  void store(Vec3* positions) override {
    if (progress_.steps > 0)
      detail::store(backend_, surface_, shape_.positions.data(), held_.data(), positions);
  }

 private:
  static constexpr int attempts = 3;
  static constexpr int most_steps = 100;
  /// The root of the integral of a step's rho^2: about the angle, in radians, by which it turns the surface.
  static constexpr double least_stride = 0.4;
  static constexpr double most_strides = 32;
  /// Far below the flow's, which would damp a broad change and distort the mesh in making up for it.
  static constexpr double shift = 0.02;

  static Array<double> import_rho(Backend& backend, const Surface& surface, const Shared& shared) {
    const CallerOrder order = shared.per_triangle
                                  ? CallerOrder(backend, surface.source_faces)
                                  : CallerOrder(backend, surface.source_vertices, &shared.copies);
    Array<double> rho = uploaded(backend, order.gathered_rho(shared.rho, shared.unit * surface.frame.scale,
                                                             shared.per_triangle ? "triangle" : "vertex"));
    return shared.per_triangle ? averaged_to_vertices(backend, surface, rho) : std::move(rho);
  }

  [[nodiscard]] bool holds_vertices() const { return !held_.empty(); }

  /// Held vertices forbid much of any rho, and no projection tells how much. The residual would be
  /// mostly that, so all of rho is applied first, whatever comes of it.
  [[nodiscard]] bool is_open_loop(double remaining) const { return holds_vertices() && remaining > 0; }

  [[nodiscard]] bool is_acceptable(const SpinReadings& readings) const {
    const double bound = (holds_vertices() ? 0.5 : 1) * residual_;
    return is_sound(readings.trial, Tears::refused) &&
           (is_open_loop(remaining_) || readings.projected < bound * bound);
  }

  SpinReadings find_residual(const Shape& shape, double remaining, bool open_loop, double* rho) {
    const SpinTarget target{change_.data(), goal_.data(), remaining, open_loop, 1.5 * asked_.largest};
    set_residual(backend_, surface_, held_.data(), shape, target, rho, unprojected_.data());
    step_.project(shape, rho, 1, rho);
    return step_.readings();
  }

  void note_residual(const SpinReadings& readings) {
    residual_ = std::sqrt(readings.projected);
    forbidden_ = greater(0.0, fetch(backend_, unprojected_.data()) - readings.projected);
  }

  [[nodiscard]] bool is_reached() const { return residual_ <= 2e-3 * std::sqrt(asked_.squared) + 1e-10; }

  void accept(const SpinReadings& readings, double amount) {
    const bool is_slow =
        !is_open_loop(remaining_) && std::sqrt(readings.projected) > residual_ * (1 - 0.1 * amount);
    std::swap(shape_, step_.trial());
    progress_.count_step(readings.trial);
    progress_.iterations = readings.iterations();
    progress_.solves = readings.solves();
    rho_.swap(next_rho_);
    remaining_ *= 1 - amount;
    note_residual(readings);
    if (is_reached() || is_slow) return conclude();
    if (progress_.steps < most_steps) return;
    conclude();
    progress_.status = Status::stalled;
    progress_.reason = "it was still coming closer to the curvature asked for at the limit on steps";
  }

  void conclude() {
    const bool is_cut_short = is_open_loop(remaining_) && !is_reached();
    if (is_open_loop(remaining_)) note_residual(find_residual(shape_, remaining_, false, rho_.data()));
    balance_.asked += asked_.squared;
    balance_.forbidden += forbidden_;
    balance_.missed += is_reached() ? 0 : residual_ * residual_;
    balance_.holds_vertices = balance_.holds_vertices || holds_vertices();
    progress_.status = Status::converged;
    if (is_reached() || (holds_vertices() && !is_cut_short)) return;
    // A result that misses more of rho than this is a stall.
    constexpr double most_missed = 0.75;
    const double missed = residual_ / std::sqrt(asked_.squared);
    if (missed <= most_missed && progress_.steps > 0 && !is_cut_short) return;
    progress_.status = Status::stalled;
    progress_.reason = "no sound step comes closer to the curvature asked for, which is missed by " +
                       percent(missed) + " of rho; use a smaller scale, or a finer and more even mesh";
  }

  Backend& backend_;
  const Surface& surface_;
  SpinBalance& balance_;
  bool keeps_apart_;
  Array<std::uint8_t> held_;
  SpinStep<Backend> step_;
  Shape shape_;
  /// See SpinTarget.
  Array<double> change_;
  Array<double> goal_;
  /// The residuals of the shape and of the trial, projected.
  Array<double> rho_;
  Array<double> next_rho_;
  Array<double> unprojected_;
  RhoSize asked_{};
  /// The root of the integral of the square of `rho_`.
  double residual_ = 0;
  double forbidden_ = 0;
  double remaining_ = 1;
  double stride_ = 0;
  Progress progress_;
};

}  // namespace flo::detail
