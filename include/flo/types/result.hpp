#pragma once

#include "flo/types/mesh.hpp"
#include "flo/types/report.hpp"

namespace flo {

struct Result {
  /// In the input's vertex order, and always finite. If the job stopped short, the best mesh it reached.
  Positions positions;
  Report report;
};

}  // namespace flo
