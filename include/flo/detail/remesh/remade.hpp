// A new mesh as the caller gets it, with its way back to the input.
#pragma once

#include <vector>

#include "flo/detail/engine/new_mesh.hpp"
#include "flo/detail/remesh/remesher.hpp"

namespace flo::detail::remeshing {

FLO_HD inline Origin origin_of(const Site& site, const Index* callers) {
  if (callers == nullptr) return {site.face, {site.weights[0], site.weights[1], site.weights[2]}};
  const bool is_turned = callers[3 * site.face + 1] % 3 != 1;
  return {callers[3 * site.face] / 3,
          {site.weights[0], site.weights[is_turned ? 2 : 1], site.weights[is_turned ? 1 : 2]}};
}

template <class Backend>
NewMesh new_mesh_of(Backend& backend, const EditableArrays& arrays, const Ground ground, const Input& input,
                    bool has_corners) {
  const Editable mesh = arrays.view();
  const Array<Index> all_callers = uploaded(backend, input.corners);
  const Array<Origin> of_vertices(backend, arrays.vertex_count);
  const Array<Origin> of_corners(backend, has_corners ? 3 * arrays.face_count : 0);
  const Array<Index> of_faces(backend, has_corners ? arrays.face_count : 0);
  const Array<Index> all_sources(backend, arrays.vertex_count);
  const Index* callers = all_callers.data();
  Origin* vertices = of_vertices.data();
  Origin* corners = of_corners.data();
  Index* faces = of_faces.data();
  Index* sources = all_sources.data();
  backend.for_each(arrays.vertex_count, [=] FLO_KERNEL(Index i) {
    vertices[i] = origin_of(ground.corner_site(mesh, mesh.nodes[i].out), callers);
    sources[i] = mesh.nodes[i].source;
  });
  backend.for_each(static_cast<Index>(of_corners.size()), [=] FLO_KERNEL(Index h) {
    const Index i = mesh.tails[h];
    corners[h] = mesh.nodes[i].freedom == Freedom::free ? vertices[i]
                                                        : origin_of(ground.corner_site(mesh, h), callers);
  });
  backend.for_each_search(static_cast<Index>(of_faces.size()), [=] FLO_KERNEL(Index f) {
    faces[f] =
        origin_of(ground.nearest(centroid(mesh.corners(f)), ground.start_for(mesh, 3 * f)), callers).triangle;
  });
  NewMesh result{downloaded(backend, copied(backend, arrays.faces.data(), arrays.face_count)),
                 downloaded(backend, of_vertices), downloaded(backend, of_corners),
                 downloaded(backend, of_faces), std::vector<Index>(input.vertex_count(), none)};
  const std::vector<Index> source = downloaded(backend, all_sources);
  for (Index i = 0; i < arrays.vertex_count; ++i) {
    if (source[i] != none) result.kept[source[i]] = i;
  }
  const std::vector<Index> leaders = downloaded(backend, input.leaders);
  for (std::size_t i = 0; i < leaders.size(); ++i) result.kept[i] = result.kept[leaders[i]];
  return result;
}

}  // namespace flo::detail::remeshing
