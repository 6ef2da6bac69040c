#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "flo/detail/engine/run.hpp"
#include "flo/run_job.hpp"
#include "flo/types/job_table.hpp"

namespace flo {

/// Something that a surface and a template both have, such as sulcal depth. Its mean and scale do not matter.
struct Feature {
  /// A value for each vertex of the surface, and for each vertex of the template.
  std::vector<double> own;
  std::vector<double> of_template;
  /// Beside the other features.
  double weight = 1;
};

struct RegisterSettings : Options {
  double strength = 1;
};

inline JobTable table_of(RegisterSettings& own) {
  return {"register",
          "Map a surface onto a template's sphere so that they match",
          {{"strength",
            &own.strength,
            "S",
            "Multiplies the features' pull, for a closer match and more distortion",
            {0, 100}}}};
}

inline double relative_work(const MeshView& /*mesh*/, const RegisterSettings& /*options*/) { return 2; }

struct RegisterOptions : RegisterSettings {
  std::vector<Feature> features = {};
  /// Vertices of the surface, and the places on the template's sphere that they should reach.
  std::vector<Target> landmarks = {};
  /// The vertices whose features count. The others may have any values, and their area gives way.
  std::optional<std::vector<Index>> mask = {};
  /// The x, y and z of each vertex of the template's own surface, in any pose and units. Each part of the
  /// surface is then also drawn to the part of the template that lies in the same place.
  std::vector<double> template_surface = {};
};

/// For a FileJob.
struct RegisterFileOptions : RegisterSettings {
  std::filesystem::path sphere;
  std::vector<FeatureFiles> features = {};
  std::optional<std::filesystem::path> landmarks_file = {};
  std::optional<std::filesystem::path> mask_file = {};
  std::optional<std::filesystem::path> surface_file = {};
};

inline JobTable table_of(RegisterFileOptions& own) {
  JobTable table = table_of(static_cast<RegisterSettings&>(own));
  table.options.insert(
      table.options.begin(),
      {{"to", &own.sphere, "SPHERE", "The template's sphere"},
       {"feature", &own.features, "OWN TEMPLATE",
        "Values on the surface, and those on the template that they should match; may be repeated"},
       {"weights", Option::Weights{&own.features}, "W,W",
        "How much each feature counts; by default all alike"},
       {"landmarks", &own.landmarks_file, "FILE",
        "Lines of a vertex, and the template's vertex or the x, y and z that it goes to"},
       {"mask", &own.mask_file, "FILE", "The vertices whose features count, in any file that --region takes"},
       {"to_surface", &own.surface_file, "SURFACE",
        "The template's own surface, whose shape keeps the match from slipping"}});
  return table;
}

namespace detail {

struct RegisterRequest : RegisterOptions {
  /// Read only while the job starts.
  MeshView sphere;
  /// Adds the vertex array "sphere" to the report: unit vectors, before the rotation and the features' pull.
  bool keeps_first_map = false;
  /// Whether the template's features are all negated if they fit better so. The figure "sign" then tells.
  bool finds_sign = false;
};

Solution solve_file(const FileTask& task, const RegisterFileOptions& options);

}  // namespace detail

inline namespace FLO_LINKAGE {

/// Maps the closed genus-0 surface V, F onto a template's sphere, so that its features match the template's
/// and its landmarks meet. The surface may be in any pose, and no triangle flips. It stops short if the
/// features do not match. docs/register.md has the report's figures.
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

#ifndef FLO_LINKED
#include "flo/detail/register/job.hpp"
#endif
