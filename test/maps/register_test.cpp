#include "flo/register.hpp"

#include "io/folder.hpp"
#include "support/back_ends.hpp"
#include "support/cortex.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Register);

template <class BackEnd>
Result registered(const Shape& shape, const Shape& sphere, const RegisterOptions& options) {
  const detail::BorrowedMesh borrowed(sphere.V, sphere.F);
  return run_on<BackEnd>(shape, detail::RegisterRequest{options, borrowed.view()});
}

double mean_miss(const Positions& a, const Positions& b) { return (a - b).rowwise().norm().mean(); }

/// A ball whose vertices belong at a known warp of themselves.
struct Case {
  Shape ball;
  Shape atlas = icosphere(4);
  Positions truth = warped(ball.V, 0.25);
  RegisterOptions options{{}, {{folds_of(truth), folds_of(atlas.V)}}};

  explicit Case(int level) : ball(icosphere(level)) {}
};

TYPED_TEST(Register, RecoversAKnownWarpFromAnyPose) {
  for (const int level : {3, 5}) {
    const Case known(level);
    const Result result = registered<TypeParam>(known.ball, known.atlas, known.options);
    EXPECT_TRUE(result.report.converged());
    EXPECT_EQ(flips_in_floats(result.positions, known.ball.F), 0);
    EXPECT_LT(mean_miss(result.positions, known.truth), 0.045);
    EXPECT_GT(result.report.figures.at("correlation_1"), 0.995);
    // One feature says nothing along its own contours, so some of the warp must remain.
    RegisterOptions rigid = known.options;
    rigid.strength = 0;
    EXPECT_GT(mean_miss(registered<TypeParam>(known.ball, known.atlas, rigid).positions, known.truth), 0.07);
  }
}

TYPED_TEST(Register, RepeatsItsResultAndIgnoresUnits) {
  Case known(3);
  const Positions first = registered<TypeParam>(known.ball, known.atlas, known.options).positions;
  EXPECT_EQ(registered<TypeParam>(known.ball, known.atlas, known.options).positions, first);
  for (double& value : known.options.features[0].own) value = 1e20 * (value + 100);
  known.atlas.V = (100 * known.atlas.V).array() + 30;
  const Positions second = registered<TypeParam>(known.ball, known.atlas, known.options).positions;
  EXPECT_LT(mean_miss((second.array() - 30) / 100, first), 2e-3);
}

TYPED_TEST(Register, DoesNotMirrorASurfaceThatFacesInwards) {
  Case known(3);
  known.ball.F.col(0).swap(known.ball.F.col(1));
  EXPECT_LT(mean_miss(registered<TypeParam>(known.ball, known.atlas, known.options).positions, known.truth),
            0.045);
}

TYPED_TEST(Register, BringsLandmarksHomeWithoutSpikes) {
  for (const int level : {3, 5}) {
    const Case known(level);
    RegisterOptions options;
    for (Index i = 0; i < 12; ++i)
      options.landmarks.push_back({i, {known.truth(i, 0), known.truth(i, 1), known.truth(i, 2)}});
    const Result result = registered<TypeParam>(known.ball, known.atlas, options);
    EXPECT_LT((result.positions - known.truth).topRows(12).rowwise().norm().maxCoeff(), 1e-3);
    EXPECT_LT(mean_miss(result.positions, known.truth), 0.07);
    EXPECT_EQ(flips_in_floats(result.positions, known.ball.F), 0);
  }
}

TYPED_TEST(Register, StopsShortOfAMatchThatIsNone) {
  const auto doubt = [](auto spoil) {
    Case known(3);
    spoil(known, known.options.features[0].own);
    const Report report = registered<TypeParam>(known.ball, known.atlas, known.options).report;
    EXPECT_EQ(report.status, Status::stalled);
    return report.reason;
  };
  using Values = std::vector<double>;
  EXPECT_TRUE(mentions(doubt([](Case&, Values& own) {
                         for (double& value : own) value = -value;
                       }),
                       "opposite sign"));
  EXPECT_TRUE(mentions(doubt([](Case& c, Values&) { c.ball.V.col(0) *= -1; }), "mirror image"));
}

TYPED_TEST(Register, LetsPositionTellApartFoldsThatLookAlike) {
  const Shape ball = icosphere(4);
  const Shape egg = cortex(4);
  std::vector<double> stripes;
  for (const auto p : ball.V.rowwise())
    stripes.push_back(std::sin(6 * std::atan2(p.y(), p.x())) * (1 - p.z() * p.z()));
  const Shape turned{3 * egg.V * Eigen::AngleAxisd(2, Eigen::Vector3d(2, 1, 2) / 3).matrix(), egg.F};
  RegisterOptions options{{}, {{stripes, stripes}}};
  for (const auto p : egg.V.rowwise())
    options.template_surface.insert(options.template_surface.end(), {p.x(), p.y(), p.z()});
  const Result result = registered<TypeParam>(turned, ball, options);
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  // The next stripe is a whole radian away.
  EXPECT_LT(mean_miss(result.positions, ball.V), 0.05);
}

TYPED_TEST(Register, IgnoresWhatLiesOutsideTheMask) {
  Case known(4);
  std::vector<double>& own = known.options.features[0].own;
  std::vector<Index>& mask = known.options.mask.emplace();
  for (Index i = 0; i < known.ball.V.rows(); ++i) {
    if (known.ball.V(i, 0) < 0.7) mask.push_back(i);
    own[i] = known.ball.V(i, 0) < 0.7 ? own[i] : NAN;
  }
  const Result result = registered<TypeParam>(known.ball, known.atlas, known.options);
  EXPECT_TRUE(result.report.converged()) << result.report.reason;
  EXPECT_EQ(flips_in_floats(result.positions, known.ball.F), 0);
  EXPECT_LT(mean_miss(result.positions(mask, Eigen::all), known.truth(mask, Eigen::all)), 0.06);
}

TYPED_TEST(Register, NamesWhatIsWrongWithItsInput) {
  const auto refusal = [](auto spoil) {
    Case known(1);
    spoil(known);
    return message_of<Error>([&] { registered<TypeParam>(known.ball, known.atlas, known.options); });
  };
  EXPECT_TRUE(mentions(refusal([](Case& c) { c.options.features.clear(); }), "needs a feature or landmarks"));
  EXPECT_TRUE(
      mentions(refusal([](Case& c) { c.options.features[0].own.pop_back(); }), "41 values for 42 vertices"));
  EXPECT_TRUE(mentions(refusal([](Case& c) { c.options.features[0].of_template[5] = NAN; }),
                       "not finite at vertex 5"));
  EXPECT_TRUE(
      mentions(refusal([](Case& c) { c.options.features[0].own.assign(42, 1); }), "same value everywhere"));
  EXPECT_TRUE(mentions(refusal([](Case& c) {
                         c.options.landmarks = {{42, {0, 0, 1}}};
                       }),
                       "not on the surface"));
  EXPECT_TRUE(mentions(refusal([](Case& c) { c.options.mask = {{1, 42}}; }), "the mask names"));
  EXPECT_TRUE(mentions(refusal([](Case& c) { c.options.template_surface.assign(9, 1); }), "has 3 vertices"));
  EXPECT_TRUE(mentions(refusal([](Case& c) { c.atlas.V.col(0) *= 2; }), "the template is not a sphere"));
  EXPECT_TRUE(
      mentions(refusal([](Case& c) { c.atlas.F.conservativeResize(5000, 3); }), "does not cover the sphere"));
  EXPECT_TRUE(mentions(refusal([](Case& c) { c.ball.F.conservativeResize(79, 3); }), "1 boundary loop"));
}

}  // namespace
}  // namespace flo::test
