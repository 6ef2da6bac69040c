#pragma once

// Keeping the volume that a surface encloses. What is measured is the volume that the faces have swept on
// their way from the input, which also has a meaning for a surface with a border.

#include "flo/detail/surface/surface.hpp"

namespace flo::detail {

struct SweptVolume {
  double volume;
  /// Its derivative for a move along the field `outwards`.
  double rate;

  FLO_HD friend SweptVolume operator+(const SweptVolume& a, const SweptVolume& b) {
    return {a.volume + b.volume, a.rate + b.rate};
  }
  /// The multiple of that field that undoes it, by one step of Newton's method.
  [[nodiscard]] FLO_HD double remedy() const { return rate > 0.01 ? -volume / rate : 0; }
};

/// `outwards` is a smooth field that roughly follows the normals.
template <class Backend>
void measure_swept_volume(Backend& backend, const Surface& surface, const Vec3* x, const Vec3* outwards,
                          SweptVolume* swept) {
  const Face* faces = surface.connectivity.faces.data();
  const Vec3* rest = surface.rest.data();
  sum_over_faces(backend, surface, swept, [=] FLO_KERNEL(Index f) {
    const Face face = faces[f];
    Vec3 move{0, 0, 0};
    Vec3 direction{0, 0, 0};
    for (int c = 0; c < 3; ++c) {
      move += x[face[c]] - rest[face[c]];
      direction += outwards[face[c]];
    }
    const Edges before = edges_of(rest, face);
    const Edges after = edges_of(x, face);
    // Simpson's rule, which is exact here.
    const Vec3 mean_area = (1.0 / 6) * (area_vector(before) + area_vector(after) +
                                        0.5 * cross(before[0] + after[0], before[1] + after[1]));
    return SweptVolume{dot(move, mean_area) / 3, dot(direction, area_vector(after)) / 3};
  });
}

/// Moves x along `outwards` until each part has its input's volume. `swept` is scratch space.
template <class Backend>
void restore_volume(Backend& backend, const Surface& surface, const Vec3* outwards, SweptVolume* swept,
                    Vec3* x) {
  measure_swept_volume(backend, surface, x, outwards, swept);
  const Partition parts = surface.parts();
  backend.for_each(surface.vertex_count,
                   [=] FLO_KERNEL(Index i) { x[i] += swept[parts.of(i)].remedy() * outwards[i]; });
}

}  // namespace flo::detail
