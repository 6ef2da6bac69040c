// What `fair` takes and tells in a mesh's own units.

#include "fair_checks.hpp"
#include "support/errors.hpp"
#include "support/parts.hpp"

namespace flo::test::fairing {
namespace {

FLO_TYPED_SUITE(FairUnits);

bool names_denoise(const Report& report) {
  return std::any_of(report.warnings.begin(), report.warnings.end(),
                     [](const std::string& warning) { return warning.find("denoise") != std::string::npos; });
}

TYPED_TEST(FairUnits, ALengthIsTheSameForCoarseAndFineComponents) {
  const Shape coarse = bumpy_sphere(3);
  const Shape fine = moved(bumpy_sphere(4), 5, 0, 0);
  FairOptions options;
  options.length = 0.15;
  const Positions both = run_on<TypeParam>(joined(coarse, fine), options).positions;
  const auto alone = [](const Shape& shape) {
    return faired<TypeParam>(shape, 0.15 / mean_edge(shape)).positions;
  };
  EXPECT_LT(largest_move(both.topRows(coarse.V.rows()), alone(coarse)), 1e-6);
  EXPECT_LT(largest_move(both.bottomRows(fine.V.rows()), alone(fine)), 1e-6);
  options.length = -1;
  EXPECT_NE(message_of<OptionError>([&] { run_on<TypeParam>(fine, options); }), no_error);
}

TYPED_TEST(FairUnits, ReportsTheLargestMovement) {
  Shape shape = joined(noisy(icosphere(3)), moved(noisy(icosphere(2)), 3, 0, 0));
  shape.V *= 25.4;
  const Result result = faired<TypeParam>(shape, 1);
  EXPECT_NEAR(result.report.figures.at("largest_movement"), largest_move(result.positions, shape.V), 1e-9);
}

TYPED_TEST(FairUnits, WarnsWhenTheShapeIsLostAndOnlyThen) {
  Shape tray = box(12, 8, 1);
  tray.V.col(2) *= 0.1;
  for (const Shape& lost : {box(60, 60, 1), tilted(box(30, 30, 1)), tray})
    EXPECT_TRUE(names_denoise(faired<TypeParam>(lost, 1).report));
  for (const Shape& kept : {spot(), noisy(bumpy_sphere(4)), noisy(bumpy_disk(20, 0)), bumpy_torus()})
    EXPECT_FALSE(names_denoise(faired<TypeParam>(kept, 1).report));
}

}  // namespace
}  // namespace flo::test::fairing
