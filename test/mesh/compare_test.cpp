#include "flo/compare.hpp"

#include <Eigen/Geometry>

#include "damage.hpp"
#include "flo/detail/core/portable.hpp"

namespace flo::test::damage {
namespace {

Eigen::Matrix<double, 9, 1> figures(const Comparison& c) {
  return (Eigen::Matrix<double, 9, 1>() << c.energy_before, c.energy, c.distortion, c.distortion_max,
          c.area_ratio, c.volume_ratio, c.moved_in_edges, c.off_sphere, c.facing_centre)
      .finished();
}

double energy_of(const Shape& shape) { return compare(shape.V, shape.V, shape.F).energy; }

TEST(Compare, KnowsTheEnergyOfClassicalShapes) {
  EXPECT_NEAR(energy_of(icosphere(4)), 1, 2e-3);
  EXPECT_NEAR(energy_of(joined(icosphere(4), icosphere(4))), 2, 4e-3);
  EXPECT_NEAR(energy_of(torus(96, 64)), detail::pi / 2, 5e-3);
  EXPECT_NEAR(energy_of(bumpy_torus()), 6.04, 5e-3);
  EXPECT_EQ(energy_of(bumpy_disk(5, 0)), 0);
}

TEST(Compare, MeasuresAUniformScaling) {
  const Shape ball = icosphere(0);
  const Comparison c = compare(ball.V, 3 * ball.V, ball.F);
  EXPECT_NEAR(c.energy, c.energy_before, 1e-14);
  EXPECT_NEAR(c.distortion_max, 1, 1e-7);
  EXPECT_NEAR(c.area_ratio, 9, 1e-13);
  EXPECT_NEAR(c.volume_ratio, 27, 1e-13);
  EXPECT_NEAR(c.moved_in_edges, 2 * std::sin(2 * detail::pi / 5), 1e-13);
  EXPECT_LT(c.off_sphere, 1e-14);
  EXPECT_EQ(c.facing_centre, 0);
}

TEST(Compare, MeasuresAStretchOfAFlatMesh) {
  const Shape disk = bumpy_disk(4, 0);
  const Comparison c = compare(disk.V, disk.V * Eigen::Vector3d(2.5, 1, 1).asDiagonal(), disk.F);
  EXPECT_NEAR(c.distortion, 2.5, 1e-12);
  EXPECT_NEAR(c.distortion_max, 2.5, 1e-12);
  EXPECT_NEAR(c.area_ratio, 2.5, 1e-12);
  EXPECT_EQ(c.volume_ratio, 1);
}

TEST(Compare, FitsTheSphereOfACapAndCountsItsFlips) {
  Shape cap = icosphere(3);
  remove_triangles_if(cap, [&](Index triangle) { return cap.V(cap.F(triangle, 0), 0) < 0.5; });
  const Positions moved = cap.V.rowwise() + Eigen::RowVector3d(4, -5, 6);
  EXPECT_LT(compare(cap.V, moved, cap.F).off_sphere, 1e-10);
  const Comparison mirrored = compare(cap.V, -moved, cap.F);
  EXPECT_EQ(mirrored.facing_centre, cap.F.rows());
  EXPECT_NEAR(mirrored.volume_ratio, -1, 1e-10);
}

TEST(Compare, IgnoresNumberingPlacementScaleAndMendableDefects) {
  const auto bent = [](const Positions& V) -> Positions { return V + 0.1 * V.cwiseAbs2(); };
  const Shape original = bumpy_sphere(2);
  const auto expected = figures(compare(original.V, bent(original.V), original.F));
  for_seeded_cases([&] {
    Shape shape = shuffled(original, pick(1000));
    turn_over(shape, pick(shape.F.rows()));
    add_triangle(shape, shape.F(0, 0), shape.F(0, 1), shape.F(0, 2));
    add_vertex(shape, 100, 0, 0);
    const Eigen::Matrix3d turn = Eigen::AngleAxisd(pick(100), Eigen::Vector3d(0.6, 0, 0.8)).matrix();
    const double scale = *rc::gen::element(1e-200, 1e-6, 1.0, 1e6, 1e200);
    const double shift = *rc::gen::element(0.0, 1e6);
    const auto placed = [&](const Positions& V) -> Positions { return scale * ((V * turn).array() + shift); };
    const auto found = figures(compare(placed(shape.V), placed(bent(shape.V)), shape.F));
    RC_ASSERT((found - expected).norm() < 1e-7);
  });
}

TEST(Compare, StaysFiniteOnDegenerateMeshes) {
  for_seeded_cases([] {
    Shape shape = pick(2) == 0 ? icosphere(1) : moebius_strip();
    for (int i = pick(4); i > 0; --i) add_fin(shape, pick(shape.F.rows()));
    for (int i = pick(4); i > 0; --i) shape.F(pick(shape.F.rows()), 0) = pick(shape.V.rows());
    const auto crushed = [&] {
      Positions V = shape.V;
      for (int axis = 0; axis < 3; ++axis) V.col(axis) *= *rc::gen::element(0.0, 1e-300, 1e-9, 1.0, 1e300);
      for (int i = pick(10); i > 0; --i) V.row(pick(V.rows())) = V.row(pick(V.rows())).eval();
      return V;
    };
    const Positions before = crushed();
    RC_ASSERT(figures(compare(before, crushed(), shape.F)).allFinite());
  });
}

TEST(Compare, RefusesPositionsThatDoNotMatch) {
  const Shape ball = icosphere(0);
  EXPECT_THROW(compare(ball.V, icosphere(1).V, ball.F), InputError);
  EXPECT_THROW(compare(ball.V, ball.V / 0.0, ball.F), InputError);
}

}  // namespace
}  // namespace flo::test::damage
