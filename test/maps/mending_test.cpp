#include <gtest/gtest.h>

#include <random>
#include <set>
#include <vector>

#include "cortex/mending.hpp"
#include "flo/detail/engine/run.hpp"
#include "flo/detail/mesh/inspect.hpp"
#include "io/folder.hpp"
#include "support/errors.hpp"
#include "support/shapes.hpp"

namespace flo::test {
namespace {

using detail::cortex::Mended;

Mended mended(const Shape& shape) {
  return detail::cortex::mend(detail::BorrowedMesh(shape.V, shape.F).view(), true);
}

/// Thin tubes through the ball, between faces that share no vertex.
Shape with_handles(int count, unsigned seed) {
  Shape shape = icosphere(4);
  std::mt19937 random(seed);
  std::set<Index> taken;
  const auto free_face = [&] {
    while (true) {
      const auto f = static_cast<Index>(random() % 5120);
      const auto face = shape.F.row(f);
      if (taken.count(face[0]) + taken.count(face[1]) + taken.count(face[2]) > 0) continue;
      taken.insert(face.begin(), face.end());
      return f;
    }
  };
  for (int k = 0; k < count; ++k) {
    const Index first = free_face();
    const Index second = free_face();
    const auto a = shape.F.row(first).eval();
    const auto b = shape.F.row(second).reverse().eval();
    const auto end = static_cast<Index>(shape.F.rows());
    shape.F.conservativeResize(end + 4, 3);
    for (int c = 0; c < 3; ++c) {
      shape.F.row(c == 0 ? first : end + 2 * c - 2) << a[c], a[(c + 1) % 3], b[(c + 1) % 3];
      shape.F.row(c == 0 ? second : end + 2 * c - 1) << a[c], b[(c + 1) % 3], b[c];
    }
  }
  return shape;
}

TEST(Mending, LeavesASoundSurfaceAlone) {
  const Mended result = mended(bumpy_sphere(2));
  EXPECT_EQ(result.account, "");
  EXPECT_EQ(result.mesh.positions.size(), 162U);
  EXPECT_EQ(result.mesh.faces.size(), 320U);
}

TEST(Mending, MakesASphereOfAnyMixOfSmallFlaws) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const Shape speck{0.01 * icosphere(0).V, icosphere(0).F};
    Shape shape = joined(with_handles(static_cast<int>(seed % 4), seed), speck);
    std::mt19937 random(seed);
    std::vector<Index> kept;
    for (Index f = 0; f < shape.F.rows(); ++f) {
      const bool is_in_cap = seed % 2 == 0 && shape.V(shape.F(f, 0), 2) > 0.9;
      if (!is_in_cap && random() % 100 >= seed / 2) kept.push_back(f);
    }
    kept.push_back(kept[seed]);
    shape.F = Triangles(shape.F(kept, Eigen::all));
    shape.F.row(seed + 20).reverseInPlace();
    shape.F.row(seed + 40) << shape.F(900, 0), shape.F(900, 1), 2000;

    const Mended result = mended(shape);
    const MeshInfo info = detail::inspect_mesh(result.mesh.view());
    EXPECT_TRUE(info.components == 1 && info.boundary_loops == 0 && info.genus == 0) << seed;
    EXPECT_TRUE(mentions(result.account, "dropped")) << seed;
    EXPECT_TRUE(seed % 2 != 0 || !result.made_up.empty()) << seed;
    std::set<Index> used;
    for (const detail::Face& face : result.mesh.faces) used.insert(face.item, face.item + 3);
    ASSERT_EQ(result.stand_ins.size(), static_cast<std::size_t>(shape.V.rows()));
    for (Index i = 0; i < shape.V.rows(); ++i) {
      EXPECT_EQ(used.count(result.stand_ins[i]), 1U);
      EXPECT_EQ(used.count(i) > 0, result.stand_ins[i] == i);
      EXPECT_EQ(result.mesh.positions[i].x, shape.V(i, 0));
    }
  }
}

TEST(Mending, CutsEachHandleWhereItIsNarrowest) {
  const Mended result = mended(with_handles(10, 1));
  EXPECT_TRUE(mentions(result.account, "cut 10 handles at vertex"));
  // Three copies and two caps for each.
  EXPECT_EQ(result.mesh.positions.size(), 2562U + 10 * 5);
}

TEST(Mending, RefusesWhatIsTooLargeAndSaysWhere) {
  const auto refusal = [](const Shape& shape) { return message_of<InputError>([&] { mended(shape); }); };
  EXPECT_TRUE(mentions(refusal(with_handles(11, 1)), "11 handles, and flo mends at most 10; look at vertex"));
  EXPECT_TRUE(mentions(refusal(torus()), "too large to mend; look at vertex"));
  EXPECT_TRUE(mentions(refusal(joined(icosphere(2), ellipsoid(1))), "2 pieces"));
}

}  // namespace
}  // namespace flo::test
