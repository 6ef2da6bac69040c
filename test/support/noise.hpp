#pragma once

// Adds noise to a shape, and measures what is left of it.

#include <Eigen/Geometry>
#include <cmath>
#include <random>

#include "shapes.hpp"

namespace flo::test {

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

inline double mean_edge(const Shape& shape) {
  double total = 0;
  for (const auto face : shape.F.rowwise()) {
    for (int c = 0; c < 3; ++c) total += (shape.V.row(face[c]) - shape.V.row(face[(c + 1) % 3])).norm();
  }
  return total / static_cast<double>(shape.F.size());
}

/// Box and Muller's transform; std::normal_distribution differs between standard libraries.
inline double gaussian(std::mt19937& random) {
  const double radius = std::sqrt(-2 * std::log((static_cast<double>(random()) + 1) / 0x1p32));
  return radius * std::cos(full_turn * static_cast<double>(random()) / 0x1p32);
}

/// Gaussian noise along the normals, with a deviation of `level` mean edge lengths.
inline Shape with_noise(Shape shape, double level, unsigned seed = 0) {
  const double deviation = level * mean_edge(shape);
  const Positions normals = vertex_normals(shape.V, shape.F);
  std::mt19937 random(seed);
  for (Index i = 0; i < shape.V.rows(); ++i) shape.V.row(i) += deviation * gaussian(random) * normals.row(i);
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

/// The faces that look against the clean shape's.
inline int flips(const Shape& clean, const Positions& V) {
  int count = 0;
  for (Index f = 0; f < clean.F.rows(); ++f)
    count += face_normal(clean.V, clean.F, f).dot(face_normal(V, clean.F, f)) < 0 ? 1 : 0;
  return count;
}

}  // namespace flo::test
