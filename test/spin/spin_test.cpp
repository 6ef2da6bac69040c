#include "flo/spin.hpp"

#include <algorithm>
#include <limits>
#include <string>

#include "flo/custom_flow.hpp"
#include "flo/host/stages.hpp"
#include "support/fields.hpp"

namespace flo::test {
namespace {

using detail::pi;
using Eigen::VectorXd;

template <class BackEnd>
Result spin_on(const Shape& shape, const VectorXd& rho, const SpinOptions& options = {}) {
  return run_on<BackEnd>(shape,
                         detail::spin_request(detail::BorrowedMesh(shape.V, shape.F).view(), rho, options));
}

/// The change of the half-density H |df|, per length of the first shape.
VectorXd change_of_curvature(const Shape& shape, const Positions& moved) {
  const VectorXd stretch = host::masses(moved, shape.F).cwiseQuotient(host::masses(shape.V, shape.F));
  return host::mean_curvature(moved, shape.F).cwiseProduct(stretch.cwiseSqrt()) -
         host::mean_curvature(shape.V, shape.F);
}

/// A smooth conformal image of the unit sphere, with a waist: the surface of revolution whose normal is at
/// the angle tilt(u) from the axis where the sphere's is at u.
class Peanut {
 public:
  Peanut() {
    double log_stretch = 0;
    double area = 0;
    for (int k = 0; k < samples; ++k) {
      const double u = (k + 0.5) * pi / samples;
      const double growth = (std::cos(tilt(u)) - std::cos(u)) / std::sin(u) * pi / samples;
      stretch_[k] = std::exp(log_stretch + growth / 2);
      log_stretch += growth;
      area += stretch_[k] * stretch_[k] * std::sin(u) * pi / samples / 2;
    }
    stretch_ /= std::sqrt(area);
  }

  static double rho(double z) {
    const double u = angle(z);
    return (1 + 2 * waist * std::cos(2 * u) + std::sin(tilt(u)) / std::sin(u)) / 2 - 1;
  }
  [[nodiscard]] double curvature(double z) const {
    return (1 + rho(z)) / stretch_[static_cast<int>(angle(z) / pi * samples)];
  }

 private:
  static constexpr int samples = 100'000;
  static constexpr double waist = 0.7;
  static double angle(double z) { return std::acos(std::clamp(z, -1 + 1e-12, 1 - 1e-12)); }
  static double tilt(double u) { return u + waist * std::sin(2 * u); }

  VectorXd stretch_ = VectorXd(samples);
};

FLO_TYPED_SUITE(Spin);

TYPED_TEST(Spin, NoChangeIsTheIdentity) {
  for (const Shape& shape : {displaced(spot()), torus(16, 12), bumpy_disk(6)}) {
    for (const Eigen::Index count : {shape.V.rows(), shape.F.rows()}) {
      const Result result = spin_on<TypeParam>(shape, VectorXd::Zero(count));
      EXPECT_EQ(result.positions, shape.V);
      EXPECT_TRUE(result.report.converged());
      EXPECT_TRUE(result.report.warnings.empty());
    }
  }
}

TYPED_TEST(Spin, ASmallChangeMovesTheMeshInProportion) {
  const Shape shape = spot();
  const auto move = [&](double scale) -> Positions {
    return (spin_on<TypeParam>(shape, scale * waves(shape)).positions - shape.V) / scale;
  };
  EXPECT_LT(relative_error(move(1e-6), move(-1e-3)), 0.02);
}

TYPED_TEST(Spin, ConvergesToASmoothSurfaceUnderRefinement) {
  const Peanut peanut;
  double last_error = 0.2;
  for (int level = 2; level <= 4; ++level) {
    const Shape ball = icosphere(level);
    const Result result = spin_on<TypeParam>(ball, ball.V.col(2).unaryExpr(&Peanut::rho));
    const VectorXd exact = ball.V.col(2).unaryExpr([&](double z) { return peanut.curvature(z); });
    const VectorXd reached = host::mean_curvature(result.positions, ball.F);
    const double error = mean_size(reached - exact, host::masses(result.positions, ball.F));
    EXPECT_LT(error, 0.6 * last_error) << "level " << level;
    EXPECT_GT(result.report.steps, 3) << "a large change takes several steps";
    EXPECT_TRUE(result.report.converged());
    last_error = error;
  }
}

TYPED_TEST(Spin, ReachesRhoLessWhatTheConstraintsForbid) {
  for (const Shape& shape : {ellipsoid(3), torus(32, 24)}) {
    const VectorXd masses = host::masses(shape.V, shape.F);
    const VectorXd rho = waves(shape).array() + 0.2;
    const Positions moved = spin_on<TypeParam>(shape, rho).positions;
    const VectorXd new_masses = host::masses(moved, shape.F);
    const VectorXd asked = rho / std::sqrt(masses.sum() / (4 * pi));
    const VectorXd lack = (asked - change_of_curvature(shape, moved))
                              .cwiseProduct(masses.cwiseQuotient(new_masses).cwiseSqrt());
    EXPECT_LT(mean_size(host::project(moved, shape.F, lack), new_masses), 0.01 * mean_size(asked, masses));
    EXPECT_NEAR(new_masses.sum() / masses.sum(), 1, 1e-12);
    EXPECT_LT((new_masses.transpose() * moved - masses.transpose() * shape.V).norm(), 1e-10);
  }
}

TYPED_TEST(Spin, BendsADiskByAllOfRho) {
  const Shape disk = bumpy_disk(12, 0);
  const Result result = spin_on<TypeParam>(disk, VectorXd::Constant(disk.V.rows(), 0.4));
  // The unit disk has the area of a sphere of radius 1/2.
  const VectorXd inside = change_of_curvature(disk, result.positions).head(disk.V.rows() - 6 * 12);
  EXPECT_LT(relative_error(inside, VectorXd::Constant(inside.size(), 0.8)), 0.01);
  EXPECT_LT(result.report.distortion, 1.02);
}

TYPED_TEST(Spin, DoesNotDependOnScalePlaceOrOrder) {
  const Shape shape = bumpy_sphere(2);
  const Shape expected{spin_on<TypeParam>(shape, waves(shape)).positions, shape.F};
  const Eigen::Quaterniond turn = Eigen::Quaterniond(1, 2, 3, 4).normalized();
  for (const double scale : {1e-9, 1e6}) {
    const auto moved = [&](const Shape& given) {
      return shuffled(placed(given, turn, scale, {scale, 0, 0}), 3);
    };
    const Result result = spin_on<TypeParam>(moved(shape), waves(shuffled(shape, 3)) / 2, {{}, 2, false, {}});
    EXPECT_LT(relative_error(result.positions, moved(expected).V), 1e-3);
  }
}

TYPED_TEST(Spin, TakesAValueForEachTriangle) {
  const Shape shape = shuffled(ellipsoid(3), 2);
  const auto corners = [&](int k) { return shape.V(shape.F.col(k), Eigen::all); };
  const Shape centres{(corners(0) + corners(1) + corners(2)) / 3, {}};
  const Positions by_vertex = spin_on<TypeParam>(shape, 0.3 * waves(shape)).positions - shape.V;
  EXPECT_LT(relative_error(spin_on<TypeParam>(shape, 0.3 * waves(centres)).positions - shape.V, by_vertex),
            0.1);
}

TYPED_TEST(Spin, RaisesABumpInsideARegion) {
  const Shape ball = icosphere(3);
  SpinOptions options;
  options.held.region.emplace();
  for (Index i = 0; i < ball.V.rows(); ++i) {
    if (ball.V(i, 2) > 0.5) options.held.region->push_back(i);
  }
  const VectorXd rho = (20 * (ball.V.col(2).array() - 1)).exp();
  const Result result = spin_on<TypeParam>(ball, rho, options);
  EXPECT_TRUE(result.report.converged());
  const double height = result.positions.col(2).maxCoeff() - 1;
  EXPECT_GT(height, 0.02);
  EXPECT_GT(spin_on<TypeParam>(ball, 4 * rho, options).positions.col(2).maxCoeff() - 1, 3 * height);
  for (Index i = 0; i < ball.V.rows(); ++i) {
    EXPECT_EQ(result.positions.row(i) == ball.V.row(i), ball.V(i, 2) <= 0.5) << "vertex " << i;
  }
}

TYPED_TEST(Spin, MakesNoSpikeAtALonePin) {
  const Shape ball = icosphere(3);
  SpinOptions options;
  options.held.pins = {0, 100, 200, 300};
  const Positions moved = spin_on<TypeParam>(ball, waves(ball), options).positions;
  const VectorXd change = change_of_curvature(ball, moved);
  EXPECT_LT(change.cwiseAbs().maxCoeff(), 1.5);
  EXPECT_GT(change.dot(waves(ball)), 0.5 * waves(ball).squaredNorm());
}

TYPED_TEST(Spin, LeavesAnUnpaintedComponentAlone) {
  const Shape ball = icosphere(2);
  const Shape both = joined(ball, displaced(ball));
  VectorXd rho = VectorXd::Zero(both.V.rows());
  rho.head(ball.V.rows()) = waves(ball);
  const Positions moved = spin_on<TypeParam>(both, rho).positions;
  EXPECT_EQ(moved.bottomRows(ball.V.rows()), both.V.bottomRows(ball.V.rows()));
  const Positions alone = spin_on<TypeParam>(ball, waves(ball) / std::hypot(1, 2.5)).positions;
  EXPECT_LT(relative_error(moved.topRows(ball.V.rows()), alone), 1e-4);
}

TYPED_TEST(Spin, WarnsWhenAClosedSurfaceCannotTakeRho) {
  const Shape shape = ellipsoid(2);
  const Result result = spin_on<TypeParam>(shape, VectorXd::Ones(shape.V.rows()));
  EXPECT_EQ(result.positions, shape.V);
  ASSERT_EQ(result.report.warnings.size(), 1U);
  EXPECT_NE(result.report.warnings[0].find("by 100%, because a surface that stays closed"),
            std::string::npos);
  EXPECT_TRUE(spin_on<TypeParam>(shape, waves(shape)).report.warnings.empty());
}

TYPED_TEST(Spin, StallsWithAFiniteMeshOnAnAbsurdChange) {
  const Shape shape = icosphere(1);
  const Result result = spin_on<TypeParam>(shape, 1e6 * noise(shape.V.rows()));
  EXPECT_EQ(result.report.status, Status::stalled);
  EXPECT_TRUE(result.positions.allFinite());
}

TEST(PublicSpin, RefusesWhatItCannotUse) {
  const Shape ball = icosphere(0);
  constexpr double infinity = std::numeric_limits<double>::infinity();
  EXPECT_THROW(spin(ball.V, ball.F, VectorXd::Zero(13)), InputError);
  EXPECT_THROW(spin(ball.V, ball.F, VectorXd::Constant(20, infinity)), InputError);
  EXPECT_THROW(spin(ball.V, ball.F, VectorXd::Constant(20, 1e100)), InputError);
  EXPECT_THROW(spin(ball.V, ball.F, VectorXd::Zero(12), {{}, 1, true, {}}), InputError);
  EXPECT_THROW(spin(ball.V, ball.F, VectorXd::Zero(12), {{}, infinity, false, {}}), OptionError);
}

TYPED_TEST(Spin, AStepByTheCallersRuleMatchesTheHosts) {
  const Shape shape = displaced(bumpy_torus(24, 16));
  CustomFlow flow(shape.V, shape.F, {{"host", 0, 0, nullptr, {}}, {}});
  const VectorXd rho = -0.2 * flow.mean_curvature();
  ASSERT_TRUE(flow.step(rho));
  VectorXd masses(rho.size());
  Positions normals(rho.size(), 3);
  VectorXd curvature(rho.size());
  const auto engine = TypeParam::start(
      detail::BorrowedMesh(shape.V, shape.F).view(),
      detail::CustomRequest{{}, rho.data(), masses.data(), normals.data(), curvature.data()});
  ASSERT_TRUE(engine->step());
  EXPECT_LT(engine->report().energy, engine->report().energy_before);
  EXPECT_LT(relative_error(curvature, flow.mean_curvature()), 1e-3);
  EXPECT_LT(relative_error(detail::positions_of(*engine), flow.positions()), 1e-3);
}

/// CustomFlow chooses its device by name, which Thrust's OpenMP system does not have.
template <class BackEnd>
class OwnRule : public OnBackEnd<BackEnd> {
 protected:
  static CustomFlow flow_of(const Shape& shape) {
    StageOptions options;
    options.device = BackEnd::name() == "Host" ? "host" : "cuda";
    return {shape.V, shape.F, options};
  }
};
using NamedDevices = testing::Types<Host, Cuda>;
TYPED_TEST_SUITE(OwnRule, NamedDevices, BackEndName);

TYPED_TEST(OwnRule, MinusTheCurvatureRoundsAShape) {
  const Shape shape = displaced(spot());
  CustomFlow flow = this->flow_of(shape);
  for (int step = 0; step < 15; ++step) ASSERT_TRUE(flow.step(-0.5 * flow.mean_curvature()));
  EXPECT_EQ(flow.report().steps, 15);
  EXPECT_LT(flow.report().energy, 1.02);
  EXPECT_LT(flow.report().distortion, 1.2);
  const Positions V = flow.positions();
  EXPECT_LT(relative_error(flow.masses(), host::masses(V, shape.F)), 1e-10);
  EXPECT_LT(relative_error(flow.normals(), host::normals(V, shape.F)), 1e-10);
  EXPECT_LT(relative_error(flow.mean_curvature(), host::mean_curvature(V, shape.F)), 1e-8);
}

TYPED_TEST(OwnRule, NoChangeIsTheIdentityAndABadOneDoesNoHarm) {
  const Shape shape = displaced(bumpy_sphere(2));
  CustomFlow flow = this->flow_of(shape);
  EXPECT_THROW(flow.step(VectorXd::Zero(3)), InputError);
  EXPECT_THROW(flow.step(VectorXd::Constant(shape.V.rows(), std::nan(""))), InputError);
  EXPECT_TRUE(flow.step(VectorXd::Zero(shape.V.rows())));
  EXPECT_FALSE(flow.step(1e8 * noise(shape.V.rows()).cwiseProduct(noise(shape.V.rows(), 1, 2))));
  EXPECT_EQ(flow.report().status, Status::stalled);
  EXPECT_LT(relative_error(flow.positions(), shape.V), 1e-12);
}

}  // namespace
}  // namespace flo::test
