#pragma once

#include <optional>

#include "flo/detail/engine/run.hpp"
#include "flo/types/job_table.hpp"

namespace flo {

struct FairOptions : Options {
  /// A ripple loses 90% of its height at a wavelength of six radii, half at ten, and 6% at twenty. 0.5 suits
  /// a scan's noise.
  double radius = 1;
  Held held;
  /// If it is given, `radius` is not used.
  std::optional<double> length = {};
  bool keep_apart = true;
};

inline JobTable table_of(FairOptions& own) {
  return {"fair",
          "Remove detail below a radius, keeping the shape",
          {{"radius", &own.radius, "R", "The size of the detail, in mean edge lengths", not_negative},
           {"length",
            &own.length,
            "L",
            "The radius in the mesh's own units",
            not_negative,
            {},
            /*excludes=*/"radius"},
           keep_apart_option(own.keep_apart)},
          &own.held};
}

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

#ifndef FLO_LINKED
#include "flo/detail/fair/job.hpp"
#endif
