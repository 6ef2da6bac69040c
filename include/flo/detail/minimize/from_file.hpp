#pragma once

#include "flo/detail/file_job/task.hpp"
#include "flo/minimize_options.hpp"

namespace flo::detail {

template <>
struct FromFile<MinimizeOptions> {
  static Recipe recipe(const MinimizeOptions& options);
  static Solution solve(const FileTask& task, MinimizeOptions options);
};

template <>
struct FromFile<MinimizeFileOptions> {
  static Recipe recipe(const MinimizeFileOptions& options);
  static Solution solve(const FileTask& task, const MinimizeFileOptions& options);
};

}  // namespace flo::detail
