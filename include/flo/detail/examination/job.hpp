#pragma once

// flo::inspect and flo::compare, which run on the host.

#include <algorithm>
#include <cfloat>
#include <cstdint>
#include <vector>

#include "flo/detail/mesh/compare.hpp"
#include "flo/detail/mesh/host_mesh.hpp"
#include "flo/detail/mesh/inspect.hpp"
#include "flo/detail/mesh/seams.hpp"
#include "flo/detail/proximity/crossings.hpp"
#include "flo/detail/surface/transfer.hpp"
#include "flo/host/backend.hpp"

namespace flo::detail {

/// A checked mesh whose triangles name the leaders of their vertices.
class JoinedMesh {
 public:
  explicit JoinedMesh(const MeshView& mesh) : mesh_(mesh) {
    HostBackend backend({});
    const Array<Vec3> positions = import_rows<Vec3>(backend, mesh.positions);
    const Array<Face> faces = import_rows<Face>(backend, mesh.triangles);
    const Array<Index> leaders =
        find_leaders(backend, positions, faces, find_coincidence(backend, positions));
    if (leaders.empty()) return;
    leaders_ = downloaded(backend, leaders);
    faces_ = downloaded(backend, faces);
    for (Face& face : faces_) {
      for (Index& vertex : face.item) vertex = leaders_[vertex];
    }
  }

  [[nodiscard]] MeshView view() const {
    return faces_.empty() ? mesh_ : MeshView{mesh_.positions, rows_of(faces_)};
  }

  [[nodiscard]] Index joined_vertices() const {
    Index count = 0;
    for (std::size_t i = 0; i < leaders_.size(); ++i) count += leaders_[i] == static_cast<Index>(i) ? 0 : 1;
    return count;
  }

  [[nodiscard]] bool stays_joined_at(const View<const double>& positions) const {
    for (Index i = 0; i < static_cast<Index>(leaders_.size()); ++i) {
      if (!coincide(row(positions, i), row(positions, leaders_[i]))) return false;
    }
    return true;
  }

 private:
  MeshView mesh_;
  std::vector<Index> leaders_;
  std::vector<Face> faces_;
};

/// The triangles of a checked mesh that intersect another, without later copies of repeated ones.
inline std::vector<Index> intersecting_triangles(const MeshView& mesh) {
  const SoundFaces sound(mesh);
  HostBackend backend({});
  const Array<Vec3> x = import_rows<Vec3>(backend, mesh.positions);
  const FaceSet set{sound.faces().data(), static_cast<Index>(sound.faces().size())};
  std::vector<Index> triangles;
  for (const Crossing& crossing :
       downloaded(backend, find_intersections(backend, x.data(), static_cast<Index>(x.size()), set)))
    triangles.push_back(sound.sources()[crossing.face]);
  return triangles;
}

inline Index count_intersecting(const MeshView& mesh) {
  return static_cast<Index>(intersecting_triangles(mesh).size());
}

inline void measure_size(const MeshView& mesh, MeshInfo& info) {
  const int exponent = magnitude(mesh);
  const std::vector<Vec3> points = scaled_down(mesh.positions, exponent);
  Box box = empty_box();
  double lengths = 0;
  for (Index triangle = 0; triangle < info.triangles; ++triangle) {
    const Face face = face_at(mesh.triangles, triangle);
    for (int c = 0; c < 3; ++c) {
      box = grown(box, row(mesh.positions, face[c]));
      lengths += norm(points[face[next(c)]] - points[face[c]]);
    }
  }
  info.mean_edge_length = lesser(std::ldexp(lengths / (3.0 * info.triangles), exponent), DBL_MAX);
  info.bounding_box = {{{box.low.x, box.low.y, box.low.z}, {box.high.x, box.high.y, box.high.z}}};
}

inline MeshInfo examine(const MeshView& mesh) {
  check_on_host(mesh);
  check_mesh(mesh);
  MeshInfo info = inspect_mesh(mesh);
  measure_size(mesh, info);
  const JoinedMesh joined(mesh);
  const Index copies = joined.joined_vertices();
  const MeshInfo welded = copies > 0 ? inspect_mesh(joined.view()) : info;
  info.welded = {copies, welded.components, welded.genus, welded.boundary_loops};
  info.self_intersections = count_intersecting(joined.view());
  return info;
}

inline Comparison examine(const MeshView& before, const View<const double>& after) {
  check_comparable(before, {after, before.triangles});
  const JoinedMesh joined(before);
  const View<const Index> triangles = (joined.stays_joined_at(after) ? joined.view() : before).triangles;
  Comparison figures = compare_meshes({before.positions, triangles}, {after, triangles});
  figures.self_intersections_before = count_intersecting(joined.view());
  figures.self_intersections = count_intersecting({after, triangles});
  return figures;
}

}  // namespace flo::detail
