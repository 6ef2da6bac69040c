#pragma once

// A flow whose rho comes from the caller before each step.

#include <memory>
#include <vector>

#include "flo/detail/engine/caller_order.hpp"
#include "flo/detail/spinor/bending.hpp"
#include "flo/detail/surface/holding.hpp"
#include "flo/stage_options.hpp"

namespace flo::detail {

template <class Backend>
class PartCustomFlow {
 public:
  struct Shared {
    CustomRequest request;
    HeldMarks held;

    Shared(Backend& backend, const LoadedMesh& mesh, const CustomRequest& given)
        : request(given), held(mark_held(backend, given.held, static_cast<Index>(mesh.positions.size()))) {}
  };

  PartCustomFlow(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend),
        request_(shared.request),
        order_(backend, surface.source_vertices),
        bending_(backend, surface, held_on(backend, surface, shared.held).marks),
        rho_(backend, surface.vertex_count) {
    progress_.energy = progress_.energy_before = bending_.readings().totals.energy;
    publish();
  }

  [[nodiscard]] const Progress& progress() const { return progress_; }

  void step() {
    const std::vector<double> rho = order_.gathered_rho(request_.rho, bending_.surface().frame.scale);
    backend_.copy(rho_.data(), rho.data(), rho.size() * sizeof(double));
    bending_.project_for(bending_.shape(), rho_.data());
    bending_.try_step(rho_.data(), 1, request_.shift);
    const Readings trial = bending_.readings();
    if (bending_.is_sound(trial) && trial.rotations.unfinished == 0) {
      bending_.accept(trial, progress_);
      publish();
    } else {
      progress_.status = Status::stalled;
      progress_.reason =
          "the step would tear the mesh or defeat the solver; use a smaller rho, a larger shift or a finer "
          "mesh";
    }
  }

  void store(Vec3* positions) { bending_.store(positions); }

 private:
  void publish() {
    export_figures(backend_, bending_.shape(), bending_.surface().frame, order_,
                   {request_.masses, request_.normals, request_.curvature});
  }

  Backend& backend_;
  const CustomRequest& request_;
  CallerOrder order_;
  Bending<Backend> bending_;
  Array<double> rho_;
  Progress progress_;
};

template <>
struct Job<CustomRequest> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const CustomRequest& request) {
    check_shift(request.shift);
    return std::make_unique<PartsEngine<Backend, PartCustomFlow<Backend>>>(placement, mesh, request);
  }
};

}  // namespace flo::detail
