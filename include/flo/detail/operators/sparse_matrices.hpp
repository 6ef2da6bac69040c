#pragma once

#include <Eigen/SparseCore>
#include <array>
#include <cstddef>
#include <limits>
#include <vector>

#include "flo/detail/operators/operators.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail {

/// Of the `width` values of each entry, takes the one in `lane`.
template <class Real = double>  // compiled only where used
Eigen::SparseMatrix<Real> scalar_matrix(const SparseEntries& entries, Index rows, Index columns,
                                        std::size_t width = 1, std::size_t lane = 0) {
  std::vector<Eigen::Triplet<Real>> triplets;
  triplets.reserve(entries.rows.size());
  for (std::size_t k = 0; k < entries.rows.size(); ++k) {
    triplets.emplace_back(entries.rows[k], entries.columns[k], entries.values[width * k + lane]);
  }
  Eigen::SparseMatrix<Real> matrix(rows, columns);
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  return matrix;
}

/// Each quaternion q becomes the 4 x 4 block that takes (x, y, z, w) of p to those of q p.
template <class Real = double>  // compiled only where used
Eigen::SparseMatrix<Real> quaternion_matrix(const SparseEntries& entries, Index rows, Index columns) {
  if (16 * entries.rows.size() > std::numeric_limits<int>::max()) {
    throw InputError("the mesh is too large: its Dirac matrix would have more than 2^31 entries");
  }
  constexpr std::array<int, 16> signs{1, -1, 1, 1, 1, 1, -1, 1, -1, 1, 1, 1, -1, -1, -1, 1};
  std::array<Eigen::SparseMatrix<Real>, 4> lanes;
  for (std::size_t lane = 0; lane < 4; ++lane)
    lanes[lane] = scalar_matrix<Real>(entries, rows, columns, 4, lane);
  const int* starts = lanes[0].outerIndexPtr();
  Eigen::SparseMatrix<Real> matrix(4 * rows, 4 * columns);
  matrix.reserve(16 * lanes[0].nonZeros());
  for (Index column = 0; column < 4 * columns; ++column) {
    matrix.startVec(column);
    const int b = column % 4;
    for (int k = starts[column / 4]; k < starts[column / 4 + 1]; ++k) {
      for (int a = 0; a < 4; ++a) {
        const double value = signs[4 * a + b] * lanes[3 - (a ^ b)].valuePtr()[k];
        if (value != 0) matrix.insertBack(4 * lanes[0].innerIndexPtr()[k] + a, column) = value;
      }
    }
  }
  matrix.finalize();
  return matrix;
}

}  // namespace flo::detail
