#include "fair/fair_checks.hpp"
#include "flo/flo.hpp"
#include "io/folder.hpp"
#include "mesh/damage.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/parts.hpp"

namespace flo::test {
namespace {

using damage::pick;
using fairing::largest_move;

FLO_TYPED_SUITE(Denoising);

template <class BackEnd>
Result denoised(const Shape& shape, double strength = 1, const Held& held = {}) {
  return run_on<BackEnd>(shape, DenoiseOptions{{}, strength, held});
}

TYPED_TEST(Denoising, GivesABoxItsEdgesCornersAndFlatFacesBack) {
  const Shape clean = tilted(box(24, 18, 12));
  for (const auto& [level, error] : {std::pair(0.1, 1.0), std::pair(0.3, 2.0)}) {
    const Result result = denoised<TypeParam>(with_noise(clean, level));
    EXPECT_TRUE(result.report.converged());
    EXPECT_LT(normal_error(clean, result.positions), error);
    EXPECT_EQ(flips(clean, result.positions), 0);
    EXPECT_LT(compare(clean.V, result.positions, clean.F).distortion, 1.05);
    EXPECT_LT(largest_move(result.positions, clean.V), 2.5 * level) << "a corner was rounded";
  }
}

TYPED_TEST(Denoising, LeavesABallRoundAndItsSize) {
  const Shape clean = icosphere(4);
  const Result result = denoised<TypeParam>(with_noise(clean, 0.2));
  EXPECT_LT(normal_error(clean, result.positions), 2);
  EXPECT_NEAR(compare(clean.V, result.positions, clean.F).volume_ratio, 1, 0.005);
}

TYPED_TEST(Denoising, BeatsFairingAtItsBestOnASmoothShape) {
  const Shape clean = loop_subdivide(spot());
  const Shape noisy = with_noise(clean, 0.2);
  const double error = normal_error(clean, denoised<TypeParam>(noisy).positions);
  for (const double radius : {0.5, 0.6, 0.7})
    EXPECT_LT(error, normal_error(clean, fairing::faired<Host>(noisy, radius).positions));
}

TYPED_TEST(Denoising, FindsTheNoiseInTheMeshsUnits) {
  for (Shape clean : {box(20, 20, 20), torus(96, 64), bumpy_disk(30)}) {
    clean.V *= 1000;
    for (const double level : {0.05, 0.2, 0.6}) {
      const Report report = denoised<TypeParam>(with_noise(clean, level), 0).report;
      EXPECT_NEAR(report.figures.at("noise") / (level * mean_edge(clean)), 1, 0.2) << level;
    }
  }
}

TYPED_TEST(Denoising, LeavesCleanPartsAndTinyMeshesAloneAndSaysSo) {
  for (const Shape& clean :
       {tilted(box(30, 30, 1)), box(1, 1, 1), tilted(pipe(64, 3)), icosphere(0), bumpy_disk(5, 0)}) {
    const Result result = denoised<TypeParam>(clean);
    EXPECT_TRUE(result.positions == clean.V);
    EXPECT_TRUE(result.report.converged());
    EXPECT_EQ(result.report.warnings.back().rfind("no noise was found", 0), 0U);
  }
}

TYPED_TEST(Denoising, MovesFartherWithMoreStrength) {
  const Shape noisy = with_noise(bumpy_sphere(4), 0.1);
  EXPECT_TRUE(denoised<TypeParam>(noisy, 0).positions == noisy.V);
  double last = 0;
  for (const double strength : {0.3, 1.0, 3.0, 100.0}) {
    const Result result = denoised<TypeParam>(noisy, strength);
    EXPECT_GT((result.positions - noisy.V).norm(), last);
    EXPECT_NEAR(result.report.figures.at("largest_movement"), largest_move(result.positions, noisy.V), 1e-12);
    last = (result.positions - noisy.V).norm();
  }
}

TYPED_TEST(Denoising, CleansANoisyRegionOfACleanPart) {
  const Shape clean = box(30, 30, 30);
  const Positions rough = with_noise(clean, 0.2).V;
  const auto region =
      fairing::vertices_where(clean, [](const Eigen::RowVector3d& p) { return p.norm() < 14; });
  Shape noisy = clean;
  for (const Index i : region) noisy.V.row(i) = rough.row(i);
  Positions result = denoised<TypeParam>(noisy, 1, {{}, false, region}).positions;
  EXPECT_LT(normal_error(clean, result), normal_error(clean, noisy.V) / 8);
  for (const Index i : region) result.row(i) = clean.V.row(i);
  EXPECT_TRUE(result == clean.V);
}

TYPED_TEST(Denoising, JudgesEachComponentByItsOwnNoise) {
  const Shape cube = box(10, 10, 10);
  const Positions result =
      denoised<TypeParam>(joined(cube, with_noise(moved(cube, 20, 0, 0), 0.2))).positions;
  EXPECT_TRUE(result.topRows(cube.V.rows()) == cube.V);
  EXPECT_LT(normal_error(cube, result.bottomRows(cube.V.rows())), 2.5);
}

TYPED_TEST(Denoising, KeepsABoundaryWhereItIs) {
  const Shape clean = bumpy_disk(25);
  const Positions result = denoised<TypeParam>(with_noise(clean, 0.2)).positions;
  EXPECT_LT(normal_error(clean, result), 3);
  EXPECT_NEAR(compare(clean.V, result, clean.F).area_ratio, 1, 0.005);
}

TYPED_TEST(Denoising, RepeatsItsBitsAndMatchesTheHost) {
  const Shape noisy = with_noise(bumpy_torus(), 0.2);
  const Positions result = denoised<TypeParam>(noisy).positions;
  EXPECT_TRUE(result == denoised<TypeParam>(noisy).positions);
  EXPECT_LT(normal_error({denoised<Host>(noisy).positions, noisy.F}, result), 0.05);
}

TYPED_TEST(Denoising, ReachesItsFiguresOnRealMeshes) {
  const auto data = test_data();
  if (!data) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  struct Case {
    const char* mesh;
    double level, error;
  };
  for (const Case& known :
       {Case{"fandisk.obj", 0, 0.5}, Case{"fandisk.obj", 0.1, 1.3}, Case{"fandisk.obj", 0.3, 2.6},
        Case{"fandisk.obj", 0.6, 4.95}, Case{"fertility.off", 0.2, 4.1}, Case{"rocker-arm.obj", 0.2, 4.5},
        Case{"armadillo.obj", 0.2, 8.3}}) {
    SCOPED_TRACE(known.mesh + std::to_string(known.level));
    const Shape clean = read_shape(*data / "meshes" / known.mesh);
    const Positions result = denoised<TypeParam>(with_noise(clean, known.level)).positions;
    EXPECT_LE(normal_error(clean, result), known.error);
    if (known.level > 0.3) continue;
    const Comparison figures = compare(clean.V, result, clean.F);
    EXPECT_LE(figures.distortion, 1.15);
    EXPECT_LE(figures.distortion_max, 20);
    EXPECT_EQ(flips(clean, result), 0);
  }
}

TEST(DenoisingAnyMesh, DoesNotDependOnPlaceSizeOrOrder) {
  const Shape noisy = with_noise(bumpy_sphere(3), 0.2);
  const Shape expected{denoise(noisy.V, noisy.F).positions, noisy.F};
  for (const double scale : {1e-100, 1e100}) {
    const Shape other = shuffled(tilted(moved(noisy, 50, 0, 0)), 1);
    const Positions result = denoise(scale * other.V, other.F).positions / scale;
    EXPECT_LT(largest_move(result, shuffled(tilted(moved(expected, 50, 0, 0)), 1).V), 1e-3);
  }
}

TEST(DenoisingAnyMesh, GivesFiniteAndNearbyPositionsDespiteDamage) {
  for_seeded_cases([] {
    constexpr double edge = 0.3;
    const double noise = 0.1 * pick(7) * edge;
    Shape shape = with_noise(icosphere(2), noise / edge, pick(100));
    damage::punch_holes(shape, pick(4));
    for (int k = pick(4); k > 0; --k) damage::add_fin(shape, pick(shape.F.rows()));
    for (int k = pick(4); k > 0; --k) damage::turn_over(shape, pick(shape.F.rows()));
    for (int k = pick(6); k > 0; --k) {
      const Index f = pick(shape.F.rows());
      shape.V.row(shape.F(f, 0)) = shape.V.row(shape.F(f, 1)) + (pick(2) * 1e-8) * shape.V.row(shape.F(f, 2));
    }
    const Result result = denoise(shape.V, shape.F);
    RC_ASSERT(result.positions.allFinite());
    // A vertex that was put onto its neighbour may go some of the way back.
    RC_ASSERT(largest_move(result.positions, shape.V) < 3 * noise + edge / 2);
    RC_ASSERT((result.positions - shape.V).norm() < (1.2 * noise + edge / 20) * std::sqrt(shape.V.rows()));
  });
}

TEST(DenoisingAnyMesh, RefusesAStrengthOutOfRange) {
  for (const double strength : {-1.0, 101.0, std::nan("")}) {
    EXPECT_TRUE(mentions(message_of<OptionError>([&] { denoised<Host>(icosphere(1), strength); }),
                         "strength must be from 0 to 100"));
  }
}

}  // namespace
}  // namespace flo::test
