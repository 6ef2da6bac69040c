// Tells the sharp edges of a made part from the roughness of a scan. No angle does that: a crease stands out
// from the edges beside it, and runs on.
#pragma once

#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "flo/detail/mesh/disjoint_sets.hpp"
#include "flo/detail/remesh/halfedges.hpp"

namespace flo::detail::remeshing {

inline constexpr double degree = pi / 180;

FLO_HD inline Vector3<float> in_floats(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}

/// A curve that turns by more than 35 degrees has a corner there.
FLO_HD inline bool runs_on(Vec3 way, Vec3 next_way) { return agree(way, next_way, 0.819); }

/// An edge that the host looks at.
struct Link {
  Index halfedge;
  Index tail;
  Index head;
  Vec3 way;
  /// Its own bend, and that of the surface beside it.
  float bend;
  float background;
};

/// End 2k is link k's tail, and 2k + 1 its head. Returns the ends at each vertex.
inline std::map<Index, std::vector<Index>> ends_of(const std::vector<Link>& links) {
  std::map<Index, std::vector<Index>> ends;
  for (Index k = 0; k < static_cast<Index>(links.size()); ++k) {
    ends[links[k].tail].push_back(2 * k);
    ends[links[k].head].push_back(2 * k + 1);
  }
  return ends;
}

/// Whether a curve that comes in at one end of a vertex may leave by the other.
inline bool runs_on(const std::vector<Link>& links, Index end, Index other) {
  return runs_on(links[end / 2].way, (end % 2 == other % 2 ? -1.0 : 1.0) * links[other / 2].way);
}

namespace crease {

/// A crease has an edge that bends by `sharp`, and may fade to `faint`.
inline constexpr double sharp = 29 * degree;
inline constexpr double faint = 15 * degree;
inline constexpr double very_sharp = 60 * degree;
inline constexpr double knife_edge = 120 * degree;
/// The least ratio of its bend to the background.
inline constexpr double contrast = 4;

struct Tally {
  double length = 0;
  /// These two are integrals along it.
  double bend = 0;
  double background = 0;
  double sharpest = 0;
  Index edges = 0;
  Index loose_ends = 0;

  void add(const Link& link) {
    length += norm(link.way);
    bend += link.bend * norm(link.way);
    background += link.background * norm(link.way);
    sharpest = greater<double>(sharpest, link.bend);
    ++edges;
  }

  /// The quads of a coarse, smooth model reach a contrast of about 10.
  [[nodiscard]] bool is_clean() const { return bend > 4 * contrast * background; }

  /// Of a connected network. Those of scans have a loose end every five or ten edges.
  [[nodiscard]] bool is_closed(double unit) const {
    return length >= 30 * unit * loose_ends &&
           (is_clean() || (loose_ends == 0 && edges >= 6 && bend > very_sharp * length));
  }

  /// Of one strand: it is long and clear, or a blade's rim, or it lies between flat faces.
  [[nodiscard]] bool is_clear(double unit) const {
    return (length > 12 * unit && bend > sharp * length && is_clean()) ||
           (length > 4 * unit && bend > knife_edge * length) ||
           (bend > very_sharp * length && background < 0.2 * degree * length);
  }
};

/// The halfedges of those candidates that are creases. `unit` is the mean edge length.
inline std::vector<Index> among(const std::vector<Link>& links, double unit) {
  const auto count = static_cast<Index>(links.size());
  const std::map<Index, std::vector<Index>> all_ends = ends_of(links);
  DisjointSets strands(count);
  for (const auto& [vertex, ends] : all_ends) {
    // A hub is no place for a strand to pass.
    for (std::size_t a = 0; a < ends.size() && ends.size() <= 8; ++a) {
      for (std::size_t b = 0; b < a; ++b) {
        if (runs_on(links, ends[a], ends[b])) strands.join(ends[a] / 2, ends[b] / 2);
      }
    }
  }
  std::vector<Tally> of_strand(count);
  for (Index k = 0; k < count; ++k) of_strand[strands.find(k)].add(links[k]);
  const auto is_sharp = [&](Index k) { return of_strand[strands.find(k)].sharpest > sharp; };
  DisjointSets networks(count);
  std::vector<Index> loose;
  for (const auto& [vertex, ends] : all_ends) {
    std::vector<Index> meeting;
    for (const Index end : ends) {
      if (is_sharp(end / 2)) meeting.push_back(end / 2);
    }
    for (const Index k : meeting) networks.join(k, meeting[0]);
    if (meeting.size() == 1) loose.push_back(meeting[0]);
  }
  std::vector<Tally> of_network(count);
  for (Index k = 0; k < count; ++k) of_network[networks.find(k)].add(links[k]);
  for (const Index k : loose) ++of_network[networks.find(k)].loose_ends;
  std::vector<Index> creases;
  for (Index k = 0; k < count; ++k) {
    if (is_sharp(k) &&
        (of_network[networks.find(k)].is_closed(unit) || of_strand[strands.find(k)].is_clear(unit)))
      creases.push_back(links[k].halfedge);
  }
  return creases;
}

}  // namespace crease

/// Of unit length, or 0 for a face that has next to no area.
template <class Backend>
Array<Vector3<float>> face_normals(Backend& backend, const HalfedgeArrays& arrays) {
  const Halfedges mesh = arrays.halfedges();
  Array<Vector3<float>> result(backend, arrays.face_count);
  Vector3<float>* normals = result.data();
  backend.for_each(arrays.face_count, [=] FLO_KERNEL(Index f) {
    const Edges edges = edges_of(mesh.x, mesh.faces()[f]);
    const Vec3 area = area_vector(edges);
    normals[f] = in_floats(has_no_area(edges, 1e-6 * norm(area)) ? Vec3{} : normalized(area));
  });
  return result;
}

/// The angle between the two faces at each halfedge, which is positive where they are convex.
template <class Backend>
Array<float> bends_of(Backend& backend, const HalfedgeArrays& arrays, const Vector3<float>* normals) {
  const Halfedges mesh = arrays.halfedges();
  Array<float> result(backend, 3 * arrays.face_count);
  float* bends = result.data();
  backend.for_each(3 * arrays.face_count, [=] FLO_KERNEL(Index h) {
    const Index twin = mesh.twins[h];
    if (twin == none) bends[h] = 0;
    if (twin == none || !mesh.leads(h)) return;
    const Vector3<float> axis = cross(normals[h / 3], normals[twin / 3]);
    const float sine = norm(axis);
    const float cosine = dot(normals[h / 3], normals[twin / 3]);
    const float bend = sine == 0 && cosine == 0 ? 0 : ::atan2f(sine, cosine);
    bends[h] = bends[twin] = dot(axis, mesh.way(h)) < 0 ? -bend : bend;
  });
  return result;
}

/// A face that is folded back along an edge which is no line is a flaw, and nothing should be aligned to it.
template <class Backend>
void disregard_flaps(Backend& backend, const HalfedgeArrays& arrays, const float* bends,
                     Vector3<float>* normals) {
  const Halfedges mesh = arrays.halfedges();
  backend.for_each(arrays.face_count, [=] FLO_KERNEL(Index f) {
    for (Index h = 3 * f; h < 3 * f + 3; ++h) {
      if (mesh.lines[h] == none && ::fabsf(bends[h]) > crease::knife_edge) normals[f] = {};
    }
  });
}

FLO_HD inline float background_of(const Halfedges& mesh, const float* bends, Index h) {
  const auto beside = [&](Index side) {
    return lesser(::fabsf(bends[next_corner(side)]), ::fabsf(bends[previous_corner(side)]));
  };
  return greater(beside(h), beside(mesh.twins[h]));
}

/// `bends` may be null.
template <class Backend>
std::vector<Link> links_of(Backend& backend, const Halfedges mesh, const float* bends,
                           const Array<Index>& halfedges) {
  const Array<Link> all(backend, halfedges.size());
  Link* links = all.data();
  const Index* listed = halfedges.data();
  backend.for_each(static_cast<Index>(halfedges.size()), [=] FLO_KERNEL(Index k) {
    const Index h = listed[k];
    links[k] = {h,
                mesh.tails[h],
                mesh.head(h),
                mesh.way(h),
                bends == nullptr ? 0 : ::fabsf(bends[h]),
                bends == nullptr ? 0 : background_of(mesh, bends, h)};
  });
  return downloaded(backend, all);
}

/// The leading halfedges of the creases. With an angle, they are all edges that bend by more.
template <class Backend>
Array<Index> find_creases(Backend& backend, const HalfedgeArrays& arrays, const float* bends, double unit,
                          std::optional<double> angle) {
  const Halfedges mesh = arrays.halfedges();
  const bool is_given = angle.has_value();
  const double least = angle.value_or(crease::faint);
  Array<Index> candidates = those_where(backend, 3 * arrays.face_count, [=] FLO_KERNEL(Index h) {
    const double bend = ::fabsf(bends[h]);
    return bend > least && mesh.leads(h) &&
           (is_given || bend > crease::very_sharp || bend > crease::contrast * background_of(mesh, bends, h));
  });
  if (is_given) return candidates;
  return uploaded(backend, crease::among(links_of(backend, mesh, bends, candidates), unit));
}

}  // namespace flo::detail::remeshing
