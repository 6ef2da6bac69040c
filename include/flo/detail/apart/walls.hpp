// Walls that components share, as when each label of a segmentation was meshed by itself.
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <vector>

#include "flo/detail/apart/whole_mesh.hpp"

namespace flo::detail {

/// Sets the mesh's wall leaders. Returns the walls' vertices in those bodies that are more than a wall.
///
/// A face is part of a wall if one other body has a vertex at each of its corners. Bodies that touch only at
/// a point or along an edge have no such face.
template <class Backend>
std::vector<Index> find_walls(Backend& backend, LoadedMesh& mesh, const ListStarts& list = {}) {
  if (!mesh.has_coincident_vertices || mesh.surfaces.size() + mesh.pieces.list.size() < 2) return {};
  const WholeMesh whole = whole_of(backend, mesh);
  const std::vector<Index> place =
      downloaded(backend, find_coincidence(backend, mesh.positions, list.vertices).lowest);
  const std::vector<Index> body = downloaded(backend, whole.bodies);
  const std::vector<Face> faces = downloaded(backend, whole.faces);
  std::vector<std::uint8_t> is_shared(place.size());
  for (Index i = 0; i < whole.vertex_count(); ++i) is_shared[place[i]] |= place[i] != i ? 1 : 0;
  // The vertex that each body has at each shared place.
  std::map<Index, std::map<Index, Index>> at;
  for (const Face& face : faces) {
    for (const Index i : face.item) {
      if (is_shared[place[i]] != 0) at[place[i]][body[i]] = i;
    }
  }
  DisjointSets ties(whole.vertex_count());
  std::vector<std::uint8_t> is_tied(place.size());
  for (const Face& face : faces) {
    if (!std::all_of(face.item, face.item + 3, [&](Index i) { return is_shared[place[i]] != 0; })) continue;
    if (place[face[0]] == place[face[1]] || place[face[1]] == place[face[2]] ||
        place[face[2]] == place[face[0]])
      continue;
    for (const auto& [other, unused] : at[place[face[0]]]) {
      if (other == body[face[0]] || at[place[face[1]]].count(other) == 0 ||
          at[place[face[2]]].count(other) == 0)
        continue;
      for (const Index i : face.item) {
        ties.join(i, at[place[i]][other]);
        is_tied[i] = is_tied[at[place[i]][other]] = 1;
      }
      // The first is enough, since that one ties itself on in turn.
      if (other > body[face[0]]) break;
    }
  }
  if (std::count(is_tied.begin(), is_tied.end(), 1) == 0) return {};
  std::vector<std::uint8_t> is_more_than_wall(whole.body_count());
  for (const Face& face : faces) {
    for (const Index i : face.item) is_more_than_wall[body[i]] |= 1 - is_tied[i];
  }
  std::vector<Index> partial;
  for (Index i = 0; i < whole.vertex_count(); ++i) {
    mesh.wall_leaders.push_back(is_tied[i] != 0 ? ties.find(i) : none);
    if (is_tied[i] != 0 && is_more_than_wall[body[i]] != 0) partial.push_back(i);
  }
  return partial;
}

/// Moves each wall's copies of a vertex to their mean, or back to the input if one has stayed there. Their
/// neighbours follow, so that no step is left. `rings` are those of the bodies by themselves.
template <class Backend>
void tie_walls(Backend& backend, const Rings rings, const Array<Index>& all_leaders, const Vec3* input,
               Vec3* x) {
  constexpr int spreading_rounds = 12;
  const auto count = static_cast<Index>(all_leaders.size());
  const Index* leaders = all_leaders.data();
  const Buckets copies = group_by(backend, count, count, [=] FLO_KERNEL(Index i) { return leaders[i]; });
  const Index* offsets = copies.offsets.data();
  const Index* items = copies.items.data();
  Array<Vec3> all_shifts = zeros<Vec3>(backend, count);
  Array<Vec3> spare(backend, count);
  Vec3* first_shifts = all_shifts.data();
  backend.for_each(count, [=] FLO_KERNEL(Index leader) {
    const Span own{offsets[leader], offsets[leader + 1]};
    Vec3 move{};
    bool stays = false;
    for (Index k = own.begin; k < own.end; ++k) {
      move += (x[items[k]] - input[leader]) / (own.end - own.begin);
      stays = stays || coincide(x[items[k]], input[leader]);
    }
    const Vec3 place = stays ? input[leader] : input[leader] + move;
    for (Index k = own.begin; k < own.end; ++k) {
      first_shifts[items[k]] = place - x[items[k]];
      if (!coincide(x[items[k]], place)) x[items[k]] = place;
    }
  });
  for (int round = 1; round <= spreading_rounds; ++round, all_shifts.swap(spare)) {
    const Vec3* before = all_shifts.data();
    Vec3* after = spare.data();
    const bool is_last = round == spreading_rounds;
    backend.for_each(count, [=] FLO_KERNEL(Index i) {
      after[i] = before[i];
      if (leaders[i] != none || coincide(x[i], input[i])) return;
      for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) after[i] += before[rings.columns[k]];
      after[i] = after[i] / (1 + rings.offsets[i + 1] - rings.offsets[i]);
      if (is_last) x[i] += after[i];
    });
  }
}

}  // namespace flo::detail
