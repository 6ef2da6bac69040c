#pragma once

// The flattening of one component. Each step ends with a valid map.

#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/engine/part_job.hpp"
#include "flo/detail/flatten/first_map.hpp"
#include "flo/detail/flatten/outline.hpp"
#include "flo/detail/flatten/packing.hpp"
#include "flo/detail/map/descent.hpp"
#include "flo/detail/map/figures.hpp"
#include "flo/detail/map/topology.hpp"
#include "flo/flatten.hpp"

namespace flo::detail::flattening {

/// Returns its boundary.
template <class Backend>
std::vector<Loop> require_disc(Backend& backend, const LoadedMesh& mesh, const Surface& surface,
                               const Index* callers_vertices) {
  const bool is_manifold = surface.topology.defective_vertices == 0;
  std::vector<Loop> loops = is_manifold ? boundary_loops(backend, surface) : std::vector<Loop>();
  if (!loops.empty() && surface.euler_characteristic() + static_cast<Index>(loops.size()) == 2) return loops;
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
  /// The job fills this.
  ChartLabels* charts;
};

template <class Backend>
void store_flat(Backend& backend, const Surface& surface, const Vec3* x, double scale, Vec3* positions) {
  const Index* source = surface.source_vertices.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    positions[source[i]] = {scale * x[i].x, scale * x[i].y, 0};
  });
}

/// Scales a map without flips to the size that costs least.
template <class Backend>
void fit_size(Backend& backend, const maps::Sheet sheet, Vec3* x) {
  const double scale = std::exp(-0.5 * sum<double>(backend, sheet.face_count, [=] FLO_KERNEL(Index f) {
    const double det = maps::Patch(x, sheet.rings.faces[f]).det;
    return det > 0 ? sheet.goals[f].importance * (std::log(det) - sheet.goals[f].log_size) : 0;
  }));
  backend.for_each(sheet.vertex_count, [=] FLO_KERNEL(Index i) {
    x[i] = {scale * x[i].x, scale * x[i].y, 1};
  });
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
    std::map<const Surface*, std::vector<Loop>> loops;

    Shared(Backend& backend, const LoadedMesh& mesh, const PartOptions& options)
        : area(options.area.value_or(options.uv ? 1 : 0)),
          is_for_texture(options.uv),
          callers_vertices(options.callers_vertices) {
      ChartLabels& charts = *options.charts;
      charts.of_vertex.assign(mesh.positions.size(), none);
      for (const Surface& surface : mesh.surfaces) {
        const std::vector<Index> sources = downloaded(backend, surface.source_vertices);
        for (const Index vertex : sources) charts.of_vertex[vertex] = charts.count;
        ++charts.count;
        if (!surface.has_area) continue;
        loops[&surface] = require_disc(backend, mesh, surface, options.callers_vertices);
        for (const Loop& loop : loops[&surface]) {
          for (std::size_t k = 0; k < loop.size(); ++k)
            charts.boundary.emplace_back(sources[loop.vertices[k]], sources[loop.vertices[loop.after(k)]]);
        }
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

  [[nodiscard]] maps::Sheet sheet() const {
    return {surface_.vertex_count, surface_.face_count, surface_.rings(), goals_.data(), false};
  }

  [[nodiscard]] bool overlaps() const {
    return outline_.crosses_itself(points_of(backend_, boundary_, map_.data()));
  }

  template <class Make>
  void start_from(const Make& make) {
    const Array<SolveTally> tally = zeros<SolveTally>(backend_, 1);
    map_ = make(Disc(backend_, surface_, shared_.loops.at(&surface_)), tally.data());
    fit_size(backend_, sheet(), map_.data());
    progress_.iterations.positions += fetch(backend_, tally.data()).iterations;
  }

  void start() {
    outline_ = Outline(shared_.loops.at(&surface_));
    boundary_ = uploaded(backend_, outline_.vertices());
    turn_to_true_shapes();
    start_from([&](const Disc& disc, SolveTally* tally) { return conformal_map(backend_, disc, tally); });
    const maps::Prices prices{maps::least_area_price};
    if (count_flawed(backend_, sheet(), map_.data(), prices.floor) == 0) return;
    constexpr double only_flaws = 1e6;
    maps::relax_worst(backend_, sheet(), prices, only_flaws, map_.data());
    if (count_flawed(backend_, sheet(), map_.data(), prices.floor) > 0) start_in_circle();
  }

  void start_in_circle() {
    is_unfolded_ = false;
    goals_ = maps::goals_of(backend_, surface_, maps::usual_fattening);
    start_from([&](const Disc& disc, SolveTally* tally) {
      return map_in_circle(backend_, disc, sheet(), maps::Prices{}.floor, tally);
    });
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
    start_in_circle();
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

  /// A map in a circle first unfolds, with slivers fattened and areas a little dearer, which keeps the
  /// descent well behaved. Then it turns to the true shapes and prices. Returns whether more would help.
  bool improve() {
    const double price = greater(shared_.area, maps::least_area_price);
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
    // A conformal start that gains little was near the minimum already.
    const bool was_near = progress_.steps == 0 && is_unfolded_ && outcome.has_converged;
    const bool has_gained = before - after > (was_near ? 5 : 1) * maps::least_gain_of_round * after + 1e-7;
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
