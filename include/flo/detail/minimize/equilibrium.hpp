#pragma once

// The search for one component's equilibrium. See docs/minimize.md.

#include <cmath>
#include <cstdint>
#include <optional>

#include "flo/detail/descent/area_and_volume.hpp"
#include "flo/detail/descent/recent_gain.hpp"
#include "flo/detail/minimize/energy.hpp"
#include "flo/detail/minimize/nudges.hpp"

namespace flo::detail::membrane {

/// What one component should reach. The arrays may be null.
struct Goals {
  const std::uint8_t* held;
  const Vec3* shifts;
  /// Signed as the surface's volume is.
  std::optional<double> reduced_volume;
};

enum class Stage { approaching, descending, probing, settled, out_of_reach, stuck };

template <class Backend>
class Equilibrium {
 public:
  using Descent = Optimizer<Backend, Terms, ShellMetric<Backend>, AreaAndVolume<Backend>>;

  /// The surface and the arrays must outlive this.
  Equilibrium(Backend& backend, const Surface& surface, const HelfrichTerm& bending, const Goals& goals)
      : backend_(backend),
        surface_(surface),
        goals_(goals),
        workspace_(backend, surface.vertex_count),
        optimizer_(backend, surface, goals.held, surface.rest.data(),
                   terms_for(surface, bending, workspace_.data()), {backend, surface, goals.held}),
        first_volume_(reduced_volume_of(4 * pi, surface.volume)) {
    const bool is_far = goals.reduced_volume && std::abs(*goals.reduced_volume - first_volume_) > 1e-8;
    stage_ = is_far || goals.shifts != nullptr ? Stage::approaching : Stage::descending;
    hold_volume_at(0);
    optimizer_.refresh_metric();
    recent_.restart(optimizer_.value());
  }

  /// Makes one visible move.
  void step() {
    if (stage_ == Stage::approaching) {
      approach();
    } else if (stage_ == Stage::probing) {
      probe();
    } else {
      descend();
    }
  }

  [[nodiscard]] Stage stage() const { return stage_; }
  /// The share of their way that the volume and the targets have come.
  [[nodiscard]] double share_reached() const { return reached_; }
  [[nodiscard]] int iterations() const { return iterations_; }
  Descent& optimizer() { return optimizer_; }

  /// Leaves the multipliers of the bending energy alone, on which the guards would weigh by a few per cent.
  void drop_guards() { optimizer_.set_terms(without_guards(optimizer_.terms())); }

 private:
  static constexpr int most_iterations = 5000;

  /// A gain under this in ten iterations ends the descent.
  [[nodiscard]] double negligible() const { return 3e-5 * greater(optimizer_.value(), 0.01); }

  void hold_volume_at(double share) {
    if (!goals_.reduced_volume) return;
    optimizer_.constraints().hold_reduced_volume(first_volume_ +
                                                 share * (*goals_.reduced_volume - first_volume_));
  }

  /// Takes the largest share of the nudge that leaves the mesh sound. Returns whether there is one.
  bool take(const Nudge& nudge) {
    optimizer_.refresh_metric();
    const Array<Float4> moves = moves_of(backend_, optimizer_.metric(), surface_.vertex_count, goals_.held,
                                         optimizer_.positions(), nudge);
    // The input may be rough, but a shape that is probed is smooth.
    if (stage_ == Stage::probing) keep_part_across(backend_, optimizer_.views(), moves);
    for (const double share : {1.0, 0.3, 0.1}) {
      if (optimizer_.leap(moves.data(), share, 10 * optimizer_.value() + 10)) return true;
    }
    return false;
  }

  /// At a sphere no move changes the reduced volume to first order. The prolate shapes are the lowest near
  /// it.
  void leave_sphere() {
    const double drop =
        goals_.reduced_volume ? std::abs(first_volume_) - std::abs(*goals_.reduced_volume) : 0;
    const std::optional<Vec3> axis = drop > 0 ? axis_if_round(backend_, surface_) : std::nullopt;
    if (!axis) return;
    optimizer_.constraints().hold_reduced_volume(std::nullopt);
    if (take({*axis, lesser(0.4, 2 * std::sqrt(drop)), 0}))
      first_volume_ = optimizer_.constraints().reduced_volume();
    hold_volume_at(0);
  }

  /// Goes as far towards the volume and the targets as leaves the energy about what it is, and relaxes there.
  void approach() {
    if (reached_ == 0) leave_sphere();
    optimizer_.refresh_metric();
    const Array<Float4> moves =
        moves_to_targets(backend_, optimizer_.metric(), surface_.vertex_count, goals_.held, goals_.shifts);
    for (;; stride_ /= 2) {
      const double next = lesser(reached_ + stride_, 1.0);
      hold_volume_at(next);
      if (optimizer_.leap(moves.data(), next - reached_, 1.1 * optimizer_.value() + 0.1)) {
        reached_ = next;
        break;
      }
      if (stride_ < 1e-4 || iterations_ >= most_iterations) {
        hold_volume_at(reached_);
        optimizer_.return_to(optimizer_.positions());
        stage_ = Stage::out_of_reach;
        return;
      }
    }
    const int relaxations = stride_ < 0.02 ? 20 : 4;
    stride_ = lesser(2 * stride_, 1.0);
    if (reached_ == 1) {
      stage_ = Stage::descending;
      recent_.restart(optimizer_.value());
      return;
    }
    for (int count = 0; count < relaxations && optimizer_.iterate(); ++count) ++iterations_;
  }

  /// Returns the stage that follows.
  Stage iterate() {
    ++iterations_;
    if (!optimizer_.iterate(greater(optimizer_.value() / 2, negligible())))
      return std::abs(optimizer_.promise()) < 100 * negligible() ? Stage::settled : Stage::stuck;
    recent_.note(optimizer_.value());
    // A probe need only show whether it falls back.
    if (recent_.gain(10) < (stage_ == Stage::probing ? 5 : 1) * negligible()) return Stage::settled;
    return iterations_ < most_iterations ? Stage::descending : Stage::stuck;
  }

  /// For a fifth of the energy, or for 30 iterations.
  void descend() {
    const double goal = 0.8 * optimizer_.value();
    // The first is taken whatever the energy, which rounding can make negative where the surface is flat.
    stage_ = iterate();
    for (int count = 1; count < 30 && stage_ == Stage::descending && optimizer_.value() >= goal; ++count)
      stage_ = iterate();
    if (stage_ == Stage::settled && probes_ < 3) stage_ = Stage::probing;
  }

  /// Symmetry can hold descent on a saddle. So the shape is nudged, and is taken back unless it falls lower.
  void probe() {
    ++probes_;
    const double settled = optimizer_.value();
    const double lower = settled - 10 * negligible();
    const Array<Vec3> kept(backend_, surface_.vertex_count);
    backend_.copy(kept.data(), optimizer_.positions(), kept.size() * sizeof(Vec3));
    Stage outcome = lower > 0 && take({{0, 0, 0}, 0, 0.08}) ? Stage::descending : Stage::settled;
    recent_.restart(optimizer_.value());
    for (int count = 0; count < 120 && outcome == Stage::descending && optimizer_.value() > lower; ++count)
      outcome = iterate();
    stage_ = optimizer_.value() <= lower ? Stage::descending : Stage::settled;
    recent_.restart(optimizer_.value());
    if (stage_ == Stage::settled) optimizer_.return_to(kept.data());
  }

  Backend& backend_;
  const Surface& surface_;
  Goals goals_;
  Array<Vec3> workspace_;
  Descent optimizer_;
  double first_volume_;
  Stage stage_ = Stage::descending;
  double reached_ = 0;
  double stride_ = 1;
  RecentGain recent_;
  int iterations_ = 0;
  int probes_ = 0;
};

}  // namespace flo::detail::membrane
