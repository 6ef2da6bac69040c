#pragma once

// The flattening of one component. Each step ends with a valid map.

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>

#include "flo/detail/engine/part_job.hpp"
#include "flo/detail/flatten/first_map.hpp"
#include "flo/detail/map/descent.hpp"
#include "flo/detail/map/figures.hpp"
#include "flo/detail/map/topology.hpp"
#include "flo/flatten.hpp"

namespace flo::detail::flattening {

template <class Backend>
void require_disc(Backend& backend, const LoadedMesh& mesh, const Surface& surface,
                  const Index* callers_vertices) {
  HostMesh own{downloaded(backend, surface.rest), downloaded(backend, surface.connectivity.faces)};
  const bool is_manifold = surface.topology.defective_vertices == 0;
  const auto loops = static_cast<std::int64_t>(is_manifold ? boundary_loops(own).size() : 0);
  if (loops > 0 && surface.euler_characteristic() + loops == 2) return;
  const Index vertex = callers_vertices[fetch(backend, surface.source_vertices.data())];
  throw InputError(
      "flatten needs surfaces of genus 0 that have a boundary, but " +
      (mesh.surfaces.size() > 1 ? "the component with vertex " + std::to_string(vertex) : "the mesh") +
      " has " + topology_text(inspect_mesh(own.view())) +
      (is_manifold ? "; cut it open first" : "; --uv cuts it where it is not manifold"));
}

struct PartOptions : FlattenOptions {
  /// For messages: the caller's number of each vertex.
  const Index* callers_vertices;
};

template <class Backend>
void store_flat(Backend& backend, const Surface& surface, const Vec3* x, double scale, Vec3* positions) {
  const Index* source = surface.source_vertices.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    positions[source[i]] = {scale * x[i].x, scale * x[i].y, 0};
  });
}

/// Scales a map to about the area of its goals.
template <class Backend>
void enlarge(Backend& backend, Index count, Vec3* x) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) { x[i] = {4 * x[i].x, 4 * x[i].y, 1}; });
}

template <class Backend>
class PartFlatten final : public PartJob {
 public:
  struct Shared {
    double area;

    Shared(Backend& backend, const LoadedMesh& mesh, const PartOptions& options) : area(options.area) {
      for (const Surface& surface : mesh.surfaces) {
        if (surface.has_area) require_disc(backend, mesh, surface, options.callers_vertices);
      }
      backend.clear(mesh.positions.data(), mesh.positions.size() * sizeof(Vec3));
    }
  };

  PartFlatten(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend), surface_(surface), shared_(shared) {
    progress_.energy = progress_.energy_before =
        start_at_rest(backend, surface, Shape(backend, surface.vertex_count));
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  void step() override {
    if (map_.empty()) start();
    const Index flawed = count_flawed(backend_, sheet(), map_.data(), 0);
    const bool goes_on = flawed == 0 && improve();
    area_ = maps::count_map(backend_, surface_, map_.data(), progress_);
    if (goes_on && progress_.steps < most_steps) return;
    if (flawed > 0)
      progress_.reason = "no map was found without flips; the last has " + std::to_string(flawed);
    if (goes_on)
      progress_.reason = "the distortion was still falling after " + std::to_string(most_steps) + " steps";
    progress_.conclude();
  }

  void store(Vec3* positions) override {
    if (area_ > 0)
      store_flat(backend_, surface_, map_.data(), surface_.frame.scale * std::sqrt(4 * pi / area_),
                 positions);
  }

 private:
  static constexpr int most_steps = 100;
  /// A conformal map has any size, and nearly any boundary. This much care for areas chooses among them.
  static constexpr double least_price = 0.002;

  [[nodiscard]] maps::Sheet sheet() const {
    return {surface_.vertex_count, surface_.face_count, surface_.rings(), goals_.data(), false};
  }

  void start() {
    const Array<SolveTally> tally = zeros<SolveTally>(backend_, 1);
    goals_ = maps::goals_of(backend_, surface_, maps::usual_fattening);
    Array<Vec3> map = first_map(backend_, surface_, sheet(), maps::Prices{}.floor, tally.data());
    enlarge(backend_, surface_.vertex_count, map.data());
    map_ = std::move(map);
    progress_.iterations.positions = fetch(backend_, tally.data()).iterations;
  }

  /// First the map unfolds, with slivers fattened and areas a little dearer, which keeps the descent well
  /// behaved. Then it turns to the true shapes and prices. Returns whether more would help.
  bool improve() {
    const double price = greater(shared_.area, least_price);
    // The nearer the map should be to conformal, the more the cost is the distortion itself, not its square.
    const maps::Prices own{price, greater(1 - 4 * price, 0.0)};
    const maps::Problem problem{sheet(), is_unfolded_ ? own : maps::Prices{greater(price, 0.01)}};
    const double before = maps::value_of(backend_, problem, map_.data());
    maps::relax_worst(backend_, problem.sheet, problem.prices, before, map_.data());
    const maps::Descended outcome =
        maps::descend(backend_, problem, {is_unfolded_ ? 0.005 : 0.05, 40}, map_.data());
    progress_.named_iterations["descent"] += outcome.iterations;
    const bool has_gained = before - outcome.value > maps::least_gain_of_round * outcome.value + 1e-7;
    if (has_gained && (is_unfolded_ || !outcome.has_converged)) return true;
    if (std::exchange(is_unfolded_, true)) return false;
    goals_ = maps::goals_of(backend_, surface_, {1e-6, 1e-3});
    return true;
  }

  Backend& backend_;
  const Surface& surface_;
  const Shared& shared_;
  Array<maps::Goal> goals_;
  Array<Vec3> map_;
  double area_ = 0;
  bool is_unfolded_ = false;
  Progress progress_;
};

}  // namespace flo::detail::flattening
