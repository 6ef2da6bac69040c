#include <Eigen/LU>
#include <limits>
#include <string>

#include "damage.hpp"
#include "flo/detail/mesh/check.hpp"
#include "flo/detail/mesh/closed_forms.hpp"
#include "flo/detail/mesh/defect_text.hpp"
#include "flo/detail/mesh/parts.hpp"
#include "flo/inspect.hpp"
#include "support/errors.hpp"

namespace flo::test::damage {
namespace {

using detail::ClosedForms;
using detail::EdgeRings;
using detail::Part;

std::vector<Part> parts_of(const Shape& shape) {
  return detail::split_into_parts(detail::BorrowedMesh(shape.V, shape.F).view());
}

ClosedForms forms_of(const Part& part) {
  return detail::closed_forms(part.faces.data(), static_cast<Index>(part.faces.size()),
                              static_cast<Index>(part.vertices.size()));
}

Index form_count(const Shape& shape) { return forms_of(parts_of(shape).at(0)).count; }

std::string defects_of(const Shape& shape) {
  return detail::defect_warning(inspect(shape.V, shape.F).defects);
}

/// What is wrong with a part's forms, or nothing.
std::string fault_in_forms(const Part& part) {
  const ClosedForms forms = forms_of(part);
  const auto vertices = static_cast<Index>(part.vertices.size());
  const EdgeRings rings(part.faces, vertices);
  Eigen::MatrixXd all = Eigen::MatrixXd::Zero(rings.corner_count(), forms.count + vertices);
  for (Index form = 0; form < forms.count; ++form) {
    auto values = all.col(form);
    for (Index k = forms.offsets[form]; k < forms.offsets[form + 1]; ++k) {
      values[forms.corners[k]] += forms.values[k];
    }
    for (Index c = 0; c < rings.corner_count(); ++c) {
      if (c % 3 == 0 && values.segment<3>(c).sum() != 0) return "not closed";
      if (rings.is_regular(c) && values[c] != -values[rings.around(c)]) return "sides differ";
      if (!rings.is_regular(c) && !rings.is_boundary(c) && values[c] != 0) return "crosses a seam";
    }
  }
  for (Index c = 0; c < rings.corner_count(); ++c) {
    all(c, forms.count + rings.head(c)) = 1;
    all(c, forms.count + rings.tail(c)) = -1;
  }
  const bool independent = all.fullPivLu().rank() == forms.count + vertices - 1;
  return independent ? "" : "a combination is exact";
}

TEST(CheckMesh, NamesThePlaceAtFault) {
  Shape shape = icosphere(0);
  const auto check = [&] { inspect(shape.V, shape.F); };
  for (const Index wrong : {12, -1}) {
    shape.F(7, 1) = wrong;
    EXPECT_EQ(message_of<InputError>(check),
              "triangle 7 names vertex " + std::to_string(wrong) + ", but the vertices are numbered 0 to 11");
  }
  shape.V(5, 2) = std::numeric_limits<double>::infinity();
  EXPECT_EQ(message_of<InputError>(check), "vertex 5 has a coordinate that is not finite (z is inf)");
  shape.F.resize(0, 3);
  EXPECT_EQ(message_of<InputError>(check), "the mesh has no triangles");
}

TEST(CheckMesh, RefusesAMeshAboveTheLimitsUnread) {
  EXPECT_NO_THROW(detail::check_sizes({{nullptr, max_vertices}, {nullptr, max_triangles}}));
  EXPECT_THROW(detail::check_mesh({{nullptr, max_vertices + 1}, {nullptr, 1}}), InputError);
  EXPECT_THROW(detail::check_mesh({{nullptr, 3}, {nullptr, max_triangles + 1}}), InputError);
}

TEST(Parts, RestoreTheSurfacesOfADamagedMesh) {
  for_seeded_cases([] {
    const Shape clean = shuffled(joined(icosphere(1), torus(8, 6)), pick(1000));
    Shape shape = clean;
    for (int i = pick(20); i > 0; --i) turn_over(shape, pick(clean.F.rows()));
    for (int i = pick(5); i > 0; --i) {
      const Eigen::RowVector3i face = clean.F.row(pick(clean.F.rows()));
      const int second = 1 + pick(2);
      add_triangle(shape, face[second], face[0], face[3 - second]);
      add_triangle(shape, face[0], add_vertex(shape, 0, 0, 0), face[0]);
    }
    const std::vector<Part> parts = parts_of(shape);
    RC_ASSERT(parts.size() == 2U);
    RC_ASSERT(parts[0].vertices.size() + parts[1].vertices.size() == 42U + 48U);
    RC_ASSERT(parts[0].faces.size() + parts[1].faces.size() == 80U + 96U);
    for (const Part& part : parts) {
      RC_ASSERT(std::is_sorted(part.vertices.begin(), part.vertices.end()));
      for (std::size_t f = 0; f < part.faces.size(); ++f) {
        for (int j = 0; j < 3; ++j)
          RC_ASSERT(part.vertices[part.faces[f][j]] == clean.F(part.source_faces[f], j));
      }
    }
  });
}

TEST(Parts, AreNoneWhenEveryTriangleNamesAVertexTwice) {
  Shape shape = icosphere(0);
  shape.F.col(1) = shape.F.col(0);
  EXPECT_TRUE(parts_of(shape).empty());
  EXPECT_EQ(defects_of(shape).find("the mesh has 20 zero-area faces"), 0U);
}

TEST(ClosedForms, NumberTwoAHandleAndOneForEachOpenHoleButTheFirst) {
  for_seeded_cases([] {
    const int genus = pick(4);
    const int holes = pick(40);
    Shape shape = shuffled(surface_of_genus(genus, 2), pick(1000));
    punch_holes(shape, holes);
    const MeshInfo info = inspect(shape.V, shape.F);
    RC_ASSERT(info.genus.value_or(-1) == genus);
    RC_ASSERT(info.boundary_loops == holes);
    RC_ASSERT(form_count(shape) == 2 * genus + std::clamp(holes - 1, 0, 15));
  });
}

TEST(ClosedForms, AreClosedAndNotExactOnAnyTangle) {
  for_seeded_cases([] {
    Shape shape = shuffled(pick(4) == 0 ? moebius_strip() : surface_of_genus(pick(4), 0), pick(1000));
    const int removed_in_20 = pick(6);
    remove_triangles_if(shape, [&](Index triangle) { return triangle > 0 && pick(20) < removed_in_20; });
    for (int i = pick(4); i > 0; --i) add_fin(shape, pick(shape.F.rows()));
    for (int i = pick(4); i > 0; --i) shape.F(pick(shape.F.rows()), 0) = pick(shape.V.rows());
    for (const Part& part : parts_of(shape)) RC_ASSERT(fault_in_forms(part) == std::string());
  });
}

TEST(ClosedForms, PassThroughFilledHolesAndKeepTheLongOnesOpen) {
  Shape shape = icosphere(2);
  remove_triangles_if(shape, [&](Index triangle) { return (shape.F.row(triangle).array() < 2).any(); });
  shape = shuffled(shape, 3);
  punch_holes(shape, 25);
  EXPECT_EQ(fault_in_forms(parts_of(shape).at(0)), "");

  Shape pipe = tube(40);
  remove_triangles_if(pipe, [&](Index triangle) { return std::abs(pipe.V(pipe.F(triangle, 0), 2)) > 15; });
  Shape pierced = pipe;
  remove_triangles_if(pierced, [&](Index triangle) { return triangle % 97 == 40; });
  const Part part = parts_of(pierced).at(0);
  const ClosedForms forms = forms_of(part);
  const EdgeRings rings(part.faces, static_cast<Index>(part.vertices.size()));
  const detail::CutSurface surface(rings);
  int open = 0;
  for (const std::vector<Index>& rim : surface.rims()) {
    bool has_period = false;
    for (Index form = 0; form < forms.count; ++form) {
      float period = 0;
      for (Index k = forms.offsets[form]; k < forms.offsets[form + 1]; ++k) {
        if (std::count(rim.begin(), rim.end(), forms.corners[k]) != 0) period += forms.values[k];
      }
      has_period = has_period || period != 0;
    }
    EXPECT_TRUE(has_period || rim.size() < 16);
    open += has_period ? 1 : 0;
  }
  EXPECT_GT(surface.rims().size(), 20U);
  EXPECT_EQ(open, detail::max_open_holes);
}

TEST(ClosedForms, SurviveAFin) {
  Shape shape = torus(8, 6);
  add_fin(shape, 5);
  EXPECT_EQ(form_count(shape), 2);
}

TEST(ClosedForms, StopAtTheLimitOnGenus) {
  EXPECT_EQ(form_count(surface_of_genus(detail::max_genus, 0)), 2 * detail::max_genus);
  const std::string message =
      message_of<InputError>([] { form_count(surface_of_genus(detail::max_genus + 1, 0)); });
  EXPECT_NE(message.find("genus 257, but a spin transformation takes at most 256"), std::string::npos)
      << message;
}

TEST(Inspect, CountsCleanShapes) {
  const Shape shape = joined(joined(surface_of_genus(5), dumbbell()), joined(bumpy_disk(), star(7)));
  const Eigen::MatrixXd column_major = shape.V;
  const MeshInfo info = inspect(column_major, shape.F.cast<std::int64_t>());
  EXPECT_EQ(info.vertices, shape.V.rows());
  EXPECT_EQ(info.triangles, shape.F.rows());
  EXPECT_EQ(info.components, 4);
  EXPECT_EQ(info.genus, 5);
  EXPECT_EQ(info.boundary_loops, 1);
  EXPECT_EQ(defects_of(spot()), "");
  const Shape hexagon = bumpy_disk(1, 0);
  EXPECT_NEAR(inspect(hexagon.V, hexagon.F).area, 1.5 * std::sqrt(3.0), 1e-14);
}

TEST(Inspect, FindsEachKindOfDefectAndWhereItIs) {
  Shape shape = icosphere(1);
  const Eigen::RowVector3i first = shape.F.row(0);
  add_triangle(shape, first[2], first[1], first[0]);
  turn_over(shape, 79);
  add_vertex(shape, 0, 0, 1);
  const Index far = add_vertex(shape, 5, 0, 0);
  add_vertex(shape, 6, 0, 0);
  add_vertex(shape, 6, 0.08, 0);
  add_vertex(shape, 5, -0.0, 0);
  add_vertex(shape, 4, 0, 0);
  add_triangle(shape, far, far + 1, far + 2);
  add_triangle(shape, far, far + 3, far + 4);
  add_fin(shape, 30);
  EXPECT_EQ(defects_of(shape),
            "the mesh has 1 sliver, 1 zero-area face, 1 repeated face, 1 coincident vertex, 1 unreferenced "
            "vertex, 3 edges with clashing winding, 1 non-manifold edge and 1 non-manifold vertex");

  const MeshInfo info = inspect(shape.V, shape.F);
  EXPECT_EQ(info.genus, std::nullopt);
  ASSERT_EQ(info.defects.size(), 8U);
  std::vector<Index> places;
  for (const int kind : {0, 1, 2, 3, 4, 7}) places.push_back(info.defects[kind].places.at(0)[0]);
  EXPECT_EQ(places, (std::vector<Index>{81, 82, 80, far + 3, 42, far}));
  const auto [low, high] = std::minmax(shape.F(30, 0), shape.F(30, 1));
  EXPECT_EQ(info.defects[6].places.at(0), (std::array<Index, 2>{low, high}));
}

TEST(Inspect, GivesAGenusWhereverTheWindingCanBeMended) {
  Shape shape = torus(8, 6);
  turn_over(shape, 9);
  EXPECT_EQ(inspect(shape.V, shape.F).genus, 1);
  const Shape strip = moebius_strip();
  const MeshInfo info = inspect(strip.V, strip.F);
  EXPECT_EQ(info.genus, std::nullopt);
  EXPECT_EQ(info.boundary_loops, 1);
  EXPECT_EQ(defects_of(strip), "the mesh has 1 edge with clashing winding");
}

TEST(Topology, IsFoundAtACrowdedVertexOrEdge) {
  const Shape fan = crowded_fan(10'000);
  const Shape book = crowded_book(10'000);
  EXPECT_EQ(form_count(fan), 0);
  EXPECT_EQ(form_count(book), 0);
  EXPECT_EQ(inspect(fan.V, fan.F).genus, 0);
  EXPECT_NE(defects_of(book).find("5000 repeated faces"), std::string::npos);
}

}  // namespace
}  // namespace flo::test::damage
