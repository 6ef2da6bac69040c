// How a flow ends, and what it says of that.

#include <algorithm>
#include <chrono>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "flo/detail/core/interrupt.hpp"
#include "flo/flow.hpp"
#include "flow/flow_checks.hpp"
#include "support/data.hpp"
#include "support/parts.hpp"
#include "support/survey.hpp"

namespace flo::test::flows {
namespace {

bool warns_of(const Report& report, const std::string& words) {
  return std::any_of(report.warnings.begin(), report.warnings.end(),
                     [&](const std::string& warning) { return warning.find(words) != std::string::npos; });
}

FLO_TYPED_SUITE(FlowEnding);

TYPED_TEST(FlowEnding, AKnotIsNotCalledConvergedWhereSpinStepsStop) {
  const Shape shape = knot(2, 3, 0.4, 100, 10);
  const Flowed flow = flowed<TypeParam>(shape);
  EXPECT_TRUE(flow.report.converged());
  EXPECT_GT(flow.report.steps_by_method.descent, 0);
  // It stays knotted. Rounding decides where its strands come to rest, at 0.78 to 0.81 of the energy.
  EXPECT_LT(cost(flow.figures), 0.85 * flow.figures.energy_before);
  const Positions again = run_on<TypeParam>({flow.positions, shape.F}, FlowOptions{}).positions;
  EXPECT_GT(cost(compare(shape.V, again, shape.F)), 0.995 * cost(flow.figures));
}

TYPED_TEST(FlowEnding, AHigherPriceBuysLessDistortionWithMoreEnergy) {
  const Shape shape = torus(48, 16, 4, 1);
  FlowOptions cheap;
  cheap.price = 0;
  const Flowed kept = flowed<TypeParam>(shape);
  const Flowed freed = flowed<TypeParam>(shape, cheap);
  EXPECT_TRUE(kept.report.converged() && freed.report.converged());
  EXPECT_LE(kept.figures.distortion, 1.02);
  EXPECT_GT(kept.figures.energy, 3);
  EXPECT_NEAR(freed.figures.energy, detail::pi / 2, 0.07);
  EXPECT_TRUE(warns_of(freed.report, "angles were not kept"));
  EXPECT_TRUE(kept.report.warnings.empty());
}

TYPED_TEST(FlowEnding, EachStepOfDescentLowersTheCostAndTauShortensIt) {
  const Shape shape = surface_of_genus(3, 3);
  std::vector<double> after_first;
  for (const double tau : {1.0, 0.05}) {
    std::vector<double> costs{compare(shape.V, shape.V, shape.F).energy};
    FlowOptions options = for_steps(3);
    options.tau = tau;
    options.progress = [&](const Report& report) {
      costs.push_back(report.energy + 5 * (report.distortion - 1));
      return true;
    };
    EXPECT_EQ(flowed<TypeParam>(shape, options).report.steps_by_method.descent, 3);
    for (int step = 1; step <= 3; ++step) EXPECT_LT(costs.at(step), costs.at(step - 1));
    after_first.push_back(costs[1] / costs[0]);
  }
  EXPECT_LT(after_first[0], 0.8);
  EXPECT_GT(after_first[1], 0.93);
}

TYPED_TEST(FlowEnding, TheSphereMapWarnsAndIsNotTakenWhenStepsAreWatched) {
  const Shape needle = tube(200, 6);
  const Flowed mapped = flowed<TypeParam>(needle);
  expect_sphere(mapped);
  EXPECT_EQ(mapped.report.steps_by_method.sphere_map, 1);
  EXPECT_TRUE(warns_of(mapped.report, "sphere map"));
  FlowOptions watched;
  watched.sphere_map = false;
  for (const FlowOptions& options : {watched, for_steps(1000)}) {
    const Report report = flowed<TypeParam>(needle, options).report;
    EXPECT_EQ(report.steps_by_method.sphere_map, 0);
    EXPECT_EQ(report.status, Status::stalled);
    EXPECT_NE(report.reason.find("sphere map"), std::string::npos) << report.reason;
  }
}

TYPED_TEST(FlowEnding, APrismKeepsItsAnglesOnTheSphere) {
  // With its rims at 45 degrees only the caps would be distorted, by 1.08.
  for (const int around : {6, 20, 32}) {
    const Report report = run_on<TypeParam>(pipe(around, 2), FlowOptions()).report;
    EXPECT_TRUE(report.converged()) << report.reason;
    EXPECT_LT(report.distortion, 1.05) << around;
  }
}

TYPED_TEST(FlowEnding, AMeshTooCoarseToBendIsLeftWithAWarning) {
  const Flowed flow = flowed<TypeParam>(gear(10, 0.4));
  EXPECT_EQ(flow.report.steps, 0);
  EXPECT_TRUE(warns_of(flow.report, "too coarse to bend"));
}

TYPED_TEST(FlowEnding, AnyGenusIsTaken) {
  const Flowed flow = flowed<TypeParam>(surface_of_genus(300, 0), for_steps(1));
  EXPECT_LT(cost(flow.figures), 0.9 * flow.figures.energy_before);
  EXPECT_EQ(flow.report.iterations.handles, 0);
}

/// While it lives, each of a step's loops asks whether to stop.
struct AlwaysAsking {
  std::chrono::milliseconds usual = std::exchange(detail::InterruptScope::interval, {});
  ~AlwaysAsking() { detail::InterruptScope::interval = usual; }
};

TYPED_TEST(FlowEnding, AnInterruptAbandonsTheStepUnderWay) {
  const AlwaysAsking asking;
  const Shape shape = surface_of_genus(2, 2);
  int questions = 0;
  FlowOptions options;
  options.progress = [&](const Report& report) {
    if (report.steps == 1 && questions == 0) questions = 1;
    return true;
  };
  // The first of them comes between the two steps.
  options.interrupt = [&] { return questions > 0 && ++questions > 5; };
  const Result stopped = run_on<TypeParam>(shape, options);
  EXPECT_EQ(stopped.report.status, Status::cancelled);
  EXPECT_EQ(stopped.report.reason, "it was cancelled");
  EXPECT_EQ(stopped.report.steps, 1);
  EXPECT_TRUE(stopped.positions == run_on<TypeParam>(shape, for_steps(1)).positions);
}

TEST(FlowInterface, GoesOnAfterAnExceptionFromTheInterrupt) {
  const AlwaysAsking asking;
  for (const Shape& shape : {surface_of_genus(2, 2), spot()}) {
    int questions = 0;
    FlowOptions options = for_steps(2);
    options.device = "host";
    options.threads = 1;
    options.interrupt = [&] { return ++questions == 10 ? throw std::logic_error("key") : false; };
    Flow flow(shape.V, shape.F, options);
    const auto finish = [&] {
      while (flow.step()) {
      }
    };
    EXPECT_THROW(finish(), std::logic_error);
    finish();
    const Report& report = flow.report();
    EXPECT_EQ(std::max(report.steps_by_method.spin, report.steps_by_method.descent), 2);
    EXPECT_NEAR(compare(shape.V, flow.positions(), shape.F).energy, report.energy, 1e-6 * report.energy);
  }
}

TEST(FlowInterface, ANeedleWarnsThatAnglesWereNotKept) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  const Shape needle = read_shape(*test_data() / "cases" / "needle100.ply");
  EXPECT_TRUE(warns_of(run_on<Host>(needle, FlowOptions{}).report, "angles were not kept"));
}

TEST(FlowInterface, ACortexGivesUpSpinStepsAtOnce) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  const Shape cortex = read_shape(*test_data() / "brains" / "subject1" / "surf" / "lh.white");
  const Flowed whole = flowed<Host>(cortex);
  expect_sphere(whole);
  EXPECT_EQ(whole.report.steps, 1);
  EXPECT_LE(whole.figures.energy, 1.01);
  EXPECT_LE(whole.figures.distortion, 1.05);
  FlowOptions two_steps = for_steps(2);
  two_steps.keep_apart = false;
  const Flowed watched = flowed<Host>(cortex, two_steps);
  EXPECT_EQ(watched.report.steps_by_method.descent, 2);
  EXPECT_LT(cost(watched.figures), 0.8 * watched.figures.energy_before);
}

}  // namespace
}  // namespace flo::test::flows
