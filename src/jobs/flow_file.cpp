#include "flo/detail/file_job/task.hpp"
#include "flo/flow.hpp"

namespace flo::detail {

Solution solve_file(const FileTask& task, FlowOptions options) {
  // A film must not jump.
  if (task.save_frame) options.sphere_map = false;
  return task.run(options);
}

}  // namespace flo::detail
