#pragma once

#include "flo/detail/engine/run.hpp"
#include "flo/result.hpp"
#include "flo/sphere_options.hpp"

#ifdef FLO_LINKED
#include "flo/detail/sphere/from_file.hpp"
#else
#include "flo/detail/sphere/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// A conformal map of a closed genus-0 mesh to the unit sphere, with no flipped or collapsed triangle.
/// V is n x 3 and F is m x 3. The unit vectors are Moebius-centred by the input's vertex areas, turned to
/// line up with V, and keep its orientation. Angles give way only in limbs too long for double to hold.
/// With `options.area` above 0 the map trades angles for areas, and is not Moebius-centred.
/// Throws InputError for any other topology, OptionError or DeviceError.
template <class DerivedV, class DerivedF>
Result sphere(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
              const SphereOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE
}  // namespace flo
