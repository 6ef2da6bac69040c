#pragma once

// From a caller's mesh to surfaces. A mesh in one sound piece never leaves the back end; any other is
// repaired and split on the host first.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/mesh/check.hpp"
#include "flo/detail/mesh/defect_text.hpp"
#include "flo/detail/mesh/host_mesh.hpp"
#include "flo/detail/mesh/inspect.hpp"
#include "flo/detail/mesh/parts.hpp"
#include "flo/detail/mesh/welding.hpp"
#include "flo/detail/surface/pieces.hpp"
#include "flo/detail/surface/transfer.hpp"
#include "flo/types/options.hpp"

namespace flo::detail {

enum class Seams { joined, open };

struct Loading {
  Seams seams = Seams::open;
  /// See Placement.
  std::size_t most_parts = 0;
  /// Whether a sound mesh of many components gets `pieces` instead of surfaces.
  bool gathers_crowd = false;
  ListStarts list = {};
};

/// Fewer gain too little to be worth letting one slow another's solves.
inline constexpr Index least_crowd = 16;

struct LoadedMesh {
  /// As the caller numbers them. Jobs write their results over these.
  Array<Vec3> positions;
  /// One for each component.
  std::vector<Surface> surfaces;
  std::vector<std::string> warnings;
  /// See find_leaders. The surfaces have only the leaders.
  Array<Index> leaders;
  Pieces pieces = {};
  /// Other than the copies on seams.
  bool has_coincident_vertices = false;
  /// For each vertex, the lowest of its copies on walls that components share, or `none`. Empty without
  /// walls.
  std::vector<Index> wall_leaders = {};
  /// Vertices that the job holds, beside those that its caller names.
  std::vector<Index> pins = {};
};

/// Counts what keeps a mesh from being loaded at all, and from being loaded without repair.
struct Flaws {
  /// Positions that are not finite, and vertices that do not exist.
  Index fatal;
  Index repeated_vertices;

  FLO_HD friend Flaws operator+(const Flaws& a, const Flaws& b) {
    return {a.fatal + b.fatal, a.repeated_vertices + b.repeated_vertices};
  }
};

template <class Backend>
Flaws count_flaws(Backend& backend, const Array<Vec3>& positions, const Array<Face>& triangles) {
  const Vec3* x = positions.data();
  const Face* faces = triangles.data();
  const auto vertex_count = static_cast<Index>(positions.size());
  const auto face_count = static_cast<Index>(triangles.size());
  return sum<Flaws>(backend, greater(vertex_count, face_count), [=] FLO_KERNEL(Index i) {
    const bool is_finite =
        i >= vertex_count || (std::isfinite(x[i].x) && std::isfinite(x[i].y) && std::isfinite(x[i].z));
    Flaws flaws{is_finite ? 0 : 1, 0};
    for (int c = 0; c < 3 && i < face_count; ++c) {
      if (faces[i][c] < 0 || faces[i][c] >= vertex_count) flaws.fatal = 1;
      if (faces[i][c] == faces[i][next(c)]) flaws.repeated_vertices = 1;
    }
    return flaws;
  });
}

/// The defects that a mesh can have when its topology is sound. They have counts, but no places.
template <class Backend>
std::vector<Defect> geometric_defects(Backend& backend, const Surface& surface, const Array<Vec3>& positions,
                                      Index coincident) {
  const Vec3* x = positions.data();
  const Index* source = surface.source_vertices.data();
  const Face* faces = surface.connectivity.faces.data();
  const double shrink = surface.has_area ? 1 / surface.frame.scale : 1;
  const auto thin = sum<Sums<2>>(backend, surface.face_count, [=] FLO_KERNEL(Index f) {
    Edges edges = edges_of(x[source[faces[f][0]]], x[source[faces[f][1]]], x[source[faces[f][2]]]);
    for (int c = 0; c < 3; ++c) edges[c] = shrink * edges[c];
    const double area = norm(area_vector(edges));
    return has_no_area(edges, area) ? Sums<2>{{0, 1}} : Sums<2>{{is_sliver(edges, area) ? 1.0 : 0.0, 0}};
  });
  std::vector<Defect> defects;
  const auto note = [&](DefectKind kind, double count) {
    if (count > 0) defects.push_back({kind, static_cast<std::int64_t>(count), {}});
  };
  note(DefectKind::slivers, thin[0]);
  note(DefectKind::zero_area_faces, thin[1]);
  note(DefectKind::coincident_vertices, coincident);
  return defects;
}

template <class Backend>
Surface whole_surface(Backend& backend, const Array<Vec3>& positions, const Array<Face>& faces) {
  const auto count = static_cast<Index>(positions.size());
  const Array<Index> all(backend, count);
  Index* vertex = all.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) { vertex[i] = i; });
  return build_surface(
      backend, {positions.data(), vertex, count, faces.data(), static_cast<Index>(faces.size()), nullptr});
}

/// Fills `surfaces`, and returns the defects.
template <class Backend>
std::vector<Defect> load_in_parts(Backend& backend, const Array<Vec3>& positions, const Array<Face>& faces,
                                  std::size_t most_parts, std::vector<Surface>& surfaces) {
  const HostMesh mesh{downloaded(backend, positions), downloaded(backend, faces)};
  const std::vector<Part> parts = split_into_parts(mesh.view());
  if (most_parts > 0 && parts.size() > most_parts) throw TooManyParts();
  for (const Part& part : parts) {
    const Array<Index> vertices = uploaded(backend, part.vertices);
    const Array<Face> part_faces = uploaded(backend, part.faces);
    const Array<Index> source_faces = uploaded(backend, part.source_faces);
    surfaces.push_back(build_surface(
        backend, {positions.data(), vertices.data(), static_cast<Index>(vertices.size()), part_faces.data(),
                  static_cast<Index>(part_faces.size()), source_faces.data()}));
  }
  return inspect_mesh(mesh.view()).defects;
}

/// An inspection knows of no list, and also counts where one mesh of it touches another.
inline void limit_coincident(std::vector<Defect>& defects, std::int64_t most) {
  const auto found = std::find_if(defects.begin(), defects.end(), [](const Defect& defect) {
    return defect.kind == DefectKind::coincident_vertices;
  });
  if (found == defects.end()) return;
  found->count = std::min(found->count, most);
  if (found->count == 0) defects.erase(found);
}

/// A mesh without fatal flaws, in the back end's memory.
struct CheckedMesh {
  const Array<Vec3>& positions;
  const Array<Face>& faces;
  Flaws flaws;
  Index coincident;
  /// The caller's number of each vertex, or null if they are the same.
  const Index* callers;
};

/// Sets the surfaces and the warnings.
template <class Backend>
void load_surfaces(Backend& backend, const CheckedMesh& mesh, const Loading& loading, LoadedMesh& loaded) {
  std::vector<Defect> defects;
  loaded.has_coincident_vertices = mesh.coincident > 0;
  if (mesh.flaws.repeated_vertices == 0) {
    Surface whole = whole_surface(backend, mesh.positions, mesh.faces);
    const bool is_crowd = loading.gathers_crowd && whole.has_area && whole.topology.components >= least_crowd;
    if (whole.topology.defective_vertices == 0 && (whole.topology.components == 1 || is_crowd)) {
      defects = geometric_defects(backend, whole, mesh.positions, mesh.coincident);
      if (is_crowd) {
        loaded.pieces = find_pieces(backend, whole, mesh.faces, mesh.callers, loaded.positions);
      } else {
        loaded.surfaces.push_back(std::move(whole));
      }
    }
  }
  if (loaded.surfaces.empty() && loaded.pieces.list.empty())
    defects = load_in_parts(backend, mesh.positions, mesh.faces, loading.most_parts, loaded.surfaces);
  if (!loading.list.vertices.empty()) limit_coincident(defects, mesh.coincident);
  if (!defects.empty()) loaded.warnings.push_back(defect_warning(defects));
}

template <class Backend>
void load_welded(Backend& backend, Array<Face> faces, Index coincident, const Loading& loading,
                 LoadedMesh& loaded) {
  const WeldedMesh welded = weld(backend, loaded.positions, faces, loaded.leaders);
  faces = {};
  const auto joined = static_cast<Index>(loaded.positions.size() - welded.positions.size());
  const Flaws flaws = count_flaws(backend, welded.positions, welded.faces);
  const Index* callers = welded.sources.data();
  load_surfaces(backend, {welded.positions, welded.faces, flaws, coincident - joined, callers}, loading,
                loaded);
  for (const Surface& surface : loaded.surfaces) {
    Index* source = surface.source_vertices.data();
    backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) { source[i] = callers[source[i]]; });
  }
}

template <class Backend>
LoadedMesh load(Backend& backend, const MeshView& mesh, const Loading& loading = {}) {
  check_sizes(mesh);
  LoadedMesh loaded{import_rows<Vec3>(backend, mesh.positions), {}, {}, {}};
  Array<Face> faces = import_rows<Face>(backend, mesh.triangles);
  const Flaws flaws = count_flaws(backend, loaded.positions, faces);
  if (flaws.fatal > 0)
    check_mesh(HostMesh{downloaded(backend, loaded.positions), downloaded(backend, faces)}.view());
  Coincidence coincidence = find_coincidence(backend, loaded.positions, loading.list.vertices);
  if (loading.seams == Seams::joined)
    loaded.leaders = find_leaders(backend, loaded.positions, faces, coincidence);
  coincidence.lowest = {};
  if (loaded.leaders.empty()) {
    load_surfaces(backend, {loaded.positions, faces, flaws, coincidence.count, nullptr}, loading, loaded);
  } else {
    load_welded(backend, std::move(faces), coincidence.count, loading, loaded);
  }
  return loaded;
}

/// The faces of all surfaces, which name the caller's vertices.
template <class Backend>
HostMesh on_host(Backend& backend, const LoadedMesh& mesh) {
  HostMesh copy{downloaded(backend, mesh.positions), {}};
  for (const Surface& surface : mesh.surfaces) {
    const std::vector<Index> source = downloaded(backend, surface.source_vertices);
    for (const Face& face : downloaded(backend, surface.connectivity.faces)) {
      copy.faces.push_back({{source[face[0]], source[face[1]], source[face[2]]}});
    }
  }
  return copy;
}

/// Writes a surface's vertices, but for the held ones, into the caller's numbering and frame.
template <class Backend>
void store(Backend& backend, const Surface& surface, const Vec3* x, const std::uint8_t* held,
           Vec3* positions) {
  const Index* source = surface.source_vertices.data();
  const Partition parts = surface.parts();
  const PartPlace* places = surface.places.data();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) {
    if (held == nullptr || held[i] == 0) positions[source[i]] = places[parts.of(i)].frame.to_caller(x[i]);
  });
}

}  // namespace flo::detail
