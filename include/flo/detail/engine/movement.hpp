#pragma once

// What the jobs that should keep a mesh's shape report of it.

#include <cmath>
#include <cstddef>

#include "flo/detail/engine/progress.hpp"

namespace flo::detail {

struct Movement {
  /// The square of the farthest that a vertex is from its input.
  double largest_squared;

  FLO_HD friend Movement operator+(const Movement& a, const Movement& b) {
    return {greater(a.largest_squared, b.largest_squared)};
  }
};

template <class Backend>
void measure_movement(Backend& backend, const Surface& surface, const Vec3* x, Movement* result) {
  const Vec3* rest = surface.rest.data();
  sum_over_vertices(backend, surface, result,
                    [=] FLO_KERNEL(Index i) { return Movement{dot(x[i] - rest[i], x[i] - rest[i])}; });
}

inline void note_movement(const Frame& frame, Movement movement, Progress& progress) {
  progress.figures["largest_movement"] = {frame.scale * std::sqrt(movement.largest_squared),
                                          Figure::Summary::largest};
}

/// Measures a shape, and sets the energy, the distortion and the largest movement.
template <class Backend>
void note_shape(Backend& backend, const Surface& surface, const Shape& shape, Progress& progress) {
  const Array<Movement> movement(backend, 1);
  measure_movement(backend, surface, shape.positions.data(), movement.data());
  const ShapeFigures figures = assess(backend, surface, shape);
  progress.energy = figures.totals.energy;
  progress.distortion = figures.distortion.mean;
  note_movement(surface.frame, fetch(backend, movement.data()), progress);
}

/// The same for the caller's positions.
template <class Backend>
void note_positions(Backend& backend, const Surface& surface, const Vec3* positions, Progress& progress) {
  const Shape shape(backend, surface.vertex_count);
  Vec3* x = shape.positions.data();
  const Index* source = surface.source_vertices.data();
  const Frame frame = surface.frame;
  backend.for_each(surface.vertex_count,
                   [=] FLO_KERNEL(Index i) { x[i] = frame.from_caller(positions[source[i]]); });
  note_shape(backend, surface, shape, progress);
}

}  // namespace flo::detail
