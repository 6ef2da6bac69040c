#pragma once

// A made-up folded surface, whose folds are known at every point of the sphere.

#include <Eigen/Geometry>
#include <cmath>
#include <vector>

#include "shapes.hpp"

namespace flo::test {

/// Smooth, of about unit variance, and without any symmetry.
inline double folds_at(const Eigen::Vector3d& p) {
  return std::sin(4 * p.x() + 1) * std::cos(3 * p.y() - p.z()) + std::sin(5 * p.z() + 2 * p.x() * p.y()) +
         0.7 * std::cos(7 * p.y() + 3 * p.x() + 2);
}

inline std::vector<double> folds_of(const Positions& sphere) {
  std::vector<double> values;
  for (const auto p : sphere.rowwise()) values.push_back(folds_at(p.normalized()));
  return values;
}

/// A twist and a shift of up to about `size` radians, and then a large rotation.
inline Positions warped(const Positions& sphere, double size) {
  Positions result = sphere;
  for (auto row : result.rowwise()) {
    Eigen::Vector3d p = Eigen::AngleAxisd(size * row.z(), Eigen::Vector3d::UnitZ()) * row.transpose();
    p.y() += 0.5 * size * std::sin(2 * p.x());
    row = Eigen::AngleAxisd(2.5, Eigen::Vector3d(1, -2, 2) / 3) * p.normalized();
  }
  return result;
}

/// An egg with a sulcus where the folds are positive.
inline Shape cortex(int level, double size = 70) {
  Shape shape = icosphere(level);
  for (auto p : shape.V.rowwise())
    p = size * (1 - 0.09 * folds_at(p)) * p.cwiseProduct(Eigen::RowVector3d(0.9, 1.15, 1));
  return shape;
}

/// By det[a, b, c], once the coordinates are floats.
inline int flips_in_floats(const Positions& sphere, const Triangles& F) {
  const Positions x = Eigen::Matrix<float, Eigen::Dynamic, 3>(sphere.cast<float>()).cast<double>();
  int flips = 0;
  for (const auto f : F.rowwise())
    flips += x.row(f[0]).dot((x.row(f[1]) - x.row(f[0])).cross(x.row(f[2]) - x.row(f[0]))) > 0 ? 0 : 1;
  return flips;
}

}  // namespace flo::test
