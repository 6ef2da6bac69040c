#include <cmath>
#include <map>
#include <numeric>
#include <sstream>

#include "flo/detail/mesh/triangulate.hpp"
#include "io/folder.hpp"
#include "io/seeded.hpp"
#include "support/data.hpp"
#include "support/outlines.hpp"

namespace flo::test {
namespace {

/// The outline as one face, in the plane that `rotation` gives.
io::Mesh triangulated(const Outline& outline, const Eigen::Matrix3d& rotation = Eigen::Matrix3d::Identity()) {
  const auto count = static_cast<Index>(outline.size());
  io::Mesh mesh(Positions(count, 3), Triangles());
  for (Index i = 0; i < count; ++i) mesh.positions.row(i) = rotation.leftCols(2) * outline[i];
  detail::triangulation::Polygons polygon{{0, count}, std::vector<Index>(count)};
  std::iota(polygon.vertices.begin(), polygon.vertices.end(), 0);
  const std::vector<Index> corners = detail::triangulation::triangulate(mesh.positions, polygon);
  mesh.triangles = Triangles::Map(corners.data(), static_cast<Index>(corners.size() / 3), 3);
  return mesh;
}

double enclosed_area(const Outline& outline) {
  double area = 0;
  Eigen::Vector2d from = outline.back();
  for (const Eigen::Vector2d& to : outline) {
    area += (from.x() * to.y() - from.y() * to.x()) / 2;
    from = to;
  }
  return std::abs(area);
}

std::map<std::pair<Index, Index>, int> directed_edges(const io::Mesh& mesh) {
  std::map<std::pair<Index, Index>, int> uses;
  for (const auto& t : mesh.triangles.rowwise()) {
    for (int k = 0; k < 3; ++k) ++uses[{t[k], t[(k + 1) % 3]}];
  }
  return uses;
}

bool repeats_an_edge(const io::Mesh& mesh) {
  return static_cast<Eigen::Index>(directed_edges(mesh).size()) != mesh.triangles.size();
}

/// Whether the triangles form a disk whose rim is the polygon, in its direction.
bool spans_the_polygon(const io::Mesh& mesh) {
  const auto count = static_cast<Index>(mesh.positions.rows());
  const auto edges = directed_edges(mesh);
  return mesh.triangles.rows() == count - 2 && !repeats_an_edge(mesh) &&
         std::all_of(edges.begin(), edges.end(), [&](const auto& edge) {
           const auto [from, to] = edge.first;
           return (to == (from + 1) % count) != (edges.count({to, from}) == 1);
         });
}

using Polygon = InFolder;

TEST_F(Polygon, AConvexOneBecomesTheFanFromItsFirstCorner) {
  EXPECT_EQ(triangulated(round_outline(5, [](int) { return 1; })).triangles,
            (Triangles(3, 3) << 0, 1, 2, 0, 2, 3, 0, 3, 4).finished());
}

TEST_F(Polygon, ASimpleOneIsCoveredOnceInAnyPlaneAtAnyScaleFromAnyCorner) {
  for_seeded_cases([] {
    const auto pick = [](int low, int high) { return *rc::gen::resize(100, rc::gen::inRange(low, high)); };
    Outline outline = pick(0, 2) == 0 ? round_outline(pick(4, 40), [&](int) { return pick(1, 20); })
                                      : skyline(pick(1, 12), [&](int) { return pick(1, 4); });
    std::rotate(outline.begin(), outline.begin() + pick(0, static_cast<int>(outline.size())), outline.end());
    const double scale = std::pow(10, pick(-6, 7));
    const Eigen::Quaterniond turn(pick(1, 4), pick(-3, 4), pick(-3, 4), pick(-3, 4));
    const io::Mesh mesh = triangulated(outline, scale * turn.normalized().matrix());
    RC_ASSERT(spans_the_polygon(mesh));
    RC_ASSERT(std::abs(unsigned_area(mesh) / (scale * scale * enclosed_area(outline)) - 1) < 1e-9);
    for (const auto& triangle : mesh.triangles.rowwise()) {
      RC_ASSERT(unsigned_area({mesh.positions, triangle}) > 1e-6 * scale * scale);
    }
  });
}

TEST_F(Polygon, ATangledOrFlatOneStillGivesADiskOfTwoTrianglesFewer) {
  for_seeded_cases([] {
    Outline outline(*rc::gen::inRange(3, 30));
    for (Eigen::Vector2d& corner : outline) corner << *rc::gen::inRange(0, 4), *rc::gen::inRange(0, 4);
    RC_ASSERT(spans_the_polygon(triangulated(outline)));
  });
}

TEST_F(Polygon, AHoleReachedByABridgeStaysOpen) {
  const io::Mesh ring = load("a.obj",
                             "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\n"
                             "f 1 2 3 4 1 5 6 7 8 5\n");
  EXPECT_DOUBLE_EQ(unsigned_area(ring), 8);
  EXPECT_FALSE(repeats_an_edge(ring));
}

TEST_F(Polygon, NoDiagonalRepeatsAnEdgeButCopiesAreCutAlike) {
  const std::string vertices = "v 0 0 0\nv 1 -1 0\nv 2 0 0\nv 1 1 0\nv 1 1 1\nf 1 2 3 4\n";
  EXPECT_FALSE(repeats_an_edge(load("a.obj", vertices + "f 3 2 1 5\n")));
  EXPECT_FALSE(repeats_an_edge(load("a.obj", vertices + "f 1 3 5\n")));
  const io::Mesh twice = load("a.obj", vertices + "f 1 2 3 4\n");
  EXPECT_EQ(twice.triangles.topRows(2), twice.triangles.bottomRows(2));
}

TEST_F(Polygon, SuzanneStaysManifold) {
  const auto data = test_data();
  if (!data) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  EXPECT_FALSE(repeats_an_edge(io::read(*data / "meshes" / "suzanne.obj")));
}

TEST_F(Polygon, AHundredThousandCornersKeepTheirArea) {
  const Eigen::Matrix3d slant = Eigen::AngleAxisd(0.7, Eigen::Vector3d::UnitZ()).matrix();
  for (const auto& [name, outline_of] : awkward_outlines) {
    const Outline outline = outline_of(100'000);
    const io::Mesh mesh = triangulated(outline, slant);
    EXPECT_NEAR(unsigned_area(mesh) / enclosed_area(outline), 1, 1e-9);
  }
}

TEST_F(Polygon, AHundredThousandCornersOrFacesAtAVertexPassThroughEveryFormat) {
  std::ostringstream text;
  text.precision(17);
  const Outline circle = round_outline(100'000, [](int) { return 1; });
  for (const Eigen::Vector2d& corner : circle) text << "v " << corner.x() << ' ' << corner.y() << " 0\n";
  text << "vn 0 0 1\nf";
  for (std::size_t i = 1; i <= circle.size(); ++i) text << ' ' << i << "//1";
  io::Mesh mesh = load("a.obj", text.str());
  for (const char* name : {"b.obj", "b.ply", "c.ply", "b.off", "c.off"}) {
    mesh.positions *= 1.1;
    const io::Mesh copy = through(name, mesh);
    ASSERT_TRUE(same_mesh(copy, mesh) && copy.face_count() == 1) << name;
    mesh = copy;
  }
  EXPECT_EQ(through("b.stl", mesh).positions.rows(), 100'000);
}

}  // namespace
}  // namespace flo::test
