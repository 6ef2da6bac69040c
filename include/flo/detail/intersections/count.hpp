#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "flo/detail/intersections/finder.hpp"
#include "flo/detail/mesh/host_mesh.hpp"
#include "flo/detail/mesh/magnitude.hpp"
#include "flo/types/report.hpp"

namespace flo::detail {

inline void count_intersections(const HostMesh& result, int threads, Report& report) {
  const std::vector<std::uint8_t> marks = intersecting_faces(
      result.faces, scaled_down(result.view().positions, magnitude(result.view())), threads);
  const auto count = std::count(marks.begin(), marks.end(), 1);
  report.figures["self_intersections"] = static_cast<double>(count);
  if (count > 0) {
    report.warnings.push_back("the result intersects itself in " + std::to_string(count) +
                              " triangles; nothing keeps a membrane from passing through itself");
  }
}

}  // namespace flo::detail
