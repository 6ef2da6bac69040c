#pragma once

// Finds the copies of a vertex along a seam. Open edges that lie on each other are stitched in pairs, so that
// closed parts which merely touch stay apart even in a soup. Copies on edges that are still open after that,
// as at a T-junction, are joined too.

#include <cmath>
#include <cstdint>

#include "flo/detail/core/forest.hpp"
#include "flo/detail/mesh/coincidence.hpp"
#include "flo/detail/mesh/connectivity.hpp"

namespace flo::detail {

/// A corner stands for the edge opposite it, and a place for the lowest vertex at a position.
struct SeamEdges {
  const Vec3* x;
  const Index* vertices;
  const Index* places;

  [[nodiscard]] FLO_HD bool runs_upwards(Index corner) const {
    return places[vertices[next_corner(corner)]] < places[vertices[previous_corner(corner)]];
  }
  /// The vertex at the lower place for end 0, and at the higher for end 1.
  [[nodiscard]] FLO_HD Index vertex(Index corner, int end) const {
    return vertices[runs_upwards(corner) == (end == 0) ? next_corner(corner) : previous_corner(corner)];
  }
  [[nodiscard]] FLO_HD Index place(Index corner, int end) const { return places[vertex(corner, end)]; }
  /// Whether the face names one of the edge's vertices twice.
  [[nodiscard]] FLO_HD bool is_collapsed(Index corner) const {
    return vertices[corner] == vertex(corner, 0) || vertices[corner] == vertex(corner, 1);
  }
  [[nodiscard]] FLO_HD bool is_same_edge(Index a, Index b) const {
    return vertex(a, 0) == vertex(b, 0) && vertex(a, 1) == vertex(b, 1);
  }

  /// Orders the corners at one lower place so that those of one position, and of one edge, are together.
  FLO_HD bool operator()(Index a, Index b) const {
    if (place(a, 1) != place(b, 1)) return place(a, 1) < place(b, 1);
    if (vertex(a, 0) != vertex(b, 0)) return vertex(a, 0) < vertex(b, 0);
    return vertex(a, 1) != vertex(b, 1) ? vertex(a, 1) < vertex(b, 1) : a < b;
  }

  /// The angle about their common edge from the face of corner a to that of b, from 0 to 2 pi. It grows
  /// towards the outside of a face that runs upwards.
  [[nodiscard]] FLO_HD double turn(Index a, Index b) const {
    const Vec3 foot = x[vertex(a, 0)];
    const Vec3 edge = x[vertex(a, 1)] - foot;
    const double shrink = 1 / greater(std::fabs(edge.x), greater(std::fabs(edge.y), std::fabs(edge.z)));
    const Vec3 axis = normalized(shrink * edge);
    const Vec3 from = cross(axis, shrink * (x[vertices[a]] - foot));
    const Vec3 to = cross(axis, shrink * (x[vertices[b]] - foot));
    return pi + std::atan2(-dot(axis, cross(from, to)), -dot(from, to));
  }
};

struct Stitcher {
  SeamEdges edges;
  Forest forest;
  /// For each place, some vertex there on an edge that stays open, plus 1.
  Index* loose;

  /// The sorted corners of one lower place. They are overwritten.
  FLO_HD void stitch(Index* first, const Index* last) const {
    while (first != last) {
      Index* end = first;
      while (end != last && edges.place(*end, 1) == edges.place(*first, 1)) ++end;
      stitch_open(first, keep_open(first, end));
      first = end;
    }
  }

 private:
  /// Faces that are closer in angle lie on each other, but for the rounding of a file.
  static constexpr double least_turn = 1e-4;
  static constexpr Index most_paired = 16;

  /// Moves the corners that have an edge to themselves to the front, and counts them. A collapsed face closes
  /// no edge.
  FLO_HD Index keep_open(Index* first, const Index* last) const {
    Index count = 0;
    for (const Index* at = first; at != last;) {
      const Index sample = *at;
      Index kept = sample;
      Index sound = 0;
      for (; at != last && edges.is_same_edge(sample, *at); ++at) {
        if (edges.is_collapsed(*at)) continue;
        kept = *at;
        ++sound;
      }
      if (sound <= 1) first[count++] = kept;
    }
    return count;
  }

  FLO_HD void stitch_open(const Index* corners, Index count) const {
    if (count == 1) {
      join_loose(edges.vertex(*corners, 0));
      join_loose(edges.vertex(*corners, 1));
    } else if (count == 2 && are_two_sides(corners[0], corners[1])) {
      return;
    } else if (count > 2 && bound_solids(corners, count)) {
      for (Index k = 0; k < count; ++k) {
        if (!edges.runs_upwards(corners[k])) join(corners[k], across_solid(corners[k], corners, count));
      }
    } else {
      for (Index k = 1; k < count; ++k) join(corners[0], corners[k]);
    }
  }

  /// The rims of the front and the back of a sheet. Joined, they would inflate like a pillow.
  [[nodiscard]] FLO_HD bool are_two_sides(Index a, Index b) const {
    return edges.runs_upwards(a) != edges.runs_upwards(b) && has_area(a) && has_area(b) &&
           std::fabs(edges.turn(a, b) - pi) > pi - least_turn;
  }

  [[nodiscard]] FLO_HD bool has_area(Index corner) const {
    const Index apex = edges.places[edges.vertices[corner]];
    return apex != edges.place(corner, 0) && apex != edges.place(corner, 1);
  }

  /// Whether inside and outside take turns around the edge.
  [[nodiscard]] FLO_HD bool bound_solids(const Index* corners, Index count) const {
    if (count > most_paired) return false;
    Index upwards = 0;
    for (Index k = 0; k < count; ++k) {
      if (!has_area(corners[k])) return false;
      if (edges.runs_upwards(corners[k])) {
        ++upwards;
      } else if (across_solid(corners[k], corners, count) == none) {
        return false;
      }
    }
    return 2 * upwards == count;
  }

  /// The next face on the inside of one that runs downwards, or `none` if that runs downwards too. Two faces
  /// that lie on each other have the outside between them.
  [[nodiscard]] FLO_HD Index across_solid(Index corner, const Index* corners, Index count) const {
    Index nearest = none;
    double least = 4 * pi;
    for (Index k = 0; k < count; ++k) {
      if (corners[k] == corner) continue;
      double turn = edges.turn(corner, corners[k]);
      if (edges.runs_upwards(corners[k])) turn += turn < least_turn ? 2 * pi - least_turn : -least_turn;
      if (turn < least) {
        least = turn;
        nearest = corners[k];
      }
    }
    return nearest != none && edges.runs_upwards(nearest) ? nearest : none;
  }

  FLO_HD void join(Index a, Index b) const {
    for (int end = 0; end < 2; ++end) forest.unite(edges.vertex(a, end), edges.vertex(b, end));
  }

  FLO_HD void join_loose(Index vertex) const {
    const Index other = compare_and_swap(loose + edges.places[vertex], 0, vertex + 1) - 1;
    if (other != none) forest.unite(vertex, other);
  }
};

/// For each vertex its leader: the lowest of the copies that it is joined with. Empty if none is joined.
/// The indices must be in range.
template <class Backend>
Array<Index> find_leaders(Backend& backend, const Array<Vec3>& positions, const Array<Face>& faces,
                          const Coincidence& coincidence) {
  if (coincidence.count == 0) return {};
  const auto count = static_cast<Index>(positions.size());
  const SeamEdges edges{positions.data(), reinterpret_cast<const Index*>(faces.data()),
                        coincidence.lowest.data()};
  const Array<Index> parents(backend, count);
  const Array<Index> marks = zeros<Index>(backend, count);
  const Forest forest{parents.data()};
  Index* has_copies = marks.data();
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    forest.parent[i] = i;
    if (edges.places[i] != i) atomic_store(has_copies + edges.places[i], 1);
  });
  const auto lower_place = [=] FLO_KERNEL(Index corner) {
    const Index low = edges.place(corner, 0);
    const Index high = edges.place(corner, 1);
    return low != high && has_copies[low] + has_copies[high] > 0 ? low : none;
  };
  const Buckets around = group_by(backend, static_cast<Index>(3 * faces.size()), count, lower_place, edges);
  const Array<Index> loose = zeros<Index>(backend, count);
  const Stitcher stitcher{edges, forest, loose.data()};
  const Index* starts = around.offsets.data();
  Index* corners = around.items.data();
  backend.for_each(
      count, [=] FLO_KERNEL(Index i) { stitcher.stitch(corners + starts[i], corners + starts[i + 1]); });

  Array<Index> leaders(backend, count);
  Index* leader = leaders.data();
  const auto joined = sum<Index>(backend, count, [=] FLO_KERNEL(Index i) {
    leader[i] = forest.root(i);
    return leader[i] == i ? 0 : 1;
  });
  if (joined == 0) return {};
  return leaders;
}

}  // namespace flo::detail
