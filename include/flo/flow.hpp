#pragma once

#include <algorithm>
#include <optional>

#include "flo/detail/engine/run.hpp"
#include "flo/detail/map/area_floor.hpp"
#include "flo/types/job_table.hpp"
#include "flo/types/stepped.hpp"

namespace flo {

struct FlowOptions : Options {
  std::optional<int> steps;
  double tau = 1;
  Held held;
  /// The flow lowers W + price (q - 1).
  double price = 5;
  /// It is never taken with `steps`. Without it the flow makes no other jump either.
  bool sphere_map = true;
  /// As for `sphere`, where a component has the area of the unit sphere.
  double area_floor = detail::area_floor_for_doubles;
  bool keep_apart = true;
};

inline JobTable table_of(FlowOptions& own) {
  return {"flow",
          "Round a mesh by conformal Willmore flow",
          {{"steps", &own.steps, "N", "The most steps to take; by default, until convergence", not_negative},
           {"tau", &own.tau, "T", "The largest share of the curvature that a step removes", {1e-6, 1}},
           {"price", &own.price, "P", "What distortion costs beside bending", {0, 1e6}},
           {"sphere_map", &own.sphere_map, nullptr,
            "Whether a mesh that cannot flow to the sphere may jump there"},
           {"area_floor",
            &own.area_floor,
            "A",
            "On the sphere, limbs give up angles to keep their triangles' areas above this",
            {1e-20, 1e-8}},
           keep_apart_option(own.keep_apart)},
          &own.held,
          /*has_frames=*/true};
}

inline double relative_work(const MeshView& mesh, const FlowOptions& options) {
  const double steps = std::min<double>(options.steps.value_or(1000), 12 / options.tau);
  const Held& held = options.held;
  const bool counts_as_sphere = mesh.triangles.rows == 2 * mesh.positions.rows - 4;
  // Anything but a free sphere needs descent, which takes about ten times as long.
  const bool needs_descent = !counts_as_sphere || !held.pins.empty() || held.region;
  return (needs_descent ? 10 : 1) * (2 + steps) / 14;
}

inline namespace FLO_LINKAGE {

/// Conformal Willmore flow (Crane, Pinkall and Schroeder 2013): lowers the bending energy while keeping
/// angles. V is n x 3 and F is m x 3. Each component without held vertices keeps its area, and its centre
/// unless it must make way for another. Throws InputError, OptionError or DeviceError. A flow that stalls is
/// no error: see `Report::status`.
template <class DerivedV, class DerivedF>
Result flow(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
            const FlowOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

/// The same flow, a step at a time.
class Flow : public Stepped<FlowOptions> {
 public:
  using Stepped::Stepped;
};

}  // namespace FLO_LINKAGE

namespace detail {
Solution solve_file(const FileTask& task, FlowOptions options);
}  // namespace detail
}  // namespace flo

#ifndef FLO_LINKED
#include "flo/detail/flow/job.hpp"
#endif
