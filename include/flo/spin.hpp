#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "flo/detail/engine/check_values.hpp"
#include "flo/detail/engine/run.hpp"
#include "flo/run_job.hpp"
#include "flo/types/job_table.hpp"

namespace flo {

struct SpinOptions : Options {
  double scale = 1;
  /// Says that rho belongs to the triangles. Needed only where they are as many as the vertices.
  bool per_triangle = false;
  Held held;
  bool keep_apart = true;
};

inline JobTable table_of(SpinOptions& own) {
  return {"spin",
          "Apply a change of mean curvature",
          {{"scale", &own.scale, "S", "Multiplies rho; 1 is the curvature of a sphere of the mesh's area"},
           keep_apart_option(own.keep_apart)},
          &own.held,
          /*has_frames=*/false,
          /*suits_batches=*/false};
}

/// For a FileJob, which reads rho from a file.
struct SpinFileOptions : SpinOptions {
  std::filesystem::path rho;
  std::optional<std::string> property = {};
  std::optional<Element> per = {};
};

inline JobTable table_of(SpinFileOptions& own) {
  JobTable table = table_of(static_cast<SpinOptions&>(own));
  table.options.insert(
      table.options.begin(),
      {{"rho", &own.rho, "FILE|IMAGE",
        "The change: text with a value per vertex or face, a PLY file, or a grey image"},
       {"property", &own.property, "NAME", "The PLY property to read; by default rho"},
       {"per", &own.per, "vertex|face", "What the values belong to, where either would fit"}});
  return table;
}

namespace detail {

struct SpinRequest : SpinOptions {
  /// In the host's memory, and finite. Read only while the job starts.
  const double* rho;
};

Solution solve_file(const FileTask& task, const SpinFileOptions& options);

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

#ifndef FLO_LINKED
#include "flo/detail/spin/job.hpp"
#endif
