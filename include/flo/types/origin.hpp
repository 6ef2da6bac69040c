#pragma once

#include "flo/types/view.hpp"

namespace flo {

/// A place on the input: one of its triangles, and the weights of that one's three corners.
struct Origin {
  Index triangle;
  double weights[3];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code
};

}  // namespace flo
