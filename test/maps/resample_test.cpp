#include <random>
#include <utility>
#include <vector>

#include "flo/resample.hpp"

#include "io/folder.hpp"
#include "support/back_ends.hpp"
#include "support/cortex.hpp"
#include "support/errors.hpp"

namespace flo::test {
namespace {

FLO_TYPED_SUITE(Resample);

template <class BackEnd>
Eigen::VectorXd carried(const VertexData& data, const Shape& from, const Shape& to,
                        const ResampleOptions& options = {}) {
  std::vector<VertexData> results;
  const detail::BorrowedMesh target(to.V, to.F);
  BackEnd::start(detail::BorrowedMesh(from.V, from.F).view(),
                 detail::ResampleRequest{options, target.view(), {&data}, &results});
  return Eigen::VectorXd::Map(results.at(0).values.data(),
                              static_cast<Eigen::Index>(results[0].values.size()));
}

Shape turned_ball(int level) { return {50 * warped(icosphere(level).V, 0), icosphere(level).F}; }

TYPED_TEST(Resample, ChangesNothingBetweenCopiesOfOneSphere) {
  const Shape ball = icosphere(3);
  const std::vector<double> values = folds_of(ball.V);
  EXPECT_LT((carried<TypeParam>({values}, ball, ball) - Eigen::VectorXd::Map(values.data(), 642))
                .cwiseAbs()
                .maxCoeff(),
            1e-6);
}

Eigen::VectorXd areas_on(const Shape& ball) {
  Eigen::VectorXd areas = Eigen::VectorXd::Zero(ball.V.rows());
  for (const auto f : ball.F.rowwise()) {
    const auto corner = [&](int c) -> Eigen::Vector3d { return ball.V.row(f[c]).normalized(); };
    for (const Index i : f) areas[i] += (corner(1) - corner(0)).cross(corner(2) - corner(0)).norm() / 6;
  }
  return areas;
}

TYPED_TEST(Resample, KeepsTotalsAndAnEvenDensity) {
  ResampleOptions options;
  options.sum = true;
  for (const auto& [own, other] : {std::pair(5, 3), {3, 5}, {4, 4}}) {
    const Shape from{warped(icosphere(own).V, 0.5), icosphere(own).F};
    const Eigen::VectorXd amounts = areas_on(from);
    const Eigen::VectorXd shared =
        carried<TypeParam>({{amounts.begin(), amounts.end()}}, from, icosphere(other), options);
    EXPECT_NEAR(shared.sum(), amounts.sum(), 1e-10);
    EXPECT_LT((shared.array() / areas_on(icosphere(other)).array() - 1).abs().maxCoeff(), 0.05) << own;
  }
  const Shape ball = icosphere(1);
  EXPECT_THROW(carried<TypeParam>({std::vector<double>(42, 1), 1, true}, ball, ball, options), OptionError);
}

TYPED_TEST(Resample, TakesWhatIsMaskedOrInAHoleForMissing) {
  const Shape target = turned_ball(4);
  Shape open = icosphere(3);
  VertexData data;
  ResampleOptions options;
  options.labels = false;
  options.mask.emplace();
  for (Index i = 0; i < open.V.rows(); ++i) {
    data.values.push_back(open.V(i, 2) < 0.8 ? 2.5 : 0);
    if (data.values[i] > 0) options.mask->push_back(i);
  }
  const auto check = [&](const Eigen::VectorXd& values) {
    for (Index i = 0; i < values.size(); ++i) {
      const double height = target.V(i, 2) / 50;
      EXPECT_TRUE(std::isnan(values[i]) ? height > 0.65 : height < 0.9 && std::abs(values[i] - 2.5) < 1e-9)
          << i;
    }
  };
  check(carried<TypeParam>(data, open, target, options));
  std::vector<Index> kept;
  for (Index f = 0; f < open.F.rows(); ++f) {
    if (open.V(open.F.row(f), 2).maxCoeff() < 0.8) kept.push_back(f);
  }
  open.F = Triangles(open.F(kept, Eigen::all));
  check(carried<TypeParam>({std::vector<double>(642, 2.5)}, open, target));
}

TYPED_TEST(Resample, InterpolatesToSecondOrder) {
  const Shape target = turned_ball(5);
  const std::vector<double> exact = folds_of(target.V);
  const auto error = [&](int level) {
    return (carried<TypeParam>({folds_of(icosphere(level).V)}, icosphere(level), target) -
            Eigen::VectorXd::Map(exact.data(), 10242))
        .norm();
  };
  EXPECT_NEAR(error(3) / error(4), 4, 0.3);
}

TYPED_TEST(Resample, AveragesNoiseAwayTowardsACoarserMesh) {
  std::mt19937 random(1);
  VertexData noise{std::vector<double>(10242)};
  for (double& value : noise.values) value = random() % 2 == 0 ? 4.5 : 5.5;
  const Eigen::VectorXd coarse = carried<TypeParam>(noise, icosphere(5), turned_ball(1));
  EXPECT_LT((coarse.array() - 5).abs().maxCoeff(), 0.1);
}

TYPED_TEST(Resample, NeverBlendsLabels) {
  for (const auto& [from, to] : {std::pair(3, 4), std::pair(4, 2)}) {
    VertexData labels{{}, 1, true};
    const Shape source = icosphere(from);
    for (const auto p : source.V.rowwise()) labels.values.push_back(p.z() > 0.3 ? 1000 : -7);
    const Shape target = turned_ball(to);
    const Eigen::VectorXd result = carried<TypeParam>(labels, source, target);
    for (Index i = 0; i < result.size(); ++i) {
      const double z = target.V(i, 2) / 50;
      EXPECT_TRUE((result[i] == 1000 && z > 0.2) || (result[i] == -7 && z < 0.4)) << result[i] << " at " << z;
    }
  }
}

TYPED_TEST(Resample, TakesNanForMissingInEachColumnByItself) {
  const Shape ball = icosphere(2);
  VertexData series{{}, 2};
  for (const auto p : ball.V.rowwise()) series.values.insert(series.values.end(), {p.z() > 0 ? NAN : 3.0, 5});
  const Eigen::MatrixXd result = carried<TypeParam>(series, ball, turned_ball(3)).reshaped(2, 642);
  const Shape target = turned_ball(3);
  for (Index i = 0; i < 642; ++i) {
    const double z = target.V(i, 2) / 50;
    EXPECT_TRUE(std::isnan(result(0, i)) ? z > -0.15 : z < 0.25 && std::abs(result(0, i) - 3) < 1e-12)
        << result(0, i) << " at " << z;
  }
  EXPECT_LT((result.row(1).array() - 5).abs().maxCoeff(), 1e-12);
}

TEST(ResampleLabels, AreToldFromCountsByTheirPatches) {
  const Shape from = icosphere(3);
  const Shape to = turned_ball(3);
  const auto is_blended = [&](const VertexData& data, std::optional<bool> labels = {}) {
    const std::vector<double> values =
        resample(data, from.V, from.F, to.V, to.F, {{}, true, labels}).data.values;
    return std::any_of(values.begin(), values.end(),
                       [](double value) { return std::abs(value - std::round(value)) > 0.01; });
  };
  VertexData regions;
  VertexData counts;
  for (const double fold : folds_of(from.V)) {
    regions.values.push_back(10 * std::round(fold / 2));
    counts.values.push_back(std::max(0.0, std::round(300 * fold)));
  }
  EXPECT_FALSE(is_blended(regions));
  EXPECT_TRUE(is_blended(regions, false));
  EXPECT_TRUE(is_blended(counts));
  EXPECT_FALSE(is_blended(counts, true));
}

TEST(ResampleLabels, ARegionThatVanishesIsNamed) {
  const Shape from = icosphere(3);
  const Shape to = turned_ball(1);
  VertexData atlas{std::vector<double>(642, 1), 1, true, {{1, "large"}, {2, "tiny"}, {3, "empty"}}};
  atlas.values[100] = 2;
  EXPECT_EQ(resample(atlas, from.V, from.F, to.V, to.F).report.warnings,
            std::vector<std::string>{"1 region has no vertex left on the new sphere: 'tiny'"});
}

TYPED_TEST(Resample, RefusesDataForAnotherSphere) {
  EXPECT_TRUE(mentions(message_of<InputError>([] {
                         carried<TypeParam>({{1, 2, 3}}, icosphere(0), icosphere(1));
                       }),
                       "for 3 vertices"));
}

}  // namespace
}  // namespace flo::test
