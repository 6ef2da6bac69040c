#pragma once

// Fairing of one component. See docs/fair.md.
//
// Both filters are flows of fourth order, so radius R takes a time of R^4, and times add up. The smoother
// takes the first half edge length of the radius, and surface diffusion the rest.

#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "flo/detail/engine/movement.hpp"
#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/fair/diffusion.hpp"
#include "flo/detail/fair/graph_smoothing.hpp"
#include "flo/detail/fair/proportions.hpp"
#include "flo/fair_options.hpp"

namespace flo::detail {

/// The scalars of a step, in the back end's memory, so that one read-back fetches them.
struct FairReadings {
  ShapeFigures trial;
  Movement movement;
  DiffusionReadings diffusion;
};

template <class Backend>
class PartFair {
 public:
  struct Shared {
    double radius;
    std::optional<double> length;
    HeldMarks held;

    Shared(Backend& backend, const LoadedMesh& mesh, const FairOptions& options)
        : radius(options.radius), length(options.length), held(mark_held(backend, options.held, mesh)) {}
  };

  PartFair(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend),
        surface_(surface),
        held_(held_on(backend, surface, shared.held)),
        edge_(mean_edge_length(backend, surface)),
        smoother_(build_smoother(backend, surface, 2 * edge_)),
        solver_(build_solver(backend, surface.laplacian())),
        shape_(backend, surface.vertex_count),
        trial_(backend, surface.vertex_count),
        scratch_(backend, surface.vertex_count),
        marks_(backend, surface.vertex_count),
        readings_(zeros<FairReadings>(backend, 1)),
        duration_(std::pow(lesser(radius_of(shared), widest_blur / (blur_per_radius * edge_)), 4)) {
    progress_.energy_before = start_at_rest(backend, surface, shape_);
    least_energy_ = progress_.energy = progress_.energy_before;
    note_movement(surface, {0}, progress_);
    if (held_.count == surface.vertex_count || progress_.energy < 1e-12 || !has_time_left()) {
      progress_.status = Status::converged;
    }
  }

  [[nodiscard]] const Progress& progress() const { return progress_; }

  void step() {
    const int steps = progress_.steps;
    if (steps == 0) take_smoothing();
    while (progress_.steps == steps && goes_on()) take_diffusion();
    if (!goes_on()) conclude();
  }

  void store(Vec3* positions) {
    if (progress_.steps > 0) detail::store(backend_, surface_, shape_.positions.data(), held(), positions);
  }

  void note_stored(const Vec3* positions) { note_positions(backend_, surface_, positions, progress_); }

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
  static constexpr const char* lost_shape =
      "the shape was not kept, because fair rounds sharp edges and thin walls; denoise keeps them";

  /// In mean edge lengths.
  [[nodiscard]] double radius_of(const Shared& shared) const {
    return shared.length ? *shared.length / surface_.frame.scale / edge_ : shared.radius;
  }

  [[nodiscard]] const std::uint8_t* held() const { return held_.marks.data(); }
  [[nodiscard]] bool has_time_left() const { return duration_ - time_ > 1e-8 * greater(duration_, 1.0); }
  [[nodiscard]] bool goes_on() const { return has_time_left() && refusals_ < most_refusals; }

  /// If it is refused, as on a coarse CAD model, diffusion takes over its time.
  void take_smoothing() {
    const double time = lesser(duration_, smoothing_time);
    Vec3* x = trial_.positions.data();
    smooth_over_graph(backend_, surface_, smoother_, held(), smoothing_per_time * time, scratch_.data(), x);
    if (held_.count == 0) {
      restore_volume(backend_, surface_, smoother_.normals.data(), &readings_.data()->diffusion.swept, x);
    }
    smoother_ = {};
    if (accept(measure_trial())) time_ = time;
  }

  /// Steps start short and double, so that each meets a surface that is already smooth at nearly its scale.
  /// None takes more than a quarter of the time, which keeps the filter's cut-off sharp.
  void take_diffusion() {
    const double longest = lesser(next_step_, greater(duration_ / 4, short_step / 2));
    const double time = (duration_ - time_) / std::ceil((duration_ - time_) / longest);
    const FairReadings readings = try_diffusion(time);
    const bool has_nothing_to_remove = readings.diffusion.detail < 0.02 * greater(progress_.energy, 1.0);
    if (accept(readings) || has_nothing_to_remove) {
      time_ += time;
      next_step_ = 2 * longest;
    } else {
      ++refusals_;
      next_step_ = time / 4;
    }
  }

  FairReadings try_diffusion(double time) {
    const double blur = blur_per_radius * edge_ * std::pow(time, 0.25);
    const Array<Vec3> outwards(backend_, surface_.vertex_count);
    diffuse(backend_,
            {surface_, solver_, shape_, 1 / (blur * blur), scratch_.data(), outwards.data(),
             &readings_.data()->diffusion},
            held_, trial_.positions.data());
    return measure_trial();
  }

  FairReadings measure_trial() {
    measure(backend_, surface_, trial_, &readings_.data()->trial.totals);
    measure_distortion(backend_, surface_, trial_.positions.data(), &readings_.data()->trial.distortion);
    measure_movement(backend_, surface_, trial_.positions.data(), &readings_.data()->movement);
    const FairReadings readings = fetch(backend_, readings_.data());
    progress_.iterations.settling = readings.diffusion.blurring.iterations;
    progress_.iterations.positions = readings.diffusion.moving.iterations;
    progress_.solves = readings.diffusion.blurring + readings.diffusion.moving;
    return readings;
  }

  /// The energy may rise a little while a thin part closes up.
  bool accept(const FairReadings& readings) {
    const double highest = lesser(progress_.energy_before, 1.2 * least_energy_);
    if (!is_sound(readings.trial, Tears::tolerated) || readings.trial.totals.energy >= highest) return false;
    std::swap(shape_, trial_);
    progress_.count_step(readings.trial);
    note_movement(surface_, readings.movement, progress_);
    least_energy_ = lesser(least_energy_, progress_.energy);
    return true;
  }

  /// A long step clamps only what varies slowly along a rim. Ever shorter ones take out the rest of the kink.
  void round_off_rims() {
    for (double time = next_step_ / 16; time > short_step / 2; time /= 4) accept(try_diffusion(time));
  }

  void conclude() {
    if (progress_.steps > 0) {
      if (held_.count > 0) round_off_rims();
      if (reshape_faces(backend_, surface_, shape_, held(), scratch_.data(), marks_.data(),
                        trial_.positions.data())) {
        accept(measure_trial());
      }
      if (!keeps_proportions(backend_, surface_, shape_.positions.data(), edge_))
        progress_.warning = lost_shape;
    }
    progress_.status = has_time_left() ? Status::stalled : Status::converged;
    if (has_time_left()) progress_.reason = reason_for_stall();
  }

  [[nodiscard]] std::string reason_for_stall() const {
    return "smoothing beyond radius " + short_text(std::pow(time_, 0.25)) +
           " would raise the energy, as it does where a limb or a handle is thinner than the radius";
  }

  Backend& backend_;
  const Surface& surface_;
  HeldVertices held_;
  double edge_;
  GraphSmoother smoother_;
  Solver solver_;
  Shape shape_;
  Shape trial_;
  Array<Vec3> scratch_;
  Array<std::uint8_t> marks_;
  Array<FairReadings> readings_;
  double duration_;
  double time_ = 0;
  double next_step_ = short_step;
  double least_energy_ = 0;
  int refusals_ = 0;
  Progress progress_;
};

template <>
struct Job<FairOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const FairOptions& options) {
    if (!(options.radius >= 0 && std::isfinite(options.radius))) {
      throw OptionError("the radius must be a finite number that is not negative");
    }
    if (options.length && !(*options.length >= 0 && std::isfinite(*options.length))) {
      throw OptionError("the length must be a finite number that is not negative");
    }
    return std::make_unique<PartsEngine<Backend, PartFair<Backend>>>(
        placement, mesh, options, EngineHooks{nullptr, nullptr, options.keep_apart});
  }
};

}  // namespace flo::detail
