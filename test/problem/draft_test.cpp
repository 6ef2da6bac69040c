#include "flo/flo.hpp"
#include "problem/problems.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Drafting);

/// The smallest icosphere that gets a draft.
Shape fine_cell() { return ellipsoid(5, 1, 1, 0.35); }

bool is_drafted(const Report& report) { return report.named_iterations.count("draft") > 0; }

TYPED_TEST(Drafting, FindsTheSameCellInFarFewerIterations) {
  MinimizeOptions options{{}, 0.65};
  const Result drafted = run_on<TypeParam>(fine_cell(), options);
  options.draft = false;
  const Result direct = run_on<Host>(fine_cell(), options);
  EXPECT_TRUE(is_drafted(drafted.report));
  EXPECT_FALSE(is_drafted(direct.report));
  EXPECT_LT(descents_of(drafted), descents_of(direct) / 4);
  EXPECT_NEAR(drafted.report.energy_before, direct.report.energy_before, 1e-9);
  for (const char* name : {"helfrich_energy", "reduced_volume", "tension", "pressure"})
    EXPECT_NEAR(drafted.report.figures.at(name) / direct.report.figures.at(name), 1, 1e-3) << name;
  EXPECT_LT(drafted.report.distortion, 1.05);
}

TYPED_TEST(Drafting, ServesAProblemInItsOwnUnitsAndOnlyOnce) {
  Shape shape = fine_cell();
  shape.V = (7 * shape.V).rowwise() + Eigen::RowVector3d(100, 0, -30);
  Problem problem = problem_on<TypeParam>(shape);
  problem.add(terms::Helfrich());
  problem.hold(constraints::reduced_volume(0.65));
  const Result first = problem.solve();
  EXPECT_TRUE(is_drafted(first.report));
  EXPECT_LT(descents_of(first), 30);
  EXPECT_NEAR(first.report.figures.at("helfrich"), 1.826, 0.002);
  EXPECT_NEAR(compare(shape.V, first.positions, shape.F).area_ratio, 1, 1e-8);
  EXPECT_LT((first.positions.colwise().mean() - shape.V.colwise().mean()).norm(), 0.1);
  EXPECT_EQ(problem.solve().report.named_iterations.at("draft"), first.report.named_iterations.at("draft"));
}

TYPED_TEST(Drafting, TakesAFlowWithHandlesToTheSameCostUnlessItIsWatched) {
  if (TypeParam::name() == "ThrustOpenMp") GTEST_SKIP() << "too slow without optimization";
  const Shape shape = surface_of_genus(5, 4);
  FlowOptions options;
  const Result drafted = run_on<TypeParam>(shape, options);
  options.sphere_map = false;
  const Result direct = run_on<TypeParam>(shape, options);
  EXPECT_TRUE(is_drafted(drafted.report));
  EXPECT_FALSE(is_drafted(direct.report));
  EXPECT_LT(descents_of(drafted), descents_of(direct));
  const auto cost = [](const Report& report) { return report.energy + 5 * (report.distortion - 1); };
  EXPECT_NEAR(cost(drafted.report) / cost(direct.report), 1, 0.005);
}

TEST(Draft, IsNotTakenWhereTheProblemDependsOnTheMesh) {
  const Shape shape = fine_cell();
  const auto after_first_step = [&](const Term& term, const ProblemOptions& options = {}) {
    Problem problem = problem_on<Host>(shape, options);
    problem.add(terms::Helfrich());
    problem.add(term);
    problem.hold(constraints::reduced_volume(0.65));
    problem.step();
    return problem.report();
  };
  const auto area = terms::over_faces([](const auto& face) { return 0.01 * face.area; });
  EXPECT_TRUE(is_drafted(after_first_step(area)));
  ProblemOptions pinned;
  pinned.held.pins = {0};
  EXPECT_FALSE(is_drafted(after_first_step(area, pinned)));
  EXPECT_FALSE(
      is_drafted(after_first_step(terms::over_faces([](const auto& face) { return 1e-3 + 0 * face.area; }))));
}

}  // namespace
}  // namespace flo::test
