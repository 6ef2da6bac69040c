#include "flo/sphere.hpp"

#include <Eigen/Geometry>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "io/seeded.hpp"
#include "sphere/sphere_checks.hpp"
#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/parts.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Sphere);

template <class BackEnd>
Result mapped(const Shape& shape, const SphereOptions& options = {}) {
  return run_on<BackEnd>(shape, options);
}

double farthest(const Positions& a, const Positions& b) { return (a - b).rowwise().norm().maxCoeff(); }

TYPED_TEST(Sphere, LeavesARoundSphereWhereItIs) {
  const Shape ball = icosphere(3);
  const Result result = mapped<TypeParam>(ball);
  EXPECT_TRUE(is_sphere_map(ball, result));
  EXPECT_LT(farthest(result.positions, ball.V), 3e-3);
  EXPECT_LT(result.report.distortion, 1.003);
  EXPECT_NEAR(result.report.energy, 1, 0.01);
}

TYPED_TEST(Sphere, LeavesAnUnevenlyMeshedSphereWhereItIs) {
  const Shape ball = icosphere(4);
  Shape moved = ball;
  const Eigen::RowVector3d c(0.3, -0.2, 0.4);
  for (auto p : moved.V.rowwise()) p = (1 - c.squaredNorm()) * (p + c) / (p + c).squaredNorm() + c;
  // Its own areas centre any mesh of the round sphere, however its vertices are spread.
  EXPECT_LT(farthest(mapped<TypeParam>(moved).positions, moved.V), 0.01);
}

TYPED_TEST(Sphere, BecomesConformalUnderRefinement) {
  const double coarse = mapped<TypeParam>(ellipsoid(3)).report.distortion - 1;
  const double fine = mapped<TypeParam>(ellipsoid(4)).report.distortion - 1;
  EXPECT_LT(fine, 0.6 * coarse);
  EXPECT_LT(fine, 0.03);
}

TYPED_TEST(Sphere, MapsSpotAndReportsItsFigures) {
  const Shape cow = spot();
  const Result result = mapped<TypeParam>(cow);
  const Comparison figures = figures_of(cow, result);
  EXPECT_TRUE(is_sphere_map(cow, result));
  EXPECT_LE(figures.distortion, 1.125);
  EXPECT_NEAR(result.report.distortion, figures.distortion, 1e-9);
  EXPECT_NEAR(result.report.energy, figures.energy, 1e-9);
  EXPECT_NEAR(result.report.energy_before, figures.energy_before, 1e-9);
  EXPECT_EQ(mapped<TypeParam>(cow).positions, result.positions);
}

TYPED_TEST(Sphere, FollowsItsInputThroughASimilarity) {
  const Shape shape = bumpy_sphere(3);
  const Eigen::Matrix3d turn = Eigen::AngleAxisd(2, Eigen::Vector3d(1, 2, 3).normalized()).matrix();
  Shape moved = shape;
  moved.V = (1e5 * shape.V * turn).rowwise() + Eigen::RowVector3d(1e7, 0, -3e6);
  EXPECT_LT(farthest(mapped<TypeParam>(moved).positions, mapped<TypeParam>(shape).positions * turn), 0.01);
}

TYPED_TEST(Sphere, KeepsAnInsideOutMeshInsideOut) {
  const Shape shape = bumpy_sphere(3);
  Shape inverted = shape;
  inverted.F.col(1).swap(inverted.F.col(2));
  const Result result = mapped<TypeParam>(inverted);
  EXPECT_TRUE(is_sphere_map(shape, result));
  EXPECT_LT(farthest(result.positions, mapped<TypeParam>(shape).positions), 0.01);
}

TYPED_TEST(Sphere, SpreadsTheDistortionOfALongTube) {
  for (const double length : {200.0, 1000.0}) {
    const Shape shape = tube(length, 6);
    const Result result = mapped<TypeParam>(shape);
    EXPECT_TRUE(is_sphere_map(shape, result)) << length;
    // Each half would shrink by e^(length / 2), and the floor allows about e^20.
    EXPECT_LT(result.report.distortion, 2 * length / 40) << length;
  }
}

TYPED_TEST(Sphere, MapsStarsAndDumbbells) {
  for (const Shape& shape : {star(12, 8), dumbbell(0.1), dumbbell(0.01, 12)}) {
    EXPECT_TRUE(is_sphere_map(shape, mapped<TypeParam>(shape))) << shape.V.rows() << " vertices";
  }
}

TYPED_TEST(Sphere, CentresAHornWhoseMassIsAllAtOneEnd) {
  const Shape horn = rings(
      100, 8, [](int ring) { return std::exp(-0.5 * ring); }, 0.5);
  EXPECT_TRUE(is_sphere_map(horn, mapped<TypeParam>(horn)));
}

TYPED_TEST(Sphere, MapsCoarseMeshesAndHubs) {
  const auto one = [](int) { return 1.0; };
  for (const Shape& shape : {stacked({}), icosphere(0), rings(1, 3, one, 1), rings(1, 3000, one, 1)}) {
    const Result result = mapped<TypeParam>(shape);
    EXPECT_TRUE(is_sphere_map(shape, result)) << shape.V.rows() << " vertices";
    EXPECT_LT(result.report.distortion, 1.5) << shape.V.rows() << " vertices";
  }
}

TYPED_TEST(Sphere, MapsAPipeAlikeHoweverThinItsFacesAre) {
  for (const double area : {0, 1}) {
    SphereOptions options;
    options.area = area;
    const Result wide = mapped<TypeParam>(pipe(24, 2), options);
    for (const int around : {150, 1200}) {
      const Shape thin = pipe(around, 2);
      const Result result = mapped<TypeParam>(thin, options);
      EXPECT_TRUE(result.report.converged()) << result.report.reason;
      EXPECT_NEAR(result.report.distortion, wide.report.distortion, 0.06)
          << around << " around, area " << area;
    }
  }
}

TYPED_TEST(Sphere, OpensZeroAreaFacesWithoutHarmingTheRest) {
  Shape shape = spot();
  for (Index f = 0; f < shape.F.rows(); f += 200) {
    const double share = f % 400 == 0 ? 0 : 0.5;
    shape.V.row(shape.F(f, 0)) =
        share * shape.V.row(shape.F(f, 1)) + (1 - share) * shape.V.row(shape.F(f, 2));
  }
  for (int turn = 0; turn < 3; ++turn) {
    const Result result = mapped<TypeParam>(shape);
    EXPECT_TRUE(is_sphere_map(shape, result));
    EXPECT_LT(result.report.distortion, 1.13);
    shape.V *= Eigen::AngleAxisd(0.7, Eigen::Vector3d(1, 2, 3).normalized()).matrix();
  }
}

TYPED_TEST(Sphere, NeverFlipsARandomTriangulation) {
  for_seeded_cases([] {
    Shape shape = stacked(*rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 1000)));
    const Eigen::RowVector3d stretch(1, std::pow(10, *rc::gen::inRange(0, 3)),
                                     std::pow(10, -*rc::gen::inRange(0, 4)));
    shape.V.array().rowwise() *= stretch.array();
    shape = shuffled(shape, *rc::gen::arbitrary<unsigned>());
    const testing::AssertionResult verdict = is_sphere_map(shape, mapped<TypeParam>(shape));
    if (!verdict) RC_FAIL(verdict.message());
  });
}

TYPED_TEST(Sphere, NeverFlipsAMeshWithScrambledPositions) {
  for_seeded_cases([] {
    Shape shape = stacked(*rc::gen::container<std::vector<int>>(rc::gen::inRange(0, 1000)));
    // A coarse grid makes many vertices coincide.
    for (auto p : shape.V.bottomRows(shape.V.rows() - 4).rowwise()) {
      for (double& coordinate : p) coordinate = *rc::gen::inRange(0, 3);
    }
    const Result result = mapped<TypeParam>(shape);
    // Such a mesh can enclose a negative volume.
    if (2 * figures_of(shape, result).facing_centre > shape.F.rows()) shape.F.col(1).swap(shape.F.col(2));
    const testing::AssertionResult verdict = is_sphere_map(shape, result);
    if (!verdict) RC_FAIL(verdict.message());
  });
}

TYPED_TEST(Sphere, AHigherFloorSuitsAPlainDeterminant) {
  Shape shape = tube(100, 8);
  shape.V *= Eigen::AngleAxisd(1, Eigen::Vector3d(1, 2, 3).normalized()).matrix();
  SphereOptions options;
  EXPECT_GT(plain_flips(shape, mapped<TypeParam>(shape, options)), 0);
  options.area_floor = 1e-13;
  EXPECT_EQ(plain_flips(shape, mapped<TypeParam>(shape, options)), 0);
  options.area_floor = 0;
  EXPECT_THROW(mapped<TypeParam>(shape, options), OptionError);
}

TYPED_TEST(Sphere, TakesAMeshWithMendableDefects) {
  const Shape sound = bumpy_sphere(2);
  const auto vertices = static_cast<Index>(sound.V.rows());
  Shape damaged = sound;
  damaged.V.conservativeResize(vertices + 1, 3);
  damaged.V.row(vertices) << 0, 50, 0;
  damaged.F.conservativeResize(sound.F.rows() + 2, 3);
  damaged.F.bottomRows(2) << sound.F.row(7), 3, 3, 4;
  std::swap(damaged.F(20, 0), damaged.F(20, 1));
  Result result = mapped<TypeParam>(damaged);
  EXPECT_LT((result.positions.row(vertices) - Eigen::RowVector3d(0, 1, 0)).norm(), 0.01);
  EXPECT_FALSE(result.report.warnings.empty());
  result.positions.conservativeResize(vertices, 3);
  EXPECT_TRUE(is_sphere_map(sound, result));
}

TYPED_TEST(Sphere, RefusesOtherTopologyAndSaysWhich) {
  const auto says = [](const Shape& shape, const char* words) {
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words,
                        message_of<InputError>([&] { mapped<TypeParam>(shape); }));
  };
  says(surface_of_genus(2, 0), "genus 2 and 0 boundary loops");
  says(bumpy_disk(3), "genus 0 and 1 boundary loop");
  says(joined(icosphere(0), torus(8, 6)), "2 components, genus 1 and 0 boundary loops");
  says({Positions::Zero(12, 3), icosphere(0).F}, "no area");
}

TYPED_TEST(Sphere, LeavesAValidMapWhenCancelled) {
  const Shape cow = spot();
  SphereOptions options;
  options.progress = [](const Report&) { return false; };
  const Result result = mapped<TypeParam>(cow, options);
  EXPECT_EQ(result.report.steps, 1);
  EXPECT_TRUE(is_sphere_map(cow, result, Status::cancelled));
}

TYPED_TEST(Sphere, BeatsMeanCurvatureFlowOnRealMeshes) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  const std::vector<std::pair<const char*, double>> goals{
      {"fandisk.obj", 1.05}, {"armadillo.obj", 1.095}, {"fsaverage5_pial_left.ply", 1.074},
      {"bunny.off", 1.035},  {"cow.off", 1.6},         {"dino.off", 1.36}};
  for (const auto& [name, goal] : goals) {
    const Shape shape = read_shape(*test_data() / "meshes" / name);
    const Result result = mapped<TypeParam>(shape);
    EXPECT_TRUE(is_sphere_map(shape, result)) << name;
    EXPECT_LE(figures_of(shape, result).distortion, goal) << name;
  }
}

}  // namespace
}  // namespace flo::test
