// Splits any set of edges at once. Each face is cut by itself, into two, three or four.
#pragma once

#include <utility>

#include "flo/detail/remesh/ground.hpp"

namespace flo::detail::remeshing {

struct Split {
  Editable mesh;
  /// In sizes.
  double longest;

  /// An edge beside a frozen one cannot get much shorter than that.
  [[nodiscard]] FLO_HD bool is_wanted(Index h) const {
    const double most = longest * mesh.size_of(mesh.tails[h], mesh.head(h));
    const double squared = dot(mesh.way(h), mesh.way(h));
    if (!(squared > most * most) || is_frozen(mesh.lines[h])) return false;
    const auto is_beside_frozen = [&](Index side) {
      const auto rivals = [&](Index other) {
        return is_frozen(mesh.lines[other]) && 1.5 * dot(mesh.way(other), mesh.way(other)) > squared;
      };
      return side != none && (rivals(next_corner(side)) || rivals(previous_corner(side)));
    };
    return !is_beside_frozen(h) && !is_beside_frozen(mesh.twins[h]);
  }
};

/// A face before it is cut.
struct Cut {
  Face vertices;
  Triple<Index> twins;
  Triple<Index> lines;
};

/// Item 2k is the face of edge k's halfedge, and 2k + 1 that of its twin. A face is cut by the item of its
/// first split halfedge. Its corners are points 0 to 2, and the middles of its halfedges 3 to 5.
struct FaceCutter {
  Editable mesh;
  /// The new vertex in each halfedge, or 0.
  const Index* middles;
  /// For each item, its face, or `none` if another cuts that. Its first piece stays there, and the others go
  /// to the end.
  const Index* faces;
  const Index* starts;
  Index old_face_count;
  Cut* cuts;
  /// The new halfedges at the tail and at the head of each old one of those faces.
  Index* firsts;
  Index* lasts;

  FLO_HD void cut(Index item) const {
    const Index f = faces[item];
    if (f == none) return;
    const auto slot = [&](int k) { return k < 3 ? 3 * f + k : 3 * (old_face_count + starts[item] - 1) + k; };
    Cut& old = cuts[item];
    for (int c = 0; c < 3; ++c)
      old.vertices[c] = mesh.tails[3 * f + c], old.twins[c] = mesh.twins[3 * f + c],
      old.lines[c] = mesh.lines[3 * f + c];
    const auto vertex = [&](int point) {
      return point < 3 ? old.vertices[point] : middles[3 * f + point - 3];
    };
    const int count = 3 * (1 + starts[item + 1] - starts[item]);
    const std::uint64_t pattern = pattern_of(f, count / 3, vertex);
    const auto point = [&](int k) { return static_cast<int>(pattern >> 4 * (count - 1 - k) & 15); };
    for (int k = 0; k < count; ++k) {
      const int tail = point(k);
      const int head = point(next_corner(k));
      mesh.tails[slot(k)] = vertex(tail);
      const bool is_whole = tail < 3 && head == next(tail);
      const bool is_first = is_whole || head == tail + 3;
      const bool is_last = is_whole || (tail >= 3 && head == next(tail - 3));
      if (is_first) firsts[3 * f + tail] = slot(k);
      if (is_last) lasts[3 * f + tail % 3] = slot(k);
      mesh.lines[slot(k)] = is_first || is_last ? old.lines[tail % 3] : none;
      if (is_first || is_last) continue;
      atomic_increment(&mesh.nodes[vertex(tail)].valence);
      for (int other = 0; other < count; ++other) {
        if (point(other) == head && point(next_corner(other)) == tail) mesh.twins[slot(k)] = slot(other);
      }
    }
  }

  FLO_HD void join(Index item) const {
    for (int c = 0; c < 3 && faces[item] != none; ++c) {
      const Index h = 3 * faces[item] + c;
      const Index twin = cuts[item].twins[c];
      if (twin != none && count_middles(middles, twin / 3) > 0) {
        mesh.twins[firsts[h]] = lasts[twin];
        mesh.twins[lasts[h]] = firsts[twin];
      } else {
        mesh.link(firsts[h], twin);
        mesh.link(lasts[h], twin);
      }
      compare_and_swap(&mesh.nodes[cuts[item].vertices[c]].out, h, firsts[h]);
      if (middles[h] != 0 && twin < h) mesh.nodes[middles[h]].out = lasts[h];
    }
  }

  FLO_HD static Index count_middles(const Index* middles, Index f) {
    return (middles[3 * f] != 0 ? 1 : 0) + (middles[3 * f + 1] != 0 ? 1 : 0) +
           (middles[3 * f + 2] != 0 ? 1 : 0);
  }

 private:
  /// The pieces' points, as hexadecimal digits.
  template <class Vertex>
  [[nodiscard]] FLO_HD std::uint64_t pattern_of(Index f, int pieces, const Vertex& vertex) const {
    if (pieces == 4) return 0x035'143'254'345;
    // The first split halfedge after one that is not.
    int c = 0;
    while (middles[3 * f + c] == 0 || middles[3 * f + previous(c)] != 0) ++c;
    const auto span = [&](int a, int b) { return norm(mesh.x[vertex(a)] - mesh.x[vertex(b)]); };
    const std::uint64_t from_first = pieces == 2                                       ? 0x032'312
                                     : span(c, 3 + next(c)) < span(3 + c, previous(c)) ? 0x314'034'042
                                                                                       : 0x314'032'342;
    std::uint64_t turned = 0;
    for (int k = 0; k < 3 * pieces; ++k) {
      const std::uint64_t point = from_first >> 4 * k & 15;
      turned |= (point / 3 * 3 + (point + c) % 3) << 4 * k;
    }
    return turned;
  }
};

/// Whether the middle halves its edge, and turns no face over. It may not where the input is rough.
FLO_HD inline bool is_fair_middle(const Editable& mesh, const Ground& ground, Index h, const Placed& placed) {
  const Vec3 middle = placed.x;
  const Vec3 first = middle - mesh.x[mesh.tails[h]];
  const Vec3 second = mesh.x[mesh.head(h)] - middle;
  const Vec3 offset = first - second;
  const double squared = dot(mesh.way(h), mesh.way(h));
  if (dot(offset, offset) < 1e-6 * squared) return true;
  const auto stays_upright = [&](Index side) {
    if (side == none) return true;
    const Vec3 apex = mesh.x[mesh.apex(side)];
    const Vec3 area = mesh.area(side / 3);
    const Vec3 at_tail = cross(mesh.x[mesh.tails[side]] - apex, middle - apex);
    const Vec3 at_head = cross(middle - apex, mesh.x[mesh.head(side)] - apex);
    const Triple<Vec3> facing{{ground.facing(mesh.nodes[mesh.tails[side]]),
                               ground.facing(mesh.nodes[mesh.head(side)]),
                               ground.facing(mesh.nodes[mesh.apex(side)])}};
    const Vec3 own = ground.facing(placed.node);
    return dot(area, at_tail) > 0 && dot(area, at_head) > 0 &&
           lesser(alignment(at_tail, facing[0], own, facing[2]),
                  alignment(at_head, own, facing[1], facing[2])) >=
               lesser(alignment(area, facing[0], facing[1], facing[2]), -least_alignment);
  };
  return greater(dot(first, first), dot(second, second)) < 0.8 * squared && stays_upright(h) &&
         stays_upright(mesh.twins[h]);
}

/// `wanted` has the leading halfedge of each edge. Returns how many were split.
template <class Backend>
Index split_edges(Backend& backend, EditableArrays& arrays, const Ground ground, const Array<Index>& wanted) {
  const Editable before = arrays.view();
  const Array<Placed> all_placed(backend, wanted.size());
  const Index* halfedges = wanted.data();
  Placed* placed = all_placed.data();
  backend.for_each_search(static_cast<Index>(wanted.size()),
                          [=] FLO_KERNEL(Index k) { placed[k] = halfway(before, ground, halfedges[k]); });
  const Array<Index> all_fair = those_where(
      backend, static_cast<Index>(wanted.size()),
      [=] FLO_KERNEL(Index k) { return is_fair_middle(before, ground, halfedges[k], placed[k]); });
  const auto count = static_cast<Index>(all_fair.size());
  if (count == 0) return 0;
  reserve(backend, arrays, count, 2 * count);
  const Editable mesh = arrays.view();
  const Index vertices = arrays.vertex_count;
  const Array<Index> all_middles = zeros<Index>(backend, 3 * arrays.face_count);
  const Array<Index> firsts(backend, all_middles.size());
  const Array<Index> lasts(backend, all_middles.size());
  const Array<Index> all_faces(backend, 2 * count);
  const Array<Index> all_starts(backend, 2 * count + 1);
  const Array<Cut> cuts(backend, 2 * count);
  const Index* fair = all_fair.data();
  Index* middles = all_middles.data();
  Index* faces = all_faces.data();
  Index* starts = all_starts.data();
  backend.for_each(count, [=] FLO_KERNEL(Index k) {
    const Index h = halfedges[fair[k]];
    middles[h] = vertices + k;
    if (mesh.twins[h] != none) middles[mesh.twins[h]] = vertices + k;
    mesh.x[vertices + k] = placed[fair[k]].x;
    mesh.nodes[vertices + k] = placed[fair[k]].node;
    mesh.nodes[vertices + k].valence = 2;
  });
  backend.for_each(2 * count, [=] FLO_KERNEL(Index item) {
    const Index edge = halfedges[fair[item / 2]];
    const Index h = item % 2 == 0 ? edge : mesh.twins[edge];
    const bool is_first =
        h != none && (h % 3 < 1 || middles[h - 1] == 0) && (h % 3 < 2 || middles[h - 2] == 0);
    faces[item] = is_first ? h / 3 : none;
    starts[item] = is_first ? FaceCutter::count_middles(middles, h / 3) : 0;
  });
  const FaceCutter cutter{mesh,        middles,       faces,       starts, arrays.face_count,
                          cuts.data(), firsts.data(), lasts.data()};
  arrays.vertex_count += count;
  arrays.face_count += backend.counts_to_offsets(starts, 2 * count);
  backend.for_each(2 * count, [=] FLO_KERNEL(Index item) { cutter.cut(item); });
  backend.for_each(2 * count, [=] FLO_KERNEL(Index item) { cutter.join(item); });
  return count;
}

}  // namespace flo::detail::remeshing
