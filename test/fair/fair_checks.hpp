#pragma once

// Inputs and measures for the tests of `fair`.

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "flo/compare.hpp"
#include "flo/fair.hpp"
#include "support/back_ends.hpp"

namespace flo::test::fairing {

inline constexpr double full_turn = 6.283185307179586;

template <class BackEnd>
Result faired(const Shape& shape, double radius, const Held& held = {}) {
  return run_on<BackEnd>(shape, FairOptions{{}, radius, held});
}

/// Twice as long as the face's area.
inline Eigen::RowVector3d face_normal(const Positions& V, const Triangles& F, Index f) {
  const Eigen::RowVector3d side = V.row(F(f, 1)) - V.row(F(f, 0));
  return side.cross(V.row(F(f, 2)) - V.row(F(f, 0)));
}

inline Positions vertex_normals(const Positions& V, const Triangles& F) {
  Positions normals = Positions::Zero(V.rows(), 3);
  for (Index f = 0; f < F.rows(); ++f) {
    for (const Index vertex : F.row(f)) normals.row(vertex) += face_normal(V, F, f);
  }
  for (auto normal : normals.rowwise()) normal.normalize();
  return normals;
}

inline double degrees_between(const Eigen::RowVector3d& a, const Eigen::RowVector3d& b) {
  return std::atan2(a.cross(b).norm(), a.dot(b)) * 360 / full_turn;
}

/// With Gaussian noise along the normals, of 0.2 mean edge lengths.
inline Shape noisy(Shape shape, unsigned seed = 0) {
  double edges = 0;
  for (const auto face : shape.F.rowwise()) {
    for (int c = 0; c < 3; ++c) edges += (shape.V.row(face[c]) - shape.V.row(face[(c + 1) % 3])).norm();
  }
  std::mt19937 random(seed);
  std::normal_distribution<double> height(0, 0.2 * edges / static_cast<double>(shape.F.size()));
  const Positions normals = vertex_normals(shape.V, shape.F);
  for (Index i = 0; i < shape.V.rows(); ++i) shape.V.row(i) += height(random) * normals.row(i);
  return shape;
}

/// In degrees, averaged by the clean shape's area.
inline double normal_error(const Shape& clean, const Positions& V) {
  double total = 0;
  double area = 0;
  for (Index f = 0; f < clean.F.rows(); ++f) {
    const Eigen::RowVector3d normal = face_normal(clean.V, clean.F, f);
    total += normal.norm() * degrees_between(normal, face_normal(V, clean.F, f));
    area += normal.norm();
  }
  return total / area;
}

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
