#pragma once

#include <memory>
#include <utility>

#include "flo/detail/operators/stages.hpp"

namespace flo {
inline namespace FLO_LINKAGE {

/// The stages of flo/host/stages.inl for one mesh, which is set up only once. Its arrays may be in a GPU's
/// memory. "auto" means where they are, since a stage does not pay for starting CUDA.
class MeshStages : detail::Stages {
 public:
  template <class JobOptions = StageOptions>  // so that only programs that use it compile the stages
  explicit MeshStages(const MeshView& mesh, const StageOptions& options = {})
      : BasicStages(detail::with_engine<JobOptions>(
            mesh, placed(mesh, options), [](std::unique_ptr<detail::Engine> engine) { return engine; })) {}

  using BasicStages::areas;
  using BasicStages::cotangent_laplacian;
  using BasicStages::dirac_energy;
  using BasicStages::dirac_operator;
  using BasicStages::masses;
  using BasicStages::mean_curvature;
  using BasicStages::normals;
  using BasicStages::positions;
  using BasicStages::project;
  using BasicStages::report;
  using BasicStages::rotations;

 private:
  static StageOptions placed(const MeshView& mesh, StageOptions options) {
    if (options.device == "auto" && detail::resident_device(mesh) < 0) options.device = "host";
    return options;
  }
};

}  // namespace FLO_LINKAGE
}  // namespace flo
