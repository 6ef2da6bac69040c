#include "flo/detail/contact/contact_term.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "flo/detail/engine/run.hpp"
#include "flo/host/backend.hpp"
#include "shared_stages.hpp"
#include "support/parts.hpp"

FLO_SHARED_STAGES(extern, HostBackend)

namespace flo::detail {
namespace {

TEST(ContactTerm, AllowsALongMoveOfNeedlesUnlessTheyCross) {
  const test::Shape coin = test::tilted(test::pipe(200, 0.1));
  HostBackend backend{Placement{}};
  const LoadedMesh loaded = load(backend, BorrowedMesh(coin.V, coin.F).view());
  const Discretization mesh(backend, loaded.surfaces.front());
  const std::vector<Vec3> from = downloaded(backend, mesh.surface.rest);
  std::vector<Vec3> to = from;
  for (Vec3& p : to) p.x += 3;
  EXPECT_TRUE(ContactTerm<HostBackend>(backend, mesh).allows(from.data(), to.data()));
  // The middles of the two caps change places.
  const std::vector<Index> sources = downloaded(backend, mesh.surface.source_vertices);
  const auto place_of = [&](Index vertex) {
    return std::find(sources.begin(), sources.end(), vertex) - sources.begin();
  };
  std::swap(to[place_of(0)], to[place_of(1)]);
  EXPECT_FALSE(ContactTerm<HostBackend>(backend, mesh).allows(from.data(), to.data()));
}

}  // namespace
}  // namespace flo::detail
