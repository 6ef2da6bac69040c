#include "flo/compare.hpp"
#include "flo/detail/examination/job.hpp"
#include "flo/inspect.hpp"

namespace flo {
inline namespace FLO_LINKAGE {

MeshInfo inspect(const MeshView& mesh) { return detail::examine(mesh); }

Comparison compare(const MeshView& before, const View<const double>& after) {
  return detail::examine(before, after);
}

}  // namespace FLO_LINKAGE
}  // namespace flo
