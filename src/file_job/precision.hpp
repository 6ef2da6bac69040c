#pragma once

// Results that a file's single precision cannot hold.

#include <iomanip>
#include <string>

#include "flo/detail/file_job/task.hpp"
#include "flo/detail/map/area_floor.hpp"
#include "flo/io/detail/formats.hpp"
#include "message.hpp"

namespace flo::detail {

inline bool writes_brain_format(const FileTask& task) {
  return files::output_format(task.output, task.source.format).is_for_brains;
}

inline Coordinates as_stored(const FileTask& task, const Coordinates& exact) {
  const ThreadLimit limit(task.options.threads);
  return files::stored_positions(files::output_format(task.output, task.source.format), task.source, exact);
}

/// Counts the triangles for which is_lost(triangle, stored positions) holds, if the output rounds any
/// position.
template <class IsLost>
Index count_lost(const FileTask& task, const Coordinates& exact, const IsLost& is_lost) {
  const Coordinates stored = as_stored(task, exact);
  Index lost = 0;
  if (stored == exact) return lost;
  for (Index triangle = 0; triangle < task.mesh.triangles.rows; ++triangle)
    lost += is_lost(triangle, stored) ? 1 : 0;
  return lost;
}

/// Counts the triangles that would be flipped or collapsed when read back from the output. One that came with
/// next to no height is a defect of the input, and does not count.
inline Index lost_in_file(const FileTask& task, const Coordinates& exact) {
  const files::Source& source = task.source;
  return count_lost(task, exact, [&](Index triangle, const Coordinates& stored) {
    const Vec3 area = files::triangle_vector(source, exact, triangle);
    if (dot(area, area) == 0 || dot(area, files::triangle_vector(source, stored, triangle)) > 0) return false;
    const auto corner = [&](int k) { return files::point(source.positions, source.vertex(triangle, k)); };
    const double longest =
        std::max({norm(corner(1) - corner(0)), norm(corner(2) - corner(1)), norm(corner(0) - corner(2))});
    return norm(files::triangle_vector(source, source.positions, triangle)) > 1e-3 * longest * longest;
  });
}

using CountLost = Index (*)(const FileTask&, const Coordinates&);

inline void stall_for_precision(Index lost, Report& report) {
  report.status = Status::stalled;
  report.reason = text("single precision flips or collapses ", lost,
                       " triangles of the result; write OBJ or OFF to keep it");
}

/// Stops a job short if the output cannot hold its result.
inline void check_precision(const FileTask& task, Solution& solution, CountLost count = lost_in_file) {
  if (solution.report.status == Status::stalled || solution.report.status == Status::cancelled) return;
  if (const Index lost = count(task, solution.positions); lost > 0)
    stall_for_precision(lost, solution.report);
}

/// For a job whose limbs shrink to its `area_floor`. Where the output cannot hold the best result, it gets a
/// coarser one, and the job stops short.
template <class JobOptions>
Solution solve_for_precision(const FileTask& task, JobOptions options, CountLost count = lost_in_file) {
  const double roomy_floor = greater(options.area_floor, area_floor_for_floats);
  // Nobody expects doubles of these formats, so the best result for them is the best one in floats.
  if (writes_brain_format(task)) options.area_floor = roomy_floor;
  FileTask first_try = task;
  first_try.may_retry = options.area_floor != roomy_floor;
  Solution best = first_try.run(options);
  if (best.report.status == Status::cancelled || options.area_floor == roomy_floor) return best;
  const Index lost = count(task, best.positions);
  if (lost == 0) return best;
  options.area_floor = roomy_floor;
  Solution roomy = task.run(options);
  Report& report = roomy.report;
  report.seconds.setup += best.report.seconds.setup;
  report.seconds.steps += best.report.seconds.steps;
  if (report.status == Status::cancelled) return roomy;
  stall_for_precision(lost, report);
  if (count(task, roomy.positions) == 0) {
    report.reason += text(std::fixed, std::setprecision(4), ". One with no flips and distortion ",
                          report.distortion, " instead of ", best.report.distortion, " fits");
  }
  return roomy;
}

}  // namespace flo::detail
