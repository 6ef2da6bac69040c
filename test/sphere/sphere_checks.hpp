#pragma once

// What a map to the sphere must be, worked out without the job's own code, and shapes that strain it.

#include <gtest/gtest.h>

#include <Eigen/Geometry>
#include <cmath>
#include <filesystem>
#include <vector>

#include "flo/compare.hpp"
#include "flo/types/result.hpp"
#include "support/builder.hpp"

namespace flo::test {

inline Comparison figures_of(const Shape& shape, const Result& result) {
  return compare(shape.V, result.positions, shape.F);
}

/// For a shape that faces outwards: unit vectors, one to one, centred, and lined up.
inline testing::AssertionResult is_sphere_map(const Shape& shape, const Result& result,
                                              Status status = Status::converged) {
  using Eigen::Vector3d;
  const Positions& x = result.positions;
  if (result.report.status != status)
    return testing::AssertionFailure() << "stopped: " << result.report.reason;
  if (!((x.rowwise().norm().array() - 1).abs() < 1e-15).all())
    return testing::AssertionFailure() << "not unit";
  double area = 0;
  double solid_angle = 0;
  Vector3d moment = Vector3d::Zero();
  Vector3d torque = Vector3d::Zero();
  for (const auto f : shape.F.rowwise()) {
    const Vector3d a = x.row(f[0]), b = x.row(f[1]), c = x.row(f[2]);
    const Vector3d p = shape.V.row(f[0]), q = shape.V.row(f[1]), r = shape.V.row(f[2]);
    const double det = a.dot((b - a).cross(c - a));
    if (!(det > 0)) return testing::AssertionFailure() << "face " << f << " has determinant " << det;
    solid_angle += 2 * std::atan2(det, 1 + a.dot(b) + b.dot(c) + c.dot(a));
    const double weight = (q - p).cross(r - p).norm();
    area += weight;
    moment += weight * (a + b + c) / 3;
    torque += weight * (a.cross(p) + b.cross(q) + c.cross(r)) / 3;
  }
  if (std::abs(solid_angle - 4 * detail::pi) > 1e-6)
    return testing::AssertionFailure() << "covers " << solid_angle;
  if (moment.norm() > 1e-9 * area) return testing::AssertionFailure() << "centre at " << moment.norm() / area;
  if (torque.norm() > 1e-6 * area * shape.V.cwiseAbs().maxCoeff())
    return testing::AssertionFailure() << "askew";
  return testing::AssertionSuccess();
}

/// By det[a, b, c] as written, which loses faces under 1e-16 to rounding.
inline int plain_flips(const Shape& shape, const Result& result) {
  const Positions& x = result.positions;
  int flips = 0;
  for (const auto f : shape.F.rowwise()) flips += x.row(f[0]).dot(x.row(f[1]).cross(x.row(f[2]))) > 0 ? 0 : 1;
  return flips;
}

/// Rings up the z axis, each `spacing` of its own radius below the next, between two poles.
template <class Radius>
Shape rings(int count, int around, Radius radius, double spacing) {
  Builder builder;
  double z = 0;
  for (int ring = 0; ring < count; z += spacing * radius(ring++)) {
    for (int k = 0; k < around; ++k) {
      const double angle = 2 * detail::pi * k / around;
      add_point(builder, {radius(ring) * std::cos(angle), radius(ring) * std::sin(angle), z});
    }
  }
  const Index bottom = add_point(builder, {0, 0, -spacing * radius(0)});
  const Index top = add_point(builder, {0, 0, z});
  for (Index k = 0; k < around; ++k) {
    const Index j = (k + 1) % around;
    builder.faces.push_back({{bottom, j, k}});
    builder.faces.push_back({{top, bottom - around + k, bottom - around + j}});
    for (Index row = 0; row + around < bottom; row += around) {
      add_quad(builder, row + k, row + j, row + around + j, row + around + k);
    }
  }
  return finished(builder);
}

/// A tetrahedron with a pyramid raised on one face after another. Odd picks take one of the newest faces,
/// and so grow limbs.
inline Shape stacked(const std::vector<int>& picks) {
  Builder builder{{{1, 1, 1}, {1, -1, -1}, {-1, 1, -1}, {-1, -1, 1}},
                  {{{0, 1, 2}}, {{0, 3, 1}}, {{0, 2, 3}}, {{1, 3, 2}}}};
  for (const int pick : picks) {
    const std::size_t size = builder.faces.size();
    const std::size_t f = pick % 2 == 0 ? pick / 2 % size : size - 1 - pick / 2 % 2;
    const detail::Face face = builder.faces[f];
    const Vec3 normal = area_vector(edges_of(builder.points.data(), face));
    const Vec3 middle =
        (1.0 / 3) * (builder.points[face[0]] + builder.points[face[1]] + builder.points[face[2]]);
    const Index apex = add_point(builder, middle + (0.05 + pick % 7 * 0.4) * normalized(normal));
    builder.faces[f] = {{face[0], face[1], apex}};
    builder.faces.push_back({{face[1], face[2], apex}});
    builder.faces.push_back({{face[2], face[0], apex}});
  }
  return finished(builder);
}

}  // namespace flo::test
