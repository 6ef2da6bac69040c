#include "damage.hpp"
#include "flo/detail/intersections/finder.hpp"
#include "flo/flo.hpp"
#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/noise.hpp"
#include "support/parts.hpp"

namespace flo::test {
namespace {

using damage::pick;

Index intersections(const Shape& shape) { return inspect(shape.V, shape.F).self_intersections; }

/// Of a triangle in the plane z = 0 and another.
Index with_second(Vec3 a, Vec3 b, Vec3 c) {
  const Shape pair = finished({{{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, a, b, c}, {{{0, 1, 2}}, {{3, 4, 5}}}});
  EXPECT_EQ(intersections(pair), intersections(tilted(pair)));
  return intersections(pair);
}

TEST(Intersections, AreCrossingsAndOverlapsButNotContactAlongEdges) {
  EXPECT_EQ(with_second({1, 1, -1}, {1, 2, 1}, {2, 1, 1}), 2) << "pierced";
  EXPECT_EQ(with_second({0, 0, 0}, {1, 1, -1}, {1, 1, 1}), 2) << "from a common corner";
  EXPECT_EQ(with_second({1, 1, 0}, {5, 1, 0}, {1, 5, 0}), 2) << "coplanar";
  EXPECT_EQ(with_second({4, 0, 0}, {0, 0, 0}, {3, 3, 0}), 2) << "folded flat";
  EXPECT_EQ(with_second({1, 1, 0}, {2, 1, 0}, {1, 1, 3}), 2) << "standing on it";
  EXPECT_EQ(with_second({1, 1, 1e-6}, {2, 1, 1e-6}, {1, 1, 3}), 0) << "just above it";
  EXPECT_EQ(with_second({0, 0, 0}, {-1, -1, -1}, {-1, -1, 1}), 0) << "away from a common corner";
  EXPECT_EQ(with_second({4, 0, 0}, {0, 0, 0}, {1, 1, 0.01}), 0) << "a sharp wedge";
  EXPECT_EQ(with_second({3, 0, 0}, {1, 0, 0}, {2, -1, 0}), 0) << "a T-junction";
  EXPECT_EQ(with_second({3, 3, -1}, {3, 3, 1}, {5, 5, 0}), 0) << "beside it";
}

TEST(Intersections, AreAbsentFromCleanMeshesAtAnyScale) {
  for (Shape shape :
       {spot(), torus(), tilted(box(9, 7, 1)), soup(bumpy_sphere(3)).shape, tilted(pipe(20'000, 9))}) {
    EXPECT_EQ(intersections(shape), 0);
    shape.V *= 1e-200;
    EXPECT_EQ(intersections(shape), 0);
  }
  const Shape rounded = tilted(box(20, 20, 20));
  EXPECT_EQ(intersections({rounded.V.cast<float>().cast<double>(), rounded.F}), 0);
}

TEST(Intersections, FollowTheCircleInWhichTwoBallsMeet) {
  const auto count = [](int level) {
    return intersections(joined(icosphere(level), moved(tilted(icosphere(level)), 1, 0, 0)));
  };
  EXPECT_GT(count(3), 100);
  EXPECT_NEAR(count(5), 4 * count(3), 0.4 * count(3));
}

TEST(Intersections, AreOnlyThePagesThatLieOnEachOtherAtACrowdedEdge) {
  Builder book{{{0, 0, 0}, {0, 0, 1}}, {}};
  for (Index page = 0; page <= 100; ++page) {
    const double angle = full_turn * (page == 100 ? 50 : page) / 100;
    book.points.push_back({std::cos(angle), std::sin(angle), 0.01 * page});
    book.faces.push_back({{0, 1, 2 + page}});
  }
  EXPECT_EQ(intersections(tilted(finished(book))), 2);
}

TEST(Intersections, AreTheSameByTheTreeAsByEveryPair) {
  for_seeded_cases([] {
    Shape shape = tilted(pick(2) == 0 ? pipe(33 + pick(40), 1 + pick(20)) : icosphere(2));
    std::mt19937 random(pick(1000));
    Builder builder = builder_of(shape);
    for (int k = pick(6); k > 0; --k) builder.points[pick(shape.V.rows())] += random_point(random);
    std::vector<detail::FlatTriangle> facets;
    for (const Face& face : builder.faces) facets.emplace_back(builder.points.data(), face);
    std::vector<std::uint8_t> expected(facets.size());
    for (std::size_t a = 0; a < facets.size(); ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        if (facets[a].intersects(facets[b])) expected[a] = expected[b] = 1;
      }
    }
    RC_ASSERT(detail::intersecting_faces(builder.faces, builder.points, 1) == expected);
  });
}

FLO_TYPED_SUITE(KeepApart);

template <class BackEnd, class JobOptions>
void expect_kept_apart(const Shape& shape, JobOptions options) {
  const Result free = run_on<BackEnd>(shape, options);
  ASSERT_GT(intersections({free.positions, shape.F}), intersections(shape));
  options.keep_apart = true;
  const Result kept = run_on<BackEnd>(shape, options);
  const Comparison figures = compare(shape.V, kept.positions, shape.F);
  EXPECT_LE(figures.self_intersections, figures.self_intersections_before);
  EXPECT_NEAR(kept.report.energy, figures.energy, 1e-6);
  EXPECT_LT(figures.energy, 0.8 * figures.energy_before);
  const auto differing =
      static_cast<double>((kept.positions.array() != free.positions.array()).rowwise().any().count());
  EXPECT_EQ(kept.report.figures.at("vertices_held_back"), differing);
  EXPECT_LT(differing, 0.8 * static_cast<double>(shape.V.rows()));
}

TYPED_TEST(KeepApart, StopsFairedPartsFromGrowingIntoEachOther) {
  const Shape cube = box(10, 10, 10);
  expect_kept_apart<TypeParam>(joined(cube, moved(cube, 10.1, 0.3, 0.3)), FairOptions{{}, 2, {}});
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
  expect_kept_apart<TypeParam>(joined(wall, moved(grain, 6, 6, 0.01)), DenoiseOptions{});
}

TYPED_TEST(KeepApart, ChangesNothingWhereNothingMeets) {
  const Shape shape = with_noise(bumpy_sphere(3), 0.1);
  FairOptions options;
  const Positions free = run_on<TypeParam>(shape, options).positions;
  options.keep_apart = true;
  EXPECT_TRUE(run_on<TypeParam>(shape, options).positions == free);
}

TYPED_TEST(KeepApart, LeavesAFemurWithoutIntersections) {
  const auto data = test_data();
  if (!data) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  const Shape femur = read_shape(*data / "meshes/femur.off");
  EXPECT_EQ(intersections(femur), 0);
  expect_kept_apart<TypeParam>(femur, FairOptions{});
}

}  // namespace
}  // namespace flo::test
