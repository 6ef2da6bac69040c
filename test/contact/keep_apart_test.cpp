// The promise that no job makes a crossing.
#include "flo/flo.hpp"
#include "mesh/damage.hpp"
#include "piercing.hpp"
#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/noise.hpp"

namespace flo::test {
namespace {

using damage::pick;

FLO_TYPED_SUITE(KeepApart);

template <class BackEnd, class JobOptions>
Result run_freely(const Shape& shape, JobOptions options) {
  options.keep_apart = false;
  return run_on<BackEnd>(shape, options);
}

/// For a job that would make a crossing, and holds vertices back instead. Returns its energy over the free
/// one.
template <class BackEnd, class JobOptions>
double held_back(const Shape& shape, const JobOptions& options) {
  const Result free = run_freely<BackEnd>(shape, options);
  EXPECT_GT(pierced(free.positions, shape), pierced(shape.V, shape));
  const Result kept = run_on<BackEnd>(shape, options);
  EXPECT_TRUE(kept.report.converged());
  EXPECT_LE(pierced(kept.positions, shape), pierced(shape.V, shape));
  EXPECT_NEAR(kept.report.energy, compare(shape.V, kept.positions, shape.F).energy, 1e-6);
  const auto differing =
      static_cast<double>((kept.positions.array() != free.positions.array()).rowwise().any().count());
  EXPECT_EQ(kept.report.figures.at("vertices_held_back"), differing);
  return kept.report.energy / free.report.energy;
}

/// The area of the faces from `first` to `end`, and their centre.
std::pair<double, Eigen::RowVector3d> part_of(const Positions& V, const Triangles& F, Index first,
                                              Index end) {
  double area = 0;
  Eigen::RowVector3d moment = Eigen::RowVector3d::Zero();
  for (Index f = first; f < end; ++f) {
    const Eigen::RowVector3d a = V.row(F(f, 0));
    const Eigen::RowVector3d b = V.row(F(f, 1));
    const Eigen::RowVector3d c = V.row(F(f, 2));
    area += (b - a).cross(c - a).norm() / 2;
    moment += (b - a).cross(c - a).norm() * (a + b + c) / 6;
  }
  return {area, moment / area};
}

TYPED_TEST(KeepApart, StopsFairedPartsFromGrowingIntoEachOther) {
  const Shape cube = box(10, 10, 10);
  EXPECT_LT(held_back<TypeParam>(joined(cube, moved(cube, 10.1, 0.3, 0.3)), FairOptions{{}, 2, {}}), 1.25);
}

TYPED_TEST(KeepApart, FairsAThinBladeAsSmoothAsIfItCouldCross) {
  EXPECT_NEAR(held_back<TypeParam>(ellipsoid(4, 1, 0.5, 0.012), FairOptions()), 1, 0.1);
}

TYPED_TEST(KeepApart, StopsDenoisedWallsFromCrossing) {
  // The dents of a noisy wall make room for a small part, and close again.
  const Shape clean = box(12, 12, 12);
  Shape wall = with_noise(clean, 0.1);
  for (Index i = 0; i < wall.V.rows(); ++i) {
    if (clean.V.row(i) == Eigen::RowVector3d(6, 6, 0)) wall.V(i, 2) = 0.25;
  }
  Shape grain = icosphere(0);
  grain.V *= 0.05;
  EXPECT_LT(held_back<TypeParam>(joined(wall, moved(grain, 6, 6, 0.01)), DenoiseOptions{}), 1.1);
}

TYPED_TEST(KeepApart, AllowsForRounding) {
  const Shape cube = box(6, 6, 6);
  const Shape pair = joined(cube, moved(cube, 6.25, 0.25, 0.5));
  const auto rounded = [](double value) { return std::round(4 * value) / 4; };
  const auto crossings_once_rounded = [&](detail::Engine& engine) {
    return inspect(Positions(detail::positions_of(engine).unaryExpr(rounded)), pair.F).self_intersections;
  };
  const auto engine = TypeParam::start(detail::BorrowedMesh(pair.V, pair.F).view(), FairOptions());
  detail::finish(*engine, {});
  ASSERT_GT(crossings_once_rounded(*engine), 0);
  EXPECT_TRUE(engine->allow_for([&](std::vector<Vec3>& points) {
    for (Vec3& p : points) p = {rounded(p.x), rounded(p.y), rounded(p.z)};
  }));
  EXPECT_EQ(crossings_once_rounded(*engine), 0);
  EXPECT_TRUE(engine->report().converged());
  EXPECT_LT(engine->report().energy, 0.7 * engine->report().energy_before);
}

TYPED_TEST(KeepApart, ChangesNothingWhereNothingMeets) {
  const auto expect_same = [](const Shape& shape, const auto& options) {
    EXPECT_TRUE(run_on<TypeParam>(shape, options).positions ==
                run_freely<TypeParam>(shape, options).positions);
  };
  expect_same(with_noise(bumpy_sphere(3), 0.1), FairOptions());
  expect_same(bumpy_sphere(3), FlowOptions());
  expect_same(ellipsoid(2, 1, 1, 0.5), MinimizeOptions{{}, 0.8});
}

TYPED_TEST(KeepApart, LeavesRealMeshesWithoutCrossingsAndAsSmooth) {
  const auto data = test_data();
  if (!data) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  for (const char* name : {"femur.off", "dino.off", "fsaverage5_pial_left.ply"})
    EXPECT_NEAR(held_back<TypeParam>(read_shape(*data / "meshes" / name), FairOptions()), 1, 0.1) << name;
}

TYPED_TEST(KeepApart, LetsTheCrossingsOfTheInputBe) {
  const Shape shape = joined(bumpy_sphere(2), moved(ellipsoid(2), 1, 0.1, 0));
  const auto expect_unhindered = [&](const auto& options) {
    const Result kept = run_on<TypeParam>(shape, options);
    EXPECT_TRUE(kept.report.converged()) << kept.report.reason;
    EXPECT_NEAR(kept.report.energy, run_freely<TypeParam>(shape, options).report.energy,
                0.03 * kept.report.energy);
    EXPECT_GT(pierced(kept.positions, shape), 0U);
  };
  expect_unhindered(FairOptions());
  expect_unhindered(FlowOptions());
  expect_unhindered(MinimizeOptions());
}

TYPED_TEST(KeepApart, MovesComponentsApartWithTheirAreasAndInTheirOrder) {
  const Shape disc = ellipsoid(2, 1, 1, 0.25);
  const auto faces = static_cast<Index>(disc.F.rows());
  // The larger number makes a crowd.
  for (const int count : {3, 17}) {
    Shape stack = disc;
    for (int k = 1; k < count; ++k) stack = joined(stack, moved(disc, 0, 0.05 * k, 0.55 * k));
    const Result result = run_on<TypeParam>(stack, FlowOptions());
    EXPECT_TRUE(result.report.converged()) << result.report.reason;
    EXPECT_EQ(pierced(result.positions, stack), 0U);
    const double area = part_of(disc.V, disc.F, 0, faces).first;
    for (int k = 1; k < count; ++k) {
      const auto [own_area, centre] = part_of(result.positions, stack.F, k * faces, (k + 1) * faces);
      EXPECT_NEAR(own_area, area, 1e-9);
      EXPECT_GT(centre.z(), part_of(result.positions, stack.F, (k - 1) * faces, k * faces).second.z());
    }
  }
}

TYPED_TEST(KeepApart, KeepsWhatIsInsideInsideAndWhatIsOutsideOutside) {
  const auto ends_inside = [](const Shape& large, const Shape& bead) {
    const Shape both = joined(large, bead);
    const Result result = run_on<TypeParam>(both, FlowOptions());
    EXPECT_TRUE(result.report.converged()) << result.report.reason;
    EXPECT_EQ(pierced(result.positions, both), 0U);
    const auto [area, centre] = part_of(result.positions, both.F, 0, large.F.rows());
    return (result.positions.bottomRows<1>() - centre).norm() < std::sqrt(area / (2 * full_turn));
  };
  const Shape bead = ellipsoid(1, 0.1, 0.1, 0.1);
  EXPECT_TRUE(ends_inside(ellipsoid(3, 2, 0.7, 0.7), moved(bead, 1.6, 0, 0)));
  EXPECT_FALSE(ends_inside(ellipsoid(3, 1, 1, 0.25), moved(bead, 0, 0, 0.4)));
}

TYPED_TEST(KeepApart, TakesTheMeshesOfAListForStrangers) {
  const Shape disc = ellipsoid(2, 1, 1, 0.25);
  const Shape above = moved(disc, 0, 0, 0.55);
  FlowOptions options;
  options.list.vertices = {0, static_cast<Index>(disc.V.rows())};
  EXPECT_TRUE(run_on<TypeParam>(joined(disc, above), options).positions ==
              run_freely<TypeParam>(joined(disc, above), options).positions);
}

TYPED_TEST(KeepApart, KeepsASharedWallSharedButPartsAnEdge) {
  const Shape left = box(6, 5, 5);
  const auto expect_shared = [&](const auto& options, bool moves) {
    const Shape pair = joined(left, moved(box(3, 5, 5), 6, 0, 0));
    const Result result = run_on<TypeParam>(pair, options);
    // So few triangles cannot give a membrane's energy to 5%.
    EXPECT_TRUE(result.report.converged() || result.report.figures.at("energy_error") > 0.05)
        << result.report.reason;
    EXPECT_LT(result.report.energy, 0.9 * result.report.energy_before);
    double farthest = 0;
    for (Index i = 0; i < left.V.rows(); ++i) {
      for (Index j = left.V.rows(); j < pair.V.rows(); ++j) {
        if (pair.V.row(i) != pair.V.row(j)) continue;
        EXPECT_TRUE(result.positions.row(i) == result.positions.row(j));
        farthest = std::max(farthest, (result.positions.row(i) - pair.V.row(i)).norm());
      }
    }
    EXPECT_EQ(farthest > 0.1, moves);
  };
  expect_shared(FairOptions(), true);
  expect_shared(MinimizeOptions(), true);
  expect_shared(FlowOptions(), false);
  const Shape corner = joined(left, moved(left, 6, 5, 0));
  const Positions apart = run_on<TypeParam>(corner, FlowOptions()).positions;
  EXPECT_EQ(pierced(apart, corner), 0U);
  EXPECT_TRUE(inspect(apart, corner.F).defects.empty());
}

TYPED_TEST(KeepApart, StopsASpinThatWouldCurlIntoItself) {
  const Shape disc = ellipsoid(3, 1, 1, 0.15);
  // Dents both sides.
  const Eigen::VectorXd rho = -3 * (-6 * disc.V.leftCols<2>().rowwise().squaredNorm()).array().exp();
  const auto request = detail::spin_request(detail::BorrowedMesh(disc.V, disc.F).view(), rho, {});
  EXPECT_GT(pierced(run_freely<TypeParam>(disc, request).positions, disc), 0U);
  const Result kept = run_on<TypeParam>(disc, request);
  EXPECT_EQ(pierced(kept.positions, disc), 0U);
  EXPECT_EQ(kept.report.status, Status::stalled);
  EXPECT_NE(kept.report.reason.find("cross itself"), std::string::npos);
}

/// Thin, curled, knotted, open or crowded, so that most jobs would make it cross itself.
Shape awkward_shape() {
  const int kind = pick(5);
  if (kind == 0) return trefoil(50 + pick(20), 6, 0.3 + 0.05 * pick(4));
  Shape shape = kind == 1   ? bumpy_disk(7, 0.01)
                : kind == 2 ? box(12, 3, 1)
                            : ellipsoid(2, 1, 0.3 + 0.1 * pick(5), 0.02 + 0.02 * pick(5));
  if (kind == 2) shape.V = moved(shape, -6, 0, 0).V * Eigen::Vector3d(1.0 / 6, 1.0 / 6, 0.05).asDiagonal();
  if (kind == 4)
    return tilted(
        joined(shape, moved(joined(shape, moved(icosphere(1), 0, 0, 1.2)), 0.1 * pick(5), 0, 0.25)));
  const double curl = 2 + 0.1 * pick(11);
  for (auto p : shape.V.rowwise())
    p = Eigen::RowVector3d((0.4 + p.z()) * std::sin(curl * p.x()), p.y(),
                           (0.4 + p.z()) * std::cos(curl * p.x()));
  return tilted(with_noise(shape, 0.01 * pick(4)));
}

TYPED_TEST(KeepApart, HoldsInEveryStepOfEveryJobOnVariedShapes) {
  int clean_inputs = 0;
  const auto check_steps = [](const Shape& shape, const auto& options) {
    const auto engine = TypeParam::start(detail::BorrowedMesh(shape.V, shape.F).view(), options);
    for (int step = 0; step < 4; ++step) {
      const bool goes_on = engine->step();
      RC_ASSERT(pierced(detail::positions_of(*engine), shape) == 0U);
      if (!goes_on) break;
    }
  };
  for_seeded_cases([&] {
    // A third of the cases are enough.
    if (pick(3) > 0) return;
    const Shape shape = awkward_shape();
    if (pierced(shape.V, shape) > 0) return;
    ++clean_inputs;
    FlowOptions flow;
    flow.sphere_map = pick(2) == 0;
    const Eigen::VectorXd rho = 3 * (shape.V * Eigen::Vector3d(pick(5), pick(5), pick(5))).array().sin();
    const int job = clean_inputs % 5;
    if (job == 0) check_steps(shape, FairOptions{{}, 0.5 + 0.5 * pick(4), {}});
    if (job == 1) check_steps(shape, DenoiseOptions{{}, 1.0 + pick(8), {}});
    if (job == 2) check_steps(shape, flow);
    if (job == 3) check_steps(shape, MinimizeOptions{{}, {}, false, {1.0 * pick(4)}});
    if (job == 4)
      check_steps(shape, detail::spin_request(detail::BorrowedMesh(shape.V, shape.F).view(), rho, {}));
  });
  EXPECT_GE(clean_inputs, 15);
}

}  // namespace
}  // namespace flo::test
