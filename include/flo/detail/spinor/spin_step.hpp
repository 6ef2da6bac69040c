#pragma once

// One spin transformation, for every job that takes one. See docs/flow.md.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "flo/detail/spinor/clamps.hpp"
#include "flo/detail/spinor/creases.hpp"
#include "flo/detail/spinor/projection.hpp"
#include "flo/detail/spinor/settling.hpp"
#include "flo/detail/surface/soundness.hpp"
#include "flo/types/report.hpp"

namespace flo::detail {

/// The scalars of a step.
struct SpinReadings {
  /// Of the first part.
  ShapeFigures trial;
  /// The integral of the square of the last projected function.
  double projected;
  /// Of all steps so far.
  SolveTally rotations;
  SolveTally positions;
  SolveTally settling;
  SolveTally handles;
  /// These solves are cut short on purpose.
  SolveTally creases;

  [[nodiscard]] SolveTally solves() const { return rotations + positions + settling + handles; }
  [[nodiscard]] Iterations iterations() const {
    return {rotations.iterations, positions.iterations, settling.iterations + creases.iterations,
            handles.iterations};
  }
};

/// The squared error of a solve, in its energy norm, that moves the result by about 0.03% of its size at
/// most.
inline constexpr double harmless_error = 1e-6;

/// A loose solve may stop as soon as a step that is checked, and corrected by the next, can bear its error.
inline Accuracy rotation_accuracy(bool is_loose) {
  return {1e-4, default_iterations, is_loose ? 2e-2 : 0, harmless_error};
}

inline Accuracy position_accuracy(bool is_loose, const double* fineness) {
  return {1e-6, default_iterations, is_loose ? 1e-2 : 0, harmless_error, fineness};
}

/// The next steps magnify what the last settling leaves in a thin limb, hence the ceiling.
inline Accuracy settling_accuracy(bool is_loose, const double* fineness, bool is_last = true) {
  if (is_loose && !is_last) return {3e-2, default_iterations, 3e-2, harmless_error, fineness};
  return {is_loose ? 1e-3 : 1e-5, default_iterations, is_loose ? 3e-2 : 1e-3, harmless_error, fineness, 3e-9};
}

/// The inverse square of the length over which a whole step settles.
inline constexpr double settling_stiffness = 30;

/// What becomes of the mesh's own roughness, which is no part of its curvature.
enum class Detail { kept, smoothed };

template <class Backend>
class SpinStep {
 public:
  /// `held` may be null. It and the surface, which has area, must outlive this.
  SpinStep(Backend& backend, const Surface& surface, const std::uint8_t* held, Detail roughness)
      : backend_(backend),
        surface_(surface),
        held_(held),
        // With a border the Dirac operator has many nearly free modes, and loose solves drift along them.
        is_loose_(roughness == Detail::smoothed && surface.is_closed()),
        projection_(build_projection(backend, surface)),
        rotations_(backend, surface),
        trial_(backend, surface.vertex_count),
        details_(backend, roughness == Detail::kept ? surface.vertex_count : 0),
        hints_(is_loose_ ? zeros<Float4>(backend, std::size_t{4} * surface.vertex_count) : Array<Float4>()),
        figures_(backend, surface),
        readings_(zeros<SpinReadings>(backend, 1)) {}

  [[nodiscard]] bool has_handles() const { return projection_.handles.count > 0; }
  /// A job takes the step by swapping this with its shape.
  [[nodiscard]] Shape& trial() { return trial_; }
  /// Only these two make the host wait for the back end.
  [[nodiscard]] SpinReadings readings() const {
    SpinReadings all = fetch(backend_, readings_.data());
    all.trial = {fetch(backend_, figures_.totals.data()), fetch(backend_, figures_.distortions.data())};
    return all;
  }
  [[nodiscard]] std::vector<ShapeFigures> figures_of_parts() const { return figures_.fetched(backend_); }

  /// rho = factor * values, projected off the constraints of a measured shape. The two may be one array.
  void project(const Shape& shape, const double* values, double factor, double* rho) {
    update_constraints(backend_, surface_, projection_, shape, rotations_.dirac, &own()->handles);
    detail::project(backend_, projection_.constraints, shape.mass.data(), surface_.vertex_count, values,
                    factor, rho, &own()->projected);
  }

  /// Sets `trial()` to a measured shape with its curvature changed, and measures that.
  void attempt(const Shape& shape, const CurvatureChange& change, PartValue stiffness = settling_stiffness) {
    turn_edges(shape, change);
    spread_creases(shape);
    if (!details_.empty())
      carry_detail(backend_, surface_, shape, change, rotations_.lambda.data(), details_.data());
    for (int pass = 0; pass < 2; ++pass) {
      measure_trial(pass == 0);
      settle(backend_, surface_, projection_.solver, held_, trial_,
             {shape.curvature.data(), change, details_.data(), stiffness},
             {settling_accuracy(is_loose_, &figures_.totals.data()->fineness, pass == 1), &own()->settling,
              hint(2 + pass)});
    }
    spread_creases(shape);
    measure_trial(true);
    measure_distortion(backend_, surface_, trial_.positions.data(), figures_.distortions.data());
  }

 private:
  /// Only for the addresses of its members.
  [[nodiscard]] SpinReadings* own() const { return readings_.data(); }

  /// A flow's steps resemble each other, so each of a step's four solves starts from its last solution.
  [[nodiscard]] Float4* hint(std::size_t solve) const {
    return hints_.empty() ? nullptr : hints_.data() + solve * surface_.vertex_count;
  }

  void turn_edges(const Shape& shape, const CurvatureChange& change) {
    const Solver& solver = projection_.solver;
    solve_clamped_rotations(backend_, surface_, solver, shape, change, held_, rotations_,
                            {rotation_accuracy(is_loose_), &own()->rotations, hint(0)});
    const Totals* turned = rotations_.turned.data();
    solve_positions(backend_, surface_, solver, held_, shape,
                    {rotations_.lambda.data(), held_ == nullptr ? turned : nullptr}, trial_.positions.data(),
                    {position_accuracy(is_loose_, &turned->fineness), &own()->positions, hint(1)});
  }

  /// Held vertices fix the centre and area themselves.
  void measure_trial(bool restores_centre_and_area) {
    measure(backend_, surface_, trial_, figures_.totals.data());
    if (restores_centre_and_area && held_ == nullptr)
      normalize(backend_, trial_, figures_.totals.data(), surface_.parts());
  }

  void spread_creases(const Shape& before) {
    if (held_ == nullptr) return;
    measure_trial(false);
    detail::spread_creases(backend_, surface_, projection_.solver, held_, trial_, before.curvature.data(),
                           &own()->creases);
  }

  Backend& backend_;
  const Surface& surface_;
  const std::uint8_t* held_;
  bool is_loose_;
  Projection projection_;
  Rotations rotations_;
  Shape trial_;
  Array<CarriedDetail> details_;
  Array<Float4> hints_;
  FigureArrays figures_;
  Array<SpinReadings> readings_;
};

}  // namespace flo::detail
