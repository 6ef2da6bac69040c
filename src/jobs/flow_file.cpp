#include "file_job/precision.hpp"
#include "flo/flow.hpp"

namespace flo::detail {

Solution solve_file(const FileTask& task, FlowOptions options) {
  // A film must not jump.
  if (task.save_frame) options.sphere_map = false;
  return solve_for_precision(task, std::move(options));
}

}  // namespace flo::detail
