// Membranes that may press on each other are solved as one surface. Any others are solved by themselves, and
// are moved apart if they meet after all, which costs a free membrane nothing.
#pragma once

#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include "flo/detail/descent/anchors.hpp"
#include "flo/detail/problem/joining.hpp"

namespace flo::detail::membrane {

/// Joins the surfaces whose boxes meet. Beside one that holds vertices, the boxes take in the targets, and
/// the room that a membrane may come to fill. Returns the components of each surface that was joined.
template <class Backend>
std::vector<std::vector<Component>> join_neighbours(Backend& backend, LoadedMesh& mesh, const Holds& holds) {
  // In radii of the sphere with its area.
  constexpr double room = 2;
  const auto count = static_cast<Index>(mesh.surfaces.size());
  std::vector<Box> tight;
  std::vector<Box> wide;
  std::vector<bool> is_anchored;
  for (const Surface& surface : mesh.surfaces) {
    const auto box_of = [&](const Array<Vec3>& x) {
      return bounding_box(backend, x.data(), surface.source_vertices.data(), surface.vertex_count);
    };
    const Index held = held_on(backend, surface, holds.held).count;
    tight.push_back(surface.has_area ? box_of(mesh.positions) : empty_box());
    const Box with_targets =
        surface.has_area && !holds.places.empty() ? tight.back() + box_of(holds.places) : tight.back();
    wide.push_back(with_targets.padded(held < surface.vertex_count ? room * surface.frame.scale : 0));
    is_anchored.push_back(held > 0);
  }
  DisjointSets groups(count);
  for (Index a = 0; a < count; ++a) {
    for (Index b = 0; b < a; ++b) {
      if (is_anchored[a] || is_anchored[b] ? wide[a].meets(wide[b]) : tight[a].meets(tight[b]))
        groups.join(a, b);
    }
  }
  std::map<Index, std::vector<Surface>> members;
  for (Index k = 0; k < count; ++k) members[groups.find(k)].push_back(std::move(mesh.surfaces[k]));
  mesh.surfaces.clear();
  std::vector<std::vector<Component>> components;
  for (auto& [first, surfaces] : members) {
    components.push_back(surfaces.size() > 1 ? join_components(backend, surfaces, mesh.positions.data())
                                             : std::vector<Component>());
    mesh.surfaces.push_back(std::move(surfaces.front()));
  }
  return components;
}

}  // namespace flo::detail::membrane
