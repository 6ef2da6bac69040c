#include <Eigen/Geometry>
#include "flo/flo.hpp"
#include "mesh/damage.hpp"
#include "support/back_ends.hpp"
#include "support/errors.hpp"
#include "support/noise.hpp"
#include "support/parts.hpp"

namespace flo::test {
namespace {

using damage::pick;

FLO_TYPED_SUITE(Minimizing);

MinimizeOptions at_volume(double volume) { return {{}, volume}; }

double reduced_volume(const Positions& V, const Triangles& F) {
  const EnergyTerms terms = Energies(V, F).values(V);
  return 6 * std::sqrt(full_turn / 2) * terms.volume / std::pow(terms.area, 1.5);
}

double subdivided_energy(const Shape& shape) {
  const Shape fine = loop_subdivide(shape, 2);
  return Energies(fine.V, fine.F).values(fine.V).bending;
}

/// An open cylinder of radius 1 and height 1 around the z axis.
Shape sleeve(int around) {
  const int rows = around / 4;
  Builder builder;
  for (int row = 0; row <= rows; ++row) {
    for (int k = 0; k < around; ++k) {
      const double angle = full_turn * (k + 0.5 * row) / around;
      builder.points.push_back({std::cos(angle), std::sin(angle), 1.0 * row / rows - 0.5});
      if (row == rows) continue;
      const Index own = row * around + k;
      const Index beside = row * around + (k + 1) % around;
      builder.faces.push_back({{own, beside, own + around}});
      builder.faces.push_back({{beside, beside + around, own + around}});
    }
  }
  return finished(builder);
}

TYPED_TEST(Minimizing, FindsTheRedBloodCell) {
  const Shape start = ellipsoid(4, 1, 1, 0.35);
  const auto [V, report] = run_on<TypeParam>(start, at_volume(0.65));
  ASSERT_TRUE(report.converged()) << report.reason;
  EXPECT_TRUE(report.warnings.empty());
  EXPECT_NEAR(report.energy, 1.8225, 0.0125);
  EXPECT_LT(subdivided_energy({V, start.F}), 1.835);
  EXPECT_NEAR(reduced_volume(V, start.F), 0.65, 1e-6);
  EXPECT_NEAR(report.figures.at("reduced_volume"), 0.65, 1e-6);
  EXPECT_NEAR(compare(start.V, V, start.F).area_ratio, 1, 1e-6);
  Index pole = 0;
  start.V.col(2).maxCoeff(&pole);
  EXPECT_LT(V(pole, 2), 0.6 * V.col(2).maxCoeff()) << "it has no dimple";
  EXPECT_LT(report.figures.at("gradient"), 0.01);
}

TYPED_TEST(Minimizing, ReportsTheTensionAndPressureThatHoldIt) {
  const Shape start = ellipsoid(3, 1, 1, 2.5);
  const auto energy_at = [&](double volume) {
    return run_on<TypeParam>(start, at_volume(volume)).report.figures.at("helfrich_energy");
  };
  const auto figures = run_on<TypeParam>(start, at_volume(0.8)).report.figures;
  // The pressure is the slope of 4 pi E over 4 pi v / 3, and scaling leaves E alone.
  EXPECT_NEAR(figures.at("pressure"), 3 * (energy_at(0.81) - energy_at(0.79)) / 0.02, 0.2);
  EXPECT_NEAR(2 * figures.at("tension"), 0.8 * figures.at("pressure"), 0.05);
}

TYPED_TEST(Minimizing, LeavesASphereAndAnUnstableOblateForTheProlate) {
  for (const Shape& start : {icosphere(3), ellipsoid(3, 1, 1, 0.5)}) {
    const Result result = run_on<TypeParam>(start, at_volume(0.85));
    EXPECT_TRUE(result.report.converged());
    // The oblate has 1.32 here.
    EXPECT_NEAR(result.report.figures.at("helfrich_energy"), 1.29, 0.015);
    EXPECT_NEAR(reduced_volume(result.positions, start.F), 0.85, 1e-6);
  }
}

TYPED_TEST(Minimizing, LeavesTheConformalClassForCliffordsTorus) {
  const Shape start = torus(96, 32, 3, 1);
  const auto [V, report] = run_on<TypeParam>(start, MinimizeOptions{});
  EXPECT_TRUE(report.converged());
  EXPECT_NEAR(subdivided_energy({V, start.F}), full_turn / 4, 0.01);
}

TYPED_TEST(Minimizing, NearsLawsonsSurfaceOfGenusTwo) {
  const Shape start = surface_of_genus(2, 3);
  const auto [V, report] = run_on<TypeParam>(start, MinimizeOptions{});
  EXPECT_TRUE(report.converged());
  EXPECT_NEAR(report.energy, 1.742, 0.035);
  EXPECT_LT(subdivided_energy({V, start.F}), 1.84);
}

TYPED_TEST(Minimizing, ConvergesToTheCatenoidBetweenTwoRings) {
  // The larger root of a cosh(1 / 2a) = 1.
  constexpr double neck = 0.848338;
  MinimizeOptions options;
  options.held.boundary = true;
  const auto error_at = [&](int around) {
    const Result result = run_on<TypeParam>(sleeve(around), options);
    EXPECT_TRUE(result.report.converged());
    const Eigen::ArrayXd radii = result.positions.leftCols(2).rowwise().norm();
    return (radii - neck * (result.positions.col(2).array() / neck).cosh()).abs().maxCoeff();
  };
  const double fine = error_at(64);
  EXPECT_LT(fine, 1.5e-3);
  EXPECT_LT(fine, error_at(16) / 4);
}

TYPED_TEST(Minimizing, MakesASphericalCapUnderAClamp) {
  Shape cap = bumpy_disk(20, 0);
  cap.V *= 0.8 / cap.V.rowwise().norm().maxCoeff();
  for (auto p : cap.V.rowwise()) {
    const double radius = p.norm();
    p[2] = std::sqrt(1 - radius * radius) + 2 * std::pow(std::max(0.6 - radius, 0.0), 2) * (1 + p[0]);
  }
  MinimizeOptions options;
  options.clamp = true;
  const Result result = run_on<TypeParam>(cap, options);
  EXPECT_TRUE(result.report.converged());
  EXPECT_LT((result.positions.rowwise().norm().array() - 1).abs().maxCoeff(), 4e-3);
}

TYPED_TEST(Minimizing, TakesVerticesToTheirTargetsAndKeepsPinsAndArea) {
  const Shape ball = icosphere(3);
  MinimizeOptions options;
  Index opposite = 0;
  (ball.V * ball.V.row(0).transpose()).minCoeff(&opposite);
  options.held.pins = {opposite};
  const Eigen::RowVector3d place = 2 * ball.V.row(0);
  options.targets = {{0, {place[0], place[1], place[2]}}};
  const auto [V, report] = run_on<TypeParam>(ball, options);
  EXPECT_TRUE(report.converged()) << report.reason;
  EXPECT_EQ(V.row(0), place);
  EXPECT_EQ(V.row(opposite), ball.V.row(opposite));
  EXPECT_NEAR(compare(ball.V, V, ball.F).area_ratio, 1, 1e-6);
  EXPECT_LT(report.energy, 1.25);
  EXPECT_GT(report.figures.at("tension"), 0);
}

TYPED_TEST(Minimizing, HeedsASpontaneousCurvatureWhateverTheScaleAndWinding) {
  Shape start = ellipsoid(3);
  MinimizeOptions options;
  options.curvature = {0.6};
  // A sphere, whose H is 1.
  EXPECT_NEAR(run_on<TypeParam>(start, options).report.figures.at("helfrich_energy"), 0.16, 0.005);
  start.V *= 1e-30;
  start.F.col(1).swap(start.F.col(2));
  options.curvature.assign(start.V.rows(), 0.6);
  EXPECT_NEAR(run_on<TypeParam>(start, options).report.figures.at("helfrich_energy"), 0.16, 0.005);
}

TYPED_TEST(Minimizing, DrawsAShapeOutByItsAreaDifference) {
  const Shape start = ellipsoid(3, 1, 1, 0.35);
  MinimizeOptions options = at_volume(0.65);
  options.area_difference_stiffness = 5;
  const auto length_at = [&](double difference) {
    options.area_difference = difference;
    return run_on<TypeParam>(start, options).positions.rowwise().norm().maxCoeff();
  };
  EXPECT_GT(length_at(1.5), 1.5 * length_at(1.03));
}

TYPED_TEST(Minimizing, GivesASphereTheSizeThatItsTensionAndPressureLeave) {
  // 4 pi ((1 - H0 r)^2 + S r^2 - P r^3 / 3) is least at r = 1 / 2.
  MinimizeOptions options;
  options.curvature = {0.8};
  options.tension = 1.36;
  options.pressure = 1.6;
  const Shape start = ellipsoid(3);
  const Result result = run_on<TypeParam>(start, options);
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  EXPECT_NEAR(compare(start.V, result.positions, start.F).area_ratio, 0.25, 0.005);
  options.curvature = {};
  EXPECT_EQ(run_on<TypeParam>(start, options).report.reason.substr(0, 19), "the surface shrinks");
  options.volume = 0.9;
  EXPECT_THROW(run_on<TypeParam>(start, options), OptionError);
}

TYPED_TEST(Minimizing, BulgesAPatchAsLaplaceSaysAndPullsItAsAPlate) {
  // Its radius is 2 R. The tension is so high that bending hardly counts.
  const Shape patch = bumpy_disk(20, 0);
  MinimizeOptions options;
  options.held.boundary = true;
  options.tension = 3000;
  options.pressure = 2000;
  EXPECT_NEAR(run_on<TypeParam>(patch, options).positions.col(2).maxCoeff(), 1.5 - std::sqrt(1.25), 3e-3);

  // A clamped plate of radius a and modulus 1 / 2 gives way by F a^2 / (8 pi). The clamp takes its last half
  // ring.
  options = {};
  options.clamp = true;
  options.targets = {{0, {0, 0, 0.01}}};
  EXPECT_NEAR(run_on<TypeParam>(patch, options).report.figures.at("force"),
              4 * full_turn * 0.02 / (1.95 * 1.95), 0.004);
}

TEST(MinimizingAnyMesh, ConvergesUnderRefinementInAboutAsManyIterations) {
  const auto at_level = [](int level) {
    const Shape start = ellipsoid(level, 1, 1, 0.35);
    return minimize(start.V, start.F, at_volume(0.65)).report;
  };
  const Report coarse = at_level(3);
  const Report middle = at_level(4);
  const Report fine = at_level(5);
  EXPECT_NEAR((middle.energy - coarse.energy) / (fine.energy - middle.energy), 4, 0.5);
  EXPECT_LT(fine.named_iterations.at("descent"), 2.5 * coarse.named_iterations.at("descent"));
}

TEST(MinimizingAnyMesh, HoldsAnyVolumeFromAnyBlobInEachComponent) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const Shape blob = shuffled(bumpy_sphere(3, seed), seed);
    const Shape both = joined(blob, moved(icosphere(2), 9, 0, 0));
    const double volume = 0.5 + 0.12 * seed;
    const Result result = minimize(both.V, both.F, at_volume(volume));
    EXPECT_NEAR(reduced_volume(result.positions.topRows(blob.V.rows()), blob.F), volume, 1e-6);
    EXPECT_NEAR(reduced_volume(result.positions.bottomRows(162), icosphere(2).F), volume, 1e-6);
    MinimizeOptions keep;
    keep.keep_volume = true;
    EXPECT_NEAR(reduced_volume(minimize(blob.V, blob.F, keep).positions, blob.F),
                reduced_volume(blob.V, blob.F), 1e-6);
  }
}

TEST(MinimizingAnyMesh, GivesFinitePositionsDespiteDamage) {
  for_seeded_cases([] {
    Shape shape = with_noise(icosphere(1), 0.05 * pick(5), pick(100));
    damage::punch_holes(shape, pick(3));
    for (int k = pick(3); k > 0; --k) damage::add_fin(shape, pick(shape.F.rows()));
    const Index f = pick(shape.F.rows());
    if (pick(2) == 0) shape.V.row(shape.F(f, 0)) = shape.V.row(shape.F(f, 1));
    MinimizeOptions options;
    options.clamp = pick(2) == 0;
    options.progress = [](const Report& report) { return report.steps < 5; };
    const Result result = minimize(shape.V, shape.F, options);
    RC_ASSERT(result.positions.allFinite());
    for (const auto& figure : result.report.figures) RC_ASSERT(std::isfinite(figure.second));
  });
}

TEST(MinimizingAnyMesh, LeavesAFlatSheetAndAHeldMeshAlone) {
  const Shape sheet = bumpy_disk(6, 0);
  EXPECT_EQ(minimize(sheet.V, sheet.F).positions.col(2).norm(), 0);
  const Shape blob = bumpy_sphere(2);
  MinimizeOptions options;
  options.held.region.emplace();
  const Result result = minimize(blob.V, blob.F, options);
  EXPECT_TRUE(result.report.converged());
  EXPECT_EQ(result.positions, blob.V);
}

TEST(MinimizingAnyMesh, EndsOnAFlatComponentInAnyPose) {
  const Shape loose{Positions::Identity(3, 3), Triangles{{0, 1, 2}}};
  for (int pose = 0; pose < 6; ++pose) {
    for (Shape flat : {loose, bumpy_disk(3, 0)}) {
      flat.V *= Eigen::AngleAxisd(pose, Eigen::Vector3d(2, 1, 2) / 3).matrix();
      MinimizeOptions options;
      options.progress = [](const Report& report) { return report.steps < 100; };
      const Result result = minimize(flat.V, flat.F, options);
      EXPECT_TRUE(result.report.converged()) << result.report.reason;
      EXPECT_LT((result.positions - flat.V).norm(), 1e-6);
    }
  }
}

TEST(MinimizingAnyMesh, SaysWhatCannotBeHad) {
  const Shape ball = icosphere(2);
  for (const double volume : {0.0, 1.0, 1.2, std::nan("")})
    EXPECT_THROW(minimize(ball.V, ball.F, at_volume(volume)), OptionError);
  const Shape disk = bumpy_disk(3);
  EXPECT_EQ(message_of<InputError>([&] {
              minimize(disk.V, disk.F, at_volume(0.5));
            }).rfind("a volume needs a closed surface", 0),
            0U);
  const Report report = minimize(ball.V, ball.F, at_volume(0.9999)).report;
  EXPECT_EQ(report.status, Status::stalled);
  EXPECT_EQ(report.reason.rfind("the reduced volume got no further than 0.99", 0), 0U) << report.reason;
  MinimizeOptions options;
  options.curvature = {1, 2};
  EXPECT_THROW(minimize(ball.V, ball.F, options), InputError);
  options.curvature = {};
  options.targets = {{162, {0, 0, 0}}};
  EXPECT_THROW(minimize(ball.V, ball.F, options), InputError);
}

TEST(MinimizingAnyMesh, WarnsOfAMembraneThatIsLetPassThroughItself) {
  const Shape start = ellipsoid(3, 1, 1, 0.35);
  // The dimples of a discocyte meet at a reduced volume of 0.51.
  MinimizeOptions options = at_volume(0.45);
  options.keep_apart = false;
  const Report report = minimize(start.V, start.F, options).report;
  EXPECT_GT(report.figures.at("self_intersections"), 0);
  EXPECT_EQ(report.warnings.back().rfind("the result intersects itself", 0), 0U);
}

}  // namespace
}  // namespace flo::test
