#pragma once

// One step of conformal Willmore flow, as work for a back end. See docs/flow.md.

#include <algorithm>
#include <cstddef>
#include <utility>

#include "flo/detail/flow/tearing.hpp"
#include "flo/detail/sphere/mapper.hpp"
#include "flo/detail/spinor/held_spin.hpp"
#include "flo/detail/spinor/spinner.hpp"
#include "flo/detail/surface/roundness.hpp"
#include "flo/sphere_options.hpp"

namespace flo::detail {

template <class Backend>
class FlowStep {
 public:
  /// Starts at the surface's input shape.
  FlowStep(Backend& backend, const Surface& surface, Array<std::uint8_t> held)
      : backend_(backend),
        spinner_(build_spinner(backend, surface, std::move(held))),
        shape_(backend, surface.vertex_count),
        trial_(backend, surface.vertex_count),
        descent_(backend, surface.vertex_count),
        freedom_(full_freedom(backend, surface.vertex_count, spinner_.held.data())),
        kept_(backend, surface.vertex_count) {
    // With a border the Dirac operator has many nearly free modes, and loose solves drift along them.
    spinner_.is_quick = surface.is_closed();
    if (spinner_.is_quick) spinner_.hints = zeros<Float4>(backend, std::size_t{4} * surface.vertex_count);
    if (spinner_.holds_vertices()) clamps_ = find_clamps(backend, spinner_);
    backend.copy(shape_.positions.data(), surface.rest.data(), surface.rest.size() * sizeof(Vec3));
    measure(backend, surface, shape_, &spinner_.readings.data()->totals);
  }

  [[nodiscard]] const Spinner& spinner() const { return spinner_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  [[nodiscard]] const Shape& trial() const { return trial_; }
  [[nodiscard]] bool is_restrained() const { return restraint_ > 0; }

  /// The only point at which the host waits for the back end.
  [[nodiscard]] Readings readings() const { return fetch(backend_, spinner_.readings.data()); }

  /// Finds the direction of descent from the current shape.
  void aim() {
    update_constraints(backend_, spinner_, shape_);
    project_descent();
  }

  /// Takes a step of size tau into the trial shape, and measures it.
  void attempt(double tau) {
    const double shift = (spinner_.handles.count > 0 ? 4 : 1) / (tau * tau);
    if (spinner_.holds_vertices()) {
      solve_clamped_rotations(backend_, spinner_, clamps_, shape_, descent_.data(), tau, shift);
    } else {
      solve_rotations(backend_, spinner_, shape_, descent_.data(), tau, shift);
    }
    solve_positions(backend_, spinner_, shape_, trial_.positions.data());
    smooth_beside_pins();
    measure_in_place(backend_, spinner_, trial_);
    settle(backend_, spinner_, trial_, shape_.curvature.data(), descent_.data(), tau, 30 / tau,
           spinner_.hint(Hint::first_settling));
    measure(backend_, *spinner_.surface, trial_, &spinner_.readings.data()->totals);
    settle(backend_, spinner_, trial_, shape_.curvature.data(), descent_.data(), tau, 30 / tau,
           spinner_.hint(Hint::second_settling));
    smooth_beside_pins();
    measure_trial();
  }

  /// Puts a one-to-one map to the sphere into the trial shape. Returns whether there is one.
  bool attempt_sphere() {
    // Far from the origin, the caller's coordinates cannot hold triangles as small.
    const Frame& frame = spinner_.surface->frame;
    const double least_edge = 1e-13 * norm((1 / frame.scale) * frame.origin);
    const double area_floor = std::clamp(least_edge * least_edge, SphereOptions{}.area_floor, 1e-8);
    const bool is_sound =
        map_to_sphere(backend_, *spinner_.surface, spinner_.solver, area_floor, trial_.positions.data());
    measure_trial();
    return is_sound;
  }

  /// Puts the current shape into the trial, with every vertex within `band` of a sphere.
  void attempt_rounding(double band) {
    const Index count = spinner_.surface->vertex_count;
    backend_.copy(trial_.positions.data(), shape_.positions.data(), count * sizeof(Vec3));
    clamp_to_sphere(backend_, trial_.positions.data(), count, band);
    measure_trial();
  }

  /// After a trial that tore or creased, holds back the places that did.
  void restrain_tears() {
    restrain(backend_, *spinner_.surface, shape_, trial_, crease_test(), freedom_);
    restraint_ += 2;
    project_descent();
  }

  /// From now on solves closely, so that loose solves are never what holds the flow back. Returns whether
  /// they were loose before.
  bool take_care() { return std::exchange(spinner_.is_quick, false); }

  void accept() {
    std::swap(shape_, trial_);
    if (!is_restrained()) return;
    loosen(backend_, freedom_);
    --restraint_;
  }

  /// Goes on from the trial shape, until `look_back` returns to the current one.
  void look_ahead(bool is_first) {
    std::swap(shape_, trial_);
    if (is_first) kept_.swap(trial_.positions);
    aim();
  }

  void look_back() {
    kept_.swap(shape_.positions);
    measure(backend_, *spinner_.surface, shape_, &spinner_.readings.data()->totals);
    aim();
  }

 private:
  void measure_trial() {
    measure_in_place(backend_, spinner_, trial_);
    measure_distortion(backend_, *spinner_.surface, trial_.positions.data(),
                       &spinner_.readings.data()->distortion);
    if (spinner_.holds_vertices())
      count_creases(backend_, crease_test(), trial_, &spinner_.readings.data()->creases);
  }

  [[nodiscard]] CreaseTest crease_test() const {
    return {spinner_.surface->rings(), spinner_.surface->rest.data(), spinner_.held.data()};
  }

  void project_descent() {
    const bool is_uneven = is_restrained() || spinner_.holds_vertices();
    if (is_uneven) weigh_by_freedom(backend_, freedom_, shape_.mass.data(), trial_.mass.data());
    project(backend_, spinner_.constraints, (is_uneven ? trial_ : shape_).mass.data(),
            spinner_.surface->vertex_count, shape_.curvature.data(), -1, descent_.data(),
            &spinner_.readings.data()->projected);
    if (is_uneven) weigh_by_freedom(backend_, freedom_, descent_.data(), descent_.data());
  }

  void smooth_beside_pins() {
    if (spinner_.holds_vertices()) uncrease(backend_, spinner_, clamps_, trial_, shape_.curvature.data());
  }

  Backend& backend_;
  Spinner spinner_;
  Clamps clamps_;
  Shape shape_;
  Shape trial_;
  /// The change of curvature in a step of size 1.
  Array<double> descent_;
  Array<float> freedom_;
  /// The current positions, while looking ahead.
  Array<Vec3> kept_;
  /// No free vertex has less freedom than 2^-restraint.
  int restraint_ = 0;
};

}  // namespace flo::detail
