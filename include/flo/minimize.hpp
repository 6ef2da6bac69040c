#pragma once

#include "flo/detail/engine/run.hpp"
#include "flo/minimize_options.hpp"
#include "flo/result.hpp"
#include "flo/stepped.hpp"

#ifdef FLO_LINKED
#include "flo/detail/minimize/from_file.hpp"
#else
#include "flo/detail/minimize/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// Finds a membrane's equilibrium: a local minimum of the integral of (H - H0)^2. V is n x 3 and F is m x 3.
/// A closed component keeps its area. docs/minimize.md lists the report's figures. Throws InputError,
/// OptionError or DeviceError. A job that stalls is no error: see `Report::status`.
template <class DerivedV, class DerivedF>
Result minimize(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
                const MinimizeOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

/// The same, a step at a time.
using Minimization = Stepped<MinimizeOptions>;

}  // namespace FLO_LINKAGE
}  // namespace flo
