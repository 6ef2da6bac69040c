#include <Eigen/SparseCholesky>
#include <limits>
#include <string>
#include <vector>

#include "flo/device/stages.hpp"
#include "flo/host/stages.hpp"
#include "io/seeded.hpp"
#include "support/errors.hpp"
#include "support/fields.hpp"

namespace flo::test {
namespace {

using Eigen::VectorXd;
using Sparse = Eigen::SparseMatrix<double>;

FLO_TYPED_SUITE(Operators);

TYPED_TEST(Operators, MatchATriangleWorkedByHand) {
  const Shape triangle{Positions{{1, 1, 5}, {5, 1, 5}, {1, 4, 5}}, Triangles{{0, 1, 2}}};
  const auto stages = stages_of<TypeParam>(triangle);
  EXPECT_NEAR(stages.areas()[0], 6, 1e-13);
  EXPECT_LT(relative_error(stages.masses(), Eigen::Vector3d(2, 2, 2)), 1e-14);
  EXPECT_LT(relative_error(stages.normals(), Positions{{0, 0, 1}, {0, 0, 1}, {0, 0, 1}}), 1e-14);
  const Eigen::Matrix3d laplacian{{25, -9, -16}, {-9, 9, 0}, {-16, 0, 16}};
  EXPECT_LT(relative_error(stages.cotangent_laplacian().toDense(), laplacian / 24), 1e-7);
  const VectorXd at_corner_2 = stages.dirac_operator(Eigen::Vector3d(0, 0, 6)) * VectorXd::Unit(12, 11);
  EXPECT_LT(relative_error(at_corner_2, Eigen::Vector4d(-4.0 / 12, 0, 0, -2)), 1e-14);
}

TYPED_TEST(Operators, LaplacianIsSymmetricWithOnlyConstantsInItsKernel) {
  for (const Shape& shape : {spot(), displaced(torus(16, 12)), bumpy_disk(6)}) {
    const Sparse laplacian = stages_of<TypeParam>(shape).cotangent_laplacian();
    EXPECT_EQ((laplacian - Sparse(laplacian.transpose())).norm(), 0);
    EXPECT_LT((laplacian * VectorXd::Ones(shape.V.rows())).norm(), 1e-12);
    const Eigen::Index rest = shape.V.rows() - 1;
    EXPECT_GT(Eigen::SimplicialLDLT<Sparse>(laplacian.topLeftCorner(rest, rest)).vectorD().minCoeff(), 1e-3);
  }
}

TYPED_TEST(Operators, CurvatureFollowsFromTheLaplacian) {
  const Shape shape = displaced(bumpy_sphere(3));
  const auto stages = stages_of<TypeParam>(shape);
  const Positions gradient = stages.cotangent_laplacian() * shape.V;
  const VectorXd along_normal = gradient.cwiseProduct(stages.normals()).rowwise().sum();
  EXPECT_LT(relative_error(stages.mean_curvature(), along_normal.cwiseQuotient(2 * stages.masses())), 1e-5);
}

TYPED_TEST(Operators, CurvatureOfASphereConverges) {
  double last_error = 0.1;
  for (int level = 2; level <= 4; ++level) {
    const auto stages = stages_of<TypeParam>(displaced(icosphere(level)));
    const double error = mean_size(2.5 * stages.mean_curvature().array() - 1, stages.masses());
    EXPECT_LT(error, 0.6 * last_error) << "level " << level;
    last_error = error;
  }
}

TYPED_TEST(Operators, CurvatureChangesSignWithTheWinding) {
  Shape shape = ellipsoid(2);
  const VectorXd outwards = stages_of<TypeParam>(shape).mean_curvature();
  shape.F.col(1).swap(shape.F.col(2));
  EXPECT_LT(relative_error(stages_of<TypeParam>(shape).mean_curvature(), -outwards), 1e-12);
}

TYPED_TEST(Operators, DiracEnergyIsTheSquareOfTheOperator) {
  for (const Shape& shape : {displaced(bumpy_sphere(2)), bumpy_disk(6)}) {
    const auto stages = stages_of<TypeParam>(shape);
    const VectorXd rho = 3 * noise(shape.V.rows());
    const Sparse dirac = stages.dirac_operator(rho);
    const VectorXd areas = stages.areas().transpose().replicate(4, 1).reshaped();
    const Sparse weighted = areas.asDiagonal() * dirac;
    EXPECT_LT(relative_error(stages.dirac_energy(rho), Sparse(dirac.transpose() * weighted)), 1e-6);
  }
}

TYPED_TEST(Operators, DiracEnergyIsHermitianAndSemidefinite) {
  const Shape shape = bumpy_sphere(2);
  for (const double amount : {0.0, 2.0}) {
    const Sparse energy = stages_of<TypeParam>(shape).dirac_energy(amount * waves(shape));
    EXPECT_LT(relative_error(Sparse(energy.transpose()), energy), 1e-7);
    Eigen::SimplicialLDLT<Sparse> factor;
    EXPECT_GT(factor.setShift(1e-6).compute(energy).vectorD().minCoeff(), 0);
    EXPECT_EQ((energy * VectorXd::Ones(energy.cols())).norm() < 1e-4, amount == 0);
  }
}

TYPED_TEST(Operators, TreatComponentsApartAndSkipWhatIsNoSurface) {
  const Shape ball = displaced(bumpy_sphere(1));
  Shape shape = joined(bumpy_disk(3), ball);
  const Eigen::Index unused = shape.V.rows();
  shape.V.conservativeResize(unused + 1, 3);
  shape.V.row(unused) << 7, 8, 9;
  shape.F.conservativeResize(shape.F.rows() + 1, 3);
  shape.F.bottomRows(1) = shape.F.topRows(1);
  const auto all = stages_of<TypeParam>(shape);
  const auto alone = stages_of<TypeParam>(ball);
  const auto on_ball = Eigen::seqN(unused - ball.V.rows(), ball.V.rows());
  EXPECT_LT(relative_error(all.mean_curvature()(on_ball), alone.mean_curvature()), 1e-12);
  EXPECT_LT(relative_error(all.project(waves(shape))(on_ball), alone.project(waves(ball))), 1e-6);
  EXPECT_EQ(all.areas()[shape.F.rows() - 1], 0);
  EXPECT_EQ(all.masses()[unused], 0);
  EXPECT_EQ(all.positions(all.rotations(waves(shape))).row(unused), shape.V.row(unused));
}

TYPED_TEST(Operators, AreInvariantUnderRigidMotionAndScale) {
  const Shape shape = bumpy_sphere(1);
  const VectorXd rho = 0.3 * waves(shape);
  const auto before = stages_of<TypeParam>(shape);
  const Shape spun{before.positions(before.rotations(before.project(rho))), shape.F};
  for_seeded_cases([&](unsigned seed) {
    const VectorXd random = noise(8, 1, seed);
    const Eigen::Quaterniond turn(random.head<4>().normalized());
    const double scale = std::pow(10, 6 * random[4]);
    const Eigen::RowVector3d offset = 10 * scale * random.tail<3>();
    const auto after = stages_of<TypeParam>(placed(shape, turn, scale, offset));
    RC_ASSERT(relative_error(after.areas(), scale * scale * before.areas()) < 1e-12);
    RC_ASSERT(relative_error(after.mean_curvature(), before.mean_curvature() / scale) < 1e-12);
    RC_ASSERT(relative_error(after.normals(), before.normals() * turn.matrix().transpose()) < 1e-12);
    RC_ASSERT(relative_error(after.cotangent_laplacian(), before.cotangent_laplacian()) < 1e-6);
    const Positions moved = after.positions(after.rotations(after.project(rho / scale)));
    RC_ASSERT(relative_error(moved.rowwise() - offset, placed(spun, turn, scale, {0, 0, 0}).V) < 1e-4);
  });
}

TYPED_TEST(Operators, MatchTheHosts) {
  if (TypeParam::name() == "Host") GTEST_SKIP() << "this is the host";
  for (const Shape& shape : {spot(), bumpy_torus(24, 16), bumpy_disk()}) {
    const auto stages = stages_of<TypeParam>(shape);
    const auto& [V, F] = shape;
    const VectorXd rho = waves(shape);
    EXPECT_LT(relative_error(stages.areas(), host::areas(V, F)), 1e-12);
    EXPECT_LT(relative_error(stages.masses(), host::masses(V, F)), 1e-12);
    EXPECT_LT(relative_error(stages.normals(), host::normals(V, F)), 1e-12);
    EXPECT_LT(relative_error(stages.mean_curvature(), host::mean_curvature(V, F)), 1e-10);
    EXPECT_LT(relative_error(stages.cotangent_laplacian(), host::cotangent_laplacian(V, F)), 1e-6);
    EXPECT_LT(relative_error(stages.dirac_operator(rho), host::dirac_operator(V, F, rho)), 1e-12);
    EXPECT_LT(relative_error(stages.dirac_energy(rho), host::dirac_energy(V, F, rho)), 1e-6);
    EXPECT_LT(relative_error(stages.project(rho), host::project(V, F, rho)), 1e-3);
    const Quaternions lambda = host::rotations(V, F, rho);
    EXPECT_LT(relative_error(stages.rotations(rho), lambda), 1e-4);
    EXPECT_LT(relative_error(stages.positions(lambda), host::positions(V, F, lambda)), 1e-5);
  }
}

TEST(PublicStages, NameWhatIsWrongWithTheirInput) {
  const Shape ball = icosphere(0);
  const auto refusal = [&](const VectorXd& rho) {
    return message_of<InputError>([&] { host::rotations(ball.V, ball.F, rho); });
  };
  EXPECT_EQ(refusal(VectorXd::Zero(20)), "rho has 20 rows, but needs one for each vertex: 12");
  VectorXd rho = VectorXd::Zero(12);
  rho[5] = std::numeric_limits<double>::quiet_NaN();
  EXPECT_EQ(refusal(rho), "rho is not finite at vertex 5");
  rho[5] = 1e200;
  EXPECT_EQ(refusal(rho).find("rho is too large at vertex 5"), 0U);
  EXPECT_THROW(host::positions(ball.V, ball.F, Quaternions::Constant(12, 4, 1e30)), InputError);
  EXPECT_THROW(host::areas(1e200 * ball.V, ball.F), InputError);
  EXPECT_THROW(host::masses(ball.V.topRows(11), ball.F), InputError);
  EXPECT_THROW(host::masses(ball.V, ball.F, {{}, {}, 0}), OptionError);
}

TEST(PublicStages, RunOnlyOnTheDeviceOfTheirNamespace) {
  const Shape ball = icosphere(1);
  EXPECT_THROW(host::masses(ball.V, ball.F, {{"cuda", 0, 0, nullptr, {}}, {}}), OptionError);
  EXPECT_THROW(device::masses(ball.V, ball.F, {{"host", 0, 0, nullptr, {}}, {}}), OptionError);
  if (Cuda::obstacle().empty()) {
    EXPECT_LT(relative_error(device::masses(ball.V, ball.F), host::masses(ball.V, ball.F)), 1e-12);
  } else {
    EXPECT_THROW(device::masses(ball.V, ball.F), DeviceError);
  }
}

}  // namespace
}  // namespace flo::test
