#include "flo/flo.hpp"
#include "support/back_ends.hpp"
#include "support/noise.hpp"
#include "support/parts.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(EnergyGradients);

template <class BackEnd>
struct OnEvaluator {
  std::unique_ptr<detail::Engine> engine;
  detail::Evaluator& evaluator;

  explicit OnEvaluator(const Shape& shape)
      : engine(BackEnd::start(detail::BorrowedMesh(shape.V, shape.F).view(), detail::EnergiesRequest{})),
        evaluator(static_cast<detail::Evaluator&>(*engine)) {}

  [[nodiscard]] Eigen::Vector4d values(const Positions& x) const {
    Eigen::Vector4d found;
    evaluator.evaluate({{}, x.data(), found.data()});
    return found;
  }

  [[nodiscard]] Positions gradient(const Positions& x, const Eigen::Vector4d& weights) const {
    Positions found(x.rows(), 3);
    evaluator.evaluate({{}, x.data(), nullptr, weights.data(), found.data()});
    return found;
  }
};

Positions deformed(const Shape& shape, unsigned seed) {
  Positions x = with_noise(shape, 0.1, seed).V;
  x.col(0) *= 1.3;
  return x;
}

TYPED_TEST(EnergyGradients, HaveTheValuesOfCompare) {
  for (const Shape& shape : {spot(), bumpy_disk(), joined(torus(), moved(icosphere(2), 9, 0, 0))}) {
    const OnEvaluator<TypeParam> energies(shape);
    const Positions x = deformed(shape, 1);
    const Comparison figures = compare(shape.V, x, shape.F);
    const Eigen::Vector4d values = energies.values(x);
    EXPECT_NEAR(values[0], figures.energy, 1e-9);
    EXPECT_NEAR(values[1], figures.distortion, 1e-9);
    EXPECT_NEAR(values[2], inspect(x, shape.F).area, 1e-9);
  }
  const Shape block = moved(box(2, 3, 4), 5, 6, 7);
  EXPECT_NEAR(OnEvaluator<TypeParam>(block).values(block.V)[3], 24, 1e-9);
}

TYPED_TEST(EnergyGradients, MatchFiniteDifferences) {
  constexpr double step = 1e-6;
  for (const Shape& shape : {bumpy_sphere(2), bumpy_disk(5), torus(12, 8)}) {
    const OnEvaluator<TypeParam> energies(shape);
    const Positions x = deformed(shape, 2);
    const Positions direction = with_noise(tilted(shape), 1, 3).V - 0.5 * shape.V;
    const Eigen::Vector4d slopes =
        (energies.values(x + step * direction) - energies.values(x - step * direction)) / (2 * step);
    Positions of_bending = x;
    energies.evaluator.evaluate({{}, x.data(), nullptr, nullptr, of_bending.data()});
    EXPECT_TRUE(of_bending.isApprox(energies.gradient(x, {1, 0, 0, 0})));
    for (int term = 0; term < 4; ++term) {
      const Positions gradient = energies.gradient(x, 1.5 * Eigen::Vector4d::Unit(term));
      EXPECT_NEAR(gradient.cwiseProduct(direction).sum(), 1.5 * slopes[term],
                  1e-6 * gradient.norm() * direction.norm())
          << term;
    }
  }
}

TYPED_TEST(EnergyGradients, AreTheSameForABatchOfFloats) {
  const Shape shape = bumpy_sphere(3);
  const Eigen::Index n = shape.V.rows();
  const OnEvaluator<TypeParam> energies(shape);
  Eigen::Matrix<float, Eigen::Dynamic, 3, Eigen::RowMajor> batch(3 * n, 3);
  for (unsigned k = 0; k < 3; ++k) batch.middleRows(k * n, n) = deformed(shape, k).cast<float>();
  auto gradients = batch;
  const Eigen::Matrix<float, 4, 3> weights = Eigen::VectorXf::LinSpaced(12, -1, 2).reshaped(4, 3);
  Eigen::Matrix<float, 4, 3> values;
  energies.evaluator.evaluate({{3, true}, batch.data(), values.data(), weights.data(), gradients.data()});
  for (Eigen::Index k = 0; k < 3; ++k) {
    const Positions x = batch.middleRows(k * n, n).cast<double>();
    EXPECT_TRUE(values.col(k).cast<double>().isApprox(energies.values(x), 1e-6));
    EXPECT_TRUE(gradients.middleRows(k * n, n).cast<double>().isApprox(
        energies.gradient(x, weights.col(k).cast<double>()), 1e-5));
  }
}

TYPED_TEST(EnergyGradients, OncePreconditionedTakeOutBumpsInAFewStepsAtAnySize) {
  for (const int level : {3, 5}) {
    Shape ball = icosphere(level);
    ball.V *= 1000;
    const OnEvaluator<TypeParam> energies(ball);
    Positions x = 1000 * bumpy_sphere(level, 1, 0.02).V;
    const double round = energies.values(ball.V)[0];
    const double excess = energies.values(x)[0] - round;
    Positions moves = x;
    for (int step = 0; step < 8; ++step) {
      energies.evaluator.precondition({}, energies.gradient(x, {1, 0, 0, 0}).data(), 1, moves.data());
      x -= moves;
    }
    EXPECT_LT(energies.values(x)[0] - round, 0.02 * excess);
  }
}

TEST(Energies, AreFiniteAtTheReferenceAndOnCollapsedFacesAndRefuseWhatIsNot) {
  const Shape ball = icosphere(2);
  const Energies energies(ball.V, ball.F);
  EXPECT_EQ(energies.gradient(ball.V, {0, 1, 0, 0}).gradient.norm(), 0);
  Positions x = ball.V;
  x.row(ball.F(0, 0)) = x.row(ball.F(0, 1));
  const EnergyGradient found = energies.gradient(x, {1, 1, 1, 1});
  EXPECT_TRUE(energies.precondition(found.gradient).allFinite());
  EXPECT_EQ(found.values.area, energies.values(x).area);
  x(5, 1) = std::nan("");
  EXPECT_THROW(static_cast<void>(energies.values(x)), InputError);
  EXPECT_THROW(static_cast<void>(energies.precondition(x)), InputError);
  EXPECT_THROW(static_cast<void>(energies.values(ball.V.topRows(9))), InputError);
}

}  // namespace
}  // namespace flo::test
