#pragma once

// The kinds of noise that scanners have.

#include <cmath>
#include <random>
#include <utility>

#include "support/noise.hpp"

namespace flo::test {

/// Gaussian values of deviation 1, which neighbours share more with each pass.
inline Eigen::VectorXd shared_noise(const Shape& shape, int passes, unsigned seed) {
  std::mt19937 random(seed);
  Eigen::VectorXd values = Eigen::VectorXd::NullaryExpr(shape.V.rows(), [&] { return gaussian(random); });
  for (int pass = 0; pass < passes; ++pass) {
    Eigen::VectorXd totals = Eigen::VectorXd::Zero(values.size());
    Eigen::VectorXd counts = totals;
    for (Index k = 0; k < shape.F.size(); ++k) {
      totals[shape.F(k / 3, k % 3)] += values[shape.F(k / 3, (k + 1) % 3)];
      ++counts[shape.F(k / 3, k % 3)];
    }
    values = (values + totals.cwiseQuotient(counts)) / 2;
  }
  return values * (std::sqrt(static_cast<double>(values.size())) / values.norm());
}

/// By that many mean edge lengths along the normals.
inline Shape raised(Shape shape, const Eigen::VectorXd& heights) {
  shape.V += mean_edge(shape) * heights.asDiagonal() * vertex_normals(shape.V, shape.F);
  return shape;
}

inline Shape in_steps(Shape shape, double edges) {
  const Eigen::RowVector3d ray = Eigen::RowVector3d(2, 3, 6) / 7;
  const double step = edges * mean_edge(shape);
  for (auto p : shape.V.rowwise()) p += (std::round(p.dot(ray) / step) * step - p.dot(ray)) * ray;
  return shape;
}

/// What a camera at the origin sees of a slanting roof with a mound on it, from 2 to 4 away.
inline Shape depth_frame(Index side) {
  Shape frame{Positions(side * side, 3), Triangles(2 * (side - 1) * (side - 1), 3)};
  Index f = 0;
  for (Index row = 0; row < side; ++row) {
    for (Index column = 0; column < side; ++column) {
      const Index i = row * side + column;
      const Eigen::RowVector3d ray(1.0 * column / side - 0.5, 1.0 * row / side - 0.5, 1);
      const double mound = std::exp(-60 * (ray - Eigen::RowVector3d(0.2, 0, 1)).squaredNorm());
      frame.V.row(i) = ray / (0.4 + 0.15 * ray.y() - 0.2 * std::abs(ray.x() + 0.15) + 0.04 * mound);
      if (row == 0 || column == 0) continue;
      frame.F.middleRows<2>(f) << i, i - side, i - 1, i - 1, i - side, i - side - 1;
      f += 2;
    }
  }
  return frame;
}

/// The camera measures disparity, with an error that neighbours share, and rounds it. The noise then lies
/// along the rays, and grows with the square of the distance. Both sizes are in edges at a distance of 2.5.
inline Shape as_measured(Shape frame, double deviation, double step) {
  const Eigen::VectorXd errors = shared_noise(frame, 4, 1);
  const double unit = mean_edge(frame) / (2.5 * 2.5);
  for (Index i = 0; i < frame.V.rows(); ++i) {
    const double disparity = 1 / frame.V(i, 2) + deviation * unit * errors[i];
    frame.V.row(i) /= frame.V(i, 2) * std::round(disparity / (step * unit)) * step * unit;
  }
  return frame;
}

}  // namespace flo::test
