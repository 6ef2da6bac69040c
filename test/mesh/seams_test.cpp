#include "damage.hpp"
#include "fair/fair_checks.hpp"
#include "flo/flo.hpp"
#include "support/parts.hpp"

namespace flo::test {
namespace {

using damage::pick;
using fairing::largest_move;

FLO_TYPED_SUITE(Seams);

WeldedInfo welded(const Shape& shape) { return inspect(shape.V, shape.F).welded; }

/// The split mesh must give the whole one's result, and all copies of a vertex the same bits.
template <class BackEnd, class JobOptions>
void expect_as_whole(const Shape& whole, const Split& split, const JobOptions& options) {
  const Result expected = run_on<BackEnd>(whole, options);
  const Result result = run_on<BackEnd>(split.shape, options);
  EXPECT_GT(largest_move(expected.positions, whole.V), 1e-3);
  EXPECT_LT(largest_move(result.positions, rows_at(expected.positions, split.originals)), 1e-6);
  EXPECT_EQ(result.report.warnings, expected.report.warnings);
  EXPECT_EQ(welded({result.positions, split.shape.F}).joined_vertices, split.shape.V.rows() - whole.V.rows());
}

TYPED_TEST(Seams, MoveAsOneInEveryJob) {
  const Shape whole = with_noise(bumpy_sphere(3), 0.1);
  for (const Split& split : {seamed(whole), soup(whole)}) {
    expect_as_whole<TypeParam>(whole, split, FairOptions{});
    expect_as_whole<TypeParam>(whole, split, DenoiseOptions{});
    expect_as_whole<TypeParam>(whole, split, FlowOptions{});
    expect_as_whole<TypeParam>(whole, split, SphereOptions{});
  }
}

TYPED_TEST(Seams, AreNoBoundaryToPin) {
  const Shape whole = with_noise(bumpy_disk(), 0.1);
  expect_as_whole<TypeParam>(whole, seamed(whole), FairOptions{{}, 1, {{}, true, {}}});
}

TYPED_TEST(Seams, OpenWithoutWelding) {
  const Shape split = seamed(with_noise(icosphere(3), 0.1)).shape;
  FairOptions options;
  options.weld = false;
  EXPECT_EQ(welded({run_on<TypeParam>(split, options).positions, split.F}).joined_vertices, 0);
}

TYPED_TEST(Seams, AreHeldByAnyOfTheirCopies) {
  const Split split = soup(with_noise(icosphere(2), 0.2));
  const auto last = static_cast<Index>(split.originals.size() - 1);
  const Positions result = run_on<TypeParam>(split.shape, FairOptions{{}, 1, {{last}, false, {}}}).positions;
  for (Index i = 0; i <= last; ++i) {
    EXPECT_EQ(result.row(i) == split.shape.V.row(i), split.originals[i] == split.originals[last]) << i;
  }
}

TEST(SeamValues, AreAveragedOverTheCopies) {
  const Shape whole = ellipsoid(2);
  const Split split = soup(whole);
  const Eigen::VectorXd rho = 0.3 * whole.V.col(0).array().square();
  // All of a vertex's share is on its last copy.
  Eigen::VectorXd lumped = Eigen::VectorXd::Zero(split.shape.V.rows());
  for (Index i = 0; i < whole.V.rows(); ++i) {
    const auto& of = split.originals;
    lumped[of.rend() - std::find(of.rbegin(), of.rend(), i) - 1] =
        rho[i] * static_cast<double>(std::count(of.begin(), of.end(), i));
  }
  const Positions expected = rows_at(spin(whole.V, whole.F, rho).positions, split.originals);
  EXPECT_LT(largest_move(spin(split.shape.V, split.shape.F, lumped).positions, expected), 1e-6);

  const CustomFlow of_whole(whole.V, whole.F);
  const CustomFlow of_split(split.shape.V, split.shape.F);
  EXPECT_NEAR(of_split.masses().sum(), of_whole.masses().sum(), 1e-9);
  EXPECT_LT(largest_move(of_split.normals(), rows_at(of_whole.normals(), split.originals)), 1e-9);
}

TEST(Welding, RestoresTheTopologyOfAnyCharts) {
  for_seeded_cases([] {
    const int genus = pick(3);
    Shape whole = shuffled(surface_of_genus(genus, 1), pick(1000));
    const int holes = pick(3);
    damage::punch_holes(whole, holes);
    if (pick(2) == 0) damage::turn_over(whole, pick(whole.F.rows()));
    const int charts = 1 + pick(whole.F.rows());
    const Shape split = split_into_charts(whole, [&](Index f) { return f % charts; }).shape;
    const WeldedInfo info = welded(split);
    RC_ASSERT(info.joined_vertices == split.V.rows() - whole.V.rows());
    RC_ASSERT(info.components == 1);
    RC_ASSERT(info.genus.value_or(-1) == genus);
    RC_ASSERT(info.boundary_loops == holes);
  });
}

TEST(Welding, LeavesSolidsApartThatTouchAtACornerAnEdgeOrAFace) {
  const Shape cube = box(2, 2, 2);
  for (const Shape& other : {moved(cube, 2, 2, 2), moved(cube, 2, 2, 0), moved(cube, 2, 0, 0)}) {
    const Shape both = tilted(joined(cube, other));
    EXPECT_EQ(welded(both).joined_vertices, 0);
    const WeldedInfo info = welded(shuffled(soup(both).shape, 1));
    EXPECT_EQ(info.components, 2);
    EXPECT_EQ(info.genus, 0);
    EXPECT_EQ(info.boundary_loops, 0);
  }
}

TEST(Welding, LeavesTheTwoSidesOfASheetApart) {
  const Shape front = bumpy_disk(3);
  Shape back = front;
  back.F.col(1).swap(back.F.col(2));
  const WeldedInfo info = welded(soup(joined(front, back)).shape);
  EXPECT_EQ(info.components, 2);
  EXPECT_EQ(info.boundary_loops, 2);
}

TEST(Welding, JoinsTheEndsOfAnEdgeThatOneSideHasSplit) {
  const Builder builder{{{0, 0, 0}, {2, 0, 0}, {1, 1, 0}, {0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {1, -1, 0}},
                        {{{0, 1, 2}}, {{4, 3, 6}}, {{5, 4, 6}}}};
  EXPECT_EQ(welded(finished(builder)).joined_vertices, 2);
}

TEST(Welding, TakesCollapsedAndRepeatedFacesAlong) {
  Shape whole = icosphere(1);
  damage::add_triangle(whole, whole.F(0, 0), whole.F(0, 1), whole.F(0, 1));
  damage::add_triangle(whole, whole.F(9, 0), whole.F(9, 1), whole.F(9, 2));
  const Shape split = soup(whole).shape;
  EXPECT_EQ(welded(split).joined_vertices, split.V.rows() - whole.V.rows());
}

TEST(Welding, LetsASoupRunInAboutTheMemoryOfItsMesh) {
  const Shape whole = with_noise(icosphere(5), 0.1);
  FairOptions options;
  options.device = "host";
  const auto fits = [&](const Shape& shape) {
    try {
      return fair(shape.V, shape.F, options).report.converged();
    } catch (const MemoryError&) {
      return false;
    }
  };
  for (options.memory_limit = 4'000'000; !fits(whole);) options.memory_limit += options.memory_limit / 20;
  // It has six times the vertices, and both their input and their result are kept.
  options.memory_limit += options.memory_limit / 2;
  EXPECT_TRUE(fits(soup(whole).shape));
}

TEST(Welding, GivesCompareTheFiguresOfTheWholeMesh) {
  const Shape whole = bumpy_sphere(2);
  const Split split = soup(whole);
  const Positions after = ellipsoid(2).V;
  EXPECT_NEAR(compare(split.shape.V, rows_at(after, split.originals), split.shape.F).energy,
              compare(whole.V, after, whole.F).energy, 1e-12);
}

}  // namespace
}  // namespace flo::test
