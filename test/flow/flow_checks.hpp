#pragma once

#include <gtest/gtest.h>

#include <Eigen/Geometry>
#include <cmath>
#include <cstring>

#include "flo/compare.hpp"
#include "flo/types/options.hpp"
#include "support/back_ends.hpp"

namespace flo::test::flows {

struct Flowed : Result {
  Comparison figures;
};

/// Flows a shape, and checks what holds for every mesh: a finite result whose energy is no higher, and is the
/// one reported.
template <class BackEnd>
Flowed flowed(const Shape& shape, const FlowOptions& options = {}) {
  Flowed flow{run_on<BackEnd>(shape, options), {}};
  EXPECT_TRUE(flow.positions.allFinite());
  flow.figures = compare(shape.V, flow.positions, shape.F);
  EXPECT_LE(flow.figures.energy, flow.figures.energy_before + 1e-9);
  const StepsByMethod& by_method = flow.report.steps_by_method;
  EXPECT_EQ(by_method.spin + by_method.descent + by_method.sphere_map, flow.report.steps);
  EXPECT_NEAR(flow.report.energy, flow.figures.energy, 1e-4 * (1 + flow.figures.energy));
  EXPECT_NE(flow.report.status, Status::running);
  EXPECT_EQ(flow.report.reason.empty(), flow.report.status != Status::stalled);
  return flow;
}

inline double cost(const Comparison& figures) { return figures.energy + 5 * (figures.distortion - 1); }

inline void expect_sphere(const Flowed& flow) {
  EXPECT_TRUE(flow.report.converged()) << flow.report.reason;
  EXPECT_LE(flow.figures.off_sphere, 0.01);
  EXPECT_EQ(flow.figures.facing_centre, 0);
}

inline FlowOptions for_steps(int steps) {
  FlowOptions options;
  options.steps = steps;
  return options;
}

inline double farthest(const Positions& a, const Positions& b) { return (a - b).rowwise().norm().maxCoeff(); }

inline bool same_bits(const Positions& a, const Positions& b, Index vertex) {
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): bits are meant
  return std::memcmp(a.row(vertex).data(), b.row(vertex).data(), 3 * sizeof(double)) == 0;
}

inline Eigen::RowVector3d area_normal(const Positions& V, const Triangles& F, Eigen::Index f) {
  return (V.row(F(f, 1)) - V.row(F(f, 0))).cross(V.row(F(f, 2)) - V.row(F(f, 0))) / 2;
}

/// The centre of the surface, then its area.
inline Eigen::RowVector4d centre_and_area(const Positions& V, const Triangles& F) {
  Eigen::RowVector4d total = Eigen::RowVector4d::Zero();
  for (Eigen::Index f = 0; f < F.rows(); ++f) {
    const double area = area_normal(V, F, f).norm();
    total.head<3>() += area * (V.row(F(f, 0)) + V.row(F(f, 1)) + V.row(F(f, 2))) / 3;
    total[3] += area;
  }
  total.head<3>() /= total[3];
  return total;
}

}  // namespace flo::test::flows
