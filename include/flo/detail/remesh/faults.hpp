// Finds where a new mesh strays from its input or crosses itself, and asks for smaller triangles there.
#pragma once

#include <cstdint>
#include <optional>

#include "flo/detail/proximity/known_crossings.hpp"
#include "flo/detail/proximity/nearest.hpp"
#include "flo/detail/remesh/input.hpp"
#include "flo/detail/remesh/rounds.hpp"

namespace flo::detail::remeshing {

FLO_HD inline double longest_edge(const Triple<Vec3>& p) {
  const Triple<double> squared = squared_lengths(edges_of(p[0], p[1], p[2]));
  return std::sqrt(greater(squared[0], greater(squared[1], squared[2])));
}

FLO_HD inline Vec3 centroid(const Triple<Vec3>& p) {
  return p[0] + (1.0 / 3) * ((p[1] - p[0]) + (p[2] - p[0]));
}

/// The faces that cross, in a tree of their own.
class CrossingFaces {
 public:
  /// The positions must outlive this, and there must be a crossing.
  template <class Backend>
  CrossingFaces(Backend& backend, const Vec3* x, const Face* faces, const Array<Crossing>& crossings)
      : x_(x), tree_(tree_of(backend, x, faces, crossings)), boxes_(fit_boxes(backend, tree_, x)) {}

  [[nodiscard]] NearestSearch search() const { return {tree_.view(), boxes_.data(), x_}; }

  template <class Backend>
  static FaceTree tree_of(Backend& backend, const Vec3* x, const Face* faces,
                          const Array<Crossing>& crossings) {
    const auto count = static_cast<Index>(crossings.size());
    const Array<Face> all(backend, count);
    Face* own = all.data();
    const Crossing* found = crossings.data();
    backend.for_each(count, [=] FLO_KERNEL(Index k) { own[k] = faces[found[k].face]; });
    return build_tree(backend, x, {own, count});
  }

 private:
  const Vec3* x_;
  FaceTree tree_;
  Array<Box> boxes_;
};

/// Those crossings that are not beside a known one.
template <class Backend>
Array<Crossing> away_from(Backend& backend, const NearestSearch known, const Vec3* x, const Face* faces,
                          const Array<Crossing>& crossings) {
  const Crossing* found = crossings.data();
  const Array<Index> all_new =
      those_where(backend, static_cast<Index>(crossings.size()), [=] FLO_KERNEL(Index k) {
        const Triple<Vec3> own = corners_of(x, faces[found[k].face]);
        const double reach =
            2 * greater(longest_edge(own), longest_edge(corners_of(x, faces[found[k].other])));
        return norm(known(centroid(own), none, reach).gap) > reach;
      });
  Array<Crossing> result(backend, all_new.size());
  Crossing* kept = result.data();
  const Index* listed = all_new.data();
  backend.for_each(static_cast<Index>(result.size()),
                   [=] FLO_KERNEL(Index k) { kept[k] = found[listed[k]]; });
  return result;
}

/// Brings the size at each vertex that is awake down to that share of the longest edge of its marked faces,
/// but not under `least`.
template <class Backend>
void shrink_faces(Backend& backend, const Editable mesh, const Array<Index>& awake, const Index* is_marked,
                  double share, double least) {
  const Index* vertices = awake.data();
  backend.for_each(static_cast<Index>(awake.size()), [=] FLO_KERNEL(Index k) {
    double longest = 0;
    mesh.around(vertices[k], [&](Index h) {
      if (is_marked[h / 3] != 0) longest = greater(longest, longest_edge(mesh.corners(h / 3)));
    });
    Node& node = mesh.nodes[vertices[k]];
    node.ceiling = lesser(node.ceiling, static_cast<float>(greater(share * longest, least)));
    node.size = greater(node.floor, lesser(node.size, node.ceiling));
  });
}

template <class Backend>
void mark_crossings(Backend& backend, const Array<Crossing>& crossings, Index* is_marked) {
  const Crossing* found = crossings.data();
  backend.for_each(static_cast<Index>(crossings.size()),
                   [=] FLO_KERNEL(Index k) { is_marked[found[k].face] = 1; });
}

/// Marks the faces whose edges' middles or centres are further from the input than the tolerance.
template <class Backend>
void mark_bridges(Backend& backend, const EditableArrays& arrays, const Ground ground, double tolerance,
                  Index* is_marked) {
  const Editable mesh = arrays.view();
  backend.for_each_search(arrays.face_count, [=] FLO_KERNEL(Index f) {
    const Index start = ground.start_for(mesh, 3 * f);
    const auto strays = [&](Vec3 p) {
      return norm(ground.position(ground.nearest(p, start)) - p) > tolerance;
    };
    bool is_far = strays(centroid(mesh.corners(f)));
    for (Index h = 3 * f; h < 3 * f + 3 && !is_far; ++h)
      is_far = mesh.leads(h) && strays(mesh.x[mesh.tails[h]] + 0.5 * mesh.way(h));
    if (is_far) is_marked[f] = 1;
  });
}

/// How far a vertex of the input lies beyond the nearest vertex of the result, in millionths of its size.
struct Miss {
  Index vertex;
  std::uint32_t depth;
};

/// Marks the faces that are nearest to the input's vertices which they miss by more than the tolerance.
/// Smaller triangles would take long to climb a tip that has been cut off, so the nearest vertex is fixed on
/// it.
template <class Backend>
void mark_misses(Backend& backend, const EditableArrays& arrays, const FaceTree& tree, const Ground ground,
                 const Array<Index>& input_homes, double tolerance, Index* is_marked) {
  const Editable mesh = arrays.view();
  const auto count = static_cast<Index>(input_homes.size());
  const Array<Box> boxes = fit_boxes(backend, tree, mesh.x);
  const NearestSearch search{tree.view(), boxes.data(), mesh.x};
  const Array<Index> all_depths = zeros<Index>(backend, arrays.vertex_count);
  const Array<Index> all_tips = zeros<Index>(backend, arrays.vertex_count);
  const Array<Miss> all_misses(backend, count);
  const Claims depths{all_depths.data()};
  const Claims tips{all_tips.data()};
  Miss* misses = all_misses.data();
  const Index* homes = input_homes.data();
  backend.for_each_search(count, [=] FLO_KERNEL(Index i) {
    misses[i].vertex = none;
    if (homes[i] == none) return;
    const Nearest found = search(ground.mesh.x[i], none, tolerance);
    if (norm(found.gap) <= tolerance) return;
    atomic_store(is_marked + search.tree.sources[found.rank], 1);
    const Triple<double>& w = found.weights;
    const Index vertex = search.tree.faces[found.rank][w[0] > greater(w[1], w[2]) ? 0 : w[1] > w[2] ? 1 : 2];
    const double depth = norm(found.gap) / mesh.nodes[vertex].size;
    const bool is_near = norm(ground.mesh.x[i] - mesh.x[vertex]) < 2 * mesh.nodes[vertex].size;
    if (depth < 0.25 || !is_near || mesh.nodes[vertex].freedom != Freedom::free) return;
    misses[i] = {vertex, static_cast<std::uint32_t>(1e6 * depth)};
    depths.claim(vertex, misses[i].depth);
  });
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    if (misses[i].vertex != none && depths.at(misses[i].vertex) == misses[i].depth)
      tips.claim(misses[i].vertex, i + 1);
  });
  backend.for_each(arrays.vertex_count, [=] FLO_KERNEL(Index vertex) {
    if (tips.at(vertex) == 0) return;
    bool is_deepest = true;
    mesh.neighbours(vertex, [&](Index j) {
      is_deepest = is_deepest &&
                   (depths.at(j) < depths.at(vertex) || (depths.at(j) == depths.at(vertex) && j < vertex));
    });
    const auto tip = static_cast<Index>(tips.at(vertex) - 1);
    // The tip may belong to another sheet.
    const Site site = ground.nearest(ground.mesh.x[tip], mesh.nodes[vertex].home);
    if (!is_deepest || norm(ground.position(site) - ground.mesh.x[tip]) > 0.1 * tolerance) return;
    mesh.x[vertex] = ground.mesh.x[tip];
    mesh.nodes[vertex].home = homes[tip];
    mesh.nodes[vertex].source = none;
    mesh.nodes[vertex].freedom = Freedom::fixed;
  });
}

/// Holds the input's vertices that lie within that many edges of the crossings. Their faces are then frozen.
template <class Backend>
void hold_near(Backend& backend, const NearestSearch crossings, const Rings rings, const Vec3* x,
               Index vertex_count, double edges, Index* holds) {
  backend.for_each_search(vertex_count, [=] FLO_KERNEL(Index i) {
    double longest = 0;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k)
      longest = greater(longest, norm(x[rings.columns[k]] - x[i]));
    const Nearest found = crossings(x[i]);
    const double reach =
        edges * greater(longest, longest_edge(corners_of(crossings.x, crossings.tree.faces[found.rank])));
    if (norm(found.gap) <= reach) holds[i] = greater<Index>(holds[i], Input::held);
  });
}

}  // namespace flo::detail::remeshing
