#pragma once

#include "flo/terms/elements.hpp"

namespace flo::bench {

/// Each unit that includes this has its own, and nvcc's also runs on a GPU.
static terms::Elements area_as_a_lambda() {  // NOLINT(misc-definitions-in-headers)
  return terms::over_faces(FLO_LAMBDA((const auto& face) { return face.area; }));
}

/// Null in a build without CUDA.
inline terms::Elements (*area_on_cuda)() = nullptr;

}  // namespace flo::bench
