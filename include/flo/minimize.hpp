#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "flo/detail/engine/run.hpp"
#include "flo/types/problem_options.hpp"
#include "flo/types/stepped.hpp"

namespace flo {

/// Curvatures are in units of 1 / R, where R is the radius of the sphere with the component's area.
struct MinimizeOptions : Options {
  std::optional<double> volume = {};
  /// Holds each component's own reduced volume instead.
  bool keep_volume = false;
  /// H0: one value, or one for each vertex. A positive one prefers to be convex.
  std::vector<double> curvature = {};
  Held held = {};
  std::vector<Target> targets = {};
  bool clamp = false;
  double area_difference_stiffness = 0;
  double area_difference = 1;
  /// Each adds its term to the energy, which becomes the integral of (H - H0)^2, plus tension * A - pressure
  /// * V. The area or the volume is then free. The volume of an open component is that which it has swept.
  std::optional<double> tension = {};
  std::optional<double> pressure = {};
  bool keep_apart = true;
  /// Whether the mesh follows the shape, until the energy's estimated error is under that share.
  bool remesh = false;
  double accuracy = SolveOptions().accuracy;
  /// Whether a large mesh may jump to the result of a coarse copy of it, as its first step.
  bool draft = true;
};

inline JobTable table_of(MinimizeOptions& own) {
  return {
      "minimize",
      "Find the equilibrium shape of a membrane",
      {{"volume", &own.volume, "V", "Hold the reduced volume", {0, 1, "only a perfect sphere reaches 1"}},
       {"volume", &own.keep_volume, "keep", "keep holds the input's, and by default it is free"},
       {"tension",
        &own.tension,
        "S",
        "Adds S times the area to the energy, instead of holding the area",
        {-1e8, 1e8}},
       {"pressure",
        &own.pressure,
        "P",
        "Takes P times the volume from the energy, instead of holding a volume",
        {-1e8, 1e8}},
       {"curvature",
        &own.curvature,
        "H",
        "The spontaneous curvature; 1 is that of a sphere of the mesh's area",
        {-1e4, 1e4}},
       {"targets", &own.targets, nullptr, "The places that some vertices move to"},
       {"clamp", &own.clamp, nullptr, "Hold the boundary and its tangent planes"},
       {"area_difference_stiffness",
        &own.area_difference_stiffness,
        "K",
        "Adds K (m - M)^2 to the energy, where m is the integral of H over 4 pi R",
        {0, 1e4}},
       {"area_difference", &own.area_difference, "M", "The m that is preferred; a sphere has 1", {-1e4, 1e4}},
       keep_apart_option(own.keep_apart),
       {"remesh", &own.remesh, nullptr, "Whether the mesh follows the shape, with new vertices and faces"},
       {"accuracy", &own.accuracy, "A", "The share by which a remeshed result's energy may be off",
        accuracy_range},
       {"draft", &own.draft, nullptr, "Whether a large mesh may start from the result of a coarse copy"}},
      &own.held,
      /*has_frames=*/true};
}

inline double relative_work(const MeshView& /*mesh*/, const MinimizeOptions& /*options*/) { return 10; }

/// For a FileJob. A file that is named replaces its counterpart above.
struct MinimizeFileOptions : MinimizeOptions {
  /// Text with a value for each vertex, or a PLY file with the property "curvature".
  std::optional<std::filesystem::path> curvature_file = {};
  std::optional<std::filesystem::path> targets_file = {};
};

inline JobTable table_of(MinimizeFileOptions& own) {
  JobTable table = table_of(static_cast<MinimizeOptions&>(own));
  table.options.push_back({"curvature", &own.curvature_file, "FILE", "a file has one for each vertex"});
  table.options.push_back(
      {"targets", &own.targets_file, "FILE", "each line has a vertex and its x, y and z"});
  return table;
}

inline namespace FLO_LINKAGE {

/// Finds a membrane's equilibrium: a local minimum of the integral of (H - H0)^2. V is n x 3 and F is m x 3.
/// A closed component keeps its area, unless there is a tension. docs/minimize.md lists the report's figures.
/// Throws InputError, OptionError or DeviceError. A job that stalls is no error: see `Report::status`.
template <class DerivedV, class DerivedF>
Result minimize(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
                const MinimizeOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

/// The same, a step at a time.
using Minimization = Stepped<MinimizeOptions>;

}  // namespace FLO_LINKAGE

namespace detail {
Solution solve_file(const FileTask& task, const MinimizeFileOptions& options);
}  // namespace detail
}  // namespace flo

#ifndef FLO_LINKED
#include "flo/detail/minimize/job.hpp"
#endif
