#include <cmath>

#include "flo/compare.hpp"
#include "flo/detail/map/grid.hpp"
#include "flo/sphere.hpp"
#include "io/seeded.hpp"
#include "support/back_ends.hpp"
#include "support/cortex.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(AreaMap);

SphereOptions at_price(double area) {
  SphereOptions options;
  options.area = area;
  return options;
}

TYPED_TEST(AreaMap, LeavesARoundSphereWhereItIs) {
  const Shape ball = icosphere(3);
  const Result result = run_on<TypeParam>(ball, at_price(1));
  EXPECT_TRUE(result.report.converged());
  EXPECT_LT((result.positions - ball.V).rowwise().norm().maxCoeff(), 0.01);
}

TYPED_TEST(AreaMap, TradesAnglesForAreas) {
  const Shape shape = ellipsoid(3, 3, 1, 0.7);
  Comparison last = compare(shape.V, run_on<TypeParam>(shape, at_price(0)).positions, shape.F);
  for (const double price : {0.1, 1.0, 10.0}) {
    const Result result = run_on<TypeParam>(shape, at_price(price));
    const Comparison figures = compare(shape.V, result.positions, shape.F);
    EXPECT_LT(figures.area_distortion, last.area_distortion);
    EXPECT_GT(figures.distortion, last.distortion);
    EXPECT_NEAR(result.report.figures.at("area_distortion"), figures.area_distortion, 1e-9);
    last = figures;
  }
  EXPECT_LT(last.area_distortion, 0.05);
}

TYPED_TEST(AreaMap, WarpsAFineMeshToAboutWhatACoarseOneReaches) {
  const auto figures = [](int level) {
    return run_on<TypeParam>(ellipsoid(level, 3, 1, 0.7), at_price(1)).report;
  };
  const Report coarse = figures(4);
  const Report fine = figures(5);
  EXPECT_NEAR(fine.distortion, coarse.distortion, 0.02);
  EXPECT_NEAR(fine.figures.at("area_distortion"), coarse.figures.at("area_distortion"), 0.02);
}

TYPED_TEST(AreaMap, KeepsLongLimbsUprightInFloats) {
  for (const Shape& shape : {star(4, 6), tube(60, 8), spot()}) {
    const Result result = run_on<TypeParam>(shape, at_price(1));
    EXPECT_TRUE(result.report.converged()) << result.report.reason;
    EXPECT_EQ(flips_in_floats(100 * result.positions, shape.F), 0);
  }
}

TYPED_TEST(AreaMap, RefusesAPriceOutOfRange) {
  for (const double price : {-1.0, 101.0, std::nan("")})
    EXPECT_NE(message_of<OptionError>([&] { run_on<TypeParam>(icosphere(1), at_price(price)); }), no_error);
}

TEST(AreaDistortion, IsTheMeanNumberOfDoublingsAtEqualTotalArea) {
  const Positions before{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {-1, 0, 0}};
  const Positions after{{0, 0, 0}, {15, 0, 0}, {0, 5, 0}, {-5, 0, 0}};
  const Triangles F{{0, 1, 2}, {0, 2, 3}};
  EXPECT_NEAR(compare(before, after, F).area_distortion, (std::log2(1.5) + 1) / 2, 1e-12);
}

TEST(OctahedralGrid, PlacesEveryDirectionInTheCellThatHoldsIt) {
  for_seeded_cases([] {
    const detail::maps::Grid grid{*rc::gen::inRange(1, 40)};
    const auto coordinate = [] { return static_cast<double>(*rc::gen::inRange(-50, 51)); };
    const detail::Vec3 p{coordinate(), coordinate(), coordinate()};
    RC_PRE(norm(p) > 0);
    const detail::maps::Place place = grid.place(p);
    detail::Vec3 found{};
    for (int c = 0; c < 3; ++c) {
      RC_ASSERT(place.weights[c] > -1e-5F);
      found += place.weights[c] * grid.point(place.corners[c]);
    }
    RC_ASSERT(norm(normalized(found) - normalized(p)) < 1e-5);
  });
}

}  // namespace
}  // namespace flo::test
