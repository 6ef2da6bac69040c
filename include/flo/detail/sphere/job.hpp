#pragma once

// The conformal map to the sphere as a job. Each step ends with a valid map.

#include <cmath>
#include <memory>
#include <string>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/map/balance.hpp"
#include "flo/detail/map/directions.hpp"
#include "flo/detail/map/figures.hpp"
#include "flo/detail/map/topology.hpp"
#include "flo/detail/surface/soundness.hpp"
#include "flo/sphere.hpp"

namespace flo::detail {

/// The share of the area that lies in long, thin faces, as most of a CAD model's does.
template <class Backend>
double share_of_needles(Backend& backend, const Surface& surface) {
  const RestFace* rest = surface.rest_faces.data();
  return sum<double>(backend, surface.face_count, [=] FLO_KERNEL(Index f) {
    const Triple<double>& weights = rest[f].half_cotangents;
    return weights[0] + weights[1] + weights[2] > 6 ? rest[f].area / (4 * pi) : 0;
  });
}

template <class Backend>
class PartSphere final : public PartJob {
 public:
  struct Shared {
    double area_floor;
    double area;

    Shared(Backend& backend, const LoadedMesh& mesh, const SphereOptions& options)
        : area_floor(options.area_floor), area(options.area) {
      require_sphere(backend, mesh);
      project_to_sphere(backend, mesh.surfaces.front().frame, mesh.positions);
    }
  };

  PartSphere(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend), surface_(surface), shared_(shared) {
    progress_.energy = progress_.energy_before =
        start_at_rest(backend, surface, Shape(backend, surface.vertex_count));
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  void step() override {
    if (shared_.area > 0) return balance();
    if (!mapper_) start();
    const bool goes_on = mapper_->improve();
    maps::count_map(backend_, surface_, mapper_->map(), progress_);
    if (!goes_on) conclude();
  }

  void store(Vec3* positions) override {
    if (mapper_) store_directions(backend_, surface_, mapper_->map(), mapper_->sign(), positions);
    if (balancer_)
      store_directions(backend_, surface_, balancer_->map(), spherical::sign_of(surface_), positions);
  }

 private:
  void start() {
    mapper_ = std::make_unique<spherical::Mapper<Backend>>(backend_, surface_, shared_.area_floor);
    progress_.solves = mapper_->solves();
    progress_.iterations.positions = progress_.solves.iterations;
    if (share_of_needles(backend_, surface_) > 0.1) start_by_descent();
  }

  /// Needles tie their ends together, so sweeps that move one vertex at a time get nowhere.
  void start_by_descent() {
    spherical::Balancer<Backend> balancer(backend_, surface_, prices(maps::least_area_price));
    while (balancer.improve()) {
    }
    progress_.named_iterations["descent"] = balancer.descent().iterations();
    if (spherical::fault_of(backend_, surface_, balancer.map()).empty()) mapper_->consider(balancer.map());
  }

  [[nodiscard]] maps::Prices prices(double area) const {
    return {area, 0, greater(2 * shared_.area_floor, maps::Prices{}.floor)};
  }

  void balance() {
    if (!balancer_)
      balancer_ = std::make_unique<spherical::Balancer<Backend>>(backend_, surface_, prices(shared_.area));
    const bool goes_on = balancer_->improve();
    progress_.iterations.positions = balancer_->solve_iterations();
    progress_.named_iterations["descent"] = balancer_->descent().iterations();
    maps::count_map(backend_, surface_, balancer_->map(), progress_);
    if (goes_on) return;
    progress_.reason = spherical::fault_of(backend_, surface_, balancer_->map());
    if (progress_.reason.empty() && balancer_->is_exhausted()) progress_.reason = spherical::still_improving;
    progress_.conclude();
  }

  void conclude() {
    const spherical::Coverage coverage = mapper_->check();
    if (!coverage.is_sound()) {
      progress_.reason = "a limb is too long for double precision, which flips or collapses " +
                         std::to_string(coverage.flawed) + " of its triangles";
    } else if (!mapper_->is_centred()) {
      progress_.reason = "the map is one to one, but cannot be centred without collapsing a triangle";
    } else if (mapper_->is_exhausted()) {
      progress_.reason = spherical::still_improving;
    }
    progress_.conclude();
  }

  Backend& backend_;
  const Surface& surface_;
  const Shared& shared_;
  std::unique_ptr<spherical::Mapper<Backend>> mapper_;
  std::unique_ptr<spherical::Balancer<Backend>> balancer_;
  Progress progress_;
};

template <>
struct Job<SphereOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const SphereOptions& options) {
    return start_parts<Backend, PartSphere<Backend>>(placement, mesh, options);
  }
};

}  // namespace flo::detail
