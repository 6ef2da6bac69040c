#pragma once

#include <Eigen/Geometry>
#include <cmath>
#include <random>

#include "flo/detail/operators/stages.hpp"
#include "support/back_ends.hpp"

namespace flo::test {

template <class BackEnd>
detail::Stages stages_of(const Shape& shape, const StageOptions& options = {}) {
  return detail::Stages(BackEnd::start(detail::BorrowedMesh(shape.V, shape.F).view(), options));
}

/// Seeded values from -1 to 1.
inline Eigen::MatrixXd noise(Eigen::Index rows, Eigen::Index columns = 1, unsigned seed = 1) {
  std::mt19937 random(seed);
  return Eigen::MatrixXd::NullaryExpr(rows, columns, [&] { return std::ldexp(random(), -31) - 1; });
}

/// A smooth function that no constraint of a shape about the unit sphere's size resembles.
inline Eigen::VectorXd waves(const Shape& shape) {
  return (3 * shape.V.col(0).array()).sin() * (2 * shape.V.col(1).array() + 0.5).sin();
}

/// Turned, scaled and then moved.
inline Shape placed(Shape shape, const Eigen::Quaterniond& turn, double scale,
                    const Eigen::RowVector3d& offset) {
  shape.V = (scale * shape.V * turn.toRotationMatrix().transpose()).rowwise() + offset;
  return shape;
}

/// Away from the working frame of the stages, so that a missing conversion shows.
inline Shape displaced(const Shape& shape) {
  return placed(shuffled(shape, 1), Eigen::Quaterniond(1, 2, 3, 4).normalized(), 2.5, {3, -1, 2});
}

template <class Actual, class Expected>
double relative_error(const Actual& actual, const Expected& expected) {
  return (actual - expected).norm() / expected.norm();
}

/// The root mean square over the surface.
inline double mean_size(const Eigen::VectorXd& values, const Eigen::VectorXd& masses) {
  return std::sqrt(masses.dot(values.cwiseAbs2()) / masses.sum());
}

}  // namespace flo::test
