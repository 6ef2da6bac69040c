#pragma once

// A flow whose rho comes from the caller before each step.

#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "flo/detail/engine/caller_order.hpp"
#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/spinor/spin_step.hpp"
#include "flo/detail/surface/holding.hpp"
#include "flo/types/stage_options.hpp"

namespace flo::detail {

template <class Backend>
class PartCustomFlow final : public PartJob {
 public:
  struct Shared {
    CustomRequest request;
    HeldMarks held;
    Copies copies;

    Shared(Backend& backend, const LoadedMesh& mesh, const CustomRequest& given)
        : request(given), held(mark_held(backend, given.held, mesh)), copies(backend, mesh.leaders) {}
  };

  PartCustomFlow(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend),
        surface_(surface),
        request_(shared.request),
        order_(backend, surface.source_vertices, &shared.copies),
        held_(held_on(backend, surface, shared.held).marks),
        step_(backend, surface, held_.data(), Detail::kept),
        shape_(backend, surface.vertex_count),
        rho_(backend, surface.vertex_count) {
    progress_.energy = progress_.energy_before = start_at_rest(backend, surface, shape_);
    publish();
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  void step() override {
    const std::vector<double> rho = order_.gathered_rho(request_.rho, surface_.frame.scale);
    backend_.upload(rho_.data(), rho.data(), rho.size() * sizeof(double));
    step_.project(shape_, rho_.data(), 1, rho_.data());
    step_.attempt(shape_, {rho_.data(), 1, request_.shift});
    const SpinReadings readings = step_.readings();
    if (is_sound(readings.trial, Tears::refused) && readings.rotations.unfinished == 0) {
      std::swap(shape_, step_.trial());
      progress_.count_step(readings.trial);
      progress_.iterations = readings.iterations();
      progress_.solves = readings.solves();
      publish();
    } else {
      progress_.status = Status::stalled;
      progress_.reason =
          "the step would tear the mesh or defeat the solver; use a smaller rho, a larger shift or a finer "
          "mesh";
    }
  }

  void store(Vec3* positions) override {
    if (progress_.steps > 0)
      detail::store(backend_, surface_, shape_.positions.data(), held_.data(), positions);
  }

 private:
  void publish() {
    export_figures(backend_, shape_, surface_.frame, order_,
                   {request_.masses, request_.normals, request_.curvature});
  }

  Backend& backend_;
  const Surface& surface_;
  const CustomRequest& request_;
  CallerOrder order_;
  Array<std::uint8_t> held_;
  SpinStep<Backend> step_;
  Shape shape_;
  Array<double> rho_;
  Progress progress_;
};

template <>
struct Job<CustomRequest> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const CustomRequest& request) {
    return start_parts<Backend, PartCustomFlow<Backend>>(placement, mesh, request);
  }
};

}  // namespace flo::detail
