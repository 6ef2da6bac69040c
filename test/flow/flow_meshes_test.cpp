// The flow on the meshes that people have: in pieces, damaged, held, and real.

#include <algorithm>
#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "flow/flow_checks.hpp"
#include "mesh/damage.hpp"
#include "support/data.hpp"

namespace flo::test::flows {
namespace {

using damage::pick;

FLO_TYPED_SUITE(FlowingMeshes);

TYPED_TEST(FlowingMeshes, EachComponentFlowsAsIfAlone) {
  const Shape good = bumpy_sphere(2);
  Shape small = bumpy_torus(24, 16);
  small.V = (1e-3 * small.V).array() + 5;
  Shape flat = icosphere(1);
  flat.V.rightCols<2>().setZero();
  const Shape all = joined(joined(good, small), joined(flat, damage::moebius_strip()));
  const Positions result = flowed<TypeParam>(all).positions;
  EXPECT_LT(farthest(result.topRows(good.V.rows()), flowed<TypeParam>(good).positions), 1e-12);
  const Positions small_result = result.middleRows(good.V.rows(), small.V.rows());
  EXPECT_GT(farthest(small_result, small.V), 1e-5);
  EXPECT_LT((centre_and_area(small_result, small.F) - centre_and_area(small.V, small.F)).norm(), 1e-12);
  EXPECT_TRUE(result.middleRows(good.V.rows() + small.V.rows(), flat.V.rows()) == flat.V);
}

TYPED_TEST(FlowingMeshes, RepairableDefectsChangeNothingAndGetOneWarning) {
  const Shape clean = bumpy_sphere(2);
  Shape shape = clean;
  const Index stray = damage::add_vertex(shape, 1e30, -0.0, 3);
  damage::add_triangle(shape, shape.F(5, 1), shape.F(5, 0), shape.F(5, 2));
  damage::add_triangle(shape, 3, 3, 9);
  for (const Index triangle : {0, 17, 18}) damage::turn_over(shape, triangle);
  const Flowed flow = flowed<TypeParam>(shape);
  EXPECT_TRUE(flow.report.converged());
  EXPECT_TRUE(same_bits(flow.positions, shape.V, stray));
  EXPECT_LT(farthest(flow.positions.topRows(stray), flowed<TypeParam>(clean).positions), 1e-6);
  ASSERT_EQ(flow.report.warnings.size(), 1U);
  EXPECT_NE(flow.report.warnings[0].find("1 repeated face"), std::string::npos) << flow.report.warnings[0];
  EXPECT_NE(flow.report.warnings[0].find("1 unreferenced vertex"), std::string::npos);
}

TYPED_TEST(FlowingMeshes, ZeroAreaFacesStillReachTheSphere) {
  Shape shape = bumpy_sphere(3);
  shape.V.row(shape.F(10, 0)) = shape.V.row(shape.F(10, 1));
  shape.V.row(shape.F(700, 0)) = (shape.V.row(shape.F(700, 1)) + shape.V.row(shape.F(700, 2))) / 2;
  const Flowed flow = flowed<TypeParam>(shape);
  expect_sphere(flow);
  EXPECT_LT(flow.figures.distortion, 1.06);
  ASSERT_EQ(flow.report.warnings.size(), 1U);
  EXPECT_EQ(flow.report.warnings[0], "the mesh has 3 zero-area faces and 1 coincident vertex");
}

void spoil(Shape& shape, int way, Index triangle) {
  const auto corner = [&](int c) { return shape.V.row(shape.F(triangle, c)); };
  if (way == 0) damage::add_fin(shape, triangle);
  if (way == 1) damage::turn_over(shape, triangle);
  if (way == 2) corner(0) = corner(1);
  if (way == 3) corner(0) = 0.3 * corner(1) + 0.7 * corner(2) + 1e-9 * corner(0);
  if (way == 4) damage::remove_triangles_if(shape, [&](Index other) { return other == triangle; });
  if (way == 5) damage::add_triangle(shape, shape.F(triangle, 0), shape.F(triangle, 1), shape.F(triangle, 2));
}

TYPED_TEST(FlowingMeshes, InjectedDefectsDoNotStopTheEnergyFalling) {
  for_seeded_cases([] {
    Shape shape = bumpy_sphere(2, pick(100), 0.3);
    for (int count = 1 + pick(3); count > 0; --count) spoil(shape, pick(6), pick(shape.F.rows()));
    const Flowed flow = flowed<TypeParam>(shape, for_steps(1));
    RC_ASSERT(flow.figures.energy < flow.figures.energy_before);
    RC_ASSERT(flow.figures.distortion < 1.5);
    RC_ASSERT(std::abs(flow.figures.area_ratio - 1) < 1e-9);
  });
}

TYPED_TEST(FlowingMeshes, TakesAVertexOfHugeValence) {
  constexpr Index rim = 3000;
  Shape cones{Positions(rim + 2, 3), Triangles(2 * rim, 3)};
  cones.V.bottomRows<2>() << 0, 0, 1, 0, 0, -1;
  for (Index i = 0; i < rim; ++i) {
    cones.V.row(i) << std::cos(2 * detail::pi * i / rim), std::sin(2 * detail::pi * i / rim), 0;
    cones.F.middleRows<2>(2 * i) << i, (i + 1) % rim, rim, (i + 1) % rim, i, rim + 1;
  }
  EXPECT_NEAR(flowed<TypeParam>(cones, for_steps(1)).figures.area_ratio, 1, 1e-9);
}

/// The largest angle between two faces that touch a held vertex and a free one, in degrees.
double sharpest_fold_beside(const Positions& V, const Triangles& F, const std::vector<bool>& held) {
  std::map<std::pair<Index, Index>, Index> face_of;
  for (Index f = 0; f < F.rows(); ++f) {
    for (int c = 0; c < 3; ++c) face_of[{F(f, c), F(f, (c + 1) % 3)}] = f;
  }
  const auto held_corners = [&](Index f) {
    return int{held[F(f, 0)]} + int{held[F(f, 1)]} + int{held[F(f, 2)]};
  };
  double least = 1;
  for (const auto& [edge, f] : face_of) {
    const Index other = face_of.at({edge.second, edge.first});
    if ((held_corners(f) + held_corners(other)) % 6 == 0) continue;
    least = std::min(least, area_normal(V, F, f).normalized().dot(area_normal(V, F, other).normalized()));
  }
  return std::acos(least) * 180 / detail::pi;
}

TYPED_TEST(FlowingMeshes, HeldVerticesKeepTheirBitsAndGetNoCrease) {
  const Shape shape = bumpy_sphere(3, 2, 0.25);
  for (const bool is_region : {false, true}) {
    FlowOptions options;
    if (is_region) options.held.region.emplace();
    std::vector<bool> held(shape.V.rows());
    for (Index v = 0; v < shape.V.rows(); ++v) {
      held[v] = is_region ? shape.V(v, 2) < 0.2 : v < 3;
      if (held[v] != is_region) (is_region ? *options.held.region : options.held.pins).push_back(v);
    }
    const Flowed flow = flowed<TypeParam>(shape, options);
    for (Index v = 0; v < shape.V.rows(); ++v) EXPECT_EQ(same_bits(flow.positions, shape.V, v), held[v]) << v;
    EXPECT_LT(flow.figures.energy, 0.97 * flow.figures.energy_before);
    EXPECT_LT(flow.figures.distortion, 1.15);
    EXPECT_NEAR(flow.figures.area_ratio, 1, 0.1);
    EXPECT_LT(sharpest_fold_beside(flow.positions, shape.F, held),
              sharpest_fold_beside(shape.V, shape.F, held) + 5);
  }
}

TYPED_TEST(FlowingMeshes, APinnedBoundaryStays) {
  const Shape disk = bumpy_disk(12);
  FlowOptions options;
  options.held.boundary = true;
  const Flowed flow = flowed<TypeParam>(disk, options);
  EXPECT_TRUE(flow.positions.bottomRows(72) == disk.V.bottomRows(72));
  EXPECT_TRUE(flow.report.converged());
  EXPECT_LT(flow.figures.energy, 0.1 * flow.figures.energy_before);
  // Where distortion is free, nothing keeps it from the minimal surface that spans the boundary.
  options.price = 0;
  EXPECT_LT(flowed<TypeParam>(disk, options).figures.energy, 0.002 * flow.figures.energy_before);
}

TYPED_TEST(FlowingMeshes, RealMeshesReachTheSphereBySpinStepsAlone) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  for (const auto& [name, distortion] : {std::pair{"fandisk.obj", 1.055},
                                         {"armadillo.obj", 1.110},
                                         {"fsaverage5_pial_left.ply", 1.085},
                                         {"bunny.off", 1.045}}) {
    SCOPED_TRACE(name);
    const Flowed flow = flowed<TypeParam>(read_shape(*test_data() / "meshes" / name));
    expect_sphere(flow);
    EXPECT_LE(flow.report.steps, 20);
    EXPECT_EQ(flow.report.steps_by_method.spin, flow.report.steps);
    EXPECT_LE(flow.figures.energy, 1.01);
    EXPECT_LE(flow.figures.distortion, distortion);
  }
}

TYPED_TEST(FlowingMeshes, RealMeshesReachTheirCost) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  struct Goal {
    const char* path;
    double cost;
    /// After two subdivisions, which expose bending that hides between the vertices. 0 sets no bound.
    double subdivided_energy;
    /// 1.5 for a closed mesh with a handle.
    double least_energy;
  };
  for (const Goal& goal :
       {Goal{"meshes/fertility.off", 3.65, 4, 1.5}, Goal{"meshes/femur.off", 5.6, 18, 1.5},
        Goal{"meshes/plate_holes.STL", 3.5, 0, 1.5}, Goal{"meshes/rocker-arm.obj", 1.87, 2.1, 1.5},
        Goal{"meshes/demosthenes-low-res.obj", 0.35, 0, 0}, Goal{"cases/pinholes.ply", 0.02, 0, 0}}) {
    SCOPED_TRACE(goal.path);
    const Shape shape = read_shape(*test_data() / goal.path);
    // Thrust's build is barely optimized, and larger meshes reach no other code.
    if (std::is_same_v<TypeParam, ThrustOpenMp> && shape.V.rows() > 5000) continue;
    const Flowed flow = flowed<TypeParam>(shape);
    EXPECT_TRUE(flow.report.converged()) << flow.report.reason;
    EXPECT_LE(cost(flow.figures), goal.cost);
    EXPECT_GE(flow.figures.energy, goal.least_energy);
    if (goal.subdivided_energy == 0) continue;
    const Shape fine = loop_subdivide({flow.positions, shape.F}, 2);
    EXPECT_LE(compare(fine.V, fine.V, fine.F).energy, goal.subdivided_energy);
  }
}

TYPED_TEST(FlowingMeshes, RealMeshesWithThinLimbsReachTheSphere) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  for (const auto& [name, distortion, most_cost] :
       {std::tuple{"cow.off", 1.6, 2.55}, {"dino.off", 1.36, 2.75}}) {
    SCOPED_TRACE(name);
    const Flowed flow = flowed<TypeParam>(read_shape(*test_data() / "meshes" / name));
    expect_sphere(flow);
    EXPECT_NEAR(flow.figures.energy, 1.1, 0.15);
    EXPECT_LE(flow.figures.distortion, distortion);
    EXPECT_LE(cost(flow.figures), most_cost);
  }
}

TYPED_TEST(FlowingMeshes, EverySampleFileConverges) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  std::vector<std::filesystem::path> paths{*test_data() / "meshes" / "beetle.obj",
                                           *test_data() / "meshes" / "suzanne.obj"};
  for (const auto& entry : std::filesystem::directory_iterator(*test_data() / "formats")) {
    const std::filesystem::path kind = entry.path().extension();
    if (kind != ".md" && kind != ".tsv" && kind != ".mtl") paths.push_back(entry.path());
  }
  ASSERT_GT(paths.size(), 2U);
  for (const std::filesystem::path& path : paths) {
    SCOPED_TRACE(path.filename());
    EXPECT_TRUE(flowed<TypeParam>(read_shape(path)).report.converged());
  }
}

}  // namespace
}  // namespace flo::test::flows
