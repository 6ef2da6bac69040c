#pragma once

// Denoising of one component. See docs/denoise.md.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>

#include "flo/denoise.hpp"
#include "flo/detail/denoise/fit.hpp"
#include "flo/detail/denoise/stiffness.hpp"
#include "flo/detail/denoise/untangling.hpp"
#include "flo/detail/engine/movement.hpp"
#include "flo/detail/engine/parts_engine.hpp"

namespace flo::detail {
namespace denoising {

template <class Backend>
class PartDenoise final : public PartJob {
 public:
  struct Shared {
    double strength;
    HeldMarks held;

    Shared(Backend& backend, const LoadedMesh& mesh, const DenoiseOptions& options)
        : strength(options.strength), held(mark_held(backend, options.held, mesh)) {}
  };

  PartDenoise(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend),
        surface_(surface),
        held_(held_on(backend, surface, shared.held).marks),
        hinges_(find_hinges(backend, surface)),
        bends_(backend, hinges_.mesh().count),
        shape_(backend, surface.vertex_count),
        anchors_(backend, surface.vertex_count),
        normals_(backend, surface.vertex_count),
        scales_{0, mean_edge_lengths(backend, surface).front()},
        strength_(shared.strength) {
    progress_.energy = progress_.energy_before = start_at_rest(backend, surface, shape_);
    note_movement(surface.frame, {0}, progress_);
    scales_.noise = find_noise();
    progress_.figures["noise"] = {scales_.noise * surface.frame.scale, Figure::Summary::mean};
    if (!is_noticeable(strength_ * scales_.noise)) progress_.status = Status::converged;
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  /// The first run finds how much of the noise can go without the detail. Another strength than 1 scales
  /// that, in a second run.
  void step() override {
    if (progress_.steps == steps) scales_.noise *= strength_;
    const int first_round = progress_.steps % steps * (rounds / steps);
    if (first_round == 0) start();
    for (int round = first_round; round < first_round + rounds / steps; ++round) {
      take_round(round);
      if (progress_.steps < steps && round >= 4 && round < rounds - 2) spare_detail();
    }
    if (++progress_.steps == (strength_ == 1 ? steps : 2 * steps)) conclude();
    note_shape(backend_, surface_, shape_, progress_);
  }

  void store(Vec3* positions) override {
    if (progress_.steps > 0) detail::store(backend_, surface_, x(), held_.data(), positions);
  }

 private:
  static constexpr int rounds = 12;
  static constexpr int steps = 3;
  /// The rounds over which the penalty sharpens.
  static constexpr double sharpening_rounds = 7;

  [[nodiscard]] Vec3* x() const { return shape_.positions.data(); }
  /// Less turns a face by under a hundredth of a degree, and may be the rounding of a file.
  [[nodiscard]] bool is_noticeable(double noise) const { return noise > 1e-4 * scales_.mean_edge; }

  /// Heavy noise hides itself by tilting the frames, so each estimate is made in a shape blurred by the last.
  double find_noise() {
    double noise = 0;
    for (int estimate = 0; estimate < 3; ++estimate) {
      if (estimate > 0) blur_input(backend_, surface_, held_.data(), noise, x());
      measure_bends(backend_, surface_, hinges_.mesh(), x(), noise, Creases::by_angle, bends_);
      noise = estimate_noise(backend_, surface_, hinges_.mesh(), held_.data(), bends_);
      if (!is_noticeable(noise)) return 0;
    }
    return noise;
  }

  void start() {
    blur_input(backend_, surface_, held_.data(), scales_.noise, x());
    measure_normals(backend_, surface_, x(), normals_.data());
    set_anchors(backend_, surface_, x(), normals_.data(), scales_.noise, anchors_.data());
  }

  void take_round(int round) {
    const HingeMesh mesh = hinges_.mesh();
    measure_bends(backend_, surface_, mesh, x(), scales_.noise,
                  round == 0 ? Creases::by_angle : Creases::by_last_excess, bends_);
    const Array<float> stiffness = stiffness_of_hinges(backend_, surface_.face_count, mesh, bends_, scales_,
                                                       penalty_at(lesser(round / sharpening_rounds, 1.0)));
    fit(backend_,
        {mesh, bends_, stiffness.data(), anchors_.data(), normals_.data(), held_.data(), scales_.noise},
        shape_.positions);
    progress_.iterations.positions += Fit::iterations;
    measure_normals(backend_, surface_, x(), normals_.data());
    tangles_ = untangle_once();
  }

  /// Noise that is taken off has a correlation a little under 0, since its smooth part stays. With more,
  /// detail has gone too, so the later rounds assume less noise.
  void spare_detail() {
    constexpr double of_noise_alone = -0.062;
    constexpr double lowering_per_correlation = 5;
    constexpr double least_share_of_noise = 0.7;
    const double excess = correlation_of_removal(backend_, surface_, x(), normals_.data()) - of_noise_alone;
    scales_.noise *= std::clamp(1 - lowering_per_correlation * excess, least_share_of_noise, 1.0);
  }

  Tangles untangle_once() {
    return untangle(backend_, {surface_, held_.data(), scales_.noise, x(), anchors_.data(), normals_.data()});
  }

  void conclude() {
    // After these, passes go on only while each leaves fewer folds.
    constexpr int sure_passes = 20;
    bool helps = true;
    for (int pass = 0; (pass < sure_passes || helps) && tangles_.folded + tangles_.squeezed > 0; ++pass) {
      const auto folded = tangles_.folded;
      tangles_ = untangle_once();
      helps = tangles_.folded < folded;
    }
    if (tangles_.folded > 0)
      progress_.warning =
          "some triangles are still folded over; the noise may be larger than the detail there";
    progress_.status = Status::converged;
  }

  Backend& backend_;
  const Surface& surface_;
  Array<std::uint8_t> held_;
  Hinges hinges_;
  Bends bends_;
  Shape shape_;
  /// Where the input puts each vertex.
  Array<Vec3> anchors_;
  Array<Float4> normals_;
  Scales scales_;
  double strength_;
  Tangles tangles_{};
  Progress progress_;
};

inline void add_warnings(Report& report) {
  if (report.figures["noise"] == 0)
    report.warnings.emplace_back("no noise was found, so nothing was moved; fair smooths any mesh");
}

}  // namespace denoising

template <>
struct Job<DenoiseOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const DenoiseOptions& options) {
    EngineHooks hooks;
    hooks.held = &options.held;
    hooks.add_warnings = denoising::add_warnings;
    if (options.keep_apart) hooks.apart = Apart::in_place;
    return start_parts<Backend, denoising::PartDenoise<Backend>>(placement, mesh, options, hooks);
  }
};

}  // namespace flo::detail
