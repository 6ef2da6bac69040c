#pragma once

#include <cmath>
#include <utility>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

/// Diagonalizes a small symmetric matrix in place, on the host or a GPU, by cyclic Jacobi rotations (Golub
/// and Van Loan, "Matrix Computations", 2013, section 8.5). Row k of `vectors` gets the eigenvector of entry
/// k.
FLO_HD inline void diagonalize(int size, double* a, double* vectors) {
  constexpr int most_sweeps = 30;
  double total = 0;
  for (int cell = 0; cell < size * size; ++cell) {
    vectors[cell] = cell % (size + 1) == 0 ? 1 : 0;
    total = greater(total, std::fabs(a[cell]));
  }
  bool has_turned = true;
  for (int sweep = 0; has_turned && sweep < most_sweeps; ++sweep) {
    has_turned = false;
    for (int p = 0; p < size; ++p) {
      for (int q = p + 1; q < size; ++q) {
        if (!(std::fabs(a[p * size + q]) > 1e-15 * total)) continue;
        has_turned = true;
        const double cotangent = (a[q * size + q] - a[p * size + p]) / (2 * a[p * size + q]);
        const double tangent =
            (cotangent < 0 ? -1 : 1) / (std::fabs(cotangent) + std::sqrt(1 + cotangent * cotangent));
        const double cosine = 1 / std::sqrt(1 + tangent * tangent);
        const auto turn = [&](double& first, double& second) {
          const double old = first;
          first = cosine * (old - tangent * second);
          second = cosine * (second + tangent * old);
        };
        for (int k = 0; k < size; ++k) turn(a[k * size + p], a[k * size + q]);
        for (int k = 0; k < size; ++k) turn(a[p * size + k], a[q * size + k]);
        for (int k = 0; k < size; ++k) turn(vectors[p * size + k], vectors[q * size + k]);
      }
    }
  }
}

struct Eigenpairs3 {
  Triple<double> values;
  Triple<Vec3> vectors;
};

/// Of the matrix's symmetric part, in no order.
FLO_HD inline Eigenpairs3 eigenpairs(const Triple<Vec3>& matrix) {
  Sums<9> a;
  Sums<9> vectors;
  for (int k = 0; k < 9; ++k)
    a[k] = 0.5 * (dot(matrix[k / 3], unit_vector(k % 3)) + dot(matrix[k % 3], unit_vector(k / 3)));
  diagonalize(3, a.item, vectors.item);
  Eigenpairs3 result{};
  for (int k = 0; k < 3; ++k) {
    result.values[k] = a[4 * k];
    result.vectors[k] = {vectors[3 * k], vectors[3 * k + 1], vectors[3 * k + 2]};
  }
  return result;
}

inline Eigenpairs3 ascending(Eigenpairs3 pairs) {
  for (const int k : {0, 1, 0}) {
    if (pairs.values[k] <= pairs.values[k + 1]) continue;
    std::swap(pairs.values[k], pairs.values[k + 1]);
    std::swap(pairs.vectors[k], pairs.vectors[k + 1]);
  }
  return pairs;
}

}  // namespace flo::detail
