// The metric and the direction of L-BFGS, which no public function shows.

#include <gtest/gtest.h>

#include <Eigen/Core>
#include <random>
#include <vector>

#include "flo/detail/descent/discretization.hpp"
#include "flo/detail/descent/shell_metric.hpp"
#include "flo/detail/descent/two_loop.hpp"
#include "flo/host/backend.hpp"
#include "shared_stages.hpp"
#include "support/builder.hpp"
#include "support/shapes.hpp"

FLO_SHARED_STAGES(extern, HostBackend)

namespace flo::test {
namespace {

/// L-BFGS needs a metric that is symmetric and positive, and that leaves held vertices alone.
TEST(Descent, TheMetricIsSymmetricAndPositiveWithEveryKindOfStiffness) {
  const Shape shape = bumpy_torus();
  detail::HostBackend backend{detail::Placement{}};
  const detail::LoadedMesh loaded = detail::load(backend, detail::BorrowedMesh(shape.V, shape.F).view());
  const detail::Discretization mesh(backend, loaded.surfaces.at(0));
  const Index count = mesh.surface.vertex_count;
  std::vector<std::uint8_t> held(count);
  for (Index i = 0; i < count; i += 500) held[i] = 1;

  std::mt19937 random(1);
  const auto random_block = [&] {
    return detail::Symmetric3{{random_point(random), random_point(random), random_point(random)}};
  };
  std::vector<detail::Symmetric3> springs(count);
  std::vector<detail::PairStiffness> pairs;
  for (detail::Symmetric3& spring : springs) spring = random_block();
  for (Index i = 1; i < count / 2; i += 7) pairs.push_back({i, count - i, random_block()});
  detail::ShellMetric<detail::HostBackend> metric(backend, mesh.surface, held.data());
  const auto refresh = [&](const std::vector<detail::PairStiffness>& with) {
    metric.refresh(
        detail::Posed<double>(backend, mesh, mesh.surface.rest.data()).views,
        {detail::uploaded(backend,
                          std::vector<detail::FaceStiffness>(mesh.surface.face_count, {0.1F, 0.3F, 0.01F})),
         detail::uploaded(backend, std::vector<double>(count, 1)), detail::uploaded(backend, springs), with});
  };
  refresh(pairs);

  const auto noise = [&](unsigned seed) {
    std::mt19937 own(seed);
    std::vector<detail::Float4> vectors(count);
    for (detail::Float4& vector : vectors) vector = detail::narrowed(random_point(own));
    return vectors;
  };
  const auto work = [&](unsigned of_forces, unsigned of_probe) {
    std::vector<detail::Float4> moves(count);
    metric.respond(noise(of_forces).data(), moves.data());
    const std::vector<detail::Float4> probe = noise(of_probe);
    double total = 0;
    for (Index i = 0; i < count; ++i) {
      EXPECT_EQ(dot(moves[i], moves[i]) == 0, held[i] == 1) << i;
      total += dot(moves[i], probe[i]);
    }
    return total;
  };
  EXPECT_GT(work(1, 1), 0);
  EXPECT_GT(work(2, 2), 0);
  EXPECT_NEAR(work(1, 2), work(2, 1), 1e-4 * std::sqrt(work(1, 1) * work(2, 2)));

  // It is the same whichever pairs it had before, and they stiffen it.
  const double with_all = work(1, 1);
  refresh({});
  EXPECT_GT(work(1, 1), 1.001 * with_all);
  refresh({{3, count / 3, random_block()}});
  refresh(pairs);
  EXPECT_NEAR(work(1, 1), with_all, 1e-6 * with_all);
}

struct Identity {
  Index count;

  template <class Team>
  void apply(Team& team, const detail::Float4* forces, detail::Float4* moves) const {
    team.each(count, [=](Index i) { moves[i] = forces[i]; });
  }
};

TEST(Descent, TheDirectionIsThatOfTheInverseHessianOfBfgs) {
  constexpr int count = 5;
  constexpr float scale = 0.7F;
  using Vector = Eigen::Matrix<float, 4 * count, 1>;
  using Matrix = Eigen::Matrix<float, 4 * count, 4 * count>;
  const auto lanes = [](Vector& vector) { return reinterpret_cast<detail::Float4*>(vector.data()); };
  std::mt19937 random(1);
  const auto noise = [&] {
    return Vector(Vector::NullaryExpr([&] { return std::normal_distribution<float>()(random); }));
  };
  detail::HostBackend backend{detail::Placement{}};
  for (int size = 0; size <= detail::SecantHistory::capacity; ++size) {
    std::vector<Vector> moves(size);
    std::vector<Vector> changes(size);
    detail::SecantHistory history{{}, size};
    Matrix inverse = scale * Matrix::Identity();
    for (int k = size - 1; k >= 0; --k) {
      moves[k] = noise();
      changes[k] = 2 * moves[k] + noise();
      const float curvature = moves[k].dot(changes[k]);
      history.pairs[k] = {lanes(moves[k]), lanes(changes[k]), curvature};
      const Matrix kept = Matrix::Identity() - moves[k] * changes[k].transpose() / curvature;
      inverse = (kept * inverse * kept.transpose() + moves[k] * moves[k].transpose() / curvature).eval();
    }
    Vector gradient = noise();
    Vector forces;
    Vector direction;
    double slope = 0;
    backend.run_teams(
        1, count,
        detail::TwoLoopProgram<Identity>{
            {count}, scale, history, count, lanes(gradient), lanes(forces), lanes(direction), &slope});
    EXPECT_LT((direction + inverse * gradient).norm(), 1e-5 * direction.norm()) << size;
    EXPECT_NEAR(slope / gradient.dot(direction), 1, 1e-5) << size;
  }
}

}  // namespace
}  // namespace flo::test
