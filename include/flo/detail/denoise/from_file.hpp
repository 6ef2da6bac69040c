#pragma once

#include "flo/denoise_options.hpp"
#include "flo/detail/file_job/task.hpp"

namespace flo::detail {

template <>
struct FromFile<DenoiseOptions> : PlainSolve {
  static Recipe recipe(const DenoiseOptions& options) {
    return {"denoise", {{"strength", options.strength}, {"keep_apart", options.keep_apart ? 1 : 0}}};
  }
};

}  // namespace flo::detail
