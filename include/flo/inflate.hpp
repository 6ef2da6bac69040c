#pragma once

#include <filesystem>
#include <optional>

#include "flo/detail/engine/run.hpp"
#include "flo/types/job_table.hpp"

namespace flo {

struct InflateOptions : Options {
  /// Folds narrower than a few of these lengths go. By default it follows the mesh's size.
  std::optional<double> length = {};
};

inline JobTable table_of(InflateOptions& own) {
  return {
      "inflate",
      "Smooth a cortex for viewing, and measure its depth",
      {{"length", &own.length, "L",
        "How far to smooth, in the mesh's units; by default about 15 mm for a hemisphere", not_negative}}};
}

/// For a FileJob, which also writes the values at the vertices to the files that are named.
struct InflateFileOptions : InflateOptions {
  std::optional<std::filesystem::path> depth_file = {};
  std::optional<std::filesystem::path> curvature_file = {};
};

inline JobTable table_of(InflateFileOptions& own) {
  constexpr Option::Role output = Option::Role::names_output;
  JobTable table = table_of(static_cast<InflateOptions&>(own));
  table.options.push_back({"depth", &own.depth_file, "FILE", "Also write the sulcal depth", {}, output});
  table.options.push_back(
      {"curvature", &own.curvature_file, "FILE", "Also write the input's curvature", {}, output});
  return table;
}

inline namespace FLO_LINKAGE {

/// Smooths a cortex so that its sulci can be seen. V is n x 3 and F is m x 3. Each component keeps its centre
/// and area. The report has the vertex arrays "depth" and "curvature" of the input, in the mesh's units. Both
/// are positive in sulci, as FreeSurfer's sulc and curv are. Throws InputError, OptionError or DeviceError.
template <class DerivedV, class DerivedF>
Result inflate(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
               const InflateOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE

namespace detail {
Solution solve_file(const FileTask& task, const InflateOptions& options);
Solution solve_file(const FileTask& task, const InflateFileOptions& options);
}  // namespace detail
}  // namespace flo

#ifndef FLO_LINKED
#include "flo/detail/inflate/job.hpp"
#endif
