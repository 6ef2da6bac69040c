#pragma once

#include "flo/detail/file_job/task.hpp"
#include "flo/register_options.hpp"

namespace flo::detail {

template <>
struct FromFile<RegisterFileOptions> {
  static Recipe recipe(const RegisterFileOptions& options);
  static Solution solve(const FileTask& task, const RegisterFileOptions& options);
};

}  // namespace flo::detail
