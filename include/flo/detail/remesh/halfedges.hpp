// A triangle mesh that can be edited in place. Halfedge 3f + c runs from corner c of face f to the next.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/mesh/connectivity.hpp"
#include "flo/detail/mesh/ordering.hpp"

namespace flo::detail::remeshing {

/// A `line` says what a halfedge must keep. It is `none` for most. From 0 up it is twice the number of a
/// curve, plus 1 if it runs against it. Below `none` it stands for a halfedge of the input that stays as it
/// is.
FLO_HD inline bool is_frozen(Index line) { return line < none; }
FLO_HD inline Index frozen_line(Index halfedge) { return -2 - halfedge; }

struct Halfedges {
  Vec3* x;
  /// A face that has been removed has `none` for all three.
  Index* tails;
  /// `none` on a boundary, which always has a line.
  Index* twins;
  Index* lines;

  [[nodiscard]] FLO_HD Index head(Index h) const { return tails[next_corner(h)]; }
  [[nodiscard]] FLO_HD Index apex(Index h) const { return tails[previous_corner(h)]; }
  [[nodiscard]] FLO_HD const Face* faces() const { return reinterpret_cast<const Face*>(tails); }
  [[nodiscard]] FLO_HD Triple<Vec3> corners(Index face) const { return corners_of(x, faces()[face]); }
  [[nodiscard]] FLO_HD Vec3 way(Index h) const { return x[head(h)] - x[tails[h]]; }
  [[nodiscard]] FLO_HD Vec3 area(Index face) const { return area_vector(edges_of(x, faces()[face])); }
  [[nodiscard]] FLO_HD bool is_face_frozen(Index face) const {
    return is_frozen(greater(lines[3 * face], greater(lines[3 * face + 1], lines[3 * face + 2])));
  }
  /// Each edge has one such halfedge.
  [[nodiscard]] FLO_HD bool leads(Index h) const { return twins[h] < h; }

  /// The first halfedge from h's tail, of those that can be reached without crossing a line.
  [[nodiscard]] FLO_HD Index wedge_start(Index h) const {
    for (const Index start = h; lines[h] == none;) {
      h = next_corner(twins[h]);
      if (h == start) break;
    }
    return h;
  }

  FLO_HD void link(Index a, Index b) const {
    if (a != none) twins[a] = b;
    if (b != none) twins[b] = a;
  }
};

struct HalfedgeArrays {
  Array<Vec3> x;
  Array<Face> faces;
  Array<Index> twins;
  Array<Index> lines;
  /// With those that have been removed. The arrays may have room for more.
  Index vertex_count = 0;
  Index face_count = 0;

  [[nodiscard]] Halfedges halfedges() const {
    return {x.data(), reinterpret_cast<Index*>(faces.data()), twins.data(), lines.data()};
  }
};

enum class Freedom : std::uint8_t { free, sliding, fixed };

struct Node {
  /// A halfedge from it, or `none` once it has been removed.
  Index out;
  Index valence;
  /// The input's face that it lies on, unless it slides.
  Index home;
  /// The input's vertex that it started as, or `none`.
  Index source;
  /// If it slides, its place along the curves.
  double along;
  /// The length that its edges should have, and the bounds that its surroundings have set on that.
  float size;
  float ceiling;
  float floor;
  Freedom freedom;
  std::uint8_t ideal_valence;
  bool is_on_boundary;
  /// Only such vertices are moved, and only their edges are edited.
  bool is_awake;
};

/// Sizes grow by at most this share of the distance.
inline constexpr float size_slope = 0.3F;

struct Editable : Halfedges {
  Node* nodes;

  [[nodiscard]] FLO_HD double size_of(Index a, Index b) const {
    return 0.5 * (nodes[a].size + nodes[b].size);
  }

  /// Calls visit(h) for the halfedge from the vertex in each of its faces.
  template <class Visit>
  FLO_HD void around(Index vertex, const Visit& visit) const {
    Index first = nodes[vertex].out;
    while (nodes[vertex].is_on_boundary && twins[first] != none) {
      first = next_corner(twins[first]);
      // A vertex that is no manifold may have a closed fan too.
      if (first == nodes[vertex].out) break;
    }
    Index h = first;
    do {
      visit(h);
      h = twins[previous_corner(h)];
    } while (h != first && h != none);
  }

  template <class Visit>
  FLO_HD void neighbours(Index vertex, const Visit& visit) const {
    around(vertex, [&](Index h) {
      visit(head(h));
      if (twins[previous_corner(h)] == none) visit(apex(h));
    });
  }

  [[nodiscard]] FLO_HD bool are_joined(Index a, Index b) const {
    const bool is_a_smaller = nodes[a].valence <= nodes[b].valence;
    bool is_found = false;
    neighbours(is_a_smaller ? a : b, [&](Index j) { is_found = is_found || j == (is_a_smaller ? b : a); });
    return is_found;
  }

  /// Calls visit(leading halfedge) for each edge at a vertex that is awake. An edge between two such is
  /// visited from only one of them.
  template <class Visit>
  FLO_HD void own_edges(Index vertex, const Visit& visit) const {
    const auto offer = [&](Index h, Index other) {
      if (vertex < other || !nodes[other].is_awake) visit(greater(h, twins[h]));
    };
    around(vertex, [&](Index h) {
      offer(h, head(h));
      if (twins[previous_corner(h)] == none) offer(previous_corner(h), apex(h));
    });
  }

  /// Whether it may lose an edge.
  [[nodiscard]] FLO_HD bool has_spare_edge(Index vertex) const {
    return nodes[vertex].valence > (nodes[vertex].is_on_boundary ? 2 : 3);
  }
};

struct EditableArrays : HalfedgeArrays {
  Array<Node> nodes;

  EditableArrays() = default;
  template <class Backend>
  EditableArrays(Backend& backend, Index vertex_room, Index face_room)
      : HalfedgeArrays{Array<Vec3>(backend, vertex_room),
                       Array<Face>(backend, face_room),
                       Array<Index>(backend, 3 * face_room),
                       Array<Index>(backend, 3 * face_room),
                       vertex_room,
                       face_room},
        nodes(backend, vertex_room) {}

  [[nodiscard]] Editable view() const { return {halfedges(), nodes.data()}; }
};

/// The squared sine of a triangle's least angle.
FLO_HD inline double roundness(Vec3 a, Vec3 b, Vec3 c) {
  const Edges edges = edges_of(a, b, c);
  const Triple<double> squared = squared_lengths(edges);
  const Vec3 normal = cross(edges[0], edges[1]);
  return dot(normal, normal) / greater(greater(squared[0] * squared[1], squared[1] * squared[2]),
                                       greater(squared[2] * squared[0], 1e-300));
}

/// Whether the cosine between two vectors is above a positive bound.
FLO_HD inline bool agree(Vec3 a, Vec3 b, double cosine) {
  const double product = dot(a, b);
  return product > 0 && product * product > cosine * cosine * dot(a, a) * dot(b, b);
}

enum class Order { kept, spatial };

/// Leaves out what has been removed, and has room for that share more.
template <class Backend>
EditableArrays compacted(Backend& backend, const EditableArrays& mesh, Order order, double spare = 0) {
  const Editable old = mesh.view();
  Array<Index> all_vertices =
      those_where(backend, mesh.vertex_count, [=] FLO_KERNEL(Index i) { return old.nodes[i].out != none; });
  const auto vertex_count = static_cast<Index>(all_vertices.size());
  const Array<Index> all_ranks =
      order == Order::kept
          ? Array<Index>()
          : spatial_order(backend, old.x, all_vertices.data(), vertex_count,
                          bounding_box(backend, old.x, all_vertices.data(), vertex_count), {});
  const Array<Index> numbers(backend, mesh.vertex_count + mesh.face_count);
  const Index* vertices = all_vertices.data();
  const Index* ranks = all_ranks.data();
  Index* vertex = numbers.data();
  Index* face = vertex + mesh.vertex_count;
  backend.for_each(vertex_count,
                   [=] FLO_KERNEL(Index k) { vertex[vertices[ranks == nullptr ? k : ranks[k]]] = k; });
  const Array<Index> all_faces =
      order == Order::kept ? those_where(backend, mesh.face_count,
                                         [=] FLO_KERNEL(Index f) { return old.tails[3 * f] != none; })
                           : group_by(backend, mesh.face_count, vertex_count, [=] FLO_KERNEL(Index f) {
                               return old.tails[3 * f] == none ? none : vertex[old.tails[3 * f]];
                             }).items;
  const auto face_count = static_cast<Index>(all_faces.size());
  const Index* faces = all_faces.data();
  backend.for_each(face_count, [=] FLO_KERNEL(Index k) { face[faces[k]] = k; });
  EditableArrays result(backend, static_cast<Index>((1 + spare) * vertex_count),
                        static_cast<Index>((1 + spare) * face_count));
  result.vertex_count = vertex_count;
  result.face_count = face_count;
  const Editable now = result.view();
  backend.for_each(vertex_count, [=] FLO_KERNEL(Index k) {
    Node node = old.nodes[vertices[k]];
    node.out = 3 * face[node.out / 3] + node.out % 3;
    now.nodes[vertex[vertices[k]]] = node;
    now.x[vertex[vertices[k]]] = old.x[vertices[k]];
  });
  backend.for_each(face_count, [=] FLO_KERNEL(Index f) {
    for (int c = 0; c < 3; ++c) {
      const Index h = 3 * faces[f] + c;
      now.tails[3 * f + c] = vertex[old.tails[h]];
      now.twins[3 * f + c] = old.twins[h] == none ? none : 3 * face[old.twins[h] / 3] + old.twins[h] % 3;
      now.lines[3 * f + c] = old.lines[h];
    }
  });
  return result;
}

/// Makes room for that many more vertices and faces, and keeps all numbers.
template <class Backend>
void reserve(Backend& backend, EditableArrays& mesh, Index vertices, Index faces) {
  const auto grow = [&](auto& array, std::size_t used, std::size_t wanted) {
    if (wanted <= array.size()) return;
    std::decay_t<decltype(array)> larger(backend, wanted + wanted / 8);
    backend.copy(larger.data(), array.data(), used * sizeof(*array.data()));
    array.swap(larger);
  };
  grow(mesh.x, mesh.vertex_count, mesh.vertex_count + vertices);
  grow(mesh.nodes, mesh.vertex_count, mesh.vertex_count + vertices);
  grow(mesh.faces, mesh.face_count, mesh.face_count + faces);
  grow(mesh.twins, 3 * mesh.face_count, 3 * (mesh.face_count + faces));
  grow(mesh.lines, 3 * mesh.face_count, 3 * (mesh.face_count + faces));
}

/// The report's `energy`, as terms::Willmore has it.
template <class Backend>
double willmore_energy(Backend& backend, const EditableArrays& arrays) {
  const Editable mesh = arrays.view();
  return sum<double>(backend, arrays.vertex_count, [=] FLO_KERNEL(Index i) {
    if (mesh.nodes[i].is_on_boundary || mesh.nodes[i].out == none) return 0.0;
    Vec3 normal{};
    Vec3 gradient{};
    double area = 0;
    mesh.around(i, [&](Index h) {
      const Vec3 own = mesh.area(h / 3);
      normal += own;
      area += norm(own);
      gradient += area_gradient(normalized(own), mesh.way(next_corner(h)));
    });
    const double height = dot(gradient, normalized(normal));
    return area > 0 ? 3 * height * height / (16 * pi * area) : 0.0;
  });
}

}  // namespace flo::detail::remeshing
