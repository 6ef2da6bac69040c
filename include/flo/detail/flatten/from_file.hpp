#pragma once

#include "flo/detail/file_job/task.hpp"
#include "flo/flatten_options.hpp"

namespace flo::detail {

template <>
struct FromFile<FlattenOptions> {
  static Recipe recipe(const FlattenOptions& options) {
    return {"flatten", {{"area", options.area}, {"uv", options.uv ? 1 : 0}}};
  }

  static Solution solve(const FileTask& task, const FlattenOptions& options);
};

}  // namespace flo::detail
