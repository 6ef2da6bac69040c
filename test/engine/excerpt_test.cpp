// A job on a small region must give what it would with the whole surface in view.
#include "flo/flo.hpp"
#include "support/back_ends.hpp"
#include "support/noise.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Excerpts);

/// Two caps.
Held small_region_of(const Shape& shape) {
  Held held;
  held.region.emplace();
  for (Index i = 0; i < shape.V.rows(); ++i) {
    if (std::abs(shape.V.row(i).normalized().z()) > 0.96) held.region->push_back(i);
  }
  return held;
}

TYPED_TEST(Excerpts, ReportTheFiguresOfTheWholeSurface) {
  const Shape shape = with_noise(bumpy_sphere(4), 0.1);
  const auto check = [&](auto options) {
    options.held = small_region_of(shape);
    const Result result = run_on<TypeParam>(shape, options);
    const Comparison whole = compare(shape.V, result.positions, shape.F);
    EXPECT_TRUE(result.report.converged()) << result.report.reason;
    EXPECT_NEAR(result.report.energy_before, whole.energy_before, 1e-9);
    EXPECT_NEAR(result.report.energy, whole.energy, 1e-9);
    EXPECT_NEAR(result.report.distortion, whole.distortion, 1e-6);
    EXPECT_LT(whole.energy, whole.energy_before - 0.05);
  };
  check(FlowOptions());
  check(FairOptions());
  check(DenoiseOptions());
}

TYPED_TEST(Excerpts, KeepAMembranesUnitsAndConstraints) {
  Shape shape = bumpy_sphere(4, 2, 0.1);
  // Inside out, and in other units.
  shape.V *= -3;
  MinimizeOptions options;
  options.held = small_region_of(shape);
  options.keep_volume = true;
  options.curvature = {1.5};
  const Result excerpt = run_on<TypeParam>(shape, options);
  const Comparison change = compare(shape.V, excerpt.positions, shape.F);
  EXPECT_NEAR(change.area_ratio, 1, 1e-6);
  EXPECT_NEAR(change.volume_ratio, 1, 1e-6);
  // This term needs the whole surface.
  options.area_difference_stiffness = 1e-12;
  const Result whole = run_on<TypeParam>(shape, options);
  for (const char* name : {"helfrich_energy", "reduced_volume"})
    EXPECT_NEAR(excerpt.report.figures.at(name), whole.report.figures.at(name), 1e-3) << name;
}

}  // namespace
}  // namespace flo::test
