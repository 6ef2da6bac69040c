#pragma once

// Spheres as files hold them.

#include <numeric>
#include <string>
#include <vector>

#include "flo/detail/file_job/task.hpp"
#include "flo/detail/mesh/magnitude.hpp"
#include "flo/detail/mesh/sphere_fit.hpp"
#include "flo/io/detail/formats.hpp"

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

inline bool writes_brain_format(const FileTask& task) {
  return files::output_format(task.output, task.source.format).is_for_brains;
}

/// Counts the triangles that would be flipped or collapsed when read back from the output.
inline Index lost_in_file(const FileTask& task, const Coordinates& exact) {
  const auto turn = [&](const Coordinates& x, Index triangle) {
    return dot(files::point(x, task.source.vertex(triangle, 0)),
               files::triangle_vector(task.source, x, triangle));
  };
  const ThreadLimit limit(task.options.threads);
  const Coordinates stored =
      files::stored_positions(files::output_format(task.output, task.source.format), task.source, exact);
  if (stored == exact) return 0;
  Index lost = 0;
  for (Index triangle = 0; triangle < task.mesh.triangles.rows; ++triangle) {
    const double before = turn(exact, triangle);
    if (before != 0 && before * turn(stored, triangle) <= 0) ++lost;
  }
  return lost;
}

inline std::string loss_text(Index lost) {
  return "single precision flips or collapses " + std::to_string(lost) +
         " triangles of this map; write OBJ or OFF to keep it";
}

/// Stops the job short if the output cannot hold its sphere, whose centre is the origin.
inline void check_stored(const FileTask& task, Solution& solution) {
  const Index lost = solution.report.converged() ? lost_in_file(task, solution.positions) : 0;
  if (lost == 0) return;
  solution.report.status = Status::stalled;
  solution.report.reason = loss_text(lost);
}

}  // namespace flo::detail
