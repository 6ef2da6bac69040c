#pragma once

#include <optional>
#include <vector>

#include "flo/detail/engine/run.hpp"
#include "flo/types/job_table.hpp"

namespace flo {

/// A flattening follows the input's cuts. `weld` only says whether a file's normals and seams are heeded.
struct FlattenOptions : Options {
  /// By default 0, or 1 with `uv`.
  std::optional<double> area = {};
  /// The report then has the corner array "uv".
  bool uv = false;
  /// If given, one for each corner: those with the same label are one point of the map, whatever their
  /// vertices.
  std::vector<Index> corner_labels = {};
};

inline JobTable table_of(FlattenOptions& own) {
  return {"flatten",
          "Map a surface with a boundary to the plane",
          {{"area",
            &own.area,
            "A",
            "How much areas count beside angles: 0 is conformal, and 1 balances them; by default 0, or 1 "
            "with --uv",
            {0, 100}},
           {"uv", &own.uv, nullptr, "Keep the shape, and give the map as texture coordinates"}}};
}

inline namespace FLO_LINKAGE {

/// Maps each component to the plane z = 0, with a free boundary and no flip or overlap. V is n x 3 and F is
/// m x 3. Components keep their areas, and lie side by side. Throws InputError unless each has genus 0 and a
/// boundary, and OptionError or DeviceError.
template <class DerivedV, class DerivedF>
Result flatten(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
               const FlattenOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE

namespace detail {
Solution solve_file(const FileTask& task, const FlattenOptions& options);
}  // namespace detail
}  // namespace flo

#ifndef FLO_LINKED
#include "flo/detail/flatten/job.hpp"
#endif
