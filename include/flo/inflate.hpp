#pragma once

#include "flo/detail/engine/run.hpp"
#include "flo/inflate_options.hpp"
#include "flo/result.hpp"
#ifdef FLO_LINKED
#include "flo/detail/inflate/from_file.hpp"
#else
#include "flo/detail/inflate/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// Smooths a cortex so that its sulci can be seen. V is n x 3 and F is m x 3. Each component keeps its centre
/// and area. The report has the vertex arrays "depth" and "curvature" of the input, in the mesh's units. Both
/// are positive in sulci, as FreeSurfer's sulc and curv are. Throws InputError, OptionError or DeviceError.
template <class DerivedV, class DerivedF>
Result inflate(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
               const InflateOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE
}  // namespace flo
