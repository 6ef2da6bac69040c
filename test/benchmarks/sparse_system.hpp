#pragma once

#include <vector>

namespace flo::bench {

/// Positive definite, in compressed rows.
struct SparseSystem {
  std::vector<int> offsets;
  std::vector<int> columns;
  std::vector<float> values;
  std::vector<float> right_side;
};

struct SparseSolution {
  std::vector<float> x;
  /// Of the iterations alone.
  double seconds;
};

/// Null in a build without CUDA.
inline SparseSolution (*solve_by_cusparse)(const SparseSystem&, int iterations) = nullptr;

}  // namespace flo::bench
