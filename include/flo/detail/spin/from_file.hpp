#pragma once

#include "flo/detail/file_job/task.hpp"
#include "flo/spin_options.hpp"

namespace flo::detail {

template <>
struct FromFile<SpinFileOptions> {
  static Recipe recipe(const SpinFileOptions& options);
  static Solution solve(const FileTask& task, const SpinFileOptions& options);
};

}  // namespace flo::detail
