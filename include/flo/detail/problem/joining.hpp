// All components of a mesh as one surface, in one frame.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "flo/detail/descent/discretization.hpp"
#include "flo/detail/surface/loading.hpp"

namespace flo::detail {

/// Moves the parts, which each have a frame of their own, into one in which their mean area is 4 pi.
template <class Backend>
void share_frame(Backend& backend, Surface& surface, const Vec3* positions) {
  PartArrays parts = std::exchange(surface.crowd, {});
  const Index count = parts.view().count;
  surface.frames.clear();
  place_surface(backend, surface, positions);
  const double growth = std::sqrt(count);
  Vec3* rest = surface.rest.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) { rest[i] = growth * rest[i]; });
  weigh_surface(backend, surface);
  surface.frame.scale /= growth;
  surface.frames.assign(count, surface.frame);
  surface.places = uploaded(backend, std::vector<PartPlace>(count, {surface.frame, 0}));
  surface.crowd = std::move(parts);
}

/// Leaves one surface, of those that have area, and returns its components. The closed ones look
/// outwards.
template <class Backend>
std::vector<Component> join_components(Backend& backend, std::vector<Surface>& surfaces,
                                       const Vec3* positions) {
  std::vector<Component> components;
  std::vector<Index> vertices;
  std::vector<Face> faces;
  std::vector<Index> source_faces;
  std::vector<Index> part_of;
  std::vector<Index> vertex_starts{0};
  std::vector<Index> face_starts{0};
  std::vector<double> scales;
  if (surfaces.size() == 1 && surfaces[0].has_area && !(surfaces[0].is_closed() && surfaces[0].volume < 0))
    return {component_of(backend, surfaces[0])};
  for (const Surface& part : surfaces) {
    if (!part.has_area) continue;
    components.push_back(component_of(backend, part));
    scales.push_back(part.frame.scale);
    const Index first = vertex_starts.back();
    const bool is_inward = components.back().volume < 0;
    for (const Index source : downloaded(backend, part.source_vertices)) vertices.push_back(source);
    for (const Index source : downloaded(backend, part.source_faces)) source_faces.push_back(source);
    for (const Face& face : downloaded(backend, part.connectivity.faces))
      faces.push_back({{first + face[0], first + face[is_inward ? 2 : 1], first + face[is_inward ? 1 : 2]}});
    part_of.resize(vertices.size(), static_cast<Index>(components.size()) - 1);
    vertex_starts.push_back(static_cast<Index>(vertices.size()));
    face_starts.push_back(static_cast<Index>(faces.size()));
  }
  if (components.empty()) throw InputError("the mesh has no area");
  surfaces.clear();
  PartArrays parts{uploaded(backend, part_of), uploaded(backend, vertex_starts),
                   uploaded(backend, face_starts)};
  Surface whole = build_surface(
      backend,
      {positions, uploaded(backend, vertices).data(), vertex_starts.back(), uploaded(backend, faces).data(),
       face_starts.back(), uploaded(backend, source_faces).data()},
      components.size() > 1 ? std::move(parts) : PartArrays{});
  if (components.size() > 1) share_frame(backend, whole, positions);
  for (std::size_t part = 0; part < components.size(); ++part) {
    const double size = scales[part] / whole.frame.scale;
    components[part].area *= size * size;
    components[part].volume = std::abs(components[part].volume) * size * size * size;
  }
  surfaces.push_back(std::move(whole));
  return components;
}

}  // namespace flo::detail
