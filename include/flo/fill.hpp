#pragma once

#include <optional>

#include "flo/detail/engine/run.hpp"
#include "flo/types/job_table.hpp"

namespace flo {

struct FillOptions : Options {
  /// Holes with more edges stay open.
  std::optional<int> largest = {};
};

inline JobTable table_of(FillOptions& own) {
  return {"fill",
          "Close holes with smooth patches",
          {{"largest", &own.largest, "N", "Leave holes with more edges open", {3}}}};
}

/// Only the patches are worked on.
inline double relative_work(const MeshView& /*mesh*/, const FillOptions& /*options*/) { return 0.05; }

inline namespace FLO_LINKAGE {

/// Closes all boundaries but the edges of sheets, and makes no crossing. V is n x 3 and F is m x 3. They come
/// first and unchanged in `Result::positions` and `Result::triangles`. Throws InputError, OptionError or
/// DeviceError.
template <class DerivedV, class DerivedF>
Result fill(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
            const FillOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE
}  // namespace flo

#ifndef FLO_LINKED
#include "flo/detail/fill/job.hpp"
#endif
