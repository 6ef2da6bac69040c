#pragma once

#include "flo/detail/geometry/vec3.hpp"

namespace flo::detail {

/// Compressed rows. As a Laplacian it holds only the edge weights: (A x)_i = sum of values[k] (x_i - x_j).
/// Working on differences keeps constants exactly in the kernel, and lets floats resolve fine meshes.
struct Rows {
  Index count;
  Index entries;
  const Index* offsets;
  const Index* columns;
  const float* values;
};

/// Row i of L x, in double.
template <class T>
FLO_HD Vector3<T> laplacian_at(const Rows& a, const Vector3<T>* x, Index i) {
  Vector3<T> total{};
  for (Index k = a.offsets[i], end = a.offsets[i + 1]; k < end; ++k)
    total += a.values[k] * (x[i] - x[a.columns[k]]);
  return total;
}

}  // namespace flo::detail
