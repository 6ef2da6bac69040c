// The metric, which no public function shows.

#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "flo/detail/descent/discretization.hpp"
#include "flo/detail/descent/shell_metric.hpp"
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
  metric.refresh(
      detail::Posed<double>(backend, mesh, mesh.surface.rest.data()).views,
      {detail::uploaded(backend,
                        std::vector<detail::FaceStiffness>(mesh.surface.face_count, {0.1F, 0.3F, 0.01F})),
       detail::uploaded(backend, std::vector<double>(count, 1)), detail::uploaded(backend, springs), pairs});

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
}

}  // namespace
}  // namespace flo::test
