#pragma once

#include "flo/detail/engine/run.hpp"
#include "flo/flatten_options.hpp"
#include "flo/result.hpp"
#ifdef FLO_LINKED
#include "flo/detail/flatten/from_file.hpp"
#else
#include "flo/detail/flatten/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// Maps each component to the plane z = 0, with a free boundary and no flipped triangle. V is n x 3 and F is
/// m x 3. Components keep their areas, and lie side by side. Throws InputError unless each has genus 0 and a
/// boundary, and OptionError or DeviceError.
template <class DerivedV, class DerivedF>
Result flatten(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
               const FlattenOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE
}  // namespace flo
