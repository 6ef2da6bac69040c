#include "descent/descent_checks.hpp"
#include "flo/host/backend.hpp"

FLO_SHARED_STAGES(extern, HostBackend)

namespace flo::test::descent {
namespace {

using detail::HostBackend;

TEST(Descent, EveryTermsGradientMatchesFiniteDifferences) {
  expect_true_gradients_on_all_kinds<HostBackend>();
}

TEST(Descent, TheMetricIsSymmetricAndPositive) { expect_sound_metric<HostBackend>(); }

template <class Terms>
double value_at_rest(const Shape& shape, const Terms& terms) {
  Bench<HostBackend> bench(shape);
  return bench.evaluate(terms, downloaded(bench.backend, bench.surface.rest)).value;
}

TEST(Descent, WillmoreEnergyConvergesFromAboveAndFoldsVanish) {
  const auto sphere_error = [](int level) {
    return value_at_rest(icosphere(level), detail::WillmoreTerm{}) - 1;
  };
  EXPECT_GT(sphere_error(2), 0);
  EXPECT_LT(std::abs(sphere_error(4)), sphere_error(2) / 10);
  EXPECT_NEAR(value_at_rest(torus(96, 64), detail::WillmoreTerm{}), detail::pi / 2, 3e-3);
  const detail::FoldTerm folds{{}, 1};
  EXPECT_LT(value_at_rest(icosphere(4), folds), value_at_rest(icosphere(2), folds) / 10);
}

TEST(Descent, ThePriceIsOnTheRatioOfSingularValues) {
  Bench<HostBackend> bench(bumpy_disk(4, 0));
  // The disk lies in the plane z = 0, and this stretches it by 1.3 along x.
  const detail::DistortionTerm price{{}, bench.surface.rest_faces.data(), 5, 1e-9, 0};
  EXPECT_NEAR(bench.evaluate(price, bench.deformed(0, 0)).value, 5 * 0.3, 1e-6);
}

/// The iterations that take a stretched torus to within 1% of the least energy of any torus.
int iterations_to_clifford(int around) {
  Shape shape = torus(around, 2 * around / 3);
  shape.V.col(2) *= 1.6;
  Bench<HostBackend> bench(shape);
  const detail::TermSum terms(detail::WillmoreTerm{},
                              detail::DistortionTerm{{}, bench.surface.rest_faces.data(), 0.01, 0.1, 0});
  detail::Optimizer<HostBackend, std::decay_t<decltype(terms)>, detail::ShellMetric<HostBackend>> optimizer(
      bench.backend, bench.surface, nullptr, bench.surface.rest.data(), terms);
  int iterations = 0;
  for (double before = optimizer.value(); before > 1.01 * detail::pi / 2; before = optimizer.value()) {
    if (++iterations > 500 || !optimizer.iterate()) return 1000;
    EXPECT_LT(optimizer.value(), before);
  }
  return iterations;
}

TEST(Descent, IterationsGrowLittleWithTheMesh) {
  const int coarse = iterations_to_clifford(48);
  EXPECT_LT(coarse, 60);
  // Sixteen times the vertices. Without the coarse levels it would be hundreds of times the iterations.
  EXPECT_LE(iterations_to_clifford(192), 3 * coarse);
}

}  // namespace
}  // namespace flo::test::descent
