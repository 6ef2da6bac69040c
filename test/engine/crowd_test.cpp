// Many small components, which share their solves.

#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "flo/compare.hpp"
#include "flo/fair.hpp"
#include "flo/flow.hpp"
#include "flo/run_job.hpp"
#include "io/folder.hpp"
#include "support/back_ends.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Crowd);

/// Blobs of two resolutions and many sizes, one of them inside out, and two that are no spheres.
std::vector<Shape> members() {
  std::vector<Shape> all;
  for (unsigned k = 0; k < 18; ++k) {
    Shape& blob = all.emplace_back(bumpy_sphere(k % 6 == 0 ? 3 : 2, k));
    blob.V = (std::pow(3.0, k) * blob.V).array() + 5 * k;
  }
  all[3].F.col(0).swap(all[3].F.col(1));
  all.insert(all.begin() + 5, {bumpy_disk(5), bumpy_torus(32, 24)});
  return all;
}

Shape as_one(const std::vector<Shape>& all) {
  return std::accumulate(all.begin() + 1, all.end(), all.front(), joined);
}

/// To that share of how far it moves.
template <class BackEnd, class JobOptions>
void expect_each_as_if_alone(JobOptions options, double share = 0.02) {
  // The members overlap, and would make way for each other.
  options.keep_apart = false;
  const std::vector<Shape> all = members();
  const Result together = run_on<BackEnd>(as_one(all), options);
  Eigen::Index first = 0;
  double energy = 0;
  for (const Shape& shape : all) {
    const Result alone = run_on<BackEnd>(shape, options);
    const Positions own = together.positions.middleRows(first, shape.V.rows());
    EXPECT_LE((own - alone.positions).norm(), share * (alone.positions - shape.V).norm())
        << "at vertex " << first;
    first += shape.V.rows();
    energy += alone.report.energy;
  }
  EXPECT_NEAR(together.report.energy, energy, 0.005 * energy);
}

TYPED_TEST(Crowd, FlowsEachComponentAsIfAlone) { expect_each_as_if_alone<TypeParam>(FlowOptions{}); }

TYPED_TEST(Crowd, KeepsToTheStepsThatWereAskedFor) {
  FlowOptions options;
  options.steps = 1;
  expect_each_as_if_alone<TypeParam>(options);
  EXPECT_EQ(run_on<TypeParam>(as_one(members()), options).report.steps, 1);
}

TYPED_TEST(Crowd, FairsEachComponentAsIfAlone) {
  FairOptions options;
  // It stops its solves early, which changes most components' moves by 2%, and the torus's by 6% to 9%.
  expect_each_as_if_alone<TypeParam>(options, 0.075);
  options.length = 0.3;
  expect_each_as_if_alone<TypeParam>(options, 0.1);
}

TYPED_TEST(Crowd, TakesNoMoreIterationsThanAFewComponentsWould) {
  const Shape blob = bumpy_sphere(3);
  std::vector<Shape> all;
  all.reserve(20);
  for (int k = 0; k < 20; ++k) all.push_back({blob.V.array() + 3 * k, blob.F});
  EXPECT_LT(run_on<TypeParam>(as_one(all), FlowOptions{}).report.iterations.rotations,
            2 * run_on<TypeParam>(blob, FlowOptions{}).report.iterations.rotations);
}

TYPED_TEST(Crowd, HandsAComponentThatNeedsAnotherMethodToItsOwnFlow) {
  std::vector<Shape> all = members();
  all.push_back(tube(40, 6));
  const Result together = run_on<TypeParam>(as_one(all), FlowOptions{});
  EXPECT_TRUE(together.report.converged()) << together.report.reason;
  EXPECT_LT(
      compare(all.back().V, together.positions.bottomRows(all.back().V.rows()), all.back().F).off_sphere,
      0.0101);
}

MeshView view_of(const Shape& shape) {
  return {{shape.V.data(), shape.V.rows()}, {shape.F.data(), shape.F.rows()}};
}

TEST(List, GivesEachMeshItsOwnResultAndNeverWeldsTwo) {
  // Their open rims coincide, and run opposite ways.
  const Shape upper = bumpy_disk(6);
  const Shape lower{upper.V, upper.F.rowwise().reverse()};
  const std::vector<Shape> blobs = members();
  std::vector<MeshView> meshes{view_of(upper), view_of(lower)};
  for (const Shape& blob : blobs) meshes.push_back(view_of(blob));
  const std::vector<Result> results = run_list(meshes, FairOptions{});
  ASSERT_EQ(results.size(), meshes.size());
  for (const auto& [result, shape] :
       {std::pair(results[1], lower), std::pair(results.back(), blobs.back())}) {
    const Result alone = fair(shape.V, shape.F);
    EXPECT_LT((result.positions - alone.positions).norm(), 0.1 * (alone.positions - shape.V).norm());
    EXPECT_NEAR(result.report.energy_before, alone.report.energy_before, 1e-9);
    EXPECT_EQ(result.report.vertices, shape.V.rows());
  }
}

TEST(List, MeshesInOnePlaceAreNoDefect) {
  const Shape blob = bumpy_sphere(2);
  for (const Result& result : run_list({view_of(blob), view_of(blob)}, FairOptions{}))
    EXPECT_EQ(result.report.warnings, std::vector<std::string>());
}

TEST(List, NamesTheMeshThatIsAtFault) {
  const Shape good = icosphere(1);
  Shape bad = good;
  bad.F(2, 0) = 42;
  EXPECT_TRUE(mentions(message_of<InputError>([&] {
                         run_list({view_of(good), view_of(bad), view_of(good)}, FlowOptions{});
                       }),
                       "mesh 1 of the list: triangle 2"));
  EXPECT_TRUE(run_list({}, FlowOptions{}).empty());
}

}  // namespace
}  // namespace flo::test
