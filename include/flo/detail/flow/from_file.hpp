#pragma once

#include "flo/detail/file_job/task.hpp"
#include "flo/options.hpp"

namespace flo::detail {

template <>
struct FromFile<FlowOptions> {
  static Recipe recipe(const FlowOptions& options) {
    return {"flow",
            {{"steps", options.steps.value_or(-1)},
             {"tau", options.tau},
             {"price", options.price},
             {"sphere_map", options.sphere_map}}};
  }

  static Solution solve(const FileTask& task, FlowOptions options) {
    // A film must not jump.
    if (task.save_frame) options.sphere_map = false;
    if (task.interrupt) options.interrupt = task.interrupt;
    return task.run(options);
  }
};

}  // namespace flo::detail
