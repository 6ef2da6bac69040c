#pragma once

namespace flo::detail {

/// n masses, n x 3 normals and n mean curvatures.
struct VertexFigures {
  double* masses;
  double* normals;
  double* curvature;
};

}  // namespace flo::detail
