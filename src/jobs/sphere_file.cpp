#include <iomanip>

#include "flo/detail/sphere/from_file.hpp"
#include "flo/io/detail/writing.hpp"
#include "message.hpp"

namespace flo::detail {
namespace {

/// Leaves edges of about a hundred times float's resolution.
constexpr double floor_for_floats = 1e-10;

double turn(const files::Source& source, const Coordinates& x, Index triangle) {
  return dot(files::point(x, source.vertex(triangle, 0)), files::triangle_vector(source, x, triangle));
}

/// Counts the triangles that would be flipped or collapsed when read back from the output.
Index lost_in_file(const FileTask& task, const Coordinates& exact) {
  const ThreadLimit limit(task.options.threads);
  const Coordinates stored = files::stored_positions(task.output, task.source, exact);
  if (stored == exact) return 0;
  Index lost = 0;
  for (Index triangle = 0; triangle < task.mesh.triangles.rows; ++triangle) {
    const double before = turn(task.source, exact, triangle);
    if (before != 0 && before * turn(task.source, stored, triangle) <= 0) ++lost;
  }
  return lost;
}

}  // namespace

Solution FromFile<SphereOptions>::solve(const FileTask& task, SphereOptions options) {
  Solution best = task.run(options);
  const Index lost = best.report.status == Status::cancelled ? 0 : lost_in_file(task, best.positions);
  if (lost == 0) return best;

  options.area_floor = greater(options.area_floor, floor_for_floats);
  Solution roomy = task.run(options);
  Report& report = roomy.report;
  report.seconds.setup += best.report.seconds.setup;
  report.seconds.steps += best.report.seconds.steps;
  if (report.status == Status::cancelled) return roomy;
  report.status = Status::stalled;
  report.reason = text("single precision flips or collapses ", lost,
                       " triangles of this map; write OBJ or OFF to keep it");
  if (lost_in_file(task, roomy.positions) == 0) {
    report.reason += text(std::fixed, std::setprecision(4), ". A map with no flips and distortion ",
                          report.distortion, " instead of ", best.report.distortion, " fits");
  }
  return roomy;
}

}  // namespace flo::detail
