#pragma once

// Inputs and measures for the tests of `fair`.

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <vector>

#include "flo/compare.hpp"
#include "flo/fair.hpp"
#include "support/back_ends.hpp"
#include "support/noise.hpp"

namespace flo::test::fairing {

template <class BackEnd>
Result faired(const Shape& shape, double radius, const Held& held = {}) {
  return run_on<BackEnd>(shape, FairOptions{{}, radius, held});
}

inline Shape noisy(const Shape& shape, unsigned seed = 0) { return with_noise(shape, 0.2, seed); }

/// The largest angle in degrees between a face and the normal of one of its corners.
inline double sharpest_bend(const Positions& V, const Triangles& F) {
  const Positions normals = vertex_normals(V, F);
  double sharpest = 0;
  for (Index f = 0; f < F.rows(); ++f) {
    for (const Index vertex : F.row(f)) {
      sharpest = std::max(sharpest, degrees_between(face_normal(V, F, f), normals.row(vertex)));
    }
  }
  return sharpest;
}

/// Rows of equilateral triangles with edges of 1, centred on the origin and lifted by height(x, y).
template <class Height>
Shape sheet(int columns, int rows, Height height) {
  Shape shape{Positions(columns * rows, 3), Triangles(2 * (columns - 1) * (rows - 1), 3)};
  Index f = 0;
  for (Index i = 0; i < columns * rows; ++i) {
    const int row = i / columns;
    const int shift = row % 2;
    const double x = i % columns + 0.5 * (shift - columns + 1);
    const double y = std::sqrt(0.75) * (row - 0.5 * (rows - 1));
    shape.V.row(i) << x, y, height(x, y);
    if (i % columns == columns - 1 || row == rows - 1) continue;
    shape.F.row(f++) << i, i + 1, i + columns + shift;
    shape.F.row(f++) << i + 1 - shift, i + columns + 1, i + columns;
  }
  return shape;
}

template <class Predicate>
std::vector<Index> vertices_where(const Shape& shape, Predicate is_chosen) {
  std::vector<Index> chosen;
  for (Index i = 0; i < shape.V.rows(); ++i) {
    if (is_chosen(Eigen::RowVector3d(shape.V.row(i)))) chosen.push_back(i);
  }
  return chosen;
}

inline double largest_move(const Positions& a, const Positions& b) {
  return (a - b).rowwise().norm().maxCoeff();
}

}  // namespace flo::test::fairing
