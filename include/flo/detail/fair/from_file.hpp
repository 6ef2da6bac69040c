#pragma once

#include "flo/detail/file_job/task.hpp"
#include "flo/fair_options.hpp"

namespace flo::detail {

template <>
struct FromFile<FairOptions> : PlainSolve {
  static Recipe recipe(const FairOptions& options) { return {"fair", {{"radius", options.radius}}}; }
};

}  // namespace flo::detail
