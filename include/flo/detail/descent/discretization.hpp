// A surface as its terms and constraints need it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flo/detail/descent/component.hpp"
#include "flo/detail/descent/evaluation.hpp"
#include "flo/detail/descent/ties.hpp"
#include "flo/detail/engine/caller_order.hpp"
#include "flo/detail/mesh/places.hpp"

namespace flo::detail {

template <class Backend>
Component component_of(Backend& backend, const Surface& surface) {
  const bool is_closed = surface.is_closed();
  return {4 * pi, is_closed ? surface.volume : 0, is_closed ? 1 - surface.euler_characteristic() / 2 : 0,
          is_closed, fetch(backend, surface.source_vertices.data())};
}

/// How the caller numbers the vertices, and measures lengths.
struct CallerSide {
  Index vertex_count = 0;
  const Copies* copies = nullptr;
  /// By default the caller works in the surface's own frame.
  Frame frame = {{0, 0, 0}, {0, 0, 0}, 1};
  /// See LoadedMesh. It may be null.
  const std::vector<Index>* wall_leaders = nullptr;
};

/// The surface's parts are its components, whose mean area is 4 pi.
struct Discretization {
  const Surface& surface;
  CallerSide caller;
  std::vector<Component> components;
  Array<FaceLinks> links;
  Ties ties;

  /// The surface must outlive this. Without `all_components` it is one component.
  template <class Backend>
  Discretization(Backend& backend, const Surface& whole, const CallerSide& side = {},
                 std::vector<Component> all_components = {})
      : surface(whole),
        caller(side),
        components(std::move(all_components)),
        links(link_faces(backend, whole)),
        ties(ties_on(backend, whole, side.wall_leaders)) {
    if (components.empty()) components.push_back(component_of(backend, whole));
  }

  /// A closed surface's outside does not depend on its winding. Several components all look outwards.
  [[nodiscard]] double outwards() const { return components.front().volume < 0 ? -1 : 1; }

  [[nodiscard]] double rest_area() const { return 4 * pi * static_cast<double>(components.size()); }

  template <class T>
  [[nodiscard]] BasicViews<T> views(const Vector3<T>* x, const BasicFacet<T>* facets) const {
    return {surface.rings(), surface.border.data(), links.data(), x, facets};
  }
};

/// The views of any positions, which must outlive this.
template <class T>
struct Posed {
  Array<BasicFacet<T>> facets;
  Array<BasicTotals<T>> totals;
  BasicViews<T> views;

  template <class Backend>
  Posed(Backend& backend, const Discretization& mesh, const Vector3<T>* x)
      : facets(backend, mesh.surface.face_count),
        totals(zeros<BasicTotals<T>>(backend, 1)),
        views(mesh.views(x, facets.data())) {
    find_facets(backend, mesh.surface, mesh.links.data(), x, nullptr, facets.data(), &totals.data()->facets);
  }
};

/// The surface's number for each of the caller's vertices, or `none`.
template <class Backend>
std::vector<Index> own_vertices(Backend& backend, const Discretization& mesh) {
  std::vector<Index> own(mesh.caller.vertex_count, none);
  const std::vector<Index> sources = downloaded(backend, mesh.surface.source_vertices);
  for (Index i = 0; i < mesh.surface.vertex_count; ++i) {
    for (Index copy = sources[i]; copy != none; copy = mesh.caller.copies->after(copy)) own[copy] = i;
  }
  return own;
}

/// The component with one of the caller's vertices. `what` names it.
template <class Backend>
Index component_with(Backend& backend, const Discretization& mesh, Index vertex, const std::string& what) {
  check_vertex(vertex, mesh.caller.vertex_count, what + " names");
  const Index own = own_vertices(backend, mesh)[vertex];
  if (own == none) throw InputError("vertex " + std::to_string(vertex) + " is in no component with area");
  return mesh.components.size() > 1 ? fetch(backend, mesh.surface.parts().of_vertex + own) : 0;
}

template <class Backend>
std::vector<double> component_areas(Backend& backend, const Surface& surface, const Vec3* x) {
  const Array<double> areas(backend, surface.parts().count);
  const Face* faces = surface.connectivity.faces.data();
  sum_over_faces(backend, surface, areas.data(),
                 [=] FLO_KERNEL(Index f) { return norm(area_vector(edges_of(x, faces[f]))); });
  return downloaded(backend, areas);
}

}  // namespace flo::detail
