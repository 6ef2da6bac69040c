#include "flo/denoise.hpp"
#include "io/folder.hpp"
#include "scanners.hpp"
#include "support/back_ends.hpp"
#include "support/data.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(ScannerNoise);

template <class BackEnd>
double error_after(const Shape& clean, const Shape& noisy, const DenoiseOptions& options = {}) {
  return normal_error(clean, run_on<BackEnd>(noisy, options).positions);
}

Eigen::VectorXd on_every(Index stride, const Eigen::VectorXd& values) {
  Eigen::VectorXd sparse = Eigen::VectorXd::Zero(values.size());
  std::mt19937 random(5);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test repeats itself
  for (Index i = 0; i < values.size(); ++i) sparse[i] = random() % stride == 0 ? values[i] : 0;
  return sparse;
}

TYPED_TEST(ScannerNoise, GoesWhetherItIsSharedRoundedOrSparse) {
  for (const Shape& clean : {tilted(box(30, 24, 18)), torus(96, 64)}) {
    for (const Shape& noisy :
         {raised(clean, 0.2 * shared_noise(clean, 1, 0)), raised(clean, 0.4 * shared_noise(clean, 3, 0)),
          in_steps(clean, 0.7), raised(clean, on_every(10, 0.5 * shared_noise(clean, 0, 0)))})
      EXPECT_LT(error_after<TypeParam>(clean, noisy), 0.3 * normal_error(clean, noisy.V));
  }
}

TYPED_TEST(ScannerNoise, GoesFromTheFramesOfADepthCamera) {
  const Shape clean = depth_frame(90);
  for (const auto& [deviation, step] : {std::pair(0.5, 0.3), std::pair(0.6, 1.0), std::pair(0.1, 1.2)}) {
    const Shape noisy = as_measured(clean, deviation, step);
    EXPECT_LT(error_after<TypeParam>(clean, noisy), 0.3 * normal_error(clean, noisy.V)) << step;
  }
}

TYPED_TEST(ScannerNoise, IsEstimatedAtEachVertex) {
  const Shape clean = icosphere(5);
  const Eigen::VectorXd levels =
      (clean.V.col(0).array() > 0).select(0.3, Eigen::VectorXd::Constant(clean.V.rows(), 0.03));
  const Result result =
      run_on<TypeParam>(raised(clean, levels.cwiseProduct(shared_noise(clean, 0, 0))), DenoiseOptions());
  EXPECT_LT(normal_error(clean, result.positions), 1.5);
  const NamedArray& found = result.report.arrays.at(0);
  EXPECT_EQ(found.name, "noise");
  const double edge = mean_edge(clean);
  for (Index i = 0; i < clean.V.rows(); ++i) {
    if (std::abs(clean.V(i, 0)) < 0.5) continue;
    ASSERT_NEAR(std::log(found.values[i] / (levels[i] * edge)), 0, std::log(2)) << i;
  }
}

TYPED_TEST(ScannerNoise, SpikesGoAndNothingElseMoves) {
  const Shape clean = tilted(box(24, 18, 12));
  Eigen::VectorXd heights = Eigen::VectorXd::Zero(clean.V.rows());
  heights(Eigen::seq(50, heights.size() - 1, 211)).setConstant(4);
  const Result result = run_on<TypeParam>(raised(clean, heights), DenoiseOptions());
  EXPECT_EQ(result.report.figures.at("spikes"), heights.sum() / 4);
  for (Index i = 0; i < clean.V.rows(); ++i)
    ASSERT_LE((result.positions.row(i) - clean.V.row(i)).norm(), heights[i] > 0 ? 0.5 : 1e-9) << i;
}

TYPED_TEST(ScannerNoise, MayBeGivenWhereItLooksLikeDetail) {
  const Shape clean = torus(96, 64);
  const Shape noisy = raised(clean, 0.15 * shared_noise(clean, 12, 0));
  DenoiseOptions options;
  options.noise = 0.3 * mean_edge(clean);
  const Result result = run_on<TypeParam>(noisy, options);
  EXPECT_NEAR(result.report.figures.at("noise"), *options.noise, 1e-12);
  EXPECT_LT(normal_error(clean, result.positions), 0.7 * error_after<TypeParam>(clean, noisy));
}

TYPED_TEST(ScannerNoise, IsNotSeenInAThinWire) {
  const Shape wire = tube(200, 6);
  EXPECT_LT(error_after<TypeParam>(wire, wire), 0.5);
}

TEST(ScannerNoiseOnRealMeshes, ReachesItsFigures) {
  const auto data = test_data();
  if (!data) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  for (const auto& [name, correlated, camera] :
       {std::tuple("fandisk.obj", 2.7, 6.9), std::tuple("fertility.off", 5.4, 9.5)}) {
    const Shape clean = read_shape(*data / "meshes" / name);
    EXPECT_LT(error_after<Host>(clean, raised(clean, 0.2 * shared_noise(clean, 1, 0))), correlated);
    EXPECT_LT(error_after<Host>(clean, in_steps(raised(clean, 0.4 * shared_noise(clean, 3, 0)), 0.35)),
              camera);
  }
  const Shape statue = read_shape(*data / "meshes/armadillo.obj");
  EXPECT_LT(error_after<Host>(statue, statue), 4);
}

}  // namespace
}  // namespace flo::test
