#pragma once

#include "flo/detail/file_job/task.hpp"
#include "flo/inflate_options.hpp"

namespace flo::detail {

template <>
struct FromFile<InflateOptions> {
  static Recipe recipe(const InflateOptions& options) {
    return {"inflate", {{"length", options.length.value_or(-1)}}};
  }
  static Solution solve(const FileTask& task, const InflateOptions& options);
};

template <>
struct FromFile<InflateFileOptions> {
  static Recipe recipe(const InflateFileOptions& options);
  static Solution solve(const FileTask& task, const InflateFileOptions& options);
};

}  // namespace flo::detail
