#pragma once

#include "flo/detail/engine/run.hpp"
#include "flo/options.hpp"
#include "flo/result.hpp"
#include "flo/stepped.hpp"

#ifdef FLO_LINKED
#include "flo/detail/flow/from_file.hpp"
#else
#include "flo/detail/flow/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// Conformal Willmore flow (Crane, Pinkall and Schroeder 2013): lowers the bending energy while keeping
/// angles. V is n x 3 and F is m x 3. Each component keeps its centre and area, unless it has held vertices.
/// Throws InputError, OptionError or DeviceError. A flow that stalls is no error: see `Report::status`.
template <class DerivedV, class DerivedF>
Result flow(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
            const FlowOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

/// The same flow, a step at a time.
class Flow : public Stepped<FlowOptions> {
 public:
  using Stepped::Stepped;
};

}  // namespace FLO_LINKAGE
}  // namespace flo
