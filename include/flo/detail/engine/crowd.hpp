#pragma once

// What the jobs share that can work on a crowd.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/engine/progress.hpp"
#include "flo/detail/surface/loading.hpp"

namespace flo::detail {

/// Gives the shape the trial's parts that are taken, and leaves the trial undefined. Returns whether any is.
template <class Backend>
bool adopt(Backend& backend, const Surface& surface, const std::vector<std::uint8_t>& is_taken, Shape& trial,
           Shape& shape) {
  const auto taken = static_cast<std::size_t>(std::count(is_taken.begin(), is_taken.end(), 1));
  if (taken == is_taken.size()) std::swap(shape, trial);
  if (taken == 0 || taken == is_taken.size()) return taken > 0;
  const Array<std::uint8_t> marks = uploaded(backend, is_taken);
  const std::uint8_t* mark = marks.data();
  const Partition parts = surface.parts();
  const ShapeView from = trial.view();
  const ShapeView to = shape.view();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    if (mark[parts.of(i)] == 0) return;
    to.positions[i] = from.positions[i];
    to.mass[i] = from.mass[i];
    to.normals[i] = from.normals[i];
    to.curvature[i] = from.curvature[i];
  });
  return true;
}

/// As `store`, for the parts that have taken a step. The others come back bit for bit.
template <class Backend>
void store_moved(Backend& backend, const Surface& surface, const Vec3* x, const std::uint8_t* held,
                 const std::vector<Progress>& progresses, Vec3* positions) {
  std::vector<std::uint8_t> stays(progresses.size());
  for (std::size_t p = 0; p < stays.size(); ++p) stays[p] = progresses[p].steps == 0 ? 1 : 0;
  if (std::count(stays.begin(), stays.end(), 1) == 0) return store(backend, surface, x, held, positions);
  const Array<std::uint8_t> of_parts = uploaded(backend, stays);
  const Array<std::uint8_t> of_vertices(backend, surface.vertex_count);
  const std::uint8_t* part_stays = of_parts.data();
  std::uint8_t* marks = of_vertices.data();
  const Partition parts = surface.parts();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) { marks[i] = part_stays[parts.of(i)]; });
  store(backend, surface, x, marks, positions);
}

}  // namespace flo::detail
