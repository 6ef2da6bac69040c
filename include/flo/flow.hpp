#pragma once

#include <memory>
#include <utility>

#include "flo/detail/engine/run.hpp"
#include "flo/options.hpp"
#include "flo/result.hpp"

#ifdef FLO_LINKED
#include "flo/detail/flow/from_file.hpp"
#else
#include "flo/detail/flow/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// Conformal Willmore flow (Crane, Pinkall and Schroeder 2013): lowers the bending energy while keeping
/// angles. V is n x 3 and F is m x 3. Each component keeps its centre and area, unless it has held vertices.
/// Throws InputError, OptionError or DeviceError. A flow that stalls is no error: see `Report::status`.
template <class DerivedV, class DerivedF>
Result flow(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
            const FlowOptions& options = {}) {
  return detail::run(detail::BorrowedMesh(V, F).view(), options);
}

/// The same flow, a step at a time. It copies the mesh to its device, where it stays between steps.
class Flow {
 public:
  template <class DerivedV, class DerivedF>
  Flow(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F, FlowOptions options = {})
      : Flow(detail::BorrowedMesh(V, F).view(), std::move(options)) {}

  /// The arrays may be in a GPU's memory; "auto" then means that GPU.
  template <class JobOptions = FlowOptions>  // so that only programs that use it compile the flow
  explicit Flow(const MeshView& mesh, FlowOptions options = {})
      : options_(std::move(options)),
        engine_(detail::with_engine<JobOptions>(
            mesh, options_, [](std::unique_ptr<detail::Engine> engine) { return engine; })) {}

  /// Takes one step and calls `progress`, unless the flow has ended. Returns whether it is still running.
  bool step() { return detail::step_and_tell(*engine_, options_); }

  [[nodiscard]] const Report& report() const { return engine_->report(); }
  [[nodiscard]] Positions positions() const { return detail::positions_of(*engine_); }
  /// Into an n x 3 array in the host's memory or in that of the flow's GPU.
  void write_positions(const View<double>& positions) const { engine_->write_positions(positions); }

 private:
  FlowOptions options_;
  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace FLO_LINKAGE
}  // namespace flo
