#pragma once

// The best shape that a component's flow has reached, which every method starts from and adds to.

#include <cstdint>
#include <utility>

#include "flo/detail/surface/roundness.hpp"
#include "flo/detail/surface/soundness.hpp"

namespace flo::detail {

/// A little under the least energy with a handle, and a little over a sphere's, to allow for the mesh.
inline constexpr double least_energy_with_handle = 1.5;
inline constexpr double smooth_energy = 1.01;
/// A round mesh has less only if its faces cut far into the sphere.
inline constexpr double coarse_energy = 0.95;

struct Contender {
  ShapeFigures figures;
  /// Always false for a component that does not head for the sphere.
  bool is_round;
};

/// What all of a component's methods work with.
struct FlowSetting {
  const Surface& surface;
  /// Null if no vertex is.
  const std::uint8_t* held;
  double price;
  double tau;
  /// Whether the sphere map would take over at once if spin steps failed.
  bool has_quick_map = false;
  /// A shape with a smaller triangle is not round, since the caller could not store it.
  double least_area = 0;
  /// Whether no step may make a crossing. On the way to a sphere, that matters only if the steps are seen.
  bool keeps_apart = false;

  [[nodiscard]] bool heads_for_sphere() const { return surface.is_sphere() && held == nullptr; }

  /// C = W + price (q - 1).
  [[nodiscard]] double cost(const ShapeFigures& figures) const {
    return figures.totals.energy + price * (figures.distortion.mean - 1);
  }

  /// A round shape beats any other, and otherwise the lower cost wins.
  [[nodiscard]] bool prefers(const Contender& trial, const Contender& incumbent) const {
    if (!is_sound(trial.figures, Tears::tolerated) || hides_neck(trial.figures)) return false;
    return trial.is_round == incumbent.is_round ? cost(trial.figures) < cost(incumbent.figures)
                                                : trial.is_round;
  }

  /// No closed surface with a handle has an energy under pi / 2 (Marques and Neves 2014). A mesh that falls
  /// clearly below that has hidden a neck between its vertices.
  [[nodiscard]] bool hides_neck(const ShapeFigures& figures) const {
    return surface.is_closed() && surface.euler_characteristic() <= 0 &&
           figures.totals.energy < least_energy_with_handle;
  }
};

inline bool is_smooth(const ShapeFigures& figures) { return figures.totals.energy <= smooth_energy; }

struct Incumbent {
  /// Measured, and at the origin with area 4 pi unless vertices are held.
  Shape shape;
  ShapeFigures figures{};
  int steps = 0;

  /// Makes a step to the trial shape, which gets the old one.
  void advance(Shape& trial, const ShapeFigures& of_trial) {
    std::swap(shape, trial);
    figures = of_trial;
    ++steps;
  }
};

template <class Backend>
Incumbent incumbent_at_rest(Backend& backend, const Surface& surface) {
  Incumbent incumbent{Shape(backend, surface.vertex_count)};
  incumbent.figures.totals.energy = start_at_rest(backend, surface, incumbent.shape);
  incumbent.figures.distortion.mean = 1;
  return incumbent;
}

template <class Backend>
bool is_round(Backend& backend, const FlowSetting& setting, const Shape& shape) {
  return setting.heads_for_sphere() &&
         roundness(backend, setting.surface, shape.positions.data(), setting.least_area).is_round();
}

/// Measures a trial whose positions are set, and restores its centre and area unless vertices are held.
template <class Backend>
ShapeFigures assess_in_place(Backend& backend, const FlowSetting& setting, const Shape& trial) {
  const ShapeFigures figures = assess(backend, setting.surface, trial);
  if (setting.held == nullptr) normalize(backend, trial, uploaded(backend, &figures.totals, 1).data());
  return figures;
}

}  // namespace flo::detail
