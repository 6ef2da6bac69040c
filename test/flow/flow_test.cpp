// The flow's mathematics, and its interface.

#include "flo/flow.hpp"

#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "flow/flow_checks.hpp"
#include "mesh/damage.hpp"
#include "support/errors.hpp"

namespace flo::test::flows {
namespace {

using damage::pick;

FLO_TYPED_SUITE(Flowing);

TYPED_TEST(Flowing, TurnsSpotIntoASphereOfItsCentreAndArea) {
  const Shape shape = spot();
  const Flowed flow = flowed<TypeParam>(shape);
  expect_sphere(flow);
  EXPECT_LE(flow.report.steps, 20);
  EXPECT_EQ(flow.report.steps_by_method.spin, flow.report.steps);
  EXPECT_LE(flow.figures.energy, 1.01);
  EXPECT_LE(flow.figures.distortion, 1.135);
  EXPECT_NEAR(flow.report.distortion, flow.figures.distortion, 1e-9);
  EXPECT_NEAR(flow.report.energy_before, flow.figures.energy_before, 1e-9);
  EXPECT_LT((centre_and_area(flow.positions, shape.F) - centre_and_area(shape.V, shape.F)).norm(), 1e-12);
  EXPECT_TRUE(flow.report.warnings.empty());
}

TYPED_TEST(Flowing, ASphereIsAFixedPointInTheLimit) {
  std::vector<double> moved;
  for (const int level : {2, 3, 4}) {
    const Shape sphere = icosphere(level);
    const Flowed flow = flowed<TypeParam>(sphere);
    expect_sphere(flow);
    moved.push_back(farthest(flow.positions, sphere.V));
  }
  EXPECT_LE(moved[1], moved[0] / 2);
  EXPECT_LE(moved[2], moved[1] / 2);
  EXPECT_LT(moved[2], 1e-3);
}

TYPED_TEST(Flowing, DistortionVanishesUnderRefinement) {
  const double coarse = flowed<TypeParam>(ellipsoid(2)).figures.distortion - 1;
  const double fine = flowed<TypeParam>(ellipsoid(4)).figures.distortion - 1;
  EXPECT_LT(fine, coarse / 3);
}

TYPED_TEST(Flowing, LateStepsStartTheirSolvesFromTheLastSolutions) {
  std::vector<std::int64_t> totals;
  FlowOptions options;
  options.progress = [&](const Report& report) {
    totals.push_back(report.iterations.positions + report.iterations.settling);
    return true;
  };
  expect_sphere(flowed<TypeParam>(loop_subdivide(spot()), options));
  ASSERT_GE(totals.size(), 5U);
  // From 0, each of these three solves takes at least three iterations.
  EXPECT_LT(totals.back() - totals[totals.size() - 2], 9);
}

TYPED_TEST(Flowing, ATorusReachesTheCliffordEnergy) {
  const Flowed flow = flowed<TypeParam>(bumpy_torus());
  EXPECT_TRUE(flow.report.converged());
  EXPECT_NEAR(flow.figures.energy, detail::pi / 2, 0.009);
  EXPECT_LE(flow.figures.distortion, 1.02);
  EXPECT_GT(flow.report.iterations.handles, 0);
}

TYPED_TEST(Flowing, ASlenderTorusGrowsLobesWhereTheyLowerTheCost) {
  const Flowed slender = flowed<TypeParam>(torus(128, 32, 4, 1));
  EXPECT_TRUE(slender.report.converged());
  EXPECT_LT(slender.figures.energy + 5 * (slender.figures.distortion - 1),
            0.9 * slender.figures.energy_before);
  // On so coarse a mesh they would cost more distortion than they save.
  EXPECT_EQ(flowed<TypeParam>(torus(24, 10, 2.3, 1)).report.steps, 0);
}

TYPED_TEST(Flowing, ADiskLosesItsBending) {
  const Flowed flow = flowed<TypeParam>(bumpy_disk());
  EXPECT_TRUE(flow.report.converged());
  EXPECT_LT(flow.figures.energy, 0.01 * flow.figures.energy_before);
  EXPECT_LT(flow.figures.distortion, 1.06);
}

TYPED_TEST(Flowing, AMinimalDiskIsNotFlattened) {
  Shape enneper = bumpy_disk(12, 0);
  for (auto p : enneper.V.rowwise()) {
    const double u = 0.7 * p.x();
    const double v = 0.7 * p.y();
    p << u - u * u * u / 3 + u * v * v, v - v * v * v / 3 + u * u * v, u * u - v * v;
  }
  const Flowed flow = flowed<TypeParam>(enneper);
  EXPECT_TRUE(flow.report.converged());
  EXPECT_LT(farthest(flow.positions, enneper.V), 0.03);
}

TYPED_TEST(Flowing, ManyHandlesDoNotTear) {
  const Flowed flow = flowed<TypeParam>(surface_of_genus(9), for_steps(2));
  EXPECT_LT(flow.figures.energy, 0.9 * flow.figures.energy_before);
  EXPECT_LT(flow.figures.distortion_max, 3);
}

TYPED_TEST(Flowing, ThinLimbsAndNecksStillEndAsSpheres) {
  for (const Shape& shape : {tube(40), star(5), dumbbell()}) expect_sphere(flowed<TypeParam>(shape));
}

TYPED_TEST(Flowing, AnUnevenMeshEndsAsASphereWithASpheresEnergy) {
  const Shape even = bumpy_sphere(2);
  for (const auto& [slide, stride] : {std::pair{0.9, 7}, {0.97, 20}}) {
    Shape shape = even;
    for (Eigen::Index f = 0; f < even.F.rows(); f += stride) {
      const auto corner = [&](int c) { return even.V.row(even.F(f, c)); };
      shape.V.row(even.F(f, 0)) = (1 - slide) * corner(0) + slide * (corner(1) + corner(2)) / 2;
    }
    const Flowed flow = flowed<TypeParam>(shape);
    expect_sphere(flow);
    EXPECT_LE(flow.figures.energy, 1.01);
    EXPECT_LE(flow.figures.distortion, 1.06);
  }
}

TYPED_TEST(Flowing, CommutesWithRigidMotionScaleRenumberingAndTurningInsideOut) {
  const Shape shape = bumpy_sphere(2);
  const Positions expected = run_on<TypeParam>(shape, for_steps(2)).positions;
  ASSERT_GT(farthest(expected, shape.V), 0.05);
  const auto count = static_cast<Index>(shape.V.rows());
  for_seeded_cases([&] {
    const Eigen::Matrix3d turn =
        Eigen::Quaterniond(pick(9) + 0.5, pick(9) - 4, pick(9) - 4, pick(9) - 4).normalized().matrix();
    const double scale = std::pow(10.0, pick(25) - 12);
    const Eigen::RowVector3d shift = scale * std::pow(10.0, pick(7)) * Eigen::RowVector3d(1, -0.7, 0.3);
    const Index offset = pick(count);
    const auto renumbered = [&](Index vertex) { return (5 * vertex + offset) % count; };
    Shape moved{shape.V, shape.F.unaryExpr(renumbered)};
    for (Index v = 0; v < count; ++v) moved.V.row(renumbered(v)) = scale * shape.V.row(v) * turn + shift;
    if (pick(2) == 1) moved.F.col(0).swap(moved.F.col(1));
    const Positions result = run_on<TypeParam>(moved, for_steps(2)).positions;
    for (Index v = 0; v < count; ++v) {
      RC_ASSERT(((result.row(renumbered(v)) - shift) / scale * turn.transpose() - expected.row(v)).norm() <
                2e-3);
    }
  });
}

TYPED_TEST(Flowing, RepeatsBitForBitAndAgreesWithTheHost) {
  const Shape shape = loop_subdivide(spot());
  const Positions first = run_on<TypeParam>(shape, for_steps(2)).positions;
  EXPECT_TRUE(run_on<TypeParam>(shape, for_steps(2)).positions == first);
  EXPECT_LT(farthest(run_on<Host>(shape, for_steps(2)).positions, first), 3e-3);
}

TYPED_TEST(Flowing, DescentRepeatsBitForBitAndAgreesWithTheHost) {
  const Shape shape = surface_of_genus(2, 3);
  const Flowed first = flowed<TypeParam>(shape);
  EXPECT_TRUE(run_on<TypeParam>(shape, FlowOptions{}).positions == first.positions);
  EXPECT_NEAR(cost(flowed<Host>(shape).figures), cost(first.figures), 0.01);
}

TYPED_TEST(Flowing, TakesTheStepsAskedForAtTheSizeAskedFor) {
  const Shape shape = bumpy_sphere(3);
  const Flowed none = flowed<TypeParam>(shape, for_steps(0));
  EXPECT_TRUE(none.positions == shape.V);
  FlowOptions gentle = for_steps(1);
  gentle.tau = 0.1;
  const Flowed small = flowed<TypeParam>(shape, gentle);
  EXPECT_EQ(small.report.status, Status::steps_taken);
  EXPECT_EQ(small.report.steps, 1);
  EXPECT_LT(small.figures.energy, none.figures.energy);
  EXPECT_GT(small.figures.energy, flowed<TypeParam>(shape, for_steps(1)).figures.energy);
}

TYPED_TEST(Flowing, CancellingKeepsTheMeshSoFar) {
  const Shape shape = spot();
  FlowOptions options;
  options.progress = [](const Report& report) { return report.steps < 2; };
  const Result cancelled = run_on<TypeParam>(shape, options);
  EXPECT_EQ(cancelled.report.status, Status::cancelled);
  EXPECT_TRUE(cancelled.positions == run_on<TypeParam>(shape, for_steps(2)).positions);
}

template <class BackEnd>
void expect_refusal(const Shape& shape, const std::string& words) {
  EXPECT_PRED_FORMAT2(testing::IsSubstring, words,
                      message_of<InputError>([&] { run_on<BackEnd>(shape, FlowOptions{}); }));
}

TYPED_TEST(Flowing, NamesThePlaceOfBadInput) {
  Shape shape = icosphere(1);
  shape.V(7, 1) = std::numeric_limits<double>::quiet_NaN();
  expect_refusal<TypeParam>(shape, "vertex 7");
  for (const Index vertex : {-1, 42}) {
    shape = icosphere(1);
    shape.F(11, 2) = vertex;
    expect_refusal<TypeParam>(shape, "triangle 11");
  }
  expect_refusal<TypeParam>({shape.V, Triangles(0, 3)}, "no triangles");
}

TYPED_TEST(Flowing, ReadsAndWritesStridedArrays) {
  const Shape shape = ellipsoid(2);
  const Eigen::MatrixXd V = shape.V;
  const Eigen::MatrixXi F = shape.F;
  const auto engine = TypeParam::start(detail::BorrowedMesh(V, F).view(), for_steps(1));
  engine->step();
  Eigen::MatrixXd result(V.rows(), 3);
  engine->write_positions({result.data(), result.rows(), 1, result.rows()});
  EXPECT_TRUE(result == run_on<TypeParam>(shape, for_steps(1)).positions);
  EXPECT_THROW(engine->write_positions({result.data(), 1}), OptionError);
}

TEST(FlowInterface, SteppingEqualsOneCallAndOutlivesItsInput) {
  Flow stepped(ellipsoid(2).V.cast<float>(), ellipsoid(2).F.cast<long>());
  int steps = 1;
  while (stepped.step()) EXPECT_EQ(stepped.report().steps, steps++);
  EXPECT_FALSE(stepped.step());
  EXPECT_TRUE(stepped.report().converged());
  EXPECT_TRUE(stepped.positions() == flow(ellipsoid(2).V.cast<float>(), ellipsoid(2).F).positions);
}

TEST(FlowInterface, RefusesOptionsThatMakeNoSense) {
  const Shape shape = icosphere(1);
  const auto with = [&](auto change) {
    FlowOptions options;
    change(options);
    return flow(shape.V, shape.F, options);
  };
  EXPECT_THROW(with([](FlowOptions& o) { o.tau = 0; }), OptionError);
  EXPECT_THROW(with([](FlowOptions& o) { o.tau = std::nan(""); }), OptionError);
  EXPECT_THROW(with([](FlowOptions& o) { o.price = -1; }), OptionError);
  EXPECT_THROW(with([](FlowOptions& o) { o.price = std::nan(""); }), OptionError);
  EXPECT_THROW(with([](FlowOptions& o) { o.steps = -1; }), OptionError);
  EXPECT_THROW(with([](FlowOptions& o) { o.threads = -1; }), OptionError);
  EXPECT_THROW(with([](FlowOptions& o) { o.device = "cuda:"; }), OptionError);
  EXPECT_THROW(with([](FlowOptions& o) { o.device = "cuda:99"; }), DeviceError);
  EXPECT_THROW(with([](FlowOptions& o) { o.held.pins = {42}; }), InputError);
  EXPECT_THROW(flow(shape.V.leftCols(2), shape.F), InputError);
}

}  // namespace
}  // namespace flo::test::flows
