#pragma once

// Conformal Willmore flow of one component: which steps to accept, and when to stop.

#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/flow/flow_step.hpp"
#include "flo/detail/surface/holding.hpp"
#include "flo/detail/surface/roundness.hpp"

namespace flo::detail {

template <class Backend>
class PartFlow {
 public:
  struct Shared {
    std::optional<int> steps;
    double tau;
    HeldMarks held;

    Shared(Backend& backend, const LoadedMesh& mesh, const FlowOptions& options)
        : steps(options.steps),
          tau(options.tau),
          held(mark_held(backend, options.held, static_cast<Index>(mesh.positions.size()))) {}
  };

  PartFlow(Backend& backend, const Surface& surface, const Shared& shared)
      : PartFlow(backend, surface, shared, held_on(backend, surface, shared.held)) {}

  [[nodiscard]] const Progress& progress() const { return progress_; }

  void step() {
    if (is_stuck_short_of_sphere_) return jump_to_sphere();
    step_.aim();
    Readings trial{};
    for (int halvings = 0, tears = 0; halvings < max_halvings;) {
      step_.attempt(tau_);
      trial = read_trial();
      if (is_acceptable(trial)) return accept(trial);
      if (step_.take_care()) continue;
      if (trial.totals.energy < progress_.energy && trial.distortion.torn > 0 &&
          std::exchange(looks_ahead_, false)) {
        if (heals(trial)) return;
        continue;
      }
      // A step that was too long anyway is only halved. Otherwise a tear is local, and every second time the
      // rest of the surface keeps its step.
      const bool tore = trial.distortion.torn + trial.creases > 0 &&
                        (trial.totals.energy < progress_.energy || tau_ <= 0.25);
      if (tore) step_.restrain_tears();
      if (!tore || ++tears % 2 == 0) {
        tau_ /= 2;
        ++halvings;
      }
    }
    conclude(trial, false);
    if (is_stuck_short_of_sphere_) jump_to_sphere();
  }

  void store(Vec3* positions) {
    if (progress_.steps == 0) return;
    detail::store(backend_, surface_, step_.shape().positions.data(), step_.spinner().held.data(), positions);
  }

 private:
  static constexpr int max_halvings = 5;
  /// Without a limit from the caller, a flow that takes this many full steps is creeping.
  static constexpr int max_full_steps = 200;
  static constexpr int max_full_steps_to_sphere = 30;
  /// Changes of the energy and the distortion that count as none, in a step of size 1.
  static constexpr double negligible = 1e-3;
  static constexpr double most_off_sphere = 0.01;

  PartFlow(Backend& backend, const Surface& surface, const Shared& shared, HeldVertices held)
      : backend_(backend),
        surface_(surface),
        shared_(shared),
        step_(backend, surface, std::move(held.marks)),
        tau_(shared.tau) {
    progress_.energy = progress_.energy_before = step_.readings().totals.energy;
    if (held.count == surface.vertex_count || progress_.energy < 1e-12) {
      progress_.status = Status::converged;
    } else if (shared.steps == 0) {
      progress_.status = Status::steps_taken;
    }
  }

  Readings read_trial() {
    const Readings readings = step_.readings();
    progress_.iterations = {readings.rotations.iterations, readings.positions.iterations,
                            readings.settling.iterations, readings.handle_iterations};
    return readings;
  }

  /// A long step often strains a few triangles that the next puts right. If so, takes them as one step.
  bool heals(Readings trial) {
    for (int further = 0; further < 2 && trial.totals.energy < progress_.energy; ++further) {
      step_.look_ahead(further == 0);
      step_.attempt(tau_);
      trial = read_trial();
      if (!is_acceptable(trial)) continue;
      accept(trial);
      return looks_ahead_ = true;
    }
    step_.look_back();
    return false;
  }

  /// Written so that NaN fails.
  [[nodiscard]] bool is_acceptable(const Readings& trial) const {
    return trial.totals.energy < lesser(progress_.energy + negligible, progress_.energy_before) &&
           trial.distortion.torn + trial.creases == 0 && trial.distortion.mean < largest_distortion;
  }

  void accept(const Readings& trial) {
    const double least = negligible * shared_.tau;
    const bool has_improved =
        progress_.energy - trial.totals.energy >= least * greater(progress_.energy, 1.0) ||
        progress_.distortion - trial.distortion.mean >= least;
    const bool was_full = tau_ == shared_.tau;
    take(trial);
    tau_ = lesser(2 * tau_, shared_.tau);
    if (!has_improved) {
      conclude(trial, was_full);
    } else if (progress_.steps == shared_.steps) {
      progress_.status = Status::steps_taken;
    } else if (!shared_.steps && heads_for_sphere() &&
               progress_.steps * shared_.tau >= max_full_steps_to_sphere) {
      conclude(trial, false);
    } else if (!shared_.steps && progress_.steps * shared_.tau >= max_full_steps) {
      stall("the energy is still creeping down after " + std::to_string(progress_.steps) + " steps");
    }
  }

  void take(const Readings& trial) {
    step_.accept();
    progress_.energy = trial.totals.energy;
    progress_.distortion = trial.distortion.mean;
    ++progress_.steps;
  }

  /// The projected gradient's squared norm is the energy that a perfect step would remove. Held vertices put
  /// some of it out of reach, which the projection does not know.
  [[nodiscard]] bool is_near_minimum(const Readings& readings) const {
    const double energy = progress_.energy;
    const double share = step_.spinner().holds_vertices() ? 0.1 : 0.02;
    return readings.projected / (4 * pi) <=
           greater(negligible, greater(0.1 * lesser(energy, 1.0), share * energy));
  }

  /// Ends a flow that no longer improves. A full step that changes nothing shows a minimum by itself.
  void conclude(const Readings& last, bool after_full_step) {
    if (heads_for_sphere()) {
      if (shortfall_from_sphere(step_.shape()).empty()) {
        progress_.status = Status::converged;
      } else if (progress_.steps == shared_.steps) {
        progress_.status = Status::steps_taken;
      } else {
        is_stuck_short_of_sphere_ = true;
      }
    } else if (step_.is_restrained() && step_.spinner().holds_vertices()) {
      stall("going further would tear the mesh or crease it beside the held vertices");
    } else if (step_.is_restrained()) {
      stall(
          "going further would tear the mesh where it is too coarse to shrink, as in a thin limb or a small "
          "handle; "
          "subdividing it may help");
    } else if (after_full_step || is_near_minimum(last)) {
      progress_.status = Status::converged;
    } else {
      stall(
          "no step lowers the energy, although it is not near a minimum; a finer or more even mesh may get "
          "further");
    }
  }

  [[nodiscard]] bool heads_for_sphere() const {
    return surface_.is_sphere() && !step_.spinner().holds_vertices();
  }

  /// Empty if the shape is a sphere.
  std::string shortfall_from_sphere(const Shape& shape) {
    const Roundness round = roundness(backend_, surface_, shape.positions.data());
    if (round.flips > 0) return "has " + std::to_string(round.flips) + " flipped or collapsed triangles";
    if (round.off_sphere <= most_off_sphere) return "";
    return "is still " + std::to_string(std::lround(std::ceil(100 * round.off_sphere))) + "% off a sphere";
  }

  /// The flow's goal is known, so where thin limbs or necks block the way it takes the map that never flips.
  void jump_to_sphere() {
    const bool is_sound = step_.attempt_sphere();
    const Readings trial = read_trial();
    if (is_sound && may_end_with(trial)) {
      take(trial);
    } else {
      round_off();
    }
    const std::string shortfall = shortfall_from_sphere(step_.shape());
    if (!shortfall.empty()) return stall("no step lowers the energy, and the mesh " + shortfall);
    progress_.status = Status::converged;
  }

  /// An uneven mesh has far more energy on the sphere than just beside it, so this moves only the vertices
  /// that stand out.
  void round_off() {
    step_.attempt_rounding(0.95 * most_off_sphere);
    const Readings trial = read_trial();
    if (may_end_with(trial) && trial.distortion.torn == 0 && shortfall_from_sphere(step_.trial()).empty())
      take(trial);
  }

  /// On a coarse mesh, shapes near the sphere can have a little less energy than it has.
  [[nodiscard]] bool may_end_with(const Readings& trial) const {
    const double highest = lesser(greater(progress_.energy, 1.01), progress_.energy_before);
    return trial.totals.energy < highest && trial.distortion.collapsed == 0;
  }

  void stall(std::string reason) {
    progress_.status = Status::stalled;
    progress_.reason = std::move(reason);
  }

  Backend& backend_;
  const Surface& surface_;
  const Shared& shared_;
  FlowStep<Backend> step_;
  double tau_;
  /// Until it has failed once.
  bool looks_ahead_ = true;
  bool is_stuck_short_of_sphere_ = false;
  Progress progress_;
};

template <>
struct Job<FlowOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const FlowOptions& options) {
    if (!(options.tau >= 1e-6 && options.tau <= 1)) throw OptionError("tau must be from 1e-6 to 1");
    if (options.steps.value_or(0) < 0) throw OptionError("the number of steps must not be negative");
    return std::make_unique<PartsEngine<Backend, PartFlow<Backend>>>(placement, mesh, options);
  }
};

}  // namespace flo::detail
