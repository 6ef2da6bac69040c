#include "picture/intersections.hpp"

#include "flo/detail/examination/job.hpp"

namespace flo::detail::drawing {

picture::Skin intersection_skin(const Coordinates& V, const Corners& F) {
  picture::CornerValues corners(F.size());
  for (const Index triangle : intersecting_triangles(JoinedMesh({view_of(V), view_of(F)}).view())) {
    for (int corner = 0; corner < 3; ++corner) corners[3 * triangle + corner][0] = 1;
  }
  return {picture::Coloring::intersections, std::move(corners)};
}

}  // namespace flo::detail::drawing
