// The known answers are those of the axisymmetric shape equations, and of Hsu, Kusner and Sullivan (1992).
#include "contact/piercing.hpp"
#include "measures.hpp"
#include "problem/problems.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(FollowedMesh);

Shape at_unit_size(Shape shape) {
  shape.V *= std::sqrt(2 * full_turn / inspect(shape.V, shape.F).area);
  return shape;
}

MinimizeOptions following(double accuracy = 0.01) {
  MinimizeOptions options;
  options.remesh = true;
  options.accuracy = accuracy;
  return options;
}

double figure_of(const Result& result, const char* name) {
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  return result.report.figures.at(name);
}

/// A coat on a twentieth of the unit sphere.
std::vector<double> coat_on(const Shape& ball, double curvature) {
  std::vector<double> values;
  for (const auto p : ball.V.rowwise())
    values.push_back(curvature * (1 - std::tanh(((1 - p.z()) / 2 - 0.05) / 0.01)) / 2);
  return values;
}

TYPED_TEST(FollowedMesh, RoundsLimbsAndSliversToASphere) {
  for (const Shape& start : {star(4), pipe(200, 5)}) {
    const Result result = run_on<TypeParam>(start, following());
    EXPECT_NEAR(figure_of(result, "helfrich_energy"), 1, 0.01);
    EXPECT_LE(figure_of(result, "energy_error"), 0.01);
    const double area = inspect(start.V, start.F).area;
    EXPECT_NEAR(inspect(result.positions, result.triangles).area, area, 1e-6 * area);
  }
}

TYPED_TEST(FollowedMesh, LetsACoatKeepItsAreaWithOrWithoutRemeshing) {
  const Shape ball = at_unit_size(icosphere(4));
  for (const bool remeshes : {false, true}) {
    MinimizeOptions options = following();
    options.remesh = remeshes;
    options.curvature = coat_on(ball, 2);
    EXPECT_NEAR(figure_of(run_on<TypeParam>(ball, options), "helfrich_energy"), 0.868, 0.01);
  }
}

TYPED_TEST(FollowedMesh, PullsATubeOutOfAPatchWithItsKnownForce) {
  MinimizeOptions options = following(0.04);
  options.clamp = true;
  options.tension = 20;
  options.targets = {{0, {0, 0, 2}}};
  const Shape disk = at_unit_size(bumpy_disk(14, 0));
  const Result result = run_on<TypeParam>(disk, options);
  EXPECT_NEAR(figure_of(result, "force"), full_turn * std::sqrt(20), 0.04 * full_turn * std::sqrt(20));
  EXPECT_TRUE(has_row(result.positions, {0, 0, 2}));
  EXPECT_TRUE(has_row(result.positions, disk.V.bottomRows<1>()));
}

TEST(Following, PullsOneTubeFromAVesicleWhereAFixedMeshStopsShort) {
  const Shape start = at_unit_size(ellipsoid(4, 1, 1, 1.9));
  Index low = 0;
  Index high = 0;
  const double bottom = start.V.col(2).minCoeff(&low);
  start.V.col(2).maxCoeff(&high);
  MinimizeOptions options = following();
  options.volume = 0.9;
  options.targets = {{low, {0, 0, bottom}}, {high, {0, 0, bottom + 4}}};
  const Result result = run_on<Host>(start, options);
  EXPECT_NEAR(figure_of(result, "helfrich_energy"), 3.407, 0.01 * 3.407);
  EXPECT_NEAR(figure_of(result, "force"), 43.3, 0.03 * 43.3);
  options.remesh = false;
  const Report thorn = run_on<Host>(start, options).report;
  EXPECT_EQ(thorn.status, Status::stalled);
  EXPECT_NE(thorn.reason.find("--remesh"), std::string::npos);
}

TEST(Following, FindsLawsonsSurfaceAndTheMostEvenTorus) {
  EXPECT_NEAR(figure_of(run_on<Host>(surface_of_genus(2, 2), following()), "helfrich_energy"), 1.742,
              0.01 * 1.742);
  Shape cyclide = torus();
  for (auto p : cyclide.V.rowwise())
    p = (p - Eigen::RowVector3d(4, 0, 0)).eval() / (p - Eigen::RowVector3d(4, 0, 0)).squaredNorm();
  const Result even = run_on<Host>(cyclide, following());
  EXPECT_NEAR(figure_of(even, "helfrich_energy"), full_turn / 4, 0.01 * full_turn / 4);
  // That of the Clifford torus is the least.
  EXPECT_NEAR(figure_of(even, "reduced_volume"), 0.7116, 0.005);
}

TEST(Following, ComesCloserAsTheAccuracyIsRaised) {
  for (const double accuracy : {0.01, 0.002}) {
    const double error = figure_of(run_on<Host>(ellipsoid(2), following(accuracy)), "helfrich_energy") - 1;
    EXPECT_GT(error, 0.1 * accuracy);
    EXPECT_LT(error, accuracy);
  }
}

TEST(Following, StopsAtANeckThatClosesAndSaysWhere) {
  MinimizeOptions options = following();
  options.volume = 0.7;
  options.curvature = {3};
  const Result result = run_on<Host>(ellipsoid(3, 1, 1, 1.5), options);
  EXPECT_EQ(result.report.status, Status::stalled);
  EXPECT_EQ(result.report.reason.substr(0, 22), "a neck is closing at (");
  EXPECT_TRUE(pierced_faces(result.positions, result.triangles).empty());
}

TEST(Following, CarriesAProblemsTermsAndGoesOnFromTheNewMesh) {
  const Shape start = ellipsoid(3, 3, 3, 1);
  Problem problem = problem_on<Host>(start);
  problem.add(terms::Helfrich(), 2, "bending");
  problem.add(terms::over_vertices([](const auto& vertex) { return vertex.data[0] * vertex.position.x; },
                                   Eigen::VectorXd::Zero(start.V.rows())));
  Index rows_seen = 0;
  problem.add(terms::Function{
      [&](const Evaluation& call) { return rows_seen = static_cast<Index>(call.triangles.rows), 0.0; }});
  problem.hold(constraints::reduced_volume(0.65));
  const Result result = problem.solve({true});
  EXPECT_NEAR(figure_of(result, "bending"), 1.82, 0.01 * 1.82);
  EXPECT_EQ(rows_seen, result.triangles.rows());
  EXPECT_EQ(result.origins.size(), static_cast<std::size_t>(result.positions.rows()));
  problem.hold(constraints::reduced_volume(0.7));
  const Result next = problem.solve();
  EXPECT_LT(figure_of(next, "bending"), 1.75);
  EXPECT_TRUE(next.triangles == result.triangles);
  problem.add(terms::Distortion());
  EXPECT_NE(message_of<OptionError>([&] { problem.solve({true}); }).find("'distortion'"), std::string::npos);
}

}  // namespace
}  // namespace flo::test
