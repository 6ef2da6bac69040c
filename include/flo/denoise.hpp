#pragma once

#include "flo/denoise_options.hpp"
#include "flo/detail/engine/run.hpp"
#include "flo/result.hpp"

#ifdef FLO_LINKED
#include "flo/detail/denoise/from_file.hpp"
#else
#include "flo/detail/denoise/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// Removes noise, and keeps sharp edges, corners, flat faces and the shapes of the triangles. V is n x 3 and
/// F is m x 3. The report's figures are the "noise" that was found and the "largest_movement". Throws
/// InputError, OptionError or DeviceError.
template <class DerivedV, class DerivedF>
Result denoise(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
               const DenoiseOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE
}  // namespace flo
