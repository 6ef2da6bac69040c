#pragma once

// The flattening of one component. Each step ends with a valid map.

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/engine/part_job.hpp"
#include "flo/detail/flatten/first_map.hpp"
#include "flo/detail/flatten/outline.hpp"
#include "flo/detail/flatten/unrolling.hpp"
#include "flo/detail/map/descent.hpp"
#include "flo/detail/map/figures.hpp"
#include "flo/detail/map/topology.hpp"
#include "flo/flatten.hpp"

namespace flo::detail::flattening {

template <class Backend>
void require_disc(Backend& backend, const LoadedMesh& mesh, const Surface& surface,
                  const Index* callers_vertices) {
  const bool is_manifold = surface.topology.defective_vertices == 0;
  const auto loops = static_cast<std::int64_t>(is_manifold ? boundary_loops(backend, surface).size() : 0);
  if (loops > 0 && surface.euler_characteristic() + loops == 2) return;
  const HostMesh own{downloaded(backend, surface.rest), downloaded(backend, surface.connectivity.faces)};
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

/// The part of a map on which a texel covers a long way of the surface.
struct Starvation {
  double share;
  /// The longest way, in those of an even map, and a vertex beside it.
  double worst;
  Index vertex;

  FLO_HD friend Starvation operator+(const Starvation& a, const Starvation& b) {
    const bool is_first = a.worst > b.worst || (a.worst == b.worst && a.vertex < b.vertex);
    return {a.share + b.share, is_first ? a.worst : b.worst, is_first ? a.vertex : b.vertex};
  }
};

/// A texel may be this many times as long as in an even map, on all but this share of the surface.
inline constexpr int longest_texel = 3;
inline constexpr double most_starved = 0.05;

template <class Backend>
Starvation starvation_of(Backend& backend, const maps::Sheet sheet, const Vec3* x, double area) {
  const double growth = area / (4 * pi);
  return sum<Starvation>(backend, sheet.face_count, [=] FLO_KERNEL(Index f) {
    const maps::Patch patch(x, sheet.rings.faces[f]);
    const maps::Goal goal = sheet.goals[f];
    const double k = greater(dirichlet_energy(goal.weights, squared_lengths(patch.edges)) / patch.det, 1.0);
    const double length =
        std::sqrt((k + std::sqrt(k * k - 1)) * growth * std::exp(double{goal.log_size}) / patch.det);
    return Starvation{length > longest_texel ? goal.importance : 0, length, sheet.rings.faces[f][0]};
  });
}

template <class Backend>
class PartFlatten final : public PartJob {
 public:
  struct Shared {
    double area;
    bool is_for_texture;
    const Index* callers_vertices;

    Shared(Backend& backend, const LoadedMesh& mesh, const PartOptions& options)
        : area(options.area.value_or(options.uv ? 1 : 0)),
          is_for_texture(options.uv),
          callers_vertices(options.callers_vertices) {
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
    if (progress_.reason.empty() && shared_.is_for_texture) check_texels();
    progress_.conclude();
  }

  void store(Vec3* positions) override {
    if (area_ > 0)
      store_flat(backend_, surface_, map_.data(), surface_.frame.scale * std::sqrt(4 * pi / area_),
                 positions);
  }

 private:
  static constexpr int most_steps = 200;
  /// A conformal map has any size, and nearly any boundary. This much care for areas chooses among them.
  static constexpr double least_price = 0.002;

  [[nodiscard]] maps::Sheet sheet() const {
    return {surface_.vertex_count, surface_.face_count, surface_.rings(), goals_.data(), false};
  }

  [[nodiscard]] HostMesh on_host() const {
    return {downloaded(backend_, surface_.rest), downloaded(backend_, surface_.connectivity.faces)};
  }
  [[nodiscard]] bool overlaps() const {
    return outline_.crosses_itself(points_of(backend_, boundary_, map_.data()));
  }

  void start() {
    const HostMesh mesh = on_host();
    outline_ = Outline(boundary_loops(backend_, surface_), mesh.positions);
    boundary_ = uploaded(backend_, outline_.vertices());
    if (is_sheet_of_slivers(mesh, outline_.vertices())) {
      map_ = uploaded(backend_, unrolled(mesh, outline_.vertices()));
      turn_to_true_shapes();
      if (count_flawed(backend_, sheet(), map_.data(), 0) == 0) return;
    }
    start_in_circle(mesh);
  }

  void start_in_circle(const HostMesh& mesh) {
    const Array<SolveTally> tally = zeros<SolveTally>(backend_, 1);
    is_unfolded_ = false;
    goals_ = maps::goals_of(backend_, surface_, maps::usual_fattening);
    Array<Vec3> map = first_map(backend_, mesh, boundary_loops(backend_, surface_), sheet(),
                                maps::Prices{}.floor, tally.data());
    enlarge(backend_, surface_.vertex_count, map.data());
    map_ = std::move(map);
    progress_.iterations.positions += fetch(backend_, tally.data()).iterations;
  }

  void turn_to_true_shapes() {
    is_unfolded_ = true;
    goals_ = maps::goals_of(backend_, surface_, least_fattening);
  }

  /// Few maps overlap, so only those pay for the barrier. It needs a start that does not.
  bool start_again_with_barrier() {
    if (barrier_ || !overlaps()) return false;
    barrier_ = [this](const Vec3* x) {
      return on_vertices(backend_, outline_.pushes(points_of(backend_, boundary_, x)), boundary_,
                         surface_.vertex_count);
    };
    start_in_circle(on_host());
    return true;
  }

  void check_texels() {
    const Starvation found = starvation_of(backend_, sheet(), map_.data(), area_);
    if (found.share <= most_starved) return;
    const Index vertex =
        shared_.callers_vertices[fetch(backend_, surface_.source_vertices.data() + found.vertex)];
    progress_.reason = "texels are over " + std::to_string(longest_texel) +
                       " times as long as elsewhere on " + std::to_string(std::lround(100 * found.share)) +
                       "% of the surface; cut it from its boundary to vertex " + std::to_string(vertex) +
                       (shared_.area < 1 ? ", or raise --area" : "");
  }

  /// Relaxing knows nothing of the barrier.
  void relax(const maps::Problem& problem, double usual) {
    const std::size_t bytes = map_.size() * sizeof(Vec3);
    const Array<Vec3> before(backend_, barrier_ ? map_.size() : 0);
    if (barrier_) backend_.copy(before.data(), map_.data(), bytes);
    maps::relax_worst(backend_, problem.sheet, problem.prices, usual, map_.data());
    if (barrier_ && overlaps()) backend_.copy(map_.data(), before.data(), bytes);
  }

  /// First the map unfolds, with slivers fattened and areas a little dearer, which keeps the descent well
  /// behaved. Then it turns to the true shapes and prices. Returns whether more would help.
  bool improve() {
    const double price = greater(shared_.area, least_price);
    // The nearer the map should be to conformal, the more the cost is the distortion itself, not its square.
    const maps::Prices own{price, greater(1 - 4 * price, 0.0)};
    const maps::Problem problem{
        sheet(), is_unfolded_ ? own : maps::Prices{greater(price, 0.01)}, {}, barrier_ ? &barrier_ : nullptr};
    const double before = maps::value_of(backend_, problem, map_.data());
    relax(problem, before);
    // Against the barrier a descent gains slowly for a while, and then slides on.
    const double least_gain = (is_unfolded_ ? 0.005 : 0.05) * (barrier_ ? 0.1 : 1);
    const maps::Descended outcome = maps::descend(backend_, problem, {least_gain, 40}, map_.data());
    progress_.named_iterations["descent"] += outcome.iterations;
    const double after = barrier_ ? maps::value_of(backend_, problem, map_.data()) : outcome.value;
    const bool has_gained = before - after > maps::least_gain_of_round * after + 1e-7;
    if (has_gained && (is_unfolded_ || !outcome.has_converged)) return true;
    if (is_unfolded_) return start_again_with_barrier();
    turn_to_true_shapes();
    return true;
  }

  Backend& backend_;
  const Surface& surface_;
  const Shared& shared_;
  Array<maps::Goal> goals_;
  Array<Vec3> map_;
  Outline outline_;
  Array<Index> boundary_;
  maps::Barrier barrier_;
  double area_ = 0;
  bool is_unfolded_ = false;
  Progress progress_;
};

}  // namespace flo::detail::flattening
