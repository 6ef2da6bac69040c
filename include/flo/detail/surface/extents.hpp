#pragma once

// The length, width and thickness of a surface.

#include <Eigen/Eigenvalues>

#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

/// The principal axes of the input, from the thinnest to the longest.
template <class Backend>
Triple<Vec3> principal_axes(Backend& backend, const Surface& surface) {
  const Vec3* x = surface.rest.data();
  const double* mass = surface.rest_mass.data();
  const auto moments = sum<Sums<6>>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
    const Vec3 p = x[i];
    const Vec3 q = mass[i] * p;
    return Sums<6>{{q.x * p.x, q.x * p.y, q.x * p.z, q.y * p.y, q.y * p.z, q.z * p.z}};
  });
  Eigen::Matrix3d spread;
  spread << moments[0], moments[1], moments[2], moments[1], moments[3], moments[4], moments[2], moments[4],
      moments[5];
  const Eigen::Matrix3d axes =
      Eigen::SelfAdjointEigenSolver<Eigen::Matrix3d>().computeDirect(spread).eigenvectors();
  Triple<Vec3> result{};
  for (int k = 0; k < 3; ++k) result[k] = {axes(0, k), axes(1, k), axes(2, k)};
  return result;
}

template <class Backend>
Vec3 extents_along(Backend& backend, const Triple<Vec3>& axes, const Vec3* x, Index count) {
  const Box box = reduce(
      backend, count, empty_box,
      [=] FLO_KERNEL(Index i) {
        const Vec3 p{dot(axes[0], x[i]), dot(axes[1], x[i]), dot(axes[2], x[i])};
        return Box{p, p};
      },
      JoinBoxes{});
  return box.high - box.low;
}

}  // namespace flo::detail
