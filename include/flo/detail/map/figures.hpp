#pragma once

// What the jobs that make maps report.

#include "flo/detail/engine/progress.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail::maps {

/// Counts a step that has ended with this map, and returns the map's area.
template <class Backend>
double count_map(Backend& backend, const Surface& surface, const Vec3* x, Progress& progress) {
  const Shape shape(backend, surface.vertex_count);
  backend.copy(shape.positions.data(), x, shape.positions.size() * sizeof(Vec3));
  const ShapeFigures figures = assess(backend, surface, shape);
  progress.count_step(figures);
  const Face* faces = surface.connectivity.faces.data();
  const RestFace* rest = surface.rest_faces.data();
  const double growth = figures.totals.area / (4 * pi);
  const auto total = sum<double>(backend, surface.face_count, [=] FLO_KERNEL(Index f) {
    const double area = rest[f].area;
    return area > 0 ? area * area_distortion(growth * area, norm(area_vector(edges_of(x, faces[f])))) : 0;
  });
  progress.figures["area_distortion"] = {total / (4 * pi), Figure::Summary::mean};
  return figures.totals.area;
}

}  // namespace flo::detail::maps
