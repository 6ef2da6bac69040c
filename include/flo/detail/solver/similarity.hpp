#pragma once

// The seven small motions that keep every angle: three translations, three rotations and a dilation. They are
// the unknowns of a node of the block multigrid.

#include <cmath>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/geometry/vec3.hpp"

namespace flo::detail {

inline constexpr int node_unknowns = 7;

/// As a motion about a node's centre, the translation t, rotation w and dilation s that move the point at r
/// by t + w x r + s r. As a load, the force, torque and virial that do work on those.
using NodeVector = Sums<node_unknowns>;

FLO_HD inline NodeVector node_vector(Vec3 linear, Vec3 angular, double radial) {
  return {{linear.x, linear.y, linear.z, angular.x, angular.y, angular.z, radial}};
}
FLO_HD inline Vec3 linear_part(const NodeVector& a) { return {a[0], a[1], a[2]}; }
FLO_HD inline Vec3 angular_part(const NodeVector& a) { return {a[3], a[4], a[5]}; }

FLO_HD inline void add_multiple(NodeVector& total, double factor, const NodeVector& a) {
  for (int k = 0; k < node_unknowns; ++k) total[k] += factor * a[k];
}

FLO_HD inline NodeVector operator*(double factor, NodeVector a) {
  for (int k = 0; k < node_unknowns; ++k) a[k] *= factor;
  return a;
}

FLO_HD inline double dot(const NodeVector& a, const NodeVector& b) {
  return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]) + (a[4] * b[4] + a[5] * b[5] + a[6] * b[6]);
}

/// How a motion moves the point at `arm` from its centre.
FLO_HD inline Vec3 move_at(const NodeVector& motion, Vec3 arm) {
  return linear_part(motion) + cross(angular_part(motion), arm) + motion[6] * arm;
}

/// The same motion, about the point at `arm` from its centre.
FLO_HD inline NodeVector motion_about(const NodeVector& motion, Vec3 arm) {
  return node_vector(move_at(motion, arm), angular_part(motion), motion[6]);
}

/// The load of a force that acts at `arm` from the centre. This is the transpose of `move_at`.
FLO_HD inline NodeVector load_of(Vec3 force, Vec3 arm) {
  return node_vector(force, cross(arm, force), dot(arm, force));
}

/// A load that acts about the point at `arm`, as seen from the centre. This is the transpose of
/// `motion_about`.
FLO_HD inline NodeVector load_from(const NodeVector& load, Vec3 arm) {
  const Vec3 force = linear_part(load);
  return node_vector(force, angular_part(load) + cross(arm, force), load[6] + dot(arm, force));
}

/// The loads on one node that the motions of another cause, by rows. It is held in double, since the
/// stiffness of a part that has shrunk must cancel when that part moves as a whole.
struct Block {
  NodeVector
      rows[node_unknowns];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code

  FLO_HD NodeVector& operator[](int row) { return rows[row]; }
  FLO_HD const NodeVector& operator[](int row) const { return rows[row]; }

  FLO_HD void add_outer_product(const NodeVector& left, const NodeVector& right) {
    for (int row = 0; row < node_unknowns; ++row) add_multiple(rows[row], left[row], right);
  }

  FLO_HD void add(double factor, const Block& other) {
    for (int row = 0; row < node_unknowns; ++row) add_multiple(rows[row], factor, other[row]);
  }

  [[nodiscard]] FLO_HD Block transposed() const {
    Block result;
    for (int row = 0; row < node_unknowns; ++row) {
      for (int column = 0; column < node_unknowns; ++column) result[row][column] = rows[column][row];
    }
    return result;
  }
};

FLO_HD inline NodeVector operator*(const Block& a, const NodeVector& v) {
  NodeVector product;
  for (int row = 0; row < node_unknowns; ++row) product[row] = dot(a[row], v);
  return product;
}

FLO_HD inline Block operator*(const Block& a, const Block& b) {
  Block product{};
  for (int row = 0; row < node_unknowns; ++row) {
    for (int k = 0; k < node_unknowns; ++k) add_multiple(product[row], a[row][k], b[k]);
  }
  return product;
}

/// A multiple of the inverse of a symmetric positive semidefinite block, by Gauss-Jordan sweeps. An unknown
/// that depends on the earlier ones gets a zero row and column.
FLO_HD inline Block inverse_of(const Block& block, double factor) {
  Block a = block;
  for (int k = 0; k < node_unknowns; ++k) {
    const double inverse = a[k][k] > 1e-9 * block[k][k] && a[k][k] > 0 ? 1 / a[k][k] : 0;
    NodeVector pivot_row = a[k];
    pivot_row[k] = -1;
    for (int i = 0; i < node_unknowns; ++i) a[i][k] = a[k][i] = 0;
    for (int i = 0; i < node_unknowns; ++i) add_multiple(a[i], -inverse * pivot_row[i], pivot_row);
  }
  Block result{};
  for (int i = 0; i < node_unknowns; ++i) add_multiple(result[i], -factor, a[i]);
  return result;
}

}  // namespace flo::detail
