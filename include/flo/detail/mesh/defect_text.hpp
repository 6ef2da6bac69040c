#pragma once

#include <string>
#include <vector>

#include "flo/types/defects.hpp"

namespace flo::detail {

/// Such as "the mesh has 14 slivers and 1 coincident vertex"; empty if there is no defect.
inline std::string defect_warning(const std::vector<Defect>& defects) {
  std::string text;
  for (const Defect& defect : defects) {
    const char* separator = &defect == &defects.back() ? " and " : ", ";
    text += (text.empty() ? "the mesh has " : separator) + describe(defect);
  }
  return text;
}

}  // namespace flo::detail
