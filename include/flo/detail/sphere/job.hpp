#pragma once

// The conformal map to the sphere as a job. Each step ends with a valid map.

#include <cmath>
#include <memory>
#include <string>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/sphere/mapper.hpp"
#include "flo/detail/sphere/topology.hpp"
#include "flo/detail/surface/soundness.hpp"
#include "flo/sphere_options.hpp"

namespace flo::detail {

/// Replaces each position by its direction from the centre, which is all that an unreferenced vertex gets.
template <class Backend>
void project_to_sphere(Backend& backend, Frame frame, const Array<Vec3>& positions) {
  Vec3* x = positions.data();
  backend.for_each(static_cast<Index>(positions.size()), [=] FLO_KERNEL(Index i) {
    const Vec3 direction = normalized(frame.from_caller(x[i]));
    x[i] = std::fabs(norm(direction) - 1) < 1e-12 ? direction : Vec3{0, 0, 1};
  });
}

template <class Backend>
void store_directions(Backend& backend, const Surface& surface, const Vec3* x, double sign, Vec3* positions) {
  const Index* source = surface.source_vertices.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) { positions[source[i]] = sign * x[i]; });
}

template <class Backend>
class PartSphere {
 public:
  struct Shared {
    double area_floor;

    Shared(Backend& backend, const LoadedMesh& mesh, const SphereOptions& options)
        : area_floor(options.area_floor) {
      require_sphere(backend, mesh);
      project_to_sphere(backend, mesh.surfaces.front().frame, mesh.positions);
    }
  };

  PartSphere(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend), surface_(surface), shared_(shared) {
    progress_.energy = progress_.energy_before =
        start_at_rest(backend, surface, Shape(backend, surface.vertex_count));
  }

  [[nodiscard]] const Progress& progress() const { return progress_; }

  void step() {
    if (!mapper_) start();
    const bool goes_on = mapper_->improve();
    progress_.count_step(figures_of(mapper_->map()));
    if (!goes_on) conclude();
  }

  void store(Vec3* positions) {
    if (mapper_) store_directions(backend_, surface_, mapper_->map(), mapper_->sign(), positions);
  }

 private:
  void start() {
    mapper_ = std::make_unique<spherical::Mapper<Backend>>(backend_, surface_, shared_.area_floor);
    progress_.solves = mapper_->solves();
    progress_.iterations.positions = progress_.solves.iterations;
  }

  ShapeFigures figures_of(const Vec3* x) {
    const Shape shape(backend_, surface_.vertex_count);
    backend_.copy(shape.positions.data(), x, shape.positions.size() * sizeof(Vec3));
    return assess(backend_, surface_, shape);
  }

  void conclude() {
    const spherical::Coverage coverage = mapper_->check();
    if (!coverage.is_sound()) {
      progress_.reason = "a limb is too long for double precision, which flips or collapses " +
                         std::to_string(coverage.flawed) + " of its triangles";
    } else if (!mapper_->is_centred()) {
      progress_.reason = "the map is one to one, but cannot be centred without collapsing a triangle";
    }
    progress_.status = progress_.reason.empty() ? Status::converged : Status::stalled;
  }

  Backend& backend_;
  const Surface& surface_;
  const Shared& shared_;
  std::unique_ptr<spherical::Mapper<Backend>> mapper_;
  Progress progress_;
};

template <>
struct Job<SphereOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const SphereOptions& options) {
    if (!(options.area_floor >= 1e-20 && options.area_floor <= 1e-8)) {
      throw OptionError("the area floor must be between 1e-20 and 1e-8");
    }
    return std::make_unique<PartsEngine<Backend, PartSphere<Backend>>>(placement, mesh, options);
  }
};

}  // namespace flo::detail
