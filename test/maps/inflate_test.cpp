#include <vector>

#include "flo/inflate.hpp"

#include "flo/compare.hpp"
#include "support/back_ends.hpp"
#include "support/cortex.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Inflate);

Eigen::VectorXd vector_of(const std::vector<double>& values) {
  return Eigen::VectorXd::Map(values.data(), static_cast<Eigen::Index>(values.size()));
}

double correlation(Eigen::VectorXd a, Eigen::VectorXd b) {
  a.array() -= a.mean();
  b.array() -= b.mean();
  return a.normalized().dot(b.normalized());
}

TYPED_TEST(Inflate, FindsABallLevelAndConvex) {
  const Shape ball{50 * icosphere(3).V, icosphere(3).F};
  const Result result = run_on<TypeParam>(ball, InflateOptions{});
  EXPECT_LT((result.positions - ball.V).rowwise().norm().maxCoeff(), 0.2);
  EXPECT_LT(vector_of(result.report.arrays.at(0).values).cwiseAbs().maxCoeff(), 0.2);
  EXPECT_NEAR(vector_of(result.report.arrays.at(1).values).mean(), -1.0 / 50, 2e-4);
}

TYPED_TEST(Inflate, LeavesAFlatSheetOfSliversAsItIs) {
  Shape sheet = bumpy_disk(8, 0);
  sheet.V.col(0) *= 40;
  EXPECT_LT(compare(sheet.V, run_on<TypeParam>(sheet, InflateOptions{}).positions, sheet.F).distortion,
            1.001);
}

TYPED_TEST(Inflate, DoesNotCrushTheFacesAtARim) {
  const Shape sheet = bumpy_disk(30, 0.1);
  const Comparison figures = compare(sheet.V, run_on<TypeParam>(sheet, InflateOptions{}).positions, sheet.F);
  EXPECT_LT(figures.energy, 0.8 * figures.energy_before);
  EXPECT_LT(figures.distortion_max, 1.3);
}

TYPED_TEST(Inflate, SmoothsFoldsAndCallsSulciPositiveInEitherWinding) {
  Shape shape = cortex(4);
  for (int winding = 0; winding < 2; ++winding) {
    const Result result = run_on<TypeParam>(shape, InflateOptions{});
    const Comparison figures = compare(shape.V, result.positions, shape.F);
    EXPECT_NEAR(figures.area_ratio, 1, 1e-9);
    EXPECT_LT(figures.energy - 1, 0.3 * (figures.energy_before - 1));
    for (const NamedArray& array : result.report.arrays)
      EXPECT_GT(correlation(vector_of(array.values), vector_of(folds_of(icosphere(4).V))), 0.8) << array.name;
    shape.F.col(0).swap(shape.F.col(1));
  }
}

TYPED_TEST(Inflate, GoesByTheLengthInTheMeshsUnitsWhateverItsResolution) {
  const auto depth = [](int level, double size) {
    const Result result = run_on<TypeParam>(cortex(level, size), InflateOptions{{}, size / 7});
    return Eigen::VectorXd(vector_of(result.report.arrays.at(0).values).head(642) / size);
  };
  EXPECT_LT((depth(4, 70) - depth(5, 0.07)).norm(), 0.03 * depth(4, 70).norm());
}

}  // namespace
}  // namespace flo::test
