// Contact as a term, and the term that draws a surface to points.
#include "flo/detail/contact/barrier.hpp"
#include "flo/detail/contact/sweep.hpp"
#include "flo/flo.hpp"
#include "mesh/damage.hpp"
#include "piercing.hpp"
#include "problem/problems.hpp"

namespace flo::test {
namespace {

using damage::pick;

FLO_TYPED_SUITE(Contact);

TEST(MovingBoxes, MeetWithinTheirMarginsHoweverFloatsRoundAndNotWellBeyond) {
  for_seeded_cases([] {
    std::mt19937 random(pick(100'000));
    const Vec3 start = std::pow(10, pick(4)) * random_point(random);
    const Vec3 end = start + random_point(random);
    const double margin = std::pow(10, -pick(12));
    const Vec3 axis = detail::unit_vector(static_cast<int>(pick(3)));
    const auto box_at = [&](double shift) {
      const auto point = [&](Vec3 p) {
        p += shift * axis;
        return detail::Triple<Vec3>{{p, p, p}};
      };
      return detail::MovingBox::around(point(start), point(end), margin);
    };
    for (const double sign : {-1, 1}) {
      EXPECT_TRUE(box_at(0).meets(box_at(sign * 2 * margin)));
      EXPECT_FALSE(box_at(0).meets(box_at(sign * (2.1 * margin + 1e-5 * (norm(start) + 1)))));
    }
  });
}

TEST(ContactPairs, NeverComeCloserThanTheirShareOfAMoveAllows) {
  for_seeded_cases([] {
    std::mt19937 random(pick(100'000));
    for (int trial = 0; trial < 20; ++trial) {
      const detail::ContactPair pair{{{0, 1, 2, 3}}, 1 + trial % 2, 0, {}};
      detail::Four<Vec3> start{};
      detail::Four<Vec3> end{};
      for (int k = 0; k < 4; ++k) start[k] = random_point(random), end[k] = random_point(random);
      const auto distance_at = [&](double share) {
        detail::Four<Vec3> now{};
        for (int k = 0; k < 4; ++k) now[k] = start[k] + share * (end[k] - start[k]);
        return norm(pair.gap(now).vector);
      };
      const double least = 0.2 * distance_at(0);
      const double share = pair.share_until(start, end, least);
      for (int k = 0; k <= 200; ++k) RC_ASSERT(distance_at(std::min(share, 1.0) * k / 200) > 0.999 * least);
      RC_ASSERT(share > 1 || distance_at(share) < 2 * least);
    }
  });
}

TEST(ContactPairs, RepelWithTheGradientOfTheirEnergy) {
  for_seeded_cases([] {
    std::mt19937 random(pick(100'000));
    // So long a reach also takes in the fading of parallel edges.
    const detail::ContactPair pair{{{0, 1, 2, 3}}, 1 + pick(2), 3, {}};
    std::vector<Vec3> x;
    std::vector<Vec3> moved;
    for (int k = 0; k < 4; ++k) {
      x.push_back(0.7 * random_point(random));
      moved.push_back(x.back() + 1e-8 * random_point(random));
    }
    detail::Four<Vec3> gradient{};
    const double rise = -repulsion(pair, moved.data(), gradient);
    double mismatch = rise + repulsion(pair, x.data(), gradient);
    double size = 0;
    for (int k = 0; k < 4; ++k)
      mismatch += dot(gradient[k], moved[k] - x[k]), size += 1e-8 * norm(gradient[k]);
    RC_ASSERT(std::abs(mismatch) < 1e-4 * size);
  });
}

TYPED_TEST(Contact, HasATrueGradientAndNoNetForce) {
  const Shape ball = bumpy_sphere(2, 1, 0.01);
  const Shape pair = joined(ball, moved(tilted(ball), 2.02, 0, 0));
  Problem problem = unguarded<TypeParam>(pair, terms::Contact());
  const auto [value, gradient] = problem.evaluate(pair.V);
  ASSERT_GT(value, 0);
  EXPECT_LT(gradient.colwise().sum().norm(), 1e-12 * gradient.norm());
  EXPECT_GT(gradient.topRows(ball.V.rows()).col(0).sum(), 0);
  const Positions step = 1e-7 * random_rows(pair.V.rows(), 1);
  EXPECT_NEAR(problem.evaluate(pair.V + step).value - problem.evaluate(pair.V - step).value,
              2 * gradient.cwiseProduct(step).sum(), 1e-12 * gradient.norm());
  EXPECT_EQ(problem.evaluate(joined(ball, moved(ball, 2.3, 0, 0)).V).value, 0);
}

TYPED_TEST(Contact, FeelsARimAboveAFaceThatLooksTheSameWay) {
  Shape sheet = bumpy_disk(4, 0);
  const auto count = static_cast<Index>(sheet.V.rows());
  sheet.V.conservativeResize(count + 2, 3);
  sheet.V.bottomRows(2) << 0.3, 0, 0.2, 0, 0.3, 0.2;
  sheet.F.conservativeResize(sheet.F.rows() + 1, 3);
  sheet.F.bottomRows(1) << 0, count, count + 1;
  Problem problem = unguarded<TypeParam>(sheet, terms::Contact());
  EXPECT_EQ(problem.evaluate(sheet.V).value, 0);
  sheet.V.bottomRows(2).col(2).setConstant(0.01);
  EXPECT_GT(problem.evaluate(sheet.V).value, 0);
}

TYPED_TEST(Contact, KeepsAKnotKnotted) {
  const Shape knot = trefoil(80, 8);
  const Result result = run_on<TypeParam>(knot, MinimizeOptions());
  EXPECT_EQ(pierced(result.positions, knot), 0U);
  // Langer and Singer 1984.
  EXPECT_GT(result.report.energy, 1.95);
  EXPECT_LT(result.report.energy, 0.8 * result.report.energy_before);
}

TYPED_TEST(Contact, KeepsTheDimplesOfAFlatVesicleApart) {
  const Shape disc = ellipsoid(3, 1, 1, 0.3);
  const Result result = run_on<TypeParam>(disc, MinimizeOptions{{}, 0.35});
  EXPECT_EQ(pierced(result.positions, disc), 0U);
  EXPECT_EQ(result.report.figures.at("self_intersections"), 0);
  EXPECT_NEAR(result.report.figures.at("reduced_volume"), 0.35, 1e-6);
}

TYPED_TEST(Contact, PressesAVesicleSmoothlyBetweenPinnedPlates) {
  const Shape vesicle = ellipsoid(3, 1, 1, 0.45);
  Shape plate = bumpy_disk(2, 0);
  plate.V *= 3;
  const Shape all = joined(vesicle, joined(moved(plate, 0, 0, 0.5), moved(plate, 0, 0, -0.5)));
  MinimizeOptions options;
  options.held.pins = vertices_from(vesicle.V.rows(), all.V.rows());
  options.curvature = {1};
  const Result result = run_on<TypeParam>(all, options);
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  EXPECT_TRUE(result.positions.bottomRows(2 * plate.V.rows()) == all.V.bottomRows(2 * plate.V.rows()));
  const Positions own = result.positions.topRows(vesicle.V.rows());
  EXPECT_LT(own.col(2).cwiseAbs().maxCoeff(), 0.5);
  EXPECT_GT(own.col(2).maxCoeff() - own.col(2).minCoeff(), 0.92);
  // A jagged rim would show once the mesh is subdivided.
  const Shape fine = loop_subdivide({own, vesicle.F}, 2);
  EXPECT_NEAR(compare(fine.V, fine.V, fine.F).energy, compare(own, own, vesicle.F).energy, 0.03);
}

TYPED_TEST(Contact, KeepsAMembraneInsideAContainerThatLooksTheSameWay) {
  const Shape inner = ellipsoid(2, 0.9, 0.8, 0.7);
  const Shape all = joined(inner, icosphere(2));
  Problem problem =
      problem_on<TypeParam>(all, {{}, {vertices_from(inner.V.rows(), all.V.rows()), false, {}}});
  problem.add(terms::Helfrich());
  problem.add(terms::Pressure{3, 0});
  const Result result = problem.solve();
  EXPECT_EQ(pierced(result.positions, all), 0U);
  const Eigen::VectorXd radii = result.positions.topRows(inner.V.rows()).rowwise().norm();
  EXPECT_GT(radii.minCoeff(), 0.88);
  EXPECT_LT(radii.maxCoeff(), 1);
}

TYPED_TEST(Contact, LetsOneVesiclePushAnotherAndNotPassThroughIt) {
  const Shape ball = icosphere(2);
  const Shape pair = joined(ball, moved(ball, 2.3, 0.05, 0));
  const auto count = static_cast<Index>(ball.V.rows());
  MinimizeOptions options;
  for (Index i = 0; i < count; ++i)
    options.targets.push_back({i, {ball.V(i, 0) + 1.5, ball.V(i, 1), ball.V(i, 2)}});
  const Result result = run_on<TypeParam>(pair, options);
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  EXPECT_EQ(pierced(result.positions, pair), 0U);
  EXPECT_GT((result.positions.bottomRows(count).colwise().mean() - Eigen::RowVector3d(1.5, 0, 0)).norm(),
            1.95);
  EXPECT_NEAR(result.report.figures.at("helfrich_energy"), 2, 0.05);
}

TYPED_TEST(Contact, LeavesEachOfSeveralMembranesItsOwnUnits) {
  const Shape small = ellipsoid(2, 0.3, 0.3, 0.45);
  const Shape large = ellipsoid(2, 2, 2, 3);
  MinimizeOptions options;
  options.curvature = {1.4};
  options.tension = 0.5;
  options.pressure = 0.3;
  const Report alone = run_on<TypeParam>(large, options).report;
  const Report nested = run_on<TypeParam>(joined(small, large), options).report;
  EXPECT_NEAR(nested.figures.at("helfrich_energy"), 2 * alone.figures.at("helfrich_energy"), 0.01);
  options = {{}, 0.9};
  EXPECT_NEAR(run_on<TypeParam>(joined(small, large), options).report.figures.at("pressure"),
              run_on<TypeParam>(large, options).report.figures.at("pressure"), 0.3);
}

FLO_TYPED_SUITE(PointClouds);

terms::Points points_at(const Positions& rows) {
  terms::Points term;
  for (const auto& p : rows.rowwise()) term.points.push_back({p.x(), p.y(), p.z()});
  return term;
}

TYPED_TEST(PointClouds, AreTheMeanSquaredDistancesBothWays) {
  Shape cube = box(2, 2, 2);
  cube.V *= 10;
  const terms::Points above{{{5, 7, 23}, {-4, 10, -3}}};
  double back = 0;
  for (const auto& p : cube.V.rowwise())
    back += std::min((p - Eigen::RowVector3d(5, 7, 23)).squaredNorm(),
                     (p - Eigen::RowVector3d(-4, 10, -3)).squaredNorm());
  EXPECT_NEAR(unguarded<TypeParam>(cube, above).evaluate(cube.V).value, (9 + 25) / 2.0 + back / cube.V.rows(),
              1e-9);
}

TYPED_TEST(PointClouds, DrawASphereOntoTheirShape) {
  const Shape ball = icosphere(3);
  const Eigen::RowVector3d axes(1.5, 1, 0.6);
  Problem problem = problem_on<TypeParam>(ball);
  problem.add(points_at(tilted(icosphere(5)).V * axes.asDiagonal()));
  problem.add(terms::Helfrich(), 1e-4);
  const Result result = problem.solve();
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  EXPECT_LT(
      ((result.positions * axes.cwiseInverse().asDiagonal()).rowwise().norm().array() - 1).abs().maxCoeff(),
      0.02);
}

TEST(Points, HaveATrueGradientAndRefuseBadClouds) {
  const Shape shape = bumpy_torus(16, 12);
  EXPECT_LT(check_gradient(points_at(2 * random_rows(300, 1)), shape.V, shape.F), 1e-6);
  Problem problem(shape.V, shape.F);
  EXPECT_THROW(problem.add(terms::Points()), InputError);
  EXPECT_THROW(problem.add(terms::Points{{{0, NAN, 0}}}), InputError);
}

}  // namespace
}  // namespace flo::test
