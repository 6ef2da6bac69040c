#pragma once

#include <memory>
#include <utility>

#include "flo/detail/engine/run.hpp"

namespace flo {
inline namespace FLO_LINKAGE {

/// What Flow and Minimization offer. It copies the mesh to its device, where it stays between steps.
template <class JobOptions>
class Stepped {
 public:
  template <class DerivedV, class DerivedF>
  Stepped(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F, JobOptions options = {})
      : Stepped(detail::BorrowedMesh(V, F).view(), std::move(options)) {}

  /// The arrays may be in a GPU's memory; "auto" then means that GPU.
  explicit Stepped(const MeshView& mesh, JobOptions options = {})
      : options_(std::move(options)),
        engine_(detail::with_engine(mesh, options_,
                                    [](std::unique_ptr<detail::Engine> engine) { return engine; })) {}

  /// Takes one step and calls `progress`, unless the job has ended. Returns whether it is still running.
  bool step() { return detail::step_and_tell(*engine_, options_); }

  [[nodiscard]] const Report& report() const { return engine_->report(); }
  [[nodiscard]] Positions positions() const { return detail::positions_of(*engine_); }
  /// Empty while they are the input's.
  [[nodiscard]] Triangles triangles() const { return detail::triangles_of(*engine_); }
  /// Into an n x 3 array in the host's memory or in that of the job's GPU.
  void write_positions(const View<double>& positions) const { engine_->write_positions(positions); }

 private:
  JobOptions options_;
  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace FLO_LINKAGE
}  // namespace flo
