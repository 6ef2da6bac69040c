#include <array>
#include <filesystem>
#include <limits>

#include "fair/fair_checks.hpp"
#include "mesh/damage.hpp"
#include "support/data.hpp"

namespace flo::test::fairing {
namespace {

FLO_TYPED_SUITE(Fair);

/// The share of a ripple's height that is left, at the vertices that `is_measured` picks.
template <class BackEnd, class Predicate>
double left_of_ripple(double radius, double wavelength_in_radii, Predicate is_measured) {
  const double wavelength = wavelength_in_radii * radius;
  const Shape ripple =
      sheet(80, 21, [&](double x, double) { return 0.1 * std::sin(full_turn * x / wavelength + 1); });
  const std::vector<Index> rows = vertices_where(ripple, is_measured);
  return faired<BackEnd>(ripple, radius).positions(rows, 2).norm() / ripple.V(rows, 2).norm();
}

TYPED_TEST(Fair, RemovesRipplesBelowTheRadiusAndKeepsThoseAbove) {
  const auto inside = [](auto p) { return std::abs(p[0]) < 20 && std::abs(p[1]) < 2; };
  const auto on_border = [](auto p) { return std::abs(p[0]) < 20 && std::abs(p[1]) > 8.5; };
  for (const double radius : {0.5, 1.0, 2.0}) {
    SCOPED_TRACE(radius);
    EXPECT_LT(left_of_ripple<TypeParam>(radius, 6, inside), 0.15);
    EXPECT_LT(left_of_ripple<TypeParam>(radius, 6, on_border), 0.15);
    EXPECT_NEAR(left_of_ripple<TypeParam>(radius, 10, inside), 0.5, 0.15);
    EXPECT_NEAR(left_of_ripple<TypeParam>(radius, 20, inside), 0.94, 0.03);
  }
}

TYPED_TEST(Fair, GivesANoisyBallItsSizeAndPlace) {
  const Shape ball = icosphere(3);
  for (const double radius : {1.0, 4.0, 1e9}) {
    const Result result = faired<TypeParam>(noisy(ball), radius);
    EXPECT_TRUE(result.report.converged()) << radius;
    EXPECT_NEAR(result.report.energy, 1, 0.02) << radius;
    EXPECT_LT((result.positions.rowwise().norm().array() - 1).abs().maxCoeff(), 0.02) << radius;
    EXPECT_LT(compare(ball.V, result.positions, ball.F).moved_in_edges, 0.1) << radius;
  }
}

TYPED_TEST(Fair, KeepsTheWidthOfAThinOpenTube) {
  Shape pipe = tube(20);
  damage::remove_triangles_if(pipe,
                              [&](Index f) { return pipe.V(pipe.F.row(f), 2).cwiseAbs().maxCoeff() > 8; });
  const Positions result = faired<TypeParam>(noisy(pipe), 1).positions;
  for (const Index vertex : pipe.F.reshaped()) ASSERT_NEAR(result.row(vertex).head<2>().norm(), 1, 0.12);
}

TYPED_TEST(Fair, KeepsTheVolumeWithAndWithoutPins) {
  const Shape cow = spot();
  for (const Held& held : {Held{}, Held{{0, 700, 1400, 2100}, false, {}}}) {
    const Result result = faired<TypeParam>(cow, 2, held);
    const Comparison figures = compare(cow.V, result.positions, cow.F);
    EXPECT_TRUE(result.report.converged());
    EXPECT_NEAR(figures.volume_ratio, 1, 0.005);
    EXPECT_LT(figures.energy, 0.4 * figures.energy_before);
    EXPECT_NEAR(result.report.energy, figures.energy, 1e-6);
    EXPECT_NEAR(result.report.distortion, figures.distortion, 1e-6);
  }
}

TYPED_TEST(Fair, RecoversTheNormalsOfNoisySpot) {
  const Shape clean = loop_subdivide(spot());
  const Positions result = faired<TypeParam>(noisy(clean), 0.5).positions;
  EXPECT_LE(normal_error(clean, result), 2.5);
  EXPECT_LE(compare(clean.V, result, clean.F).distortion, 1.03);
}

TYPED_TEST(Fair, LeavesNoCreaseBesideHeldVertices) {
  const Shape hills =
      sheet(49, 57, [](double x, double y) { return 1.5 * std::cos(x / 4) * std::cos(y / 4); });
  const std::vector<Index> top =
      vertices_where(hills, [](auto p) { return p.template head<2>().norm() < 0.1; });
  const std::vector<Index> rim = vertices_where(hills, [](auto p) { return p.norm() > 18; });
  for (const std::vector<Index>& pins : {top, rim}) {
    ASSERT_FALSE(pins.empty());
    const Positions result = faired<TypeParam>(hills, 4, {pins, false, {}}).positions;
    EXPECT_EQ(result(pins, Eigen::all), hills.V(pins, Eigen::all));
    EXPECT_GT(largest_move(result, hills.V), 1);
    EXPECT_LT(sharpest_bend(result, hills.F), 1.6 * sharpest_bend(hills.V, hills.F));
  }
}

TYPED_TEST(Fair, FlattensABumpInARegion) {
  const Shape bump = sheet(41, 41, [](double x, double y) { return 2 * std::exp(-(x * x + y * y) / 8); });
  const Held held{{}, false, vertices_where(bump, [](auto p) { return p.norm() < 12; })};
  EXPECT_LT(faired<TypeParam>(bump, 10, held).positions.col(2).cwiseAbs().maxCoeff(), 0.05);
}

/// Splits a triangle at a point that lies `height` of the way from its first edge to the opposite corner.
void split_near_edge(Shape& shape, Index triangle, double height) {
  const Eigen::RowVector3i face = shape.F.row(triangle);
  const Eigen::RowVector3d p =
      Eigen::RowVector3d(0.4 * (1 - height), 0.6 * (1 - height), height) * shape.V(face, Eigen::all);
  const Index added = damage::add_vertex(shape, p[0], p[1], p[2]);
  shape.F(triangle, 2) = added;
  damage::add_triangle(shape, face[1], face[2], added);
  damage::add_triangle(shape, face[2], face[0], added);
}

TYPED_TEST(Fair, KeepsTheShapesOfSlivers) {
  Shape shape = noisy(icosphere(3));
  for (Index triangle = 0; triangle < 1280; triangle += 64)
    split_near_edge(shape, triangle, triangle % 3 == 0 ? 1e-7 : 1e-4);
  for (const double radius : {0.5, 1.0}) {
    const Comparison figures = compare(shape.V, faired<TypeParam>(shape, radius).positions, shape.F);
    EXPECT_LT(figures.distortion_max, 10) << radius;
    EXPECT_LT(figures.energy, 0.25 * figures.energy_before) << radius;
  }
}

TYPED_TEST(Fair, TreatsEachComponentAsIfAlone) {
  const Shape ball = noisy(icosphere(2));
  Shape small = noisy(torus(24, 16));
  small.V = 0.01 * small.V.array() + 5;
  const Positions both = faired<TypeParam>(joined(ball, small), 1).positions;
  EXPECT_LT(largest_move(both.topRows(ball.V.rows()), faired<TypeParam>(ball, 1).positions), 1e-3);
  EXPECT_LT(largest_move(both.bottomRows(small.V.rows()), faired<TypeParam>(small, 1).positions), 1e-5);
}

TYPED_TEST(Fair, SaysHowFarItGotWhenANeckWouldPinch) {
  const Result result = faired<TypeParam>(dumbbell(), 10);
  EXPECT_EQ(result.report.status, Status::stalled);
  EXPECT_NE(result.report.reason.find("beyond radius"), std::string::npos) << result.report.reason;
  EXPECT_LT(result.report.energy, result.report.energy_before);
}

TYPED_TEST(Fair, CanBeCancelledAfterAStep) {
  FairOptions options;
  options.progress = [](const Report&) { return false; };
  const Report report = run_on<TypeParam>(noisy(icosphere(2)), options).report;
  EXPECT_EQ(report.status, Status::cancelled);
  EXPECT_EQ(report.steps, 1);
  EXPECT_LT(report.energy, report.energy_before);
}

TYPED_TEST(Fair, DoesNothingAtRadiusZeroAndRefusesLess) {
  const Shape ball = noisy(icosphere(1));
  EXPECT_EQ(faired<TypeParam>(ball, 0).positions, ball.V);
  for (const double radius : {-1.0, std::nan(""), std::numeric_limits<double>::infinity()}) {
    EXPECT_THROW(faired<TypeParam>(ball, radius), OptionError) << radius;
  }
  EXPECT_THROW(faired<TypeParam>(ball, 1, {{42}, false, {}}), InputError);
}

TYPED_TEST(Fair, CommutesWithMotionScaleAndTurningInsideOut) {
  for_seeded_cases([] {
    const Shape shape = noisy(icosphere(2), damage::pick(1000));
    const double radius = 0.25 * (1 + damage::pick(6));
    const double scale = std::pow(10.0, damage::pick(13) - 6);
    const Eigen::Matrix3d turn =
        Eigen::AngleAxisd(damage::pick(100), Eigen::Vector3d(2, 3, 6) / 7).toRotationMatrix();
    const auto moved = [&](const Positions& V) -> Positions { return scale * ((V * turn).array() + 1e3); };
    Shape twin{moved(shape.V), shape.F};
    if (damage::pick(2) == 1) twin.F.col(1).swap(twin.F.col(2));
    const Positions expected = moved(faired<TypeParam>(shape, radius).positions);
    RC_ASSERT(largest_move(faired<TypeParam>(twin, radius).positions, expected) < 5e-3 * scale);
  });
}

TYPED_TEST(Fair, LowersTheEnergyOfDamagedMeshes) {
  for_seeded_cases([] {
    Shape shape = noisy(icosphere(2), damage::pick(1000));
    const auto any_face = [&] { return damage::pick(shape.F.rows()); };
    damage::punch_holes(shape, damage::pick(3));
    for (int n = damage::pick(3); n > 0; --n)
      split_near_edge(shape, any_face(), std::array{0.0, 1e-7, 1.0}.at(damage::pick(3)));
    for (int n = damage::pick(3); n > 0; --n) damage::add_fin(shape, any_face());
    for (int n = damage::pick(3); n > 0; --n) damage::turn_over(shape, any_face());
    Held held{{}, damage::pick(2) == 1, {}};
    for (int n = damage::pick(3); n > 0; --n) held.pins.push_back(damage::pick(shape.V.rows()));
    const Index unused = damage::add_vertex(shape, 3, 4, 5);

    const Positions result = faired<TypeParam>(shape, 0.5 * (1 + damage::pick(6)), held).positions;
    RC_ASSERT(result.allFinite());
    RC_ASSERT(result(held.pins, Eigen::all) == shape.V(held.pins, Eigen::all));
    RC_ASSERT(result.row(unused) == shape.V.row(unused));
    const Comparison figures = compare(shape.V, result, shape.F);
    RC_ASSERT(figures.energy < figures.energy_before);
    RC_ASSERT(figures.moved_in_edges < 0.7);
  });
}

template <class BackEnd>
Comparison figures_at_radius_one(const std::filesystem::path& path) {
  const Shape shape = read_shape(path);
  return compare(shape.V, faired<BackEnd>(shape, 1).positions, shape.F);
}

TYPED_TEST(Fair, MeetsItsFiguresOnRealMeshes) {
  const auto data = test_data();
  if (!data) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  const Comparison armadillo = figures_at_radius_one<TypeParam>(*data / "meshes/armadillo.obj");
  EXPECT_LE(armadillo.energy, 17);
  EXPECT_LE(armadillo.distortion, 1.06);
  EXPECT_NEAR(armadillo.volume_ratio, 1, 0.005);
  EXPECT_LE(armadillo.moved_in_edges, 0.35);

  const Comparison bunny = figures_at_radius_one<TypeParam>(*data / "meshes/bunny.off");
  EXPECT_LE(bunny.energy, 14);
  EXPECT_LE(bunny.distortion, 1.035);
  EXPECT_LE(bunny.distortion_max, 20);

  const Shape fertility = read_shape(*data / "meshes/fertility.off");
  const Positions denoised = faired<TypeParam>(noisy(fertility), 0.5).positions;
  EXPECT_LE(normal_error(fertility, denoised), 4.8);
  EXPECT_LE(compare(fertility.V, denoised, fertility.F).distortion, 1.12);
}

TYPED_TEST(Fair, FinishesOnAwkwardRealMeshes) {
  const auto data = test_data();
  if (!data) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  for (const char* name : {"beetle.obj", "suzanne.obj", "plate_holes.STL", "femur.off", "cow.off"}) {
    const Shape shape = read_shape(*data / "meshes" / name);
    const Result result = faired<TypeParam>(shape, 1);
    const Comparison figures = compare(shape.V, result.positions, shape.F);
    EXPECT_TRUE(result.report.converged()) << name;
    EXPECT_LT(figures.energy, 0.5 * figures.energy_before) << name;
    EXPECT_LT(figures.moved_in_edges, 0.7) << name;
  }
}

}  // namespace
}  // namespace flo::test::fairing
