#pragma once

// Spheres as files hold them.

#include <numeric>
#include <vector>

#include "file_job/precision.hpp"
#include "flo/detail/mesh/magnitude.hpp"
#include "flo/detail/mesh/sphere_fit.hpp"

namespace flo::detail {

/// That of FreeSurfer's spheres, and of those in GIFTI.
inline constexpr double brain_radius = 100;

/// Moves the centre of a sphere to the origin too.
inline void to_brain_radius(Coordinates& positions) {
  std::vector<Index> all(positions.rows());
  std::iota(all.begin(), all.end(), 0);
  const Eigen::RowVector3d mean = positions.colwise().mean();
  const Vec3 centre = fitted_centre(all, scaled_down(view_of(positions), 0), {mean[0], mean[1], mean[2]});
  positions.rowwise() -= Eigen::RowVector3d(centre.x, centre.y, centre.z);
  positions = brain_radius * positions.rowwise().normalized();
}

/// Counts the triangles of a sphere about the origin that would not face the same way when read back.
inline Index lost_on_sphere(const FileTask& task, const Coordinates& exact) {
  const auto turn = [&](const Coordinates& x, Index triangle) {
    return dot(files::point(x, task.source.vertex(triangle, 0)),
               files::triangle_vector(task.source, x, triangle));
  };
  return count_lost(task, exact, [&](Index triangle, const Coordinates& stored) {
    const double before = turn(exact, triangle);
    return before != 0 && before * turn(stored, triangle) <= 0;
  });
}

}  // namespace flo::detail
