#pragma once

// What the caller asks of a membrane, checked and in the back end's memory.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "flo/detail/surface/holding.hpp"
#include "flo/minimize.hpp"

namespace flo::detail::membrane {

inline constexpr double most_curvature = 1e4;

/// For all components, by the caller's numbers.
struct Demands {
  std::optional<double> volume;
  bool keeps_volume;
  bool clamps;
  double stiffness;
  double area_difference;
  double uniform_curvature;
  /// Empty if it is uniform.
  Array<float> curvature;
  HeldMarks held;
  /// Where each vertex should end, which for most is where it is. Empty without targets.
  Array<Vec3> places;
  /// Valid until a result is stored.
  const Vec3* input;

  template <class Backend>
  Demands(Backend& backend, const LoadedMesh& mesh, const MinimizeOptions& options)
      : volume(options.volume),
        keeps_volume(options.keep_volume),
        clamps(options.clamp),
        stiffness(options.area_difference_stiffness),
        area_difference(options.area_difference),
        uniform_curvature(options.curvature.size() == 1 ? options.curvature[0] : 0),
        input(mesh.positions.data()) {
    const bool has_lists = options.curvature.size() > 1 || !options.targets.empty();
    const std::vector<Index> leaders =
        has_lists && !mesh.leaders.empty() ? downloaded(backend, mesh.leaders) : std::vector<Index>();
    if (options.curvature.size() > 1)
      curvature = uploaded(backend, joined_curvature(options.curvature, mesh.positions.size(), leaders));
    Held all = options.held;
    all.boundary = all.boundary || clamps;
    if (!options.targets.empty())
      places = uploaded(backend, with_targets(downloaded(backend, mesh.positions), options.targets, leaders));
    for (const Target& target : options.targets) all.pins.push_back(target.vertex);
    held = mark_held(backend, all, mesh);
  }

 private:
  /// A vertex on a seam takes the mean of its copies.
  static std::vector<float> joined_curvature(const std::vector<double>& values, std::size_t count,
                                             const std::vector<Index>& leaders) {
    if (values.size() != count) {
      throw InputError("the curvature has " + std::to_string(values.size()) + " values, but the mesh has " +
                       std::to_string(count) + " vertices; give one, or one for each");
    }
    std::vector<float> means(count, 0);
    std::vector<float> copies(count, 0);
    for (std::size_t i = 0; i < count; ++i) {
      if (!(std::abs(values[i]) <= most_curvature))
        throw InputError("the curvature of vertex " + std::to_string(i) + " is not from -1e4 to 1e4");
      const std::size_t leader = leaders.empty() ? i : leaders[i];
      means[leader] += (static_cast<float>(values[i]) - means[leader]) / ++copies[leader];
    }
    return means;
  }

  static std::vector<Vec3> with_targets(std::vector<Vec3> positions, const std::vector<Target>& targets,
                                        const std::vector<Index>& leaders) {
    std::vector<bool> is_set(positions.size(), false);
    for (const Target& target : targets) {
      const std::string vertex = "vertex " + std::to_string(target.vertex);
      if (target.vertex < 0 || target.vertex >= static_cast<Index>(positions.size()))
        throw InputError("the targets name " + vertex + ", but the vertices are numbered 0 to " +
                         std::to_string(positions.size() - 1));
      const auto is_finite = [](double coordinate) { return std::isfinite(coordinate); };
      if (!std::all_of(target.position.begin(), target.position.end(), is_finite))
        throw InputError("the target of " + vertex + " is not finite");
      const Vec3 place{target.position[0], target.position[1], target.position[2]};
      const Index leader = leaders.empty() ? target.vertex : leaders[target.vertex];
      if (is_set[leader] && !coincide(positions[leader], place))
        throw InputError(vertex + " has two different targets");
      is_set[leader] = true;
      positions[leader] = place;
    }
    return positions;
  }
};

/// One component's held vertices, and where they go.
struct Anchors {
  HeldVertices held;
  /// For each vertex, in the working frame. Empty if none moves.
  Array<Vec3> shifts;
};

/// Holds the boundary's neighbours too. One without a target moves by the mean of its neighbours there.
template <class Backend>
void clamp_boundary(Backend& backend, const Surface& surface, Anchors& anchors) {
  const Rings rings = surface.rings();
  std::uint8_t* held = anchors.held.marks.data();
  Vec3* shifts = anchors.shifts.data();
  anchors.held.count += sum<Index>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
    if (held[i] != 0) return 0;
    Vec3 total{0, 0, 0};
    Index count = 0;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      if (!is_on_boundary(rings, rings.columns[k])) continue;
      ++count;
      if (shifts != nullptr) total += shifts[rings.columns[k]];
    }
    if (count == 0) return 0;
    held[i] = 1;
    if (shifts != nullptr) shifts[i] = (1.0 / count) * total;
    return 1;
  });
}

template <class Backend>
Anchors anchors_on(Backend& backend, const Surface& surface, const Demands& demands) {
  Anchors anchors{held_on(backend, surface, demands.held), {}};
  if (anchors.held.count == 0) return anchors;
  if (!demands.places.empty()) {
    anchors.shifts = Array<Vec3>(backend, surface.vertex_count);
    Vec3* shifts = anchors.shifts.data();
    const Vec3* places = demands.places.data();
    const Vec3* input = demands.input;
    const Index* source = surface.source_vertices.data();
    const double shrink = 1 / surface.frame.scale;
    const auto moving = sum<Index>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
      shifts[i] = shrink * (places[source[i]] - input[source[i]]);
      return coincide(places[source[i]], input[source[i]]) ? 0 : 1;
    });
    if (moving == 0) anchors.shifts = {};
  }
  if (demands.clamps) clamp_boundary(backend, surface, anchors);
  return anchors;
}

/// A closed surface's outside does not depend on its winding.
inline double outwards_of(const Surface& surface) {
  return surface.is_closed() && surface.volume < 0 ? -1 : 1;
}

/// Signed as the normals are. Empty if it is uniform.
template <class Backend>
Array<float> curvature_on(Backend& backend, const Surface& surface, const Demands& demands) {
  if (demands.curvature.empty()) return {};
  Array<float> result(backend, surface.vertex_count);
  float* own = result.data();
  const float* all = demands.curvature.data();
  const Index* source = surface.source_vertices.data();
  const auto sign = static_cast<float>(outwards_of(surface));
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) { own[i] = sign * all[source[i]]; });
  return result;
}

}  // namespace flo::detail::membrane
