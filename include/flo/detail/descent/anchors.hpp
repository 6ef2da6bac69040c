// The vertices that a descent holds, and the places that it takes them to.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/surface/holding.hpp"

namespace flo::detail {

/// For all components, by the caller's numbers.
struct Holds {
  HeldMarks held;
  bool clamps;
  /// Where each vertex should end, which for most is where it is, and whether it has a target. They are empty
  /// without targets.
  Array<Vec3> places;
  Array<std::uint8_t> has_target;
  /// Valid until a result is stored.
  const Vec3* input;

  template <class Backend>
  Holds(Backend& backend, const LoadedMesh& mesh, Held all, const std::vector<Target>& targets, bool clamp)
      : clamps(clamp), input(mesh.positions.data()) {
    if (!targets.empty()) {
      const std::vector<Index> leaders = downloaded(backend, mesh.leaders);
      std::vector<Vec3> positions = downloaded(backend, mesh.positions);
      std::vector<std::uint8_t> is_set(positions.size(), 0);
      for (const Target& target : targets) {
        const Vec3 place = checked_place(target, positions.size(), "targets");
        const Index leader = leaders.empty() ? target.vertex : leaders[target.vertex];
        if (is_set[leader] != 0 && !coincide(positions[leader], place))
          throw InputError("vertex " + std::to_string(target.vertex) + " has two different targets");
        is_set[leader] = 1;
        positions[leader] = place;
        all.pins.push_back(target.vertex);
      }
      places = uploaded(backend, positions);
      has_target = uploaded(backend, is_set);
    }
    all.boundary = all.boundary || clamps;
    held = mark_held(backend, all, mesh);
  }
};

/// One surface's held vertices, and where they go.
struct Anchors {
  HeldVertices held;
  /// From the input, for each vertex, in the working frame. Empty if none moves.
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
Anchors anchors_on(Backend& backend, const Surface& surface, const Holds& holds) {
  Anchors anchors{held_on(backend, surface, holds.held), {}};
  if (anchors.held.count == 0) return anchors;
  if (!holds.places.empty()) {
    anchors.shifts = Array<Vec3>(backend, surface.vertex_count);
    Vec3* shifts = anchors.shifts.data();
    const Vec3* places = holds.places.data();
    const Vec3* input = holds.input;
    const Index* source = surface.source_vertices.data();
    const double shrink = 1 / surface.frame.scale;
    const auto moving = sum<Index>(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) {
      shifts[i] = shrink * (places[source[i]] - input[source[i]]);
      return coincide(places[source[i]], input[source[i]]) ? 0 : 1;
    });
    if (moving == 0) anchors.shifts = {};
  }
  if (holds.clamps) clamp_boundary(backend, surface, anchors);
  return anchors;
}

/// Into the caller's numbering and frame. A vertex gets its target bit for bit, once it has come the whole
/// way.
template <class Backend>
void store_anchored(Backend& backend, const Surface& surface, const Holds& holds, const Anchors& anchors,
                    const Vec3* x, bool has_arrived, Vec3* positions) {
  store(backend, surface, x, anchors.held.marks.data(), positions);
  if (anchors.shifts.empty()) return;
  const Index* source = surface.source_vertices.data();
  const Vec3* shifts = anchors.shifts.data();
  const Vec3* places = holds.places.data();
  const std::uint8_t* has_target = holds.has_target.data();
  const Frame frame = surface.frame;
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    if (coincide(shifts[i], {0, 0, 0})) return;
    // The neighbours of a clamped boundary move without a target.
    positions[source[i]] =
        has_arrived && has_target[source[i]] != 0 ? places[source[i]] : frame.to_caller(x[i]);
  });
}

template <class Backend>
void copy_held(Backend& backend, const Anchors& anchors, const Array<Vec3>& positions, Vec3* to) {
  const std::uint8_t* held = anchors.held.marks.data();
  const Vec3* from = positions.data();
  backend.for_each(static_cast<Index>(positions.size()), [=] FLO_KERNEL(Index i) {
    if (is_held(held, i)) to[i] = from[i];
  });
}

/// The largest force on a vertex that has a target, times the unit of length there. What is left of the
/// gradient at the free vertices around it is stiff ripple, which pulls on it too. So that is added back,
/// with weights that fade smoothly, as the principle of virtual work has it.
template <class Backend>
double largest_force(Backend& backend, const Surface& surface, const Holds& holds, const Anchors& anchors,
                     const Array<Vec3>& gradient, const std::vector<double>& units = {1}) {
  constexpr int rings = 10;
  const std::vector<Index> offsets = downloaded(backend, surface.connectivity.offsets);
  const std::vector<Index> columns = downloaded(backend, surface.connectivity.columns);
  const std::vector<std::uint8_t> held = downloaded(backend, anchors.held.marks);
  std::vector<Vec3> forces = downloaded(backend, gradient);
  std::vector<Index> owners(held.size(), none);
  std::vector<Index> front;
  for (Index i = 0; i < static_cast<Index>(held.size()); ++i) {
    if (held[i] != 0) front.push_back(owners[i] = i);
  }
  for (int ring = 1; ring < rings; ++ring) {
    const double weight = 0.5 + 0.5 * std::cos(pi * ring / rings);
    for (const Index i : std::exchange(front, {})) {
      for (Index k = offsets[i]; k < offsets[i + 1]; ++k) {
        if (owners[columns[k]] != none) continue;
        forces[owners[columns[k]] = owners[i]] += weight * forces[columns[k]];
        front.push_back(columns[k]);
      }
    }
  }
  const std::vector<Index> source = downloaded(backend, surface.source_vertices);
  const std::vector<Index> part_of = downloaded(backend, surface.crowd.of_vertex);
  const std::vector<std::uint8_t> has_target = downloaded(backend, holds.has_target);
  double largest = 0;
  for (std::size_t i = 0; i < held.size(); ++i) {
    if (has_target[source[i]] != 0)
      largest = greater(largest, units[units.size() > 1 ? part_of[i] : 0] * norm(forces[i]));
  }
  return largest;
}

}  // namespace flo::detail
