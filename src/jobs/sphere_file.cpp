#include "flo/sphere.hpp"
#include "stored_sphere.hpp"

namespace flo::detail {

Solution solve_file(const FileTask& task, SphereOptions options) {
  Solution solution = solve_for_precision(task, std::move(options), lost_on_sphere);
  if (writes_brain_format(task)) solution.positions *= brain_radius;
  check_precision(task, solution, lost_on_sphere);
  return solution;
}

}  // namespace flo::detail
