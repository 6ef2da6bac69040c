// Figures of a new mesh that share no code with the remesher.
#pragma once

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <functional>

#include "flo/flo.hpp"
#include "support/parts.hpp"

namespace flo::test {

inline Shape shape_of(const Result& result) { return {result.positions, result.triangles}; }

inline Eigen::RowVector3d corner_of(const Shape& shape, Index face, int c) {
  return shape.V.row(shape.F(face, c % 3));
}

inline Eigen::RowVector3d face_vector(const Shape& shape, Index f) {
  return (corner_of(shape, f, 1) - corner_of(shape, f, 0))
             .cross(corner_of(shape, f, 2) - corner_of(shape, f, 0)) /
         2;
}

inline Eigen::RowVector3d face_centre(const Shape& shape, Index f) {
  return (corner_of(shape, f, 0) + corner_of(shape, f, 1) + corner_of(shape, f, 2)) / 3;
}

inline double least_degrees(const Shape& shape) {
  double largest = -1;
  for (Index f = 0; f < shape.F.rows(); ++f) {
    for (int c = 0; c < 3; ++c) {
      const Eigen::RowVector3d p = corner_of(shape, f, c);
      largest = std::max(
          largest,
          (corner_of(shape, f, c + 1) - p).normalized().dot((corner_of(shape, f, c + 2) - p).normalized()));
    }
  }
  return std::acos(largest) * 360 / full_turn;
}

inline double enclosed_by(const Shape& shape) {
  double volume = 0;
  for (Index f = 0; f < shape.F.rows(); ++f) volume += face_vector(shape, f).dot(corner_of(shape, f, 0)) / 3;
  return volume;
}

inline Eigen::RowVector3d place_of(const Shape& input, const Origin& origin) {
  Eigen::RowVector3d p = Eigen::RowVector3d::Zero();
  for (int c = 0; c < 3; ++c) p += origin.weights[c] * corner_of(input, origin.triangle, c);
  return p;
}

inline Shape without_faces(const Shape& shape, const std::function<bool(Index)>& is_cut) {
  Shape rest{shape.V, Triangles(shape.F.rows(), 3)};
  Index count = 0;
  for (Index f = 0; f < shape.F.rows(); ++f) {
    if (!is_cut(f)) rest.F.row(count++) = shape.F.row(f);
  }
  rest.F.conservativeResize(count, 3);
  return rest;
}

inline bool has_row(const Positions& rows, const Eigen::RowVector3d& p) {
  return (rows.rowwise() - p).rowwise().squaredNorm().minCoeff() == 0;
}

}  // namespace flo::test
