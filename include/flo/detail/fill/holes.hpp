// Finds a mesh's boundary loops, and tells its holes from the edges of its sheets.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "flo/detail/mesh/disjoint_sets.hpp"
#include "flo/detail/mesh/edge_rings.hpp"
#include "flo/detail/mesh/host_mesh.hpp"

namespace flo::detail::filling {

/// A mesh whose seams are joined and whose faces are wound alike.
class Scan {
 public:
  explicit Scan(HostMesh sound)
      : mesh(std::move(sound)),
        edges(mesh.faces, static_cast<Index>(mesh.positions.size())),
        starts_(mesh.positions.size() + 2) {
    for (Index corner = 0; corner < edges.corner_count(); ++corner) ++starts_[edges.vertex(corner) + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    faces_.resize(edges.corner_count());
    for (Index corner = 0; corner < edges.corner_count(); ++corner)
      faces_[starts_[edges.vertex(corner) + 1]++] = corner / 3;
  }
  Scan(const Scan&) = delete;
  Scan& operator=(const Scan&) = delete;
  ~Scan() = default;

  [[nodiscard]] std::vector<Index> faces_at(Index vertex) const {
    return {faces_.begin() + starts_[vertex], faces_.begin() + starts_[vertex + 1]};
  }
  [[nodiscard]] Vec3 area(Index face) const {
    return area_vector(edges_of(mesh.positions.data(), mesh.faces[face]));
  }

  [[nodiscard]] bool are_joined(Index a, Index b) const {
    return std::any_of(faces_.begin() + starts_[a], faces_.begin() + starts_[a + 1], [&](Index f) {
      return std::count(mesh.faces[f].item, mesh.faces[f].item + 3, b) > 0;
    });
  }

  HostMesh mesh;
  EdgeRings edges;

 private:
  std::vector<Index> starts_;
  std::vector<Index> faces_;
};

/// It runs as its patch's faces will. A vertex where the rim is pinched may come twice.
struct Rim {
  std::vector<Index> vertices;
  /// Opposite the edge from each vertex to the next, in the face beside it.
  std::vector<Index> corners;

  [[nodiscard]] Index size() const { return static_cast<Index>(vertices.size()); }
};

/// The faces around a vertex between two boundary edges.
struct Fan {
  /// The corners of the edges from the vertex and to it, or `none` if the fan ends otherwise.
  Index leaving;
  Index arriving;
  Vec3 normal;
};

inline Fan fan_from(const Scan& scan, Index leaving) {
  Fan fan{leaving, none, {}};
  for (Index corner = leaving;;) {
    fan.normal += scan.area(corner / 3);
    const Index side = EdgeRings::previous_in_face(corner);
    if (scan.edges.is_boundary(side)) fan.arriving = side;
    if (!scan.edges.is_regular(side)) return fan;
    corner = scan.edges.around(side);
  }
}

/// For each boundary edge, the one that follows it around the hole. Where several fans meet at a vertex, that
/// belongs to the next fan across the gap.
inline std::map<Index, Index> successors(const Scan& scan) {
  const EdgeRings& edges = scan.edges;
  std::map<Index, std::vector<Fan>> fans_at;
  for (Index corner = 0; corner < edges.corner_count(); ++corner) {
    if (edges.is_boundary(corner)) fans_at[edges.tail(corner)].push_back(fan_from(scan, corner));
  }
  std::map<Index, Index> following;
  for (auto& [vertex, fans] : fans_at) {
    Vec3 normal{};
    double total = 0;
    for (const Fan& fan : fans) normal += fan.normal, total += norm(fan.normal);
    const bool is_one_surface = norm(normal) > 0.3 * total;
    const Vec3 centre = scan.mesh.positions[vertex];
    const Vec3 north = cross(normalized(normal), scan.mesh.positions[edges.head(fans[0].leaving)] - centre);
    const auto bearing = [&](const Fan& fan) {
      const Vec3 way = scan.mesh.positions[edges.head(fan.leaving)] - centre;
      return std::atan2(dot(way, north), dot(way, cross(north, normalized(normal))));
    };
    std::stable_sort(fans.begin(), fans.end(),
                     [&](const Fan& a, const Fan& b) { return bearing(a) < bearing(b); });
    for (std::size_t k = 0; k < fans.size(); ++k)
      following[fans[is_one_surface ? (k + 1) % fans.size() : k].leaving] = fans[k].arriving;
  }
  return following;
}

/// Boundaries that end at an edge with more than two faces are no loops, and are left out.
inline std::vector<Rim> rims_of(const Scan& scan) {
  std::map<Index, Index> following = successors(scan);
  std::vector<Rim> rims;
  while (!following.empty()) {
    Rim rim;
    Index corner = following.begin()->first;
    for (auto found = following.begin(); found != following.end(); found = following.find(corner)) {
      rim.vertices.push_back(scan.edges.head(corner));
      rim.corners.push_back(corner);
      corner = found->second;
      following.erase(found);
    }
    if (corner == rim.corners.front() && rim.size() >= 3) rims.push_back(std::move(rim));
  }
  return rims;
}

/// A sheet's edge is clearly its longest boundary. The sheet faces one way, as a hemisphere does, or else the
/// edge is about as long as it would be around a flat one, as on a scroll.
inline std::vector<bool> are_edges_of_sheets(const Scan& scan, const std::vector<Rim>& rims) {
  struct Sheet {
    double area = 0;
    Vec3 facing{};
    std::vector<std::pair<double, std::size_t>> rims;
  };
  const std::vector<Vec3>& x = scan.mesh.positions;
  DisjointSets parts(static_cast<Index>(x.size()));
  for (const Face& face : scan.mesh.faces) parts.join(face[0], face[1]), parts.join(face[0], face[2]);
  std::map<Index, Sheet> sheets;
  std::vector<Vec3> spans;
  for (const Rim& rim : rims) {
    double length = 0;
    Vec3 span{};
    for (Index k = 0; k < rim.size(); ++k) {
      const Vec3 way = x[rim.vertices[(k + 1) % rim.size()]] - x[rim.vertices[k]];
      length += norm(way);
      span += cross(x[rim.vertices[k]] - x[rim.vertices[0]], way);
    }
    sheets[parts.find(rim.vertices[0])].rims.emplace_back(length, spans.size());
    spans.push_back(span);
  }
  for (Index f = 0; f < static_cast<Index>(scan.mesh.faces.size()); ++f) {
    const auto found = sheets.find(parts.find(scan.mesh.faces[f][0]));
    if (found != sheets.end()) found->second.area += norm(scan.area(f)), found->second.facing += scan.area(f);
  }
  std::vector<bool> is_edge(rims.size());
  for (auto& [part, sheet] : sheets) {
    std::sort(sheet.rims.rbegin(), sheet.rims.rend());
    const auto [length, longest] = sheet.rims[0];
    const auto outermost = std::min_element(
        sheet.rims.begin(), sheet.rims.end(), [&, facing = sheet.facing](const auto& a, const auto& b) {
          return dot(spans[a.second], facing) < dot(spans[b.second], facing);
        });
    if (norm(sheet.facing) > 0.4 * sheet.area) {
      is_edge[outermost->second] = true;
    } else if (sheet.rims.size() == 1 || length > 1.2 * sheet.rims[1].first) {
      is_edge[longest] = length * length > 4 * pi * sheet.area;
    }
  }
  return is_edge;
}

}  // namespace flo::detail::filling
