// The stages that solve a system, and the solvers themselves against Eigen's sparse Cholesky.

#include <Eigen/SparseCholesky>
#include <vector>

#include "io/seeded.hpp"
#include "support/fields.hpp"

namespace flo::test {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;
using Sparse = Eigen::SparseMatrix<double>;

/// Solves (matrix + diagonal) x = right side, with x = 0 at the pins. A vertex has one row, or four.
MatrixXd by_cholesky(Sparse matrix, const VectorXd& diagonal, MatrixXd right_side,
                     const std::vector<Index>& pins = {}) {
  const Eigen::Index width = matrix.rows() / diagonal.size();
  std::vector<bool> is_held(diagonal.size());
  for (const Index pin : pins) {
    is_held[pin] = true;
    right_side.middleRows(width * pin, width).setZero();
  }
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) matrix.coeffRef(i, i) += diagonal[i / width];
  matrix.prune([&](Eigen::Index i, Eigen::Index j, double) {
    return i == j || !(is_held[i / width] || is_held[j / width]);
  });
  const Eigen::SimplicialLDLT<Sparse> factor(matrix);
  EXPECT_EQ(factor.info(), Eigen::Success);
  return factor.solve(right_side);
}

VectorXd stacked_lanes(const Quaternions& values) { return values.reshaped<Eigen::RowMajor>(); }

/// Holds a cap of the shape, and a few lone vertices.
StageOptions holding_a_cap(const Shape& shape) {
  StageOptions options;
  const double edge = 0.6 * shape.V.col(0).maxCoeff();
  for (Index i = 0; i < shape.V.rows(); ++i) {
    if (shape.V(i, 0) > edge || i % 400 == 7) options.held.pins.push_back(i);
  }
  return options;
}

template <class BackEnd>
double scalar_solver_error(const Shape& shape, double shift, const StageOptions& options = {}) {
  const auto stages = stages_of<BackEnd>(shape, options);
  const VectorXd diagonal = shift * stages.masses();
  const Quaternions right_side = noise(shape.V.rows(), 4);
  return relative_error(stages.solve({nullptr, diagonal.data(), right_side.data(), 1e-7}),
                        by_cholesky(stages.cotangent_laplacian(), diagonal, right_side, options.held.pins));
}

FLO_TYPED_SUITE(Solvers);

TYPED_TEST(Solvers, ScalarMatchesCholesky) {
  for (const Shape& shape : {spot(), bumpy_torus(48, 32), bumpy_disk(), icosphere(0)}) {
    for (const double shift : {0.1, 30.0, 1e5}) {
      EXPECT_LT(scalar_solver_error<TypeParam>(shape, shift), 1e-5) << shape.V.rows() << ", shift " << shift;
    }
  }
}

TYPED_TEST(Solvers, ScalarWithHeldVerticesMatchesCholesky) {
  for (const Shape& shape : {spot(), bumpy_disk()}) {
    for (const double shift : {0.0, 30.0}) {
      EXPECT_LT(scalar_solver_error<TypeParam>(shape, shift, holding_a_cap(shape)), 1e-5) << shift;
    }
  }
}

TYPED_TEST(Solvers, QuaternionMatchesCholesky) {
  for (const Shape& shape : {bumpy_sphere(3), bumpy_torus(24, 16), bumpy_disk()}) {
    for (const StageOptions& options : {StageOptions{}, holding_a_cap(shape)}) {
      const auto stages = stages_of<TypeParam>(shape, options);
      const VectorXd rho = 2 * waves(shape);
      const VectorXd diagonal = stages.masses();
      const Quaternions right_side = noise(shape.V.rows(), 4);
      const Quaternions solution = stages.solve({rho.data(), diagonal.data(), right_side.data(), 1e-7});
      const VectorXd direct =
          by_cholesky(stages.dirac_energy(rho), diagonal, stacked_lanes(right_side), options.held.pins);
      EXPECT_LT(relative_error(stacked_lanes(solution), direct), 1e-4) << shape.V.rows();
    }
  }
}

FLO_TYPED_SUITE(SpinStages);

TYPED_TEST(SpinStages, NoChangeOfCurvatureIsTheIdentity) {
  for (const Shape& shape : {displaced(spot()), torus(16, 12), bumpy_disk(6)}) {
    const auto stages = stages_of<TypeParam>(shape);
    const Quaternions lambda = stages.rotations(VectorXd::Zero(shape.V.rows()));
    EXPECT_LT((lambda.rowwise() - Eigen::RowVector4d::UnitW()).cwiseAbs().maxCoeff(), 1e-12);
    EXPECT_LT(relative_error(stages.positions(lambda), shape.V), 1e-12);
  }
}

TYPED_TEST(SpinStages, RotationsSolveTheShiftedSystem) {
  const Shape shape = displaced(bumpy_sphere(3));
  const auto stages = stages_of<TypeParam>(shape, {{}, {}, 3});
  const VectorXd rho = stages.project(waves(shape));
  const VectorXd masses = stages.masses();
  const VectorXd diagonal = 3 * 4 * detail::pi / masses.sum() * masses;
  const VectorXd direct =
      by_cholesky(stages.dirac_energy(rho), diagonal, stacked_lanes(diagonal * Eigen::RowVector4d::UnitW()));
  const Quaternions lambda = stages.rotations(rho);
  EXPECT_LT(relative_error(stacked_lanes(lambda).normalized(), direct.normalized()), 1e-4);
  EXPECT_NEAR(mean_size(lambda.rowwise().squaredNorm(), masses), 1, 1e-12);
}

TYPED_TEST(SpinStages, AConstantQuaternionTurnsAndScalesAboutTheCentre) {
  const Shape shape = displaced(bumpy_sphere(2));
  const auto stages = stages_of<TypeParam>(shape);
  const Eigen::Quaterniond turn(0.9, -0.3, 0.5, 0.7);
  const Eigen::RowVector3d centre = stages.masses().transpose() * shape.V / stages.masses().sum();
  const Shape centred{shape.V.rowwise() - centre, shape.F};
  const Shape expected = placed(centred, turn.conjugate().normalized(), turn.squaredNorm(), centre);
  const Quaternions lambda = turn.coeffs().transpose().replicate(shape.V.rows(), 1);
  EXPECT_LT(relative_error(stages.positions(lambda), expected.V), 2e-4);
}

TYPED_TEST(SpinStages, RotationsAndPositionsAddRhoToTheCurvature) {
  const Shape shape = ellipsoid(4);
  const auto before = stages_of<TypeParam>(shape, {{}, {}, 0.01});
  const VectorXd rho = before.project(0.1 * waves(shape));
  const auto after = stages_of<TypeParam>({before.positions(before.rotations(rho)), shape.F});
  const VectorXd stretch = after.masses().cwiseQuotient(before.masses()).cwiseSqrt();
  EXPECT_LT(relative_error(after.mean_curvature().cwiseProduct(stretch) - before.mean_curvature(), rho), 0.1);
}

TYPED_TEST(SpinStages, HeldVerticesStay) {
  const Shape shape = bumpy_sphere(2);
  const StageOptions options = holding_a_cap(shape);
  const auto stages = stages_of<TypeParam>(shape, options);
  const Positions moved = stages.positions(stages.rotations(waves(shape)));
  for (const Index pin : options.held.pins) EXPECT_EQ(moved.row(pin), shape.V.row(pin));
  EXPECT_GT(relative_error(moved, shape.V), 0.01);
}

FLO_TYPED_SUITE(Projection);

TYPED_TEST(Projection, IsOrthogonalToOneAndTheNormal) {
  for (const Shape& shape : {displaced(spot()), bumpy_torus(24, 16)}) {
    const auto stages = stages_of<TypeParam>(shape);
    const VectorXd rho = waves(shape) + stages.normals().rowwise().sum() + VectorXd::Ones(shape.V.rows());
    const VectorXd weighted = stages.project(rho).cwiseProduct(stages.masses()) / stages.masses().sum();
    EXPECT_LT(std::abs(weighted.sum()), 1e-6);
    EXPECT_LT((stages.normals().transpose() * weighted).norm(), 1e-6);
    EXPECT_GT(weighted.dot(rho), 0.01);
  }
}

TYPED_TEST(Projection, IsIdempotentAndSelfAdjoint) {
  for (const Shape& shape : {bumpy_sphere(1), surface_of_genus(2, 0)}) {
    const auto stages = stages_of<TypeParam>(shape);
    const VectorXd masses = stages.masses() / stages.masses().sum();
    for_seeded_cases([&](unsigned seed) {
      const MatrixXd both = noise(shape.V.rows(), 2, seed);
      const VectorXd projected = stages.project(both.col(0));
      const VectorXd removed = both.col(1) - stages.project(both.col(1));
      RC_ASSERT(relative_error(stages.project(projected), projected) < 1e-3);
      RC_ASSERT(std::abs(masses.dot(projected.cwiseProduct(removed))) < 1e-4);
    });
  }
}

/// The trace of a projection is its rank.
TYPED_TEST(Projection, RemovesFourFunctionsAndSixForEachHandle) {
  const auto removed = [](Shape shape) {
    const Eigen::Index count = shape.V.rows();
    shape.V += 0.03 * noise(count, 3);  // symmetry would make some of them coincide
    const auto stages = stages_of<TypeParam>(shape);
    double trace = 0;
    for (Eigen::Index i = 0; i < count; ++i) trace += 1 - stages.project(VectorXd::Unit(count, i))[i];
    return trace;
  };
  EXPECT_NEAR(removed(bumpy_disk(3)), 0, 1e-9);
  EXPECT_NEAR(removed(ellipsoid(1)), 4, 1e-4);
  EXPECT_NEAR(removed(torus(12, 8)), 10, 1e-2);
}

}  // namespace
}  // namespace flo::test
