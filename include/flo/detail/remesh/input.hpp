// From a caller's mesh to halfedges. Where it is no manifold, its faces are frozen.
#pragma once

#include <cfloat>
#include <cstdint>
#include <vector>

#include "flo/detail/mesh/magnitude.hpp"
#include "flo/detail/remesh/curves.hpp"
#include "flo/detail/surface/holding.hpp"

namespace flo::detail::remeshing {

/// The caller's mesh with its seams joined and its faces wound alike. The vertices keep their numbers.
struct Input {
  /// The caller's, times `shrink`, which is a power of two.
  Array<Vec3> x;
  double shrink = 1;
  Connectivity connectivity;
  /// The caller's corner for each corner. It is empty if they are the same.
  std::vector<Index> corners;
  /// See find_leaders.
  Array<Index> leaders;
  /// For each vertex, one of the values below.
  Array<Index> holds;
  double area = 0;
  double mean_edge = 0;

  enum : Index { loose, held, tangled };

  [[nodiscard]] Index vertex_count() const { return static_cast<Index>(x.size()); }
  [[nodiscard]] Index face_count() const { return static_cast<Index>(connectivity.faces.size()); }
};

/// Drops repeated and collapsed faces, and winds the others alike. Returns the old corner for each new one.
inline std::vector<Index> repair(HostMesh& mesh) {
  SoundFaces sound(mesh.view());
  sound.rewind();
  std::vector<Index> corners;
  for (std::size_t f = 0; f < sound.faces().size(); ++f) {
    const Index source = sound.sources()[f];
    const bool is_turned = sound.faces()[f][1] != mesh.faces[source][1];
    corners.insert(corners.end(),
                   {3 * source, 3 * source + (is_turned ? 2 : 1), 3 * source + (is_turned ? 1 : 2)});
  }
  mesh.faces = sound.faces();
  return corners;
}

/// Returns their number.
template <class Backend>
Index mark_tangled(Backend& backend, Input& input) {
  const Rings rings = input.connectivity.rings();
  Index* holds = input.holds.data();
  return sum<Index>(backend, input.vertex_count(), [=] FLO_KERNEL(Index i) {
    const bool is_tangled = rings.offsets[i] < rings.offsets[i + 1] && !is_one_fan(rings, i);
    holds[i] = is_tangled ? Input::tangled : Input::loose;
    return is_tangled ? 1 : 0;
  });
}

/// Holds what the caller asks for, the neighbours of tangled vertices, and vertices that lie on another, so
/// that parts go on sharing their walls.
template <class Backend>
void mark_holds(Backend& backend, Input& input, const HeldMarks& marks, const Array<Index>& lowest) {
  const Rings rings = input.connectivity.rings();
  const Index* place = lowest.data();
  const std::uint8_t* listed = marks.listed.data();
  const bool boundary = marks.boundary;
  const Array<Index> all_counts = zeros<Index>(backend, lowest.size());
  Index* counts = all_counts.data();
  Index* holds = input.holds.data();
  backend.for_each(static_cast<Index>(lowest.size()), [=] FLO_KERNEL(Index i) {
    if (rings.offsets[i] < rings.offsets[i + 1]) atomic_increment(counts + place[i]);
  });
  backend.for_each(input.vertex_count(), [=] FLO_KERNEL(Index i) {
    bool stays = is_held(listed, i) || (boundary && is_on_boundary(rings, i));
    Index copies = place == nullptr ? 0 : counts[place[i]] - 1;
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      stays = stays || atomic_load(holds + rings.columns[k]) == Input::tangled;
      // An edge without length is a flaw, and no wall.
      if (copies > 0 && place[rings.columns[k]] == place[i]) copies = 0;
    }
    if (stays || copies > 0) compare_and_swap(holds + i, Input::loose, Input::held);
  });
}

template <class Backend>
void measure(Backend& backend, Input& input) {
  Vec3* x = input.x.data();
  const Rings rings = input.connectivity.rings();
  const Box box = reduce(
      backend, input.face_count(), empty_box(),
      [=] FLO_KERNEL(Index f) { return box_around(corners_of(x, rings.faces[f])); }, Plus{});
  const double shrink = input.shrink = std::ldexp(1.0, -magnitude(box.radius()));
  backend.for_each(input.vertex_count(), [=] FLO_KERNEL(Index i) { x[i] = shrink * x[i]; });
  const auto totals = sum<Sums<2>>(backend, input.vertex_count(), [=] FLO_KERNEL(Index i) {
    Sums<2> own{};
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      if (rings.columns[k] < i) own[0] += norm(x[rings.columns[k]] - x[i]);
      if (rings.left[k] != none && rings.left[k] % 3 == 0)
        own[1] += norm(area_vector(edges_of(x, rings.faces[rings.left[k] / 3])));
    }
    return own;
  });
  input.mean_edge = 2 * totals[0] / static_cast<double>(input.connectivity.columns.size());
  input.area = totals[1];
  if (!(input.area > 1e-14 * input.mean_edge * input.mean_edge)) throw InputError("the mesh has no area");
}

template <class Backend>
Input load_input(Backend& backend, const MeshView& mesh, const Held& held, bool welds) {
  check_sizes(mesh);
  LoadedMesh loaded{import_rows<Vec3>(backend, mesh.positions), {}, {}, {}};
  Array<Face> faces = import_rows<Face>(backend, mesh.triangles);
  const auto on_host = [&](const Array<Face>& own) {
    return HostMesh{downloaded(backend, loaded.positions), downloaded(backend, own)};
  };
  if (count_flaws(backend, loaded.positions, faces).fatal > 0) check_mesh(on_host(faces).view());
  const Coincidence coincidence = find_coincidence(backend, loaded.positions);
  if (welds) loaded.leaders = find_leaders(backend, loaded.positions, faces, coincidence);
  auto* tails = reinterpret_cast<Index*>(faces.data());
  const Index* leaders = loaded.leaders.data();
  backend.for_each(leaders == nullptr ? 0 : static_cast<Index>(3 * faces.size()),
                   [=] FLO_KERNEL(Index h) { tails[h] = leaders[tails[h]]; });
  const auto count = static_cast<Index>(loaded.positions.size());
  Input input;
  input.x = copied(backend, loaded.positions.data(), count);
  input.holds = Array<Index>(backend, count);
  const bool has_collapsed_faces = count_flaws(backend, loaded.positions, faces).repeated_vertices > 0;
  if (!has_collapsed_faces) input.connectivity = connect(backend, std::exchange(faces, {}), count);
  if (has_collapsed_faces || mark_tangled(backend, input) > 0) {
    HostMesh sound = on_host(has_collapsed_faces ? faces : input.connectivity.faces);
    input.corners = repair(sound);
    if (sound.faces.empty()) throw InputError("the mesh has no area");
    input.connectivity = connect(backend, uploaded(backend, sound.faces), count);
    mark_tangled(backend, input);
  }
  mark_holds(backend, input, mark_held(backend, held, loaded), coincidence.lowest);
  input.leaders = std::move(loaded.leaders);
  measure(backend, input);
  return input;
}

/// An edge between two held vertices is frozen. The other
/// boundaries and the seams get the line 0. Corners on one side of a seam have the same key; there may be
/// none.
template <class Backend>
EditableArrays halfedges_of(Backend& backend, const Input& input, const std::uint64_t* keys,
                            bool keeps_only_rims = false) {
  EditableArrays result(backend, input.vertex_count(), input.face_count());
  const Editable mesh = result.view();
  const Rings rings = input.connectivity.rings();
  const Index* holds = input.holds.data();
  backend.copy(mesh.x, input.x.data(), input.x.size() * sizeof(Vec3));
  backend.copy(mesh.tails, rings.faces, input.face_count() * sizeof(Face));
  backend.for_each(input.vertex_count(), [=] FLO_KERNEL(Index i) {
    Node node{none,
              rings.offsets[i + 1] - rings.offsets[i],
              none,
              i,
              0,
              0,
              FLT_MAX,
              0,
              holds[i] != Input::loose ? Freedom::fixed : Freedom::free,
              6,
              false,
              true};
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      if (rings.left[k] == none) continue;
      const Index h = node.out = next_corner(rings.left[k]);
      const bool is_open = rings.right[k] == none || is_shared_edge(rings, i, k);
      const Index twin = mesh.twins[h] = is_open ? none : next_corner(rings.right[k]);
      const bool is_frozen = holds[i] != Input::loose && holds[rings.columns[k]] != Input::loose &&
                             (is_open || !keeps_only_rims);
      const bool is_curve =
          is_open ||
          (keys != nullptr && (keys[h] != keys[next_corner(twin)] || keys[next_corner(h)] != keys[twin]));
      mesh.lines[h] = is_frozen ? frozen_line(h) : is_curve ? 0 : none;
      node.is_on_boundary = node.is_on_boundary || is_open;
      node.home = h / 3;
    }
    mesh.nodes[i] = node;
  });
  return result;
}

}  // namespace flo::detail::remeshing
