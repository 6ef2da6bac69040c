#pragma once

// The length, width and thickness of each part of a surface.

#include <vector>

#include "flo/detail/solver/jacobi.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

/// The principal axes of the input, from the thinnest to the longest.
template <class Backend>
std::vector<Triple<Vec3>> principal_axes(Backend& backend, const Surface& surface) {
  const Vec3* x = surface.rest.data();
  const double* mass = surface.rest_mass.data();
  const Array<Sums<6>> all_moments(backend, surface.parts().count);
  sum_over_vertices(backend, surface, all_moments.data(), [=] FLO_KERNEL(Index i) {
    const Vec3 p = x[i];
    const Vec3 q = mass[i] * p;
    return Sums<6>{{q.x * p.x, q.x * p.y, q.x * p.z, q.y * p.y, q.y * p.z, q.z * p.z}};
  });
  std::vector<Triple<Vec3>> result;
  for (const Sums<6>& m : downloaded(backend, all_moments)) {
    result.push_back(
        ascending(eigenpairs({{{m[0], m[1], m[2]}, {m[1], m[3], m[4]}, {m[2], m[4], m[5]}}})).vectors);
  }
  return result;
}

template <class Backend>
std::vector<Vec3> extents_along(Backend& backend, const Surface& surface,
                                const std::vector<Triple<Vec3>>& all_axes, const Vec3* x) {
  const Partition parts = surface.parts();
  const Array<Triple<Vec3>> on_device = uploaded(backend, all_axes);
  const Triple<Vec3>* axes = on_device.data();
  const Array<Box> boxes(backend, parts.count);
  const auto point = [=] FLO_KERNEL(Index i) {
    const Triple<Vec3>& own = axes[parts.of(i)];
    const Vec3 p{dot(own[0], x[i]), dot(own[1], x[i]), dot(own[2], x[i])};
    return Box{p, p};
  };
  reduce_over_vertices(backend, surface, empty_box(), point, Plus{}, boxes.data());
  std::vector<Vec3> extents;
  for (const Box& box : downloaded(backend, boxes)) extents.push_back(box.high - box.low);
  return extents;
}

}  // namespace flo::detail
