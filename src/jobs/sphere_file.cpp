#include <iomanip>

#include "flo/sphere.hpp"
#include "message.hpp"
#include "stored_sphere.hpp"

namespace flo::detail {

Solution solve_file(const FileTask& task, SphereOptions options) {
  // Nobody expects doubles of these formats, so the best map for them is the best one in floats.
  if (writes_brain_format(task)) {
    options.area_floor = greater(options.area_floor, area_floor_for_floats);
    Solution solution = task.run(options);
    solution.positions *= brain_radius;
    check_stored(task, solution);
    return solution;
  }
  Solution best = task.run(options);
  const Index lost = best.report.status == Status::cancelled ? 0 : lost_in_file(task, best.positions);
  if (lost == 0) return best;
  options.area_floor = greater(options.area_floor, area_floor_for_floats);
  Solution roomy = task.run(options);
  Report& report = roomy.report;
  report.seconds.setup += best.report.seconds.setup;
  report.seconds.steps += best.report.seconds.steps;
  if (report.status == Status::cancelled) return roomy;
  report.status = Status::stalled;
  report.reason = loss_text(lost);
  if (lost_in_file(task, roomy.positions) == 0) {
    report.reason += text(std::fixed, std::setprecision(4), ". A map with no flips and distortion ",
                          report.distortion, " instead of ", best.report.distortion, " fits");
  }
  return roomy;
}

}  // namespace flo::detail
