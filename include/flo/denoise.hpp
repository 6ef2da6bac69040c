#pragma once

#include <cmath>
#include <optional>

#include "flo/detail/engine/run.hpp"
#include "flo/types/job_table.hpp"

namespace flo {

/// For noise that neighbours share, or that is sparse, the report has the size that the fit assumes. That can
/// be twice the standard deviation.
struct DenoiseOptions : Options {
  /// Any value but 1 takes twice as long.
  double strength = 1;
  Held held = {};
  bool keep_apart = true;
  /// Its standard deviation, if that is known.
  std::optional<double> noise = {};
};

inline JobTable table_of(DenoiseOptions& own) {
  return {"denoise",
          "Remove noise, keeping sharp edges and flat faces",
          {{"strength", &own.strength, "S", "Multiplies the noise that is found", {0, 100}},
           {"noise",
            &own.noise,
            "LENGTH",
            "The standard deviation of the noise; by default it is estimated",
            {0, HUGE_VAL, "it is a length"}},
           keep_apart_option(own.keep_apart)},
          &own.held};
}

inline namespace FLO_LINKAGE {

/// Removes noise, and keeps sharp edges, corners, flat faces and the shapes of the triangles. V is n x 3 and
/// F is m x 3. The report's figures are the mean "noise" that was found, the "spikes" and the
/// "largest_movement", and its vertex array "noise" has the local estimate. Throws InputError, OptionError or
/// DeviceError.
template <class DerivedV, class DerivedF>
Result denoise(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
               const DenoiseOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE
}  // namespace flo

#ifndef FLO_LINKED
#include "flo/detail/denoise/job.hpp"
#endif
