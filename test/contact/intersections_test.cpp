#include "flo/detail/proximity/crossings.hpp"
#include "flo/detail/proximity/nearest.hpp"
#include "flo/flo.hpp"
#include "flo/host/backend.hpp"
#include "mesh/damage.hpp"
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

TEST(Intersections, AreFoundInASheetThatGoesRoundTwiceWithAllItsNormalsAlike) {
  // Its two turns change places where they meet, so no fold and no rim gives them away.
  Shape twice = torus(400, 24, 10, 1);
  for (auto p : twice.V.rowwise()) {
    const double angle = std::atan2(p.y(), p.x());
    const double radius = p.head<2>().norm() + 0.01 * std::cos(angle);
    p << radius * std::cos(2 * angle), radius * std::sin(2 * angle), p.z() + 0.01 * std::sin(angle);
  }
  EXPECT_GT(intersections(twice), 800);
}

TEST(Intersections, AreTheSameByTheTreeAsByEveryPair) {
  for_seeded_cases([] {
    const int kind = pick(4);
    const Shape shape = tilted(kind == 0   ? pipe(33 + pick(300), 1 + pick(20))
                               : kind == 1 ? bumpy_disk(10)
                                           : icosphere(kind));
    std::mt19937 random(pick(1000));
    Builder mesh = builder_of(shape);
    for (int k = pick(6); k > 0; --k)
      mesh.points[pick(shape.V.rows())] += std::pow(0.4, pick(4)) * random_point(random);
    const auto count = static_cast<Index>(mesh.faces.size());
    std::vector<std::uint8_t> expected(count);
    for (Index a = 0; a < count; ++a) {
      const auto own = detail::corners_of(mesh.points.data(), mesh.faces[a]);
      for (Index b = 0; b < a; ++b) {
        const auto other = detail::corners_of(mesh.points.data(), mesh.faces[b]);
        if (detail::box_around(own).meets(detail::box_around(other)) &&
            !detail::Separation().holds(mesh.faces[a], own, mesh.faces[b], other))
          expected[a] = expected[b] = 1;
      }
    }
    detail::HostBackend backend({});
    const detail::CrossingSearch search(backend, mesh.points.data(), shape.V.rows(),
                                        {mesh.faces.data(), count});
    std::vector<std::uint8_t> found(count);
    for (const detail::Crossing& crossing : downloaded(backend, search.find(mesh.points.data())))
      found[crossing.face] = 1;
    RC_ASSERT(found == expected);
  });
}

/// On a coarse lattice, where triangles are often coplanar, parallel or without area, and nothing is rounded.
Vec3 lattice_point() { return {pick(7) - 3.0, pick(7) - 3.0, pick(3) - 1.0}; }

TEST(Separation, NeverHoldsForTrianglesWithAPointInCommon) {
  for_seeded_cases([] {
    for (int trial = 0; trial < 100; ++trial) {
      detail::Triple<Vec3> p{{lattice_point(), lattice_point(), lattice_point()}};
      detail::Triple<Vec3> q{{lattice_point(), lattice_point(), lattice_point()}};
      const auto point_of = [](const detail::Triple<Vec3>& t) {
        return (t[pick(3)] + t[pick(3)] + t[pick(3)] + t[pick(3)]) / 4;
      };
      const Vec3 shift = point_of(p) - point_of(q);
      for (Vec3& corner : q.item) corner += shift;
      RC_ASSERT(!detail::Separation().holds({{0, 1, 2}}, p, {{3, 4, 5}}, q));
    }
  });
}

TEST(Separation, HoldsAcrossTheThinnestGap) {
  for_seeded_cases([] {
    std::mt19937 random(pick(1000));
    const Vec3 normal = normalized(random_point(random));
    const auto corner = [&](double side) {
      const Vec3 p = random_point(random);
      return p + (side * (1e-12 + pick(2) * pick(2) * std::abs(uniform(random))) - dot(p, normal)) * normal;
    };
    RC_ASSERT(detail::Separation().holds({{0, 1, 2}}, {{corner(1), corner(1), corner(1)}}, {{3, 4, 5}},
                                         {{corner(-1), corner(-1), corner(-1)}}));
  });
}

TEST(NearestPoints, AreTheSameByTheTreeAsByEveryFace) {
  const Builder mesh = builder_of(bumpy_torus(30, 20));
  const Vec3* x = mesh.points.data();
  detail::HostBackend backend({});
  const detail::FaceTree tree =
      detail::build_tree(backend, x, {mesh.faces.data(), static_cast<Index>(mesh.faces.size())});
  const auto boxes = detail::fit_boxes(backend, tree, x);
  for_seeded_cases([&] {
    std::mt19937 random(pick(1000));
    const Vec3 p = 3 * random_point(random);
    double least = HUGE_VAL;
    for (const Face& face : mesh.faces) {
      // A dense sample of each face is never nearer than the true point, and not much farther.
      for (int k = 0; k < 81; ++k) {
        const double u = k % 9 / 8.0;
        const int row = k / 9;
        least = std::min(least, norm(x[face[0]] + u * (x[face[1]] - x[face[0]]) +
                                     (1 - u) * row / 8 * (x[face[2]] - x[face[0]]) - p));
      }
    }
    const double found = norm(
        detail::NearestSearch{tree.view(), boxes.data(), x}(p, pick(2) == 0 ? detail::none : pick(100)).gap);
    RC_ASSERT(found <= least + 1e-12 && found > least - 0.04);
  });
}

}  // namespace
}  // namespace flo::test
