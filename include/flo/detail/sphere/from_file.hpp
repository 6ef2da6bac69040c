#pragma once

#include "flo/detail/file_job/task.hpp"
#include "flo/sphere_options.hpp"

namespace flo::detail {

template <>
struct FromFile<SphereOptions> {
  static Recipe recipe(const SphereOptions& options) {
    const Recipe::Setting floor{"area_floor", options.area_floor};
    return options.area == 0 ? Recipe("sphere", {floor}) : Recipe("sphere", {floor, {"area", options.area}});
  }

  /// Where the output cannot hold the best map, gives it the best that it can hold, and stops short.
  static Solution solve(const FileTask& task, SphereOptions options);
};

}  // namespace flo::detail
