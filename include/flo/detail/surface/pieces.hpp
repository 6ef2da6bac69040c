#pragma once

// The components of a sound mesh, found and cut out without leaving the back end.

#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/surface/surface.hpp"

namespace flo::detail {

struct Piece {
  Span vertices;
  Span faces;
  /// By the caller's numbers.
  Index lowest_vertex;
  Index is_open;
  Index has_area;

  [[nodiscard]] FLO_HD Index vertex_count() const { return vertices.end - vertices.begin; }
  [[nodiscard]] FLO_HD Index face_count() const { return faces.end - faces.begin; }
  [[nodiscard]] bool is_sphere() const { return is_open == 0 && face_count() == 2 * vertex_count() - 4; }
  /// A larger one keeps a device busy by itself.
  [[nodiscard]] bool is_small() const { return has_area != 0 && vertex_count() <= 20'000; }
};

struct Pieces {
  std::vector<Piece> list;
  /// The caller's, as they came.
  Array<Vec3> positions;
  /// The caller's numbers, by piece.
  Array<Index> vertices;
  Array<Index> source_faces;
  /// As places in `vertices`.
  Array<Face> faces;
};

/// Sorts 0..count by label_of(i), and gives where each label starts.
template <class Backend, class LabelOf>
Buckets sorted_by_label(Backend& backend, Index count, Index labels, LabelOf label_of) {
  Buckets result{Array<Index>(backend, labels + 1), Array<Index>(backend, count)};
  Array<std::uint64_t> keys(backend, count);
  std::uint64_t* key = keys.data();
  Index* item = result.items.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    key[i] = label_of(i);
    item[i] = i;
  });
  backend.sort_by_key(keys, result.items, std::ilogb(labels) + 1);
  find_starts(backend, keys, labels, result.offsets.data());
  return result;
}

/// The number of each vertex's component, in the order of their lowest vertices.
template <class Backend>
Array<Index> label_vertices(Backend& backend, const Array<Face>& triangles, Index count) {
  const Array<Index> parents(backend, count);
  const Array<Index> numbers(backend, count + 1);
  Array<Index> labels(backend, count);
  const Forest forest{parents.data()};
  const Face* faces = triangles.data();
  Index* number = numbers.data();
  Index* label = labels.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) { forest.parent[i] = i; });
  backend.for_each(static_cast<Index>(triangles.size()), [=] FLO_KERNEL(Index f) {
    forest.unite(faces[f][0], faces[f][1]);
    forest.unite(faces[f][0], faces[f][2]);
  });
  backend.for_each(count, [=] FLO_KERNEL(Index i) { number[i] = forest.parent[i] == i ? 1 : 0; });
  backend.counts_to_offsets(number, count);
  backend.for_each(count, [=] FLO_KERNEL(Index i) { label[i] = number[forest.root(i)]; });
  return labels;
}

/// `whole` is the surface of these triangles, and has area and no defects. `callers` renames their vertices,
/// and may be null.
template <class Backend>
Pieces find_pieces(Backend& backend, const Surface& whole, const Array<Face>& triangles, const Index* callers,
                   const Array<Vec3>& positions) {
  const Index count = whole.topology.components;
  const Array<Index> labels = label_vertices(backend, triangles, whole.vertex_count);
  const Index* label = labels.data();
  const Face* given = triangles.data();
  Buckets vertices =
      sorted_by_label(backend, whole.vertex_count, count, [=] FLO_KERNEL(Index i) { return label[i]; });
  Buckets faces = sorted_by_label(backend, whole.face_count, count,
                                  [=] FLO_KERNEL(Index f) { return label[given[f][0]]; });
  Pieces result{{},
                copied(backend, positions.data(), positions.size()),
                std::move(vertices.items),
                std::move(faces.items),
                Array<Face>(backend, whole.face_count)};
  const Array<Index> all_places(backend, whole.vertex_count);
  const Array<Piece> list(backend, count);
  Index* places = all_places.data();
  Index* vertex = result.vertices.data();
  Piece* pieces = list.data();
  backend.for_each(whole.vertex_count, [=] FLO_KERNEL(Index place) {
    places[vertex[place]] = place;
    if (callers != nullptr) vertex[place] = callers[vertex[place]];
  });
  const Index* vertex_starts = vertices.offsets.data();
  const Index* face_starts = faces.offsets.data();
  backend.for_each(count, [=] FLO_KERNEL(Index p) {
    pieces[p] = {{vertex_starts[p], vertex_starts[p + 1]},
                 {face_starts[p], face_starts[p + 1]},
                 vertex[vertex_starts[p]],
                 0,
                 0};
  });
  const Index* source_faces = result.source_faces.data();
  Face* renamed = result.faces.data();
  const Index* source = whole.source_vertices.data();
  const Face* own_faces = whole.connectivity.faces.data();
  const RestFace* rest = whole.rest_faces.data();
  const std::uint8_t* border = whole.border.data();
  backend.for_each(whole.face_count, [=] FLO_KERNEL(Index f) {
    for (int c = 0; c < 3; ++c) renamed[f][c] = places[given[source_faces[f]][c]];
    const Face own = own_faces[f];
    Piece& piece = pieces[label[source[own[0]]]];
    if (border[own[0]] + border[own[1]] + border[own[2]] > 0) atomic_store(&piece.is_open, 1);
    if (rest[f].area > 0 && atomic_load(&piece.has_area) == 0) atomic_store(&piece.has_area, 1);
  });
  result.list = downloaded(backend, list);
  return result;
}

/// One surface of these pieces, which is a crowd if there are several.
template <class Backend>
Surface surface_of(Backend& backend, const Pieces& all, const std::vector<Piece>& chosen) {
  std::vector<Index> vertex_starts{0};
  std::vector<Index> face_starts{0};
  for (const Piece& piece : chosen) {
    vertex_starts.push_back(vertex_starts.back() + piece.vertex_count());
    face_starts.push_back(face_starts.back() + piece.face_count());
  }
  PartArrays arrays{Array<Index>(backend, vertex_starts.back()), uploaded(backend, vertex_starts),
                    uploaded(backend, face_starts)};
  const Partition parts = arrays.view();
  const Array<Piece> list = uploaded(backend, chosen);
  const Array<Index> own_vertices(backend, vertex_starts.back());
  const Array<Index> own_sources(backend, face_starts.back());
  const Array<Face> own_faces(backend, face_starts.back());
  const Piece* pieces = list.data();
  const PartSource from{all.positions.data(),   all.vertices.data(), 0, all.faces.data(), 0,
                        all.source_faces.data()};
  Index* part_of = arrays.of_vertex.data();
  Index* vertices = own_vertices.data();
  Index* sources = own_sources.data();
  Face* faces = own_faces.data();
  backend.for_each(vertex_starts.back(), [=] FLO_KERNEL(Index i) {
    const Index p = part_of[i] = span_holding(parts.vertex_starts, parts.count, i);
    vertices[i] = from.vertices[pieces[p].vertices.begin + i - parts.vertex_starts[p]];
  });
  backend.for_each(face_starts.back(), [=] FLO_KERNEL(Index f) {
    const Index p = span_holding(parts.face_starts, parts.count, f);
    const Index old = pieces[p].faces.begin + f - parts.face_starts[p];
    sources[f] = from.source_faces[old];
    for (int c = 0; c < 3; ++c)
      faces[f][c] = from.faces[old][c] - pieces[p].vertices.begin + parts.vertex_starts[p];
  });
  return build_surface(backend,
                       {from.positions, vertices, vertex_starts.back(), faces, face_starts.back(), sources},
                       chosen.size() > 1 ? std::move(arrays) : PartArrays{});
}

}  // namespace flo::detail
