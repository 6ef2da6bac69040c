#include <cmath>
#include <vector>

#include "flo/flatten.hpp"

#include <Eigen/Geometry>

#include "flo/compare.hpp"
#include "flo/inspect.hpp"
#include "io/folder.hpp"
#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Flatten);

/// The triangles whose centres pass the test.
template <class Keeps>
Shape cut(Shape shape, Keeps keeps) {
  Index count = 0;
  const Triangles all = shape.F;
  for (const auto f : all.rowwise()) {
    if (keeps((shape.V.row(f[0]) + shape.V.row(f[1]) + shape.V.row(f[2])) / 3)) shape.F.row(count++) = f;
  }
  shape.F.conservativeResize(count, 3);
  return shape;
}

Shape bowl(int level) {
  return cut(icosphere(level), [](const Eigen::RowVector3d& p) { return p.z() < 0.2; });
}

template <class BackEnd>
Comparison flattened(const Shape& shape, double area = 0) {
  const Result result = run_on<BackEnd>(shape, FlattenOptions{{}, area});
  const Positions& x = result.positions;
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  EXPECT_TRUE(x.col(2).isZero(0));
  int flips = 0;
  for (const auto f : shape.F.rowwise())
    flips += (x.row(f[1]) - x.row(f[0])).cross(x.row(f[2]) - x.row(f[0])).z() > 0 ? 0 : 1;
  EXPECT_EQ(flips, 0);
  EXPECT_EQ(inspect(x, shape.F).self_intersections, 0);
  const Comparison figures = compare(shape.V, x, shape.F);
  EXPECT_NEAR(figures.area_ratio, 1, 1e-9);
  return figures;
}

TYPED_TEST(Flatten, UnrollsADevelopableSurfaceExactly) {
  Shape shape = bumpy_disk(10, 0);
  for (auto p : shape.V.rowwise()) p << std::sin(2 * p.x()) / 2, p.y(), std::cos(2 * p.x()) / 2;
  const Comparison figures = flattened<TypeParam>(shape);
  EXPECT_LT(figures.distortion, 1.005);
  EXPECT_LT(figures.area_distortion, 0.01);
}

TYPED_TEST(Flatten, BecomesConformalUnderRefinementAndTradesThatForAreas) {
  const Comparison coarse = flattened<TypeParam>(bowl(3));
  const Comparison fine = flattened<TypeParam>(bowl(4));
  EXPECT_LT(fine.distortion - 1, 0.65 * (coarse.distortion - 1));
  EXPECT_LT(flattened<TypeParam>(bowl(3), 1).area_distortion, 0.3 * coarse.area_distortion);
}

TYPED_TEST(Flatten, StartsSoNearAConformalMapThatRefinementCostsNoIterations) {
  for (const int rings : {20, 60}) {
    const Report report = run_on<TypeParam>(bumpy_disk(rings, 0.1), FlattenOptions()).report;
    EXPECT_LE(report.named_iterations.at("descent"), 12) << rings;
  }
}

TYPED_TEST(Flatten, TakesHolesAndLongLimbs) {
  const Shape holed = cut(bowl(3), [](const Eigen::RowVector3d& p) { return p.z() > -0.9 && p.x() < 0.95; });
  EXPECT_LT(flattened<TypeParam>(holed).distortion, 1.06);
  flattened<TypeParam>(cut(tube(60, 8), [](const Eigen::RowVector3d& p) { return p.z() < 25; }));
}

TYPED_TEST(Flatten, PacksChartsApartInTheUnitSquare) {
  Shape shape = bowl(2);
  for (int k = 1; k < 7; ++k) shape = joined(shape, {0.3 * k * bumpy_disk(3).V, bumpy_disk(3).F});
  const Result result = run_on<TypeParam>(shape, FlattenOptions{{}, 0, true});
  EXPECT_EQ(result.positions, shape.V);
  const std::vector<double>& uvs = result.report.arrays.at(0).values;
  Positions flat = Positions::Zero(shape.V.rows(), 3);
  for (Index corner = 0; corner < shape.F.size(); ++corner)
    flat.row(shape.F(corner / 3, corner % 3)) << uvs[2 * corner], uvs[2 * corner + 1], 0;
  EXPECT_EQ(flat.minCoeff(), 0);
  EXPECT_NEAR(flat.maxCoeff(), 1, 1e-12);
  const MeshInfo info = inspect(flat, shape.F);
  EXPECT_EQ(info.self_intersections, 0);
  EXPECT_GT(info.area, 0.5);
}

TYPED_TEST(Flatten, KeepsARampOfMoreThanOneTurnFromOverlapping) {
  Shape ramp{Positions(80, 3), Triangles(78, 3)};
  for (Index k = 0; k < 40; ++k) {
    for (const Index side : {0, 1})
      ramp.V.row(2 * k + side) << (2 + side) * std::cos(0.2 * k), (2 + side) * std::sin(0.2 * k), 0.01 * k;
    if (k > 0)
      ramp.F.middleRows(2 * k - 2, 2) << 2 * k - 2, 2 * k - 1, 2 * k + 1, 2 * k - 2, 2 * k + 1, 2 * k;
  }
  EXPECT_LT(flattened<TypeParam>(ramp).distortion, 1.05);
}

TYPED_TEST(Flatten, KeepsTheRimOfAHoleInASaddleFromOverlapping) {
  Shape ruff = cut(bumpy_disk(14, 0), [](const Eigen::RowVector3d& p) { return p.norm() > 0.3; });
  for (auto p : ruff.V.rowwise()) p.z() = 0.25 * (1.1 - p.norm()) * std::sin(5 * std::atan2(p.y(), p.x()));
  EXPECT_LT(flattened<TypeParam>(ruff, 1).distortion, 1.6);
}

TYPED_TEST(Flatten, UnrollsAWallOfSliversExactly) {
  for (const Index count : {64, 256, 4000}) {
    Shape wall{Positions(2 * count, 3), Triangles(2 * count - 2, 3)};
    for (Index k = 0; k < count; ++k) {
      const double angle = 5.0 * k / count;
      for (const Index side : {0, 1})
        wall.V.row(2 * k + side) << (2 + side) * std::cos(angle), (2 + side) * std::sin(angle), 5 * side;
      if (k > 0)
        wall.F.middleRows(2 * k - 2, 2) << 2 * k - 2, 2 * k - 1, 2 * k + 1, 2 * k - 2, 2 * k + 1, 2 * k;
    }
    const Comparison figures = flattened<TypeParam>(wall);
    EXPECT_LT(figures.distortion, 1.001);
    EXPECT_LT(figures.area_distortion, 0.001);
  }
}

TYPED_TEST(Flatten, SaysWhereATextureNeedsACut) {
  const FlattenOptions options{{}, {}, true};
  EXPECT_TRUE(run_on<TypeParam>(bowl(3), options).report.converged());
  const Shape sock = cut(tube(20, 8), [](const Eigen::RowVector3d& p) { return p.z() < 8; });
  const Report report = run_on<TypeParam>(sock, options).report;
  EXPECT_EQ(report.status, Status::stalled);
  EXPECT_TRUE(mentions(report.reason, "cut it from its boundary to vertex"));
}

TYPED_TEST(Flatten, PutsAnUnusedVertexAtTheOriginAndNamesOneThatIsNotFinite) {
  Shape shape = bumpy_disk(4);
  const Positions plain = run_on<TypeParam>(shape, FlattenOptions{}).positions;
  shape.V.conservativeResize(plain.rows() + 1, 3);
  shape.V.row(plain.rows()) << 1e9, 2, 3;
  const Positions flat = run_on<TypeParam>(shape, FlattenOptions{}).positions;
  EXPECT_TRUE(flat.topRows(plain.rows()).isApprox(plain, 1e-4));
  EXPECT_TRUE(flat.bottomRows(1).isZero(0));
  shape.V(7, 1) = NAN;
  EXPECT_TRUE(
      mentions(message_of<InputError>([&] { run_on<TypeParam>(shape, FlattenOptions{}); }), "vertex 7"));
}

TYPED_TEST(Flatten, RefusesOtherTopologyWithItsGenus) {
  const auto refusal = [](const Shape& shape) {
    return message_of<InputError>([&] { run_on<TypeParam>(shape, FlattenOptions{}); });
  };
  EXPECT_TRUE(mentions(refusal(icosphere(1)), "genus 0 and 0 boundary loops"));
  Shape holed = torus(8, 6);
  holed.F.conservativeResize(holed.F.rows() - 1, 3);
  EXPECT_TRUE(mentions(refusal(holed), "genus 1 and 1 boundary loop"));
}

TYPED_TEST(Flatten, IsAsConformalAsLeastSquaresOnAScan) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  EXPECT_LE(flattened<TypeParam>(read_shape(*test_data() / "meshes/demosthenes-low-res.obj")).distortion,
            1.068);
}

}  // namespace
}  // namespace flo::test
