#pragma once

// Denoising of one component. See docs/denoise.md.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "flo/denoise.hpp"
#include "flo/detail/denoise/fit.hpp"
#include "flo/detail/denoise/stiffness.hpp"
#include "flo/detail/denoise/survey.hpp"
#include "flo/detail/engine/movement.hpp"
#include "flo/detail/engine/parts_engine.hpp"

namespace flo::detail {
namespace denoising {

template <class Backend>
class PartDenoise final : public PartJob {
 public:
  struct Shared {
    double strength;
    std::optional<double> noise;
    HeldMarks held;

    Shared(Backend& backend, const LoadedMesh& mesh, const DenoiseOptions& options)
        : strength(options.strength), noise(options.noise), held(mark_held(backend, options.held, mesh)) {}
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
        scales_{{0}, mean_edge_lengths(backend, surface).front()},
        strength_(shared.strength) {
    progress_.energy = progress_.energy_before = start_at_rest(backend, surface, shape_);
    note_movement(surface.frame, {0}, progress_);
    const double scale = surface.frame.scale;
    survey_ = Surveyor(backend, surface, hinges_.mesh(), held_.data(), scales_.mean_edge)
                  .run(shared.noise ? std::optional(*shared.noise / scale) : std::nullopt, bends_);
    scales_.noise = {survey_.noise, survey_.ratios.data()};
    progress_.figures["noise"] = {survey_.noise * scale, Figure::Summary::mean};
    progress_.figures["spikes"] = {strength_ > 0 ? static_cast<double>(survey_.spikes) : 0,
                                   Figure::Summary::total};
    if (strength_ == 0 || (!has_noise() && survey_.spikes == 0)) progress_.status = Status::converged;
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  /// The first run finds how much of the noise can go without the detail. Another strength than 1 scales
  /// that, in a second run.
  void step() override {
    if (!has_noise()) return take_despiked_input();
    if (progress_.steps == steps) scales_.noise.usual *= strength_;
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

  void store_arrays(Report& report) override {
    double* noise = job_array(report, Element::vertex, "noise");
    const std::vector<Index> vertices = downloaded(backend_, surface_.source_vertices);
    const std::vector<float> ratios = downloaded(backend_, survey_.ratios);
    const Noise found{survey_.noise * surface_.frame.scale, ratios.empty() ? nullptr : ratios.data()};
    for (Index i = 0; i < surface_.vertex_count; ++i) noise[vertices[i]] = found.at(i);
  }

 private:
  static constexpr int rounds = 12;
  static constexpr int steps = 3;
  /// The rounds over which the penalty sharpens.
  static constexpr double sharpening_rounds = 7;

  [[nodiscard]] Vec3* x() const { return shape_.positions.data(); }
  [[nodiscard]] const Vec3* input() const { return survey_.input.data(); }
  [[nodiscard]] bool has_noise() const {
    return strength_ * survey_.noise > least_noise_in_edges * scales_.mean_edge;
  }

  void take_despiked_input() {
    backend_.copy(x(), input(), survey_.input.size() * sizeof(Vec3));
    ++progress_.steps;
    progress_.status = Status::converged;
    note_shape(backend_, surface_, shape_, progress_);
  }

  void start() {
    blur_input(backend_, surface_, held_.data(), input(), scales_.noise, x());
    measure_normals(backend_, surface_, x(), normals_.data());
    set_anchors(backend_, surface_, input(), x(), normals_.data(), scales_.noise, anchors_.data());
  }

  void take_round(int round) {
    const HingeMesh mesh = hinges_.mesh();
    measure_bends(backend_, surface_, mesh, x(), scales_.noise,
                  round == 0 ? Creases::by_angle : Creases::by_last_excess, bends_);
    const Array<float> stiffness = stiffness_of_hinges(backend_, surface_.face_count, mesh, bends_, scales_,
                                                       penalty_at(lesser(round / sharpening_rounds, 1.0)));
    fit(backend_,
        {mesh, bends_, stiffness.data(), anchors_.data(), normals_.data(), held_.data(), scales_.noise.usual},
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
    const double excess =
        correlation_of_removal(backend_, surface_, input(), x(), normals_.data()) - of_noise_alone;
    const double share = std::clamp(1 - lowering_per_correlation * excess, least_share_of_noise, 1.0);
    scales_.noise.usual = greater(share * scales_.noise.usual, survey_.sure_noise);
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
  Survey survey_;
  Scales scales_;
  double strength_;
  Tangles tangles_{};
  Progress progress_;
};

inline void add_warnings(Report& report) {
  if (report.figures["noise"] == 0 && report.figures["spikes"] == 0) {
    report.warnings.emplace_back(
        "no noise was found, so nothing was moved; --noise removes roughness of a size that you give");
  }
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
