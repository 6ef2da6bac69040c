#include <algorithm>
#include <stdexcept>

#include "flo/flo.hpp"
#include "problem/problems.hpp"
#include "support/errors.hpp"
#include "support/parts.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Problems);

constexpr double four_pi = 2 * full_turn;

ProblemOptions with_pinned_boundary() {
  ProblemOptions options;
  options.held.boundary = true;
  return options;
}

template <class BackEnd>
Problem vesicle(const Shape& start, double reduced_volume, double stiffness = 1) {
  Problem problem = problem_on<BackEnd>(start);
  problem.add(terms::Helfrich(), stiffness);
  problem.hold(constraints::reduced_volume(reduced_volume));
  return problem;
}

TYPED_TEST(Problems, FindTheRedBloodCellAsMinimizeDoesInAnyUnits) {
  Shape start = ellipsoid(4, 1, 1, 0.35);
  constexpr double joules = 1e-19;
  start.V *= 4e-6;
  MinimizeOptions options{{}, 0.65};
  options.keep_apart = false;
  const Report expected = run_on<TypeParam>(start, options).report;
  Problem problem = vesicle<TypeParam>(start, 0.65, joules);
  const Result result = problem.solve();
  EXPECT_LT(descents_of(result), 1.2 * static_cast<double>(expected.named_iterations.at("descent")));
  EXPECT_NEAR(result.report.energy, 1.8225, 0.0125);
  EXPECT_NEAR(result.report.figures.at("helfrich"), expected.figures.at("helfrich_energy"), 1e-3);
  const std::vector<ConstraintReading> held = problem.constraints();
  const double radius = std::sqrt(held[0].goal / four_pi);
  EXPECT_NEAR(held[1].value / (four_pi / 3 * std::pow(radius, 3)), 0.65, 1e-6);
  EXPECT_NEAR(four_pi * held[0].multiplier * radius * radius / joules, expected.figures.at("tension"), 0.03);
  EXPECT_NEAR(four_pi * held[1].multiplier * std::pow(radius, 3) / joules, expected.figures.at("pressure"),
              0.1);
}

TYPED_TEST(Problems, BlowASoapFilmIntoACapWithABuiltInTensionOrALambda) {
  const Shape disk = bumpy_disk(16, 0);
  const auto solved = [&](const Term& tension) {
    Problem problem = problem_on<TypeParam>(disk, with_pinned_boundary());
    problem.add(tension, 3);
    problem.add(terms::Pressure{4});
    return problem.solve();
  };
  const Result built_in = solved(terms::Tension());
  const Result own = solved(terms::over_faces([](const auto& face) { return face.area; }));
  // Laplace's law gives a radius of 1.5.
  EXPECT_NEAR(built_in.positions.col(2).maxCoeff(), 1.5 - std::sqrt(1.25), 3e-3);
  EXPECT_NEAR(own.positions.col(2).maxCoeff(), built_in.positions.col(2).maxCoeff(), 5e-4);
  EXPECT_LT(descents_of(own), 1.3 * descents_of(built_in));
}

TYPED_TEST(Problems, BlowAFlatSheetIntoABlisterOfAGivenAreaAndVolume) {
  const Shape disk = bumpy_disk(14, 0);
  for (const double height : {0.6, -0.3}) {
    Problem problem = problem_on<TypeParam>(disk, with_pinned_boundary());
    problem.add(terms::Helfrich());
    // Those of a spherical cap, with a little area to spare.
    problem.hold(constraints::Area{1.004 * four_pi / 4 * (1 + height * height)});
    problem.hold(constraints::Volume{four_pi / 24 * height * (3 + height * height)});
    const Result result = problem.solve();
    EXPECT_TRUE(result.report.converged()) << result.report.reason;
    EXPECT_NEAR(result.positions(0, 2), height, 0.06);
  }
}

TEST(AnyProblem, MakesARoundDropOfAStarOrSaysThatItCannot) {
  const Shape start = star(3, 0.8);
  const auto drop = [&](bool is_guarded) {
    Problem problem = problem_on<Host>(start);
    problem.add(terms::Tension());
    if (!is_guarded) problem.add(terms::Stretching(), 0);
    problem.hold(constraints::Volume());
    return problem.solve().report;
  };
  const double least = std::cbrt(9 * four_pi * std::pow(value_of(terms::Pressure(), start), 2));
  const Report guarded = drop(true);
  EXPECT_TRUE(guarded.converged()) << guarded.reason;
  EXPECT_NEAR(guarded.figures.at("tension") / least, 1, 2e-3);
  EXPECT_EQ(drop(false).status, Status::stalled);
}

TYPED_TEST(Problems, TakeAboutAsManyIterationsAtAnyWeightOfTheData) {
  const Shape ball = icosphere(3);
  const Positions places = bumpy_sphere(3).V;
  const double share = 1 / static_cast<double>(places.rows());
  const terms::Function unexplained{[&](const Evaluation& call) {
    const Positions miss = Positions::Map(call.positions.data, places.rows(), 3) - places;
    Positions::Map(call.gradient.data, places.rows(), 3) = miss;
    return miss.squaredNorm() / 2;
  }};
  const auto lambda = [](const auto& vertex) {
    const auto miss = vertex.position - Vec3{vertex.data[0], vertex.data[1], vertex.data[2]};
    return dot(miss, miss) / 2 + pow(dot(miss, vertex.rest), 2);
  };
  for (const Term& data :
       {Term(springs_to(places)), Term(unexplained), Term(terms::over_vertices(lambda, places))}) {
    std::vector<double> counts;
    for (const double weight : {1.0, 1e2, 1e4, 1e6}) {
      Problem problem = problem_on<TypeParam>(ball);
      problem.add(terms::Helfrich());
      const std::string name = problem.add(data, weight * share);
      const Result result = problem.solve();
      counts.push_back(descents_of(result));
      EXPECT_LT(weight * share * result.report.figures.at(name), 0.5);
    }
    EXPECT_LE(*std::max_element(counts.begin(), counts.end()),
              3 * *std::min_element(counts.begin(), counts.end()))
        << data.index();
  }
}

TYPED_TEST(Problems, TieComponentsTogetherThroughTheStiffnessOfPairs) {
  const Shape one = icosphere(2);
  const Shape both = joined(one, moved(ellipsoid(2, 1.1, 1, 0.9), 5, 0, 0));
  const auto size = static_cast<Index>(one.V.rows());
  const terms::Function ties{[&](const Evaluation& call) {
    const auto x = Positions::Map(call.positions.data, 2 * size, 3);
    const Positions miss = (x.topRows(size) - x.bottomRows(size)).rowwise() + Eigen::RowVector3d(3, 0, 0);
    Positions::Map(call.gradient.data, 2 * size, 3) << miss, -miss;
    for (Index i = 0; call.stiffness != nullptr && i < size; ++i) {
      call.stiffness->pairs.push_back({i, size + i});
      call.stiffness->between.push_back({1, 0, 0, 0, 1, 0, 0, 0, 1});
    }
    return miss.squaredNorm() / 2;
  }};
  const auto tied = [&](double weight) {
    Problem problem = problem_on<TypeParam>(both);
    problem.add(terms::Helfrich());
    problem.add(ties, weight);
    problem.hold(constraints::Area{12});
    return problem.solve();
  };
  const Result result = tied(1e3);
  EXPECT_LT(descents_of(result), 3 * descents_of(tied(1)));
  EXPECT_LT(result.report.figures.at("function"), 1e-6);
  EXPECT_NEAR(result.report.figures.at("helfrich"), 2.03, 0.03);
}

TYPED_TEST(Problems, HoldEachComponentsOwnAreaAndVolume) {
  Shape inward = moved(ellipsoid(2, 2, 2, 3), 9, 0, 0);
  inward.F.col(0).swap(inward.F.col(1));
  const Shape all = joined(joined(icosphere(3), inward), moved(bumpy_disk(3), 0, 9, 0));
  Problem problem = problem_on<TypeParam>(all, with_pinned_boundary());
  problem.add(terms::Helfrich());
  problem.hold(constraints::Volume{{}, 0.85, 0});
  problem.hold(constraints::Area{70, 642});
  const auto [V, report] = problem.solve();
  ASSERT_TRUE(report.converged()) << report.reason;
  const EnergyTerms first = Energies(V.topRows(642), icosphere(3).F).values(V.topRows(642));
  EXPECT_NEAR(first.volume / (four_pi / 3 * std::pow(first.area / four_pi, 1.5)), 0.85, 1e-6);
  EXPECT_NEAR(first.bending, 1.27, 0.02);
  EXPECT_NEAR(Energies(inward.V, inward.F).values(V.middleRows(642, 162)).area, 70, 1e-4);
  EXPECT_NEAR(V.middleRows(642, 162).col(0).mean(), 9, 0.3);
  EXPECT_EQ(problem.constraints().size(), 3U);
}

TYPED_TEST(Problems, MeetYoungsBalanceAroundADomain) {
  const Shape ball = icosphere(4);
  const Eigen::VectorXd cap = (0.5 + 4 * (ball.V.col(2).array() - 0.5)).max(0).min(1);
  Problem problem = problem_on<TypeParam>(ball);
  problem.add(terms::Helfrich());
  problem.add(terms::LineTension{cap, 0.02});
  problem.hold(constraints::Area());
  problem.hold(constraints::DomainArea{cap});
  const double before = problem.terms()[1].value;
  const Result result = problem.solve();
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  EXPECT_LT(problem.terms()[1].value, before);
  const std::vector<ConstraintReading> held = problem.constraints();
  EXPECT_NEAR(held[1].value, held[1].goal, 1e-5);
  // The difference of the tensions is the line tension times the line's curvature within the surface.
  EXPECT_NEAR(held[1].multiplier, -0.02 * 0.5 / std::sqrt(0.75), 0.002);
}

TYPED_TEST(Problems, HoldTheValueOfAnyTerm) {
  const Shape start = ellipsoid(3);
  Problem problem = problem_on<TypeParam>(start);
  problem.add(terms::Helfrich());
  problem.hold(constraints::Area());
  const terms::Elements spread =
      terms::over_stars([](const auto& star) { return star.area * pow(star.position.x, 2); });
  problem.hold(
      constraints::Value{terms::over_stars([](const auto& star) { return star.area * star.position.x; })});
  problem.hold(constraints::Value{spread, 12});
  const Result result = problem.solve();
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  EXPECT_NEAR(value_of(spread, {result.positions, start.F}), 12, 1e-5);
  EXPECT_LT(result.report.figures.at("value_2_multiplier"), 0);

  // What one component gives up, the other takes.
  const Shape drops = joined(icosphere(2), moved(ellipsoid(2, 1.2, 1.2, 1.2), 4, 0, 0));
  Problem shared = problem_on<TypeParam>(drops);
  shared.add(terms::Helfrich());
  shared.hold(constraints::Area{10, 0});
  shared.hold(constraints::Value{terms::Tension()});
  const Shape after{shared.solve().positions, drops.F};
  EXPECT_NEAR(value_of(terms::Tension(), {after.V.topRows(162), icosphere(2).F}), 10, 1e-5);
  EXPECT_NEAR(value_of(terms::Tension(), after), value_of(terms::Tension(), drops), 1e-4);
}

TYPED_TEST(Problems, HaveTheModesOfASphere) {
  Shape ball = icosphere(4);
  ball.V *= 2;
  Problem problem = problem_on<TypeParam>(ball);
  problem.add(terms::Helfrich());
  const Modes modes = problem.modes(16);
  for (int k = 0; k < 16; ++k) {
    const double l = std::floor(std::sqrt(k));
    const double expected = (l - 1) * l * (l + 1) * (l + 2) / (2 * four_pi * 16);
    EXPECT_NEAR(modes.values[k], expected, 0.02 * expected + 5e-4) << k;
    EXPECT_NEAR(modes.shapes[k].squaredNorm() * 4 * four_pi / static_cast<double>(ball.V.rows()), 1, 0.1);
  }
}

TEST(AnyProblem, GivesASphereThatHoldsItsVolumeNoPressure) {
  Problem problem = problem_on<Host>(icosphere(3));
  problem.add(terms::Helfrich());
  problem.hold(constraints::Area());
  problem.hold(constraints::Volume());
  EXPECT_EQ(problem.constraints()[1].multiplier, 0);
  EXPECT_NEAR(problem.modes(8).values[7], 24 / (2 * four_pi), 0.05);
  problem.hold(constraints::reduced_volume(0.99));
  // The prolate branch leaves the sphere at a pressure of -6.
  EXPECT_NEAR(four_pi * problem.solve().report.figures.at("volume_multiplier"), -5.8, 0.4);
}

TYPED_TEST(Problems, TellAMinimumFromASaddle) {
  Problem problem = vesicle<TypeParam>(ellipsoid(3, 1, 1, 0.35), 0.7);
  problem.solve();
  EXPECT_GT(problem.modes(1).values[0], -0.02);

  // An outer pressure of over 6 buckles a sphere that keeps its area (Zhong-can and Helfrich 1987).
  Problem squeezed = problem_on<TypeParam>(icosphere(4));
  squeezed.add(terms::Helfrich(), four_pi);
  squeezed.add(terms::Pressure{-10});
  squeezed.hold(constraints::Area());
  const std::vector<double> values = squeezed.modes(9).values;
  for (int k = 0; k < 9; ++k)
    EXPECT_NEAR(values[k], k < 5 ? 4 * (3 - 5) : k < 8 ? 0 : 10 * (6 - 5), 0.3) << k;
}

TEST(AnyProblem, BringsGuardsInProportionToItsBending) {
  Problem problem = problem_on<Host>(bumpy_sphere(2));
  const auto weights = [&] {
    std::vector<double> all;
    for (const TermReading& term : problem.terms()) all.push_back(std::round(100 * term.weight) / 100);
    return all;
  };
  problem.add(terms::over_vertices([](const auto& vertex) { return vertex.position.z; }), 7);
  EXPECT_EQ(weights(), (std::vector<double>{7, 0, 0, 0, 1}));
  EXPECT_EQ(problem.add(terms::Helfrich{0, 2}, 3), "helfrich");
  EXPECT_EQ(problem.add(terms::over_stars(
                [](const auto& star) { return star.area * pow(star.mean_curvature, 2) / four_pi; })),
            "own_2");
  EXPECT_EQ(problem.add(terms::Sliding(), 0.5), "sliding");
  EXPECT_EQ(weights(), (std::vector<double>{7, 3, 1, 7, 0.5, 7, 7}));
  problem.set_weight("helfrich", 0);
  EXPECT_EQ(weights(), (std::vector<double>{7, 0, 1, 1, 0.5, 1, 1}));
}

/// Stretches a torus, and solves for Clifford's.
double iterations_to_clifford(int around) {
  Shape shape = torus(around, 2 * around / 3);
  shape.V.col(2) *= 1.6;
  Problem problem = problem_on<Host>(shape);
  problem.add(terms::Helfrich());
  const Result result = problem.solve();
  EXPECT_NEAR(result.report.figures.at("helfrich"), full_turn / 4, 0.02);
  return descents_of(result);
}

TEST(AnyProblem, TakesAboutAsManyIterationsOnAFinerMesh) {
  // Nine times the vertices. Without the coarse levels it would be dozens of times the iterations.
  EXPECT_LE(iterations_to_clifford(144), 3 * iterations_to_clifford(48));
}

TEST(AnyProblem, FitsDataOfQuiteAnotherSize) {
  const Shape ball = icosphere(2);
  const auto bending_at = [&](double size) {
    Problem problem = problem_on<Host>(ball);
    problem.add(terms::Helfrich());
    problem.add(springs_to(size * bumpy_sphere(2).V), 0.5 / (size * size));
    const Result result = problem.solve();
    EXPECT_TRUE(result.report.converged()) << result.report.reason;
    return result.report.figures.at("helfrich");
  };
  for (const double size : {0.01, 100.0}) EXPECT_NEAR(bending_at(size), bending_at(1), 0.005) << size;
}

TEST(AnyProblem, SolvesHundredsOfComponents) {
  Shape all = bumpy_sphere(1);
  for (int k = 1; k < 200; ++k)
    all = joined(all, moved(bumpy_sphere(1, k), 3 * (k % 15), 3 * (k - k % 15) / 15.0, 0));
  Problem problem = vesicle<Host>(all, 0.93);
  const std::string reason = problem.solve().report.reason;
  EXPECT_EQ(reason.substr(0, 32), "the mesh cannot follow the shape") << "42 vertices are too few for 5%";
  for (const ConstraintReading& held : problem.constraints()) EXPECT_NEAR(held.value / held.goal, 1, 1e-6);
}

TEST(AnyProblem, StallsWhereThereIsNoMinimum) {
  const auto reason_with = [](const Term& term, double bending) {
    Problem problem = problem_on<Host>(bumpy_sphere(2));
    problem.add(terms::Helfrich(), bending);
    problem.add(term);
    const Result result = problem.solve();
    EXPECT_EQ(result.report.status, Status::stalled);
    EXPECT_TRUE(result.positions.allFinite());
    return result.report.reason.substr(0, 19);
  };
  EXPECT_EQ(reason_with(terms::Tension(), 0), "the surface shrinks");
  EXPECT_EQ(reason_with(terms::Tension{0.01}, 1), "the surface shrinks");
  EXPECT_EQ(reason_with(terms::Pressure(), 1), "the energy has no m");
  EXPECT_EQ(reason_with(terms::over_vertices([](const auto& vertex) { return vertex.position.z; }), 1),
            "the energy has no m");
}

TEST(AnyProblem, NamesWhatIsWrongAndStaysUsable) {
  const Shape ball = ellipsoid(2);
  Problem problem = problem_on<Host>(ball);
  EXPECT_THROW(problem.solve(), OptionError);
  EXPECT_THROW(problem.add(terms::Helfrich{std::vector<double>{1, 2}}), InputError);
  EXPECT_THROW(problem.add(terms::Helfrich{0, -1}), OptionError);
  EXPECT_THROW(problem.add(terms::Tension(), std::nan("")), OptionError);
  EXPECT_THROW(problem.add(terms::Springs{{{162, {0, 0, 0}}}}), InputError);
  EXPECT_THROW(problem.hold(constraints::reduced_volume(1)), OptionError);
  EXPECT_THROW(problem.hold(constraints::DomainArea{std::vector<double>(162, 0)}), InputError);
  EXPECT_THROW(problem.set_weight("helfrich", 1), OptionError);
  problem.add(terms::Helfrich(), 1e-45);
  EXPECT_THROW(problem.solve(), OptionError);
  problem.set_weight("helfrich", 1);
  problem.add(terms::over_vertices([](const auto& vertex) { return log(vertex.position.x); }), 1,
              "logarithm");
  EXPECT_EQ(message_of<InputError>([&] { problem.solve(); }).substr(0, 20), "the term 'logarithm'");
  problem.set_weight("logarithm", 0);
  int calls = 0;
  problem.add(terms::Function{
      [&](const Evaluation&) { return ++calls == 15 ? throw std::logic_error("the user's") : 0.0; }});
  EXPECT_THROW(problem.solve(), std::logic_error);
  EXPECT_NEAR(problem.solve().report.figures.at("helfrich"), 1.01, 0.01);
  EXPECT_THROW(static_cast<void>(problem.modes(163)), OptionError);
}

}  // namespace
}  // namespace flo::test
