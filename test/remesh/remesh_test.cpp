#include "contact/piercing.hpp"
#include "measures.hpp"
#include "support/back_ends.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/isosurface.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Remesh);

RemeshOptions with_length(double length) { return {{}, length}; }

/// Also checks what holds for every result.
template <class BackEnd>
Shape remeshed(const Shape& input, const RemeshOptions& options = {}) {
  const Result result = run_on<BackEnd>(input, options);
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  const MeshInfo before = inspect(input.V, input.F);
  const MeshInfo after = inspect(result.positions, result.triangles);
  EXPECT_EQ(after.genus, before.genus);
  EXPECT_EQ(after.components, before.components);
  EXPECT_EQ(after.boundary_loops, before.boundary_loops);
  EXPECT_TRUE(pierced_faces(result.positions, result.triangles).empty());
  double furthest = 0;
  for (Index i = 0; i < result.positions.rows(); ++i)
    furthest = std::max(furthest, (place_of(input, result.origins.at(i)) - result.positions.row(i)).norm());
  EXPECT_LT(furthest, 1e-12 * input.V.cwiseAbs().maxCoeff());
  return shape_of(result);
}

TYPED_TEST(Remesh, GivesEvenTrianglesOfTheLengthOrTheNumberAskedFor) {
  const Shape input = shuffled(bumpy_torus(64, 48), 1);
  const double mean = inspect(input.V, input.F).mean_edge_length;
  for (const double length : {mean, 0.7 * mean, 1.6 * mean}) {
    const Shape result = remeshed<TypeParam>(input, length == mean ? RemeshOptions() : with_length(length));
    EXPECT_NEAR(inspect(result.V, result.F).mean_edge_length, length, 0.06 * length);
    EXPECT_GE(least_degrees(result), 30);
  }
  for (const int count : {700, 4000})
    EXPECT_NEAR(remeshed<TypeParam>(input, {{}, {}, count}).V.rows(), count, 0.05 * count);
}

TYPED_TEST(Remesh, ReportsTheFiguresOfItsResult) {
  const Result result = run_on<TypeParam>(spot(), RemeshOptions());
  EXPECT_NEAR(result.report.energy, compare(result.positions, result.positions, result.triangles).energy,
              1e-9);
  EXPECT_NEAR(result.report.figures.at("least_angle"), least_degrees(shape_of(result)), 1e-6);
  EXPECT_NEAR(result.report.figures.at("mean_edge"),
              inspect(result.positions, result.triangles).mean_edge_length, 1e-9);
  EXPECT_EQ(result.report.vertices, result.positions.rows());
}

TYPED_TEST(Remesh, FollowsTheCurvatureWithinATolerance) {
  const Shape input = torus(160, 96, 3, 1);
  const auto furthest = [](const Shape& shape) {
    double gap = 0;
    for (Index f = 0; f < shape.F.rows(); ++f) {
      const Eigen::RowVector3d p = face_centre(shape, f);
      gap = std::max(gap, std::abs(std::hypot(p.head<2>().norm() - 3, p.z()) - 1));
    }
    return gap;
  };
  const Shape coarse = remeshed<TypeParam>(input, {{}, {}, {}, 0.04});
  const Shape fine = remeshed<TypeParam>(input, {{}, {}, {}, 0.01});
  EXPECT_LT(furthest(coarse), 0.04 + furthest(input));
  EXPECT_LT(furthest(fine), 0.01 + furthest(input));
  EXPECT_NEAR(1.0 * fine.V.rows() / coarse.V.rows(), 4, 1);
}

TYPED_TEST(Remesh, KeepsCreasesAndBoundariesExactly) {
  const Shape brick = remeshed<TypeParam>(tilted(box(5, 4, 3)), with_length(0.37));
  EXPECT_NEAR(enclosed_by(brick), 60, 1e-9);
  EXPECT_GE(least_degrees(brick), 30);
  const Shape can = remeshed<TypeParam>(pipe(300, 4), with_length(0.15));
  EXPECT_NEAR(enclosed_by(can), 2 * full_turn, 0.01 * 2 * full_turn);
  EXPECT_GE(least_degrees(can), 30);
  const Shape cube = box(4, 4, 4);
  const Shape tray = without_faces(cube, [&](Index f) { return face_centre(cube, f).z() == 4; });
  const Shape result = shape_of(run_on<TypeParam>(tray, with_length(0.3)));
  EXPECT_NEAR(inspect(result.V, result.F).area, 80, 1e-9);
  RemeshOptions smooth = with_length(0.37);
  smooth.crease = 180;
  EXPECT_LT(enclosed_by(remeshed<TypeParam>(box(5, 4, 3), smooth)), 59.9);
}

TYPED_TEST(Remesh, KeepsHeldVerticesBitForBitAndTheFacesOutsideARegion) {
  const Shape input = moved(bumpy_sphere(4), 1e3, 0, 0.1);
  RemeshOptions options = with_length(0.04);
  options.held.pins = {0, 5, 77};
  options.held.region.emplace();
  for (Index i = 0; i < input.V.rows(); ++i) {
    if (input.V(i, 2) > 0.5) options.held.region->push_back(i);
  }
  const Shape result = remeshed<TypeParam>(input, options);
  const auto low_faces = [](const Shape& shape) {
    Index count = 0;
    for (Index f = 0; f < shape.F.rows(); ++f) count += face_centre(shape, f).z() < 0.35 ? 1 : 0;
    return count;
  };
  EXPECT_EQ(low_faces(result), low_faces(input));
  EXPECT_GT(result.V.rows(), 1.3 * input.V.rows());
  for (Index i = 0; i < input.V.rows(); i += i < 100 ? 1 : 17) {
    if (input.V(i, 2) <= 0.5 || i == 0 || i == 5 || i == 77) {
      EXPECT_TRUE(has_row(result.V, input.V.row(i))) << i;
    }
  }
}

TYPED_TEST(Remesh, CarriesArraysAndKeepsTheirSeams) {
  const Shape input = box(6, 6, 6);
  RemeshOptions options = with_length(0.7);
  options.arrays = {{Element::vertex, "height", {}},
                    {Element::face, "material", {}, 1, true},
                    {Element::corner, "uv", {}, 2},
                    {Element::vertex, "label", {}, 1, true}};
  for (const auto p : input.V.rowwise()) {
    options.arrays[0].values.push_back(p.z());
    options.arrays[3].values.push_back(p.z() > 2.5 ? 7 : 3);
  }
  const auto chart = [](const Eigen::RowVector3d& centre) { return centre.y() > 2 ? 10.0 : 0.0; };
  for (Index f = 0; f < input.F.rows(); ++f) {
    options.arrays[1].values.push_back(face_centre(input, f).x() > 4 ? 1 : 0);
    for (int c = 0; c < 3; ++c)
      options.arrays[2].values.insert(options.arrays[2].values.end(),
                                      {corner_of(input, f, c).x() + chart(face_centre(input, f)), 0});
  }
  const Result result = run_on<TypeParam>(input, options);
  const Shape shape = shape_of(result);
  const std::vector<NamedArray>& arrays = result.report.arrays;
  for (Index i = 0; i < shape.V.rows(); ++i) {
    ASSERT_NEAR(arrays[0].values.at(i), shape.V(i, 2), 1e-12);
    ASSERT_EQ(std::abs(arrays[3].values.at(i) - 5), 2);
  }
  for (Index f = 0; f < shape.F.rows(); ++f) {
    ASSERT_EQ(arrays[1].values.at(f), face_centre(shape, f).x() > 4 ? 1 : 0);
    for (int c = 0; c < 3; ++c)
      ASSERT_NEAR(arrays[2].values.at(6 * f + 2 * c),
                  corner_of(shape, f, c).x() + chart(face_centre(shape, f)), 1e-12);
  }
}

TYPED_TEST(Remesh, JoinsSeamsUnlessTheirCopiesHaveOtherValues) {
  const Split split = seamed(icosphere(3));
  const Result joined = run_on<TypeParam>(split.shape, with_length(0.1));
  EXPECT_EQ(inspect(joined.positions, joined.triangles).boundary_loops, 0);
  RemeshOptions options = with_length(0.1);
  options.arrays = {{Element::vertex, "octant", std::vector<double>(split.shape.V.rows())}};
  for (const auto face : split.shape.F.rowwise()) {
    for (const Index i : face) options.arrays[0].values[i] = split.shape.V(face[0], 0) > 0 ? 1 : 0;
  }
  const Result kept = run_on<TypeParam>(split.shape, options);
  const std::vector<double>& values = kept.report.arrays.at(0).values;
  for (const auto face : kept.triangles.rowwise())
    ASSERT_TRUE(values[face[0]] == values[face[1]] && values[face[0]] == values[face[2]]);
}

TYPED_TEST(Remesh, MakesNoCrossingBetweenSheetsThatAreCloserThanItsEdges) {
  Shape inner = tilted(icosphere(4));
  inner.V *= 0.99;
  remeshed<TypeParam>(joined(icosphere(4), inner), with_length(0.3));
  remeshed<TypeParam>(ellipsoid(4, 1, 0.5, 0.01));
}

TYPED_TEST(Remesh, CopesWithVariedShapes) {
  for (unsigned seed = 1; seed <= 4; ++seed) {
    const auto field = [seed](Vec3 p) {
      return dot(p, p) - 0.55 +
             0.2 * std::sin(6 * p.x + seed) * std::sin(5 * p.y + 2.0 * seed) * std::cos((4.0 + seed) * p.z);
    };
    remeshed<TypeParam>(Isosurface(field, 12).shape(), with_length(0.04 * (1 + seed)));
  }
  remeshed<TypeParam>(star(5));
  remeshed<TypeParam>(bumpy_disk(), with_length(0.2));
}

TEST(Remeshing, DoesNotDependOnTheThreadsOrTheScale) {
  const Shape input = loop_subdivide(spot());
  RemeshOptions options;
  options.device = "host";
  options.threads = 1;
  const Result one = remesh(input.V, input.F, options);
  options.threads = 3;
  const Result three = remesh(input.V * 0x1p-300, input.F, options);
  ASSERT_EQ(one.triangles.rows(), three.triangles.rows());
  EXPECT_TRUE(one.triangles == three.triangles);
  EXPECT_LT((one.positions - 0x1p300 * three.positions).norm(), 1e-6);
}

TEST(Remeshing, LeavesWhatIsNoManifoldAsItIs) {
  Shape fins = icosphere(3);
  const Index count = static_cast<Index>(fins.V.rows());
  fins = joined(fins, {Positions{{3, 3, 3}}, Triangles(0, 3)});
  fins.F.conservativeResize(fins.F.rows() + 3, 3);
  fins.F.bottomRows<3>() << fins.F(0, 0), fins.F(0, 1), count, fins.F.row(9), 4, 4, 5;
  fins.F.row(300).reverseInPlace();
  const Result result = remesh(fins.V, fins.F, with_length(0.08));
  EXPECT_TRUE(result.report.converged());
  EXPECT_TRUE(has_row(result.positions, {3, 3, 3}));
  EXPECT_NEAR(inspect(result.positions, result.triangles).area, inspect(fins.V, fins.F).area, 0.05);
  EXPECT_EQ(result.report.warnings.at(0).substr(0, 24), "2 triangles are left out");
}

TEST(Remeshing, RefusesWhatItCannotDo) {
  const Shape ball = icosphere(2);
  const auto refusal = [&](const RemeshOptions& options) {
    return message_of<Error>([&] { remesh(ball.V, ball.F, options); });
  };
  EXPECT_NE(refusal(with_length(1e-6)).find("the limit is 20000000"), std::string::npos);
  EXPECT_NE(refusal(with_length(0)).find("length must be"), std::string::npos);
  EXPECT_NE(refusal({{}, 1, 100}).find("only one"), std::string::npos);
  EXPECT_NE(refusal({{}, {}, {}, {}, {}, {}, {{Element::vertex, "few", {1, 2}}}}).find("needs 162 rows"),
            std::string::npos);
  EXPECT_GE(remesh(ball.V, ball.F, with_length(1e9)).positions.rows(), 4);
}

TEST(Remeshing, GivesScansAnglesOfThirtyDegrees) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  for (const char* name : {"armadillo.obj", "bunny.off", "rocker-arm.obj"}) {
    const Shape scan = read_shape(*test_data() / "meshes" / name);
    const Shape result = shape_of(remesh(scan.V, scan.F));
    EXPECT_GE(least_degrees(result), 30) << name;
    EXPECT_NEAR(enclosed_by(result), enclosed_by(scan), 0.01 * enclosed_by(scan)) << name;
  }
}

}  // namespace
}  // namespace flo::test
