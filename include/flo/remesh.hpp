#pragma once

#include <optional>
#include <vector>

#include "flo/detail/engine/run.hpp"
#include "flo/detail/remesh/adaptation.hpp"
#include "flo/types/job_table.hpp"

namespace flo {

/// At most one of the length, the vertices and the tolerance may be given. By default the mean edge length
/// stays.
struct RemeshOptions : Options {
  std::optional<double> length = {};
  std::optional<int> vertices = {};
  /// How far the result may lie from the input. Edges then follow the curvature.
  std::optional<double> tolerance = {};
  /// Every edge that bends by more degrees than this is kept. By default flo finds the creases itself.
  std::optional<double> crease = {};
  Held held = {};
  /// They come back among the report's arrays, on the new mesh, and their seams are kept.
  std::vector<NamedArray> arrays = {};
  /// For flo's own use.
  std::optional<detail::Adaptation> adaptation = {};
};

inline constexpr Index max_remeshed_vertices = 20'000'000;

inline JobTable table_of(RemeshOptions& own) {
  const Range positive{0, HUGE_VAL, "it is a length"};
  return {"remesh",
          "Cover a surface with even triangles",
          {{"length", &own.length, "L", "The edge length; by default it is the input's mean", positive},
           {"vertices",
            &own.vertices,
            "N",
            "About how many vertices there should be",
            {4, max_remeshed_vertices}},
           {"tolerance", &own.tolerance, "T",
            "Follow the curvature, and stay within this distance of the input", positive},
           {"crease",
            &own.crease,
            "DEGREES",
            "Keep all edges that bend by more, instead of finding the creases",
            {0, 180}}},
          &own.held};
}

/// For a FileJob, which carries the file's own arrays.
struct RemeshFileOptions : RemeshOptions {
  /// Adds the arrays "origin_triangle" and "origin_weights".
  bool origins = false;
};

inline JobTable table_of(RemeshFileOptions& own) {
  JobTable table = table_of(static_cast<RemeshOptions&>(own));
  table.options.push_back({"origins", &own.origins, nullptr,
                           "Write where each vertex lies on the input, as arrays of a PLY or VTK file"});
  return table;
}

inline double relative_work(const MeshView& /*mesh*/, const RemeshOptions& /*options*/) { return 0.5; }

inline namespace FLO_LINKAGE {

/// Returns a new mesh on the same surface, in `Result::positions` and `Result::triangles`. V is n x 3 and F
/// is m x 3. It keeps the topology, boundaries, creases, seams and held vertices, and makes no crossing.
/// Throws InputError, OptionError or DeviceError.
template <class DerivedV, class DerivedF>
Result remesh(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
              const RemeshOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

}  // namespace FLO_LINKAGE

namespace detail {
Solution solve_file(const FileTask& task, const RemeshFileOptions& options);
}  // namespace detail
}  // namespace flo

#ifndef FLO_LINKED
#include "flo/detail/remesh/job.hpp"
#endif
