#pragma once

#include "flo/detail/file_job/task.hpp"
#include "flo/fair_options.hpp"

namespace flo::detail {

template <>
struct FromFile<FairOptions> : PlainSolve {
  static Recipe recipe(const FairOptions& options) {
    const Recipe::Setting size{options.length ? "length" : "radius", options.length.value_or(options.radius)};
    return options.keep_apart ? Recipe("fair", {size, {"keep_apart", 1}}) : Recipe("fair", {size});
  }
};

}  // namespace flo::detail
