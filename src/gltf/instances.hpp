#pragma once

// A mesh at several nodes is read once, unless a repeat continues another surface, as a mirrored half does.
// That one cannot follow the first and stay joined, so it gets a mesh of its own.

#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "seams.hpp"

namespace flo::detail::gltf {

/// The copy's positions have the same bytes in views of their own, so they count as other vertices.
inline void give_own_mesh(Document& document, std::size_t node, std::size_t mesh, bool is_copied) {
  Json copy = document.json["meshes"][mesh];
  std::map<std::string, std::size_t> accessors;
  for (Json& primitive : copy["primitives"]) {
    const Part attributes = Part(primitive)["attributes"];
    if (!attributes["POSITION"]) continue;
    const Part old = document.root()["accessors"].item(attributes["POSITION"].whole());
    const auto [entry, is_new] = accessors.emplace(identity_of(old), 0);
    if (is_new) {
      Json accessor = old.json();
      if (old["bufferView"])
        accessor["bufferView"] = document.add("bufferViews", old["bufferView"].follow("bufferViews").json());
      entry->second = document.add("accessors", std::move(accessor));
    }
    primitive["attributes"]["POSITION"] = entry->second;
  }
  if (is_copied) mesh = document.add("meshes", nullptr);
  document.json["meshes"][mesh] = std::move(copy);
  document.json["nodes"][node]["mesh"] = mesh;
}

/// It changes the document where a repeat needs a mesh of its own.
inline Layout layout_of(Document& document) {
  Layout layout(document);
  if (!layout.has_repeats) return layout;
  const std::vector<std::vector<Edge>> borders = borders_of(layout);
  constexpr std::size_t most_edges = 1'000'000;
  std::size_t edges = 0;
  for (std::size_t mesh = 0; mesh < borders.size(); ++mesh)
    edges += borders[mesh].size() * layout.placements[mesh].instances.size();
  layout.has_unchecked_repeats = edges > most_edges;
  if (layout.has_unchecked_repeats) return layout;

  Seams seams;
  for (std::size_t mesh = 0; mesh < borders.size(); ++mesh) {
    for (const Instance& instance : layout.placements[mesh].instances) {
      if (instance.frame) seams.add(layout, borders[mesh], *instance.frame, instance.node);
    }
  }
  const std::set<std::size_t> joined = seams.joined_pieces();
  std::vector<bool> repeats_another(borders.size());
  for (const VertexSet& set : layout.sets) {
    for (const Primitive& primitive : set.primitives) {
      const auto [begin, end] = primitive.shown;
      if (begin < end && layout.mesh_of(layout.corners[begin]) != static_cast<Index>(primitive.mesh) &&
          primitive.begin == primitive.end)
        repeats_another[primitive.mesh] = true;
    }
  }
  bool has_changed = false;
  for (std::size_t mesh = 0; mesh < borders.size(); ++mesh) {
    const Placement& placement = layout.placements[mesh];
    for (const Instance& instance : placement.instances) {
      const bool is_lead = &instance == placement.lead();
      if (joined.count(instance.node) == 0 || (is_lead && !repeats_another[mesh])) continue;
      give_own_mesh(document, instance.node, mesh, !is_lead);
      has_changed = true;
    }
  }
  if (has_changed) return Layout(document);
  return layout;
}

}  // namespace flo::detail::gltf
