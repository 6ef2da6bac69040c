// Chains the input's boundaries, creases and seams into curves, which end at their corners and junctions.
#pragma once

#include <vector>

#include "flo/detail/remesh/creases.hpp"
#include "flo/detail/remesh/ground.hpp"

namespace flo::detail::remeshing {

/// An edge in a curve.
struct Stitch {
  /// `is_reversed` says that its twin is the one that runs along the curve.
  Index halfedge;
  Index curve;
  bool is_reversed;
};

struct Chains {
  std::vector<Index> starts{0};
  std::vector<Stitch> stitches;
  std::vector<double> arcs{0};
};

/// `stops` says for each end of the links whether its vertex is fixed already. A boundary's links run one
/// way.
inline Chains chain(const std::vector<Link>& links, const std::vector<std::uint8_t>& stops) {
  const auto end_count = static_cast<Index>(2 * links.size());
  std::vector<Index> partner(end_count, none);
  for (const auto& [vertex, ends] : ends_of(links)) {
    if (ends.size() != 2 || stops[ends[0]] != 0 || !runs_on(links, ends[0], ends[1])) continue;
    partner[ends[0]] = ends[1];
    partner[ends[1]] = ends[0];
  }
  Chains chains;
  std::vector<bool> is_taken(links.size());
  const auto follow = [&](Index end) {
    if (is_taken[end / 2]) return;
    for (; end != none && !is_taken[end / 2]; end = partner[end ^ 1]) {
      is_taken[end / 2] = true;
      chains.stitches.push_back(
          {links[end / 2].halfedge, static_cast<Index>(chains.starts.size()) - 1, end % 2 == 1});
      chains.arcs.push_back(chains.arcs.back() + norm(links[end / 2].way));
    }
    chains.starts.push_back(static_cast<Index>(chains.stitches.size()));
  };
  // From tails first, so that no boundary is followed backwards. Loops come last, and start anywhere.
  for (const Index first : {0, 1}) {
    for (Index end = first; end < end_count; end += 2) {
      if (partner[end] == none) follow(end);
    }
  }
  for (Index end = 0; end < end_count; end += 2) follow(end);
  return chains;
}

struct CurveArrays {
  Array<Index> starts;
  Array<Index> halfedges;
  Array<double> arcs;

  [[nodiscard]] Curves view() const { return {starts.data(), halfedges.data(), arcs.data()}; }
};

/// Numbers the lines that are not frozen, and sets the freedom of the vertices on them.
template <class Backend>
CurveArrays trace_curves(Backend& backend, const EditableArrays& arrays) {
  const Editable mesh = arrays.view();
  const Array<Index> all_edges = those_where(backend, 3 * arrays.face_count, [=] FLO_KERNEL(Index h) {
    return mesh.lines[h] >= 0 && mesh.leads(h);
  });
  if (all_edges.empty()) return {};
  const auto count = static_cast<Index>(all_edges.size());
  const Array<std::uint8_t> all_stops(backend, 2 * all_edges.size());
  const Index* edges = all_edges.data();
  std::uint8_t* stops = all_stops.data();
  backend.for_each(2 * count, [=] FLO_KERNEL(Index end) {
    const Index h = edges[end / 2];
    stops[end] = mesh.nodes[end % 2 == 0 ? mesh.tails[h] : mesh.head(h)].freedom == Freedom::fixed ? 1 : 0;
  });
  const Chains chains = chain(links_of(backend, mesh, nullptr, all_edges), downloaded(backend, all_stops));
  CurveArrays result{
      uploaded(backend, chains.starts), {backend, all_edges.size()}, uploaded(backend, chains.arcs)};
  const Array<Stitch> all_stitches = uploaded(backend, chains.stitches);
  const Array<Index> all_marks = zeros<Index>(backend, arrays.vertex_count);
  const Stitch* stitches = all_stitches.data();
  const Curves curves = result.view();
  Index* halfedges = result.halfedges.data();
  Index* is_corner = all_marks.data();
  backend.for_each(count, [=] FLO_KERNEL(Index k) {
    const Stitch own = stitches[k];
    const Index h = halfedges[k] = own.is_reversed ? mesh.twins[own.halfedge] : own.halfedge;
    mesh.lines[h] = 2 * own.curve;
    if (mesh.twins[h] != none) mesh.lines[mesh.twins[h]] = 2 * own.curve + 1;
    if (k + 1 == curves.starts[own.curve + 1]) atomic_store(is_corner + mesh.head(h), 1);
    if (k == curves.starts[own.curve]) return atomic_store(is_corner + mesh.tails[h], 1);
    mesh.nodes[mesh.tails[h]].freedom = Freedom::sliding;
    mesh.nodes[mesh.tails[h]].along = curves.arcs[k];
  });
  backend.for_each(arrays.vertex_count, [=] FLO_KERNEL(Index i) {
    if (is_corner[i] != 0) mesh.nodes[i].freedom = Freedom::fixed;
  });
  return result;
}

}  // namespace flo::detail::remeshing
