#pragma once

#include "flo/detail/engine/run.hpp"
#include "flo/register_options.hpp"
#include "flo/result.hpp"
#include "flo/run_job.hpp"
#ifdef FLO_LINKED
#include "flo/detail/register/from_file.hpp"
#else
#include "flo/detail/register/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// Maps the closed genus-0 surface V, F onto a template's sphere, so that its features match the template's
/// and its landmarks meet. The surface may be in any pose, and no triangle flips. The report's figures are
/// "area_distortion", "correlation_1" and so on for each feature, and "landmark_error" in degrees.
/// Throws InputError, OptionError or DeviceError.
template <class DerivedV, class DerivedF, class SphereV, class SphereF,
          class Request = detail::RegisterRequest>  // compiled only where used
Result register_surface(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
                        const Eigen::MatrixBase<SphereV>& sphere_positions,
                        const Eigen::MatrixBase<SphereF>& sphere_triangles, const RegisterOptions& options) {
  const detail::BorrowedMesh sphere(sphere_positions, sphere_triangles);
  return detail::run(detail::BorrowedMesh(V, F).view(), Request{options, sphere.view()});
}

/// The same on views, as `run_job` is for the other jobs.
template <class Request = detail::RegisterRequest>
Report register_surface(const MeshView& mesh, const MeshView& sphere, const RegisterOptions& options,
                        const View<double>& result) {
  return run_job(mesh, Request{options, sphere}, result);
}

}  // namespace FLO_LINKAGE
}  // namespace flo
