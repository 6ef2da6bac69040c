#pragma once

#include <vector>

#include "flo/types/mesh.hpp"
#include "flo/types/origin.hpp"
#include "flo/types/report.hpp"

namespace flo {

struct Result {
  /// In the input's vertex order, and always finite. If the job stopped short, the best mesh it reached.
  Positions positions;
  Report report;
  /// These two are empty unless the job has made new faces. The positions are then those of new vertices,
  /// each of which has an origin.
  Triangles triangles = {};
  std::vector<Origin> origins = {};
};

}  // namespace flo
