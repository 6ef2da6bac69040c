#pragma once

#include "flo/detail/engine/run.hpp"
#include "flo/fair_options.hpp"
#include "flo/result.hpp"

#ifdef FLO_LINKED
#include "flo/detail/fair/from_file.hpp"
#else
#include "flo/detail/fair/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// Removes detail below `options.radius` while keeping the mesh's place and angles, and the volume of each
/// component without held vertices. V is n x 3 and F is m x 3. The energy never rises.
/// Throws InputError, OptionError or DeviceError. A radius out of reach is no error: see `Report::status`.
template <class DerivedV, class DerivedF>
Result fair(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
            const FairOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE
}  // namespace flo
