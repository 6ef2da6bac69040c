#include <random>

#include "contact/piercing.hpp"
#include "measures.hpp"
#include "support/back_ends.hpp"
#include "support/data.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Fill);

Shape with_hole(const Shape& shape, const Eigen::RowVector3d& centre, double radius) {
  return without_faces(shape, [&](Index f) { return (face_centre(shape, f) - centre).norm() < radius; });
}

/// Also checks what holds for every result.
template <class BackEnd>
Result filled(const Shape& input, const FillOptions& options = {}) {
  Result result = run_on<BackEnd>(input, options);
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  EXPECT_TRUE(result.positions.topRows(input.V.rows()) == input.V);
  EXPECT_TRUE(result.triangles.topRows(input.F.rows()) == input.F);
  EXPECT_TRUE(pierced_faces(result.positions, result.triangles).empty());
  return result;
}

TYPED_TEST(Fill, RebuildsASphereWithTrianglesOfItsSize) {
  const Shape ball = icosphere(4);
  const Shape input = with_hole(with_hole(ball, {0, 0, 1}, 0.7), {1, 0, 0}, 0.2);
  const Result result = filled<TypeParam>(input);
  const Positions added = result.positions.bottomRows(result.positions.rows() - input.V.rows());
  EXPECT_LT((added.rowwise().norm().array() - 1).abs().maxCoeff(), 0.015);
  EXPECT_NEAR(result.triangles.rows() - input.F.rows(), ball.F.rows() - input.F.rows(),
              0.2 * (ball.F.rows() - input.F.rows()));
  EXPECT_EQ(inspect(result.positions, result.triangles).boundary_loops, 0);
  EXPECT_EQ(result.report.figures.at("holes_closed"), 2);
  const Result small = filled<TypeParam>(input, {{}, 30});
  EXPECT_EQ(small.report.figures.at("holes_closed"), 1);
  EXPECT_EQ(small.report.figures.at("boundaries_left"), 1);
}

TYPED_TEST(Fill, LeavesTheEdgeOfASheetButClosesATube) {
  for (const double radius : {0.3, 0.8}) {
    const Result washer = filled<TypeParam>(with_hole(bumpy_disk(16, 0), {0, 0, 0}, radius));
    EXPECT_EQ(washer.report.figures.at("boundaries_left"), 1);
    EXPECT_NEAR(inspect(washer.positions, washer.triangles).area, full_turn / 2, 0.01);
  }
  const Shape capsule = tube(6);
  const double middle = capsule.V.col(2).mean();
  const Shape open =
      without_faces(capsule, [&](Index f) { return std::abs(face_centre(capsule, f).z() - middle) > 2.5; });
  EXPECT_EQ(filled<TypeParam>(open).report.figures.at("holes_closed"), 2);
}

TYPED_TEST(Fill, CopesWithRaggedAndPinchedRims) {
  for (unsigned seed = 1; seed <= 3; ++seed) {
    const Shape ball = shuffled(bumpy_sphere(4, seed), seed);
    std::mt19937 random(seed);
    const Shape input = without_faces(ball, [&](Index f) {
      const double height = face_centre(ball, f).normalized().z();
      return height > 0.9 || (height > 0.8 && random() % 5 == 0);
    });
    const Result result = filled<TypeParam>(input);
    EXPECT_EQ(inspect(result.positions, result.triangles).boundary_loops, 0);
    EXPECT_NEAR(enclosed_by(shape_of(result)), enclosed_by(ball), 0.01 * enclosed_by(ball));
  }
}

TYPED_TEST(Fill, StaysClearOfWhatIsNearOrElseLeavesTheHoleOpen) {
  const Shape input = with_hole(icosphere(3), {0, 0, 1}, 0.7);
  const Result dented = filled<TypeParam>(joined(input, moved(ellipsoid(2, 0.2, 0.2, 0.2), 0, 0, 1.1)));
  EXPECT_TRUE(dented.report.warnings.empty());
  const Shape skewered = joined(input, moved(ellipsoid(2, 0.1, 0.1, 1.5), 0, 0, 1));
  const Result refused = run_on<TypeParam>(skewered, FillOptions());
  EXPECT_EQ(refused.report.status, Status::stalled);
  EXPECT_TRUE(refused.positions == skewered.V);
}

TEST(Filling, ClosesTheStanfordBunny) {
  if (!test_data()) GTEST_SKIP() << "FLO_TEST_DATA is not set";
  const Result result = filled<Host>(read_shape(*test_data() / "meshes/stanford-bunny.obj"));
  EXPECT_EQ(inspect(result.positions, result.triangles).boundary_loops, 0);
}

}  // namespace
}  // namespace flo::test
