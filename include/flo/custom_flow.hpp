#pragma once

#include <memory>
#include <utility>

#include "flo/detail/engine/check_values.hpp"
#include "flo/detail/engine/run.hpp"
#include "flo/types/stage_options.hpp"

#ifndef FLO_LINKED
#include "flo/detail/custom_flow/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// A conformal flow by the caller's own rule: read the shape, choose rho, take a step. The mesh and its
/// solver stay on the device in between. Everything is in the caller's order, units and frame, and means
/// what it does in flo/host/stages.inl. Throws InputError, OptionError or DeviceError.
class CustomFlow {
 public:
  /// V is n x 3 and F is m x 3.
  template <class DerivedV, class DerivedF>
  CustomFlow(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
             StageOptions options = {})
      : CustomFlow(detail::BorrowedMesh(V, F).view(), std::move(options)) {}

  /// The arrays may be in a GPU's memory; "auto" then means that GPU.
  template <class Request = detail::CustomRequest>  // compiled only where used
  explicit CustomFlow(const MeshView& mesh, StageOptions options = {})
      : options_(std::move(options)),
        rho_(mesh.positions.rows),
        masses_(Eigen::VectorXd::Zero(rho_.size())),
        normals_(Positions::Zero(rho_.size(), 3)),
        curvature_(Eigen::VectorXd::Zero(rho_.size())),
        engine_(detail::with_engine(
            mesh, Request{options_, rho_.data(), masses_.data(), normals_.data(), curvature_.data()},
            [](std::unique_ptr<detail::Engine> engine) { return engine; })) {}

  /// Projects rho, which has n values in 1 / length, adds it to the mean curvature, and calls `progress`.
  /// Returns whether the flow is still running: a component stalls, with its last sound shape, at a rho that
  /// would tear the mesh or defeat the solver. Nothing else checks that the step was a good one.
  bool step(const Eigen::VectorXd& rho) {
    detail::check_values(rho, "rho", rho_.size());
    rho_ = rho;
    return detail::step_and_tell(*engine_, options_);
  }

  [[nodiscard]] Positions positions() const { return detail::positions_of(*engine_); }
  /// Into an n x 3 array in the host's memory or in that of the flow's GPU.
  void write_positions(const View<double>& positions) const { engine_->write_positions(positions); }
  [[nodiscard]] const Eigen::VectorXd& masses() const { return masses_; }
  [[nodiscard]] const Positions& normals() const { return normals_; }
  [[nodiscard]] const Eigen::VectorXd& mean_curvature() const { return curvature_; }
  [[nodiscard]] const Report& report() const { return engine_->report(); }

 private:
  StageOptions options_;
  /// The engine points into these four, so they are never resized.
  Eigen::VectorXd rho_;
  Eigen::VectorXd masses_;
  Positions normals_;
  Eigen::VectorXd curvature_;
  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace FLO_LINKAGE
}  // namespace flo
