#include <gtest/gtest.h>

#include "flo/host/backend.hpp"
#include "flo/sphere.hpp"
#include "shared_stages.hpp"
#include "support/shapes.hpp"

FLO_SHARED_STAGES(extern, HostBackend)

namespace flo::detail {
namespace {

TEST(MapToSphere, GivesTheJobsMapInTheSurfacesNumbering) {
  test::Shape inside_out = test::tube(100, 6);
  inside_out.F.col(1).swap(inside_out.F.col(2));
  SphereOptions options;
  options.device = "host";
  const Positions expected = sphere(inside_out.V, inside_out.F, options).positions;

  HostBackend backend{Placement{}};
  const LoadedMesh mesh = load(backend, BorrowedMesh(inside_out.V, inside_out.F).view());
  const Surface& surface = mesh.surfaces.front();
  std::vector<Vec3> map(surface.vertex_count);
  ASSERT_TRUE(map_to_sphere(backend, surface, options.area_floor, map.data()).is_sound);
  for (Index i = 0; i < surface.vertex_count; ++i) {
    const Vec3 wanted = row({expected.data(), expected.rows()}, surface.source_vertices.data()[i]);
    ASSERT_LT(norm(map[i] - wanted), 1e-12) << "vertex " << i;
  }
}

}  // namespace
}  // namespace flo::detail
