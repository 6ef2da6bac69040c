#pragma once

// What the jobs that should keep a mesh's shape report of it.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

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

/// How a part stands once its job's result has been amended.
struct Amendment {
  ShapeFigures figures;
  Movement movement;
  Index held_back;
};

/// The positions and the marks go by the caller's numbers. The marks may be null.
template <class Backend>
std::vector<Amendment> measure_amendments(Backend& backend, const Surface& surface, const Vec3* positions,
                                          const std::uint8_t* is_held_back) {
  const Partition parts = surface.parts();
  const Shape shape(backend, surface.vertex_count);
  const Array<Movement> all_movements(backend, parts.count);
  const Array<Index> all_counts(backend, parts.count);
  Vec3* x = shape.positions.data();
  const Index* source = surface.source_vertices.data();
  const PartPlace* places = surface.places.data();
  sum_over_vertices(backend, surface, all_counts.data(), [=] FLO_KERNEL(Index i) {
    x[i] = places[parts.of(i)].frame.from_caller(positions[source[i]]);
    return is_held_back == nullptr ? 0 : Index{is_held_back[source[i]]};
  });
  measure_movement(backend, surface, x, all_movements.data());
  const std::vector<Movement> movements = downloaded(backend, all_movements);
  const std::vector<Index> counts = downloaded(backend, all_counts);
  std::vector<Amendment> all;
  for (const ShapeFigures& figures : assess_parts(backend, surface, shape))
    all.push_back({figures, movements[all.size()], counts[all.size()]});
  return all;
}

}  // namespace flo::detail
