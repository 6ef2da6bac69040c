#pragma once

#include <string>

#include "flo/detail/engine/check_values.hpp"
#include "flo/detail/engine/run.hpp"
#include "flo/result.hpp"
#include "flo/run_job.hpp"
#include "flo/spin_options.hpp"

#ifdef FLO_LINKED
#include "flo/detail/spin/from_file.hpp"
#else
#include "flo/detail/spin/job.hpp"
#endif

namespace flo {
namespace detail {

/// Valid while rho lives.
inline SpinRequest spin_request(const MeshView& mesh, const Eigen::VectorXd& rho,
                                const SpinOptions& options) {
  check_sizes(mesh);
  if (rho.size() != mesh.positions.rows && rho.size() != mesh.triangles.rows) {
    throw InputError("rho has " + std::to_string(rho.size()) + " values, but the mesh has " +
                     std::to_string(mesh.positions.rows) + " vertices and " +
                     std::to_string(mesh.triangles.rows) + " triangles; give one for each of either");
  }
  SpinRequest request{options, rho.data()};
  request.per_triangle = options.per_triangle || rho.size() != mesh.positions.rows;
  check_values(rho, "rho", request.per_triangle ? mesh.triangles.rows : mesh.positions.rows,
               request.per_triangle ? "triangle" : "vertex");
  return request;
}

}  // namespace detail

inline namespace FLO_LINKAGE {

/// Adds rho to the mean curvature while keeping angles (Crane, Pinkall and Schroeder 2011). V is n x 3, F is
/// m x 3, and rho has n or m values. Its unit is the curvature of a sphere of the mesh's area, and a positive
/// value bulges towards the normal. Each component keeps its centre and area, unless it has held vertices.
/// Not every rho can be had: docs/spin.md says what is reached, and the report warns if that is far off.
/// Throws InputError, OptionError or DeviceError.
template <class DerivedV, class DerivedF, class Request = detail::SpinRequest>  // compiled only where used
Result spin(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
            const Eigen::VectorXd& rho, const SpinOptions& options = {}) {
  const detail::BorrowedMesh mesh(V, F);
  return detail::run<Request>(mesh.view(), detail::spin_request(mesh.view(), rho, options));
}

/// The same on views, as `run_job` is for the other jobs.
template <class Request = detail::SpinRequest>
Report spin(const MeshView& mesh, const Eigen::VectorXd& rho, const SpinOptions& options,
            const View<double>& result) {
  return run_job<Request>(mesh, detail::spin_request(mesh, rho, options), result);
}

}  // namespace FLO_LINKAGE
}  // namespace flo
