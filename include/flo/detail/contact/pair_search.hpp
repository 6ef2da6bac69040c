// Finds the pairs of primitives that come within reach of each other during a straight move.
#pragma once

#include <cmath>
#include <cstdint>
#include <optional>

#include "flo/detail/contact/primitives.hpp"
#include "flo/detail/contact/sweep.hpp"
#include "flo/detail/proximity/known_crossings.hpp"

namespace flo::detail {

/// How far from each other a surface's parts keep, for each vertex.
struct Reaches {
  const float* now;
  const float* at_rest;
  /// These mark the vertices near a crossing that is let be, and those of shared walls. They may be null.
  const std::uint8_t* is_exempt;
  const std::uint8_t* is_on_wall;
};

/// A search with a skin serves any later move whose vertices stay within the skin of this one's end, and
/// whose normals stay in their cones (Verlet 1967).
struct PairSearch {
  /// The sine of the angle by which a skin widens the cones.
  static constexpr double turn_per_skin = 0.17;

  Tree tree;
  Views views;
  const Vec3* rest;
  const Vec3* from;
  const Vec3* to;
  Reaches reaches;
  /// In reaches.
  double skin;
  const Locality* localities;
  /// For each face.
  Cone* cones;
  /// By rank. The search sets this.
  MovingBox* boxes = nullptr;

  /// The bounds of a leaf. It sets the cones and the boxes of its faces.
  FLO_FLATTEN FLO_HD Sweep operator()(Span ranks) const {
    Sweep all{{}, {}, locality_of(tree.sources[ranks.begin]), false};
    Vec3 total{};
    double widest = 1;
    for (Index rank = ranks.begin; rank < ranks.end; ++rank) {
      const Index f = tree.sources[rank];
      const Cone own = cones[f] = cone_of(tree.faces[rank]);
      const MovingBox box = boxes[rank] = box_of(tree.faces[rank]);
      all.box = rank == ranks.begin ? box : all.box + box;
      if (localities != nullptr) all.locality = all.locality + locality_of(f);
      all.has_rim = all.has_rim || has_rim(f);
      total += own.axis;
      widest = lesser(widest, own.cosine);
    }
    const Vec3 axis = normalized(total);
    double spread = 1;
    for (Index rank = ranks.begin; rank < ranks.end; ++rank)
      spread = lesser(spread, dot(axis, cones[tree.sources[rank]].axis));
    all.normals = widened(Cone::around(axis, spread), Cone::around(axis, widest));
    return all;
  }

  /// Calls found(other) for each leaf that may touch this one, itself and later ones only, until that returns
  /// false.
  template <class Found>
  FLO_HD void find_near_leaves(const Sweep* sweeps, Index leaf, const Found& found) const {
    const Sweep own = sweeps[leaf];
    for (Index node = leaf; node != none;) {
      const bool is_near = own.may_touch(sweeps[node]);
      if (is_near && Tree::is_leaf(node) && !found(node)) return;
      node = is_near && !Tree::is_leaf(node) ? tree.nodes[node].left : tree.nodes[node].next;
    }
  }

  /// Calls found(f, g) for each later face of a leaf that may come within range of this one. Returns how many
  /// it came near.
  template <class Found>
  FLO_HD Index find_faces(const Sweep* sweeps, Index rank, Index leaf, const Found& found) const {
    const MovingBox box = boxes[rank];
    if (!box.meets(sweeps[leaf].box)) return 0;
    const Index f = tree.sources[rank];
    const Span ranks = tree.nodes[leaf].ranks;
    Index work = 0;
    for (Index other = greater(ranks.begin, rank + 1); other < ranks.end; ++other) {
      if (!box.meets(boxes[other]) || !may_touch(f, tree.sources[other], /*with_rim=*/true)) continue;
      ++work;
      if (is_let_be(tree.faces[rank]) && is_let_be(tree.faces[other])) continue;
      if (!stay_apart(f, tree.sources[other])) found(f, tree.sources[other]);
    }
    return work;
  }

  /// Two faces have nine pairs of edges, and six of a vertex and a face.
  static constexpr int primitives = 15;

  /// Calls found(key) if that pair comes near, and these faces speak for it.
  template <class Found>
  FLO_HD void try_primitives(Index f, Index g, int k, const Found& found) const {
    const bool of_edges = k < 9;
    Index first = 3 * f + k / 3;
    Index second = 3 * g + k % 3;
    if (!of_edges) {
      second = k < 12 ? g : f;
      first = views.rings.faces[f + g - second][k % 3];
    }
    const bool is_on_rim =
        of_edges ? lesser(views.links[f].neighbours[k / 3], views.links[g].neighbours[k % 3]) == none
                 : views.border[first] != 0;
    if (!may_touch(f, g, is_on_rim)) return;
    const std::uint64_t key =
        (std::uint64_t{of_edges ? 1U : 0U} << number_bits | first) << number_bits | second;
    const ContactPair pair = bare_pair_of(key);
    if (!is_guarded(pair)) return;
    const bool speak = of_edges ? speak_for_edges(f, k / 3, g, k % 3, is_on_rim)
                                : speaks_for_vertex(f + g - second, first, second, is_on_rim);
    if (speak && comes_near(pair)) found(key);
  }

  /// A key has a vertex and a face, or with its top bit the corners opposite two edges.
  [[nodiscard]] FLO_HD ContactPair pair_of(std::uint64_t key) const {
    ContactPair pair = bare_pair_of(key);
    const Four<Index>& v = pair.vertices;
    Sums<2> sides{};
    for (int k = 0; k < 4; ++k) {
      sides[k < pair.first_size ? 0 : 1] += reaches.now[v[k]];
    }
    double reach = lesser(sides[0] / pair.first_size, sides[1] / (4 - pair.first_size));
    // Across a sliver, neighbours are close without being in contact.
    if (is_joined(pair))
      reach = lesser(
          reach, 0.3 * norm(pair.gap(pair.points(rest)).vector) * reaches.now[v[0]] / reaches.at_rest[v[0]]);
    pair.reach = static_cast<float>(reach);
    const Vec3 direction = normalized(pair.gap(pair.points(to)).vector);
    pair.direction = {
        {static_cast<float>(direction.x), static_cast<float>(direction.y), static_cast<float>(direction.z)}};
    return pair;
  }

  static constexpr int key_bits = 59;

 private:
  static constexpr int number_bits = 29;

  FLO_HD static Cone widened(const Cone& cone, const Cone& by) {
    const double cosine = cone.cosine * by.cosine - cone.sine * by.sine;
    return lesser(cosine, lesser(cone.cosine, by.cosine)) > 0
               ? Cone{cone.axis, cosine, cone.sine * by.cosine + cone.cosine * by.sine}
               : Cone::whole();
  }

  [[nodiscard]] FLO_HD Cone cone_of(Face face) const {
    const Vec3 axis = sure_normal(corners_of(to, face));
    const double square = least_squared_cosine_on_way(axis, edges_of(from, face), edges_of(to, face));
    const double sine = 1e-3 + turn_per_skin * lesser(skin, 1.5);
    return widened({axis, std::sqrt(square), std::sqrt(1 - square)},
                   {axis, std::sqrt(1 - sine * sine), sine});
  }

  [[nodiscard]] FLO_HD double reach_of(Face face) const {
    return greater(reaches.now[face[0]], greater(reaches.now[face[1]], reaches.now[face[2]]));
  }

  [[nodiscard]] FLO_HD MovingBox box_of(Face face) const {
    return MovingBox::around(corners_of(from, face), corners_of(to, face), (0.5 + skin) * reach_of(face));
  }

  [[nodiscard]] FLO_HD Locality locality_of(Index f) const {
    return localities == nullptr ? Locality{{1}} : localities[views.rings.faces[f][0]];
  }

  [[nodiscard]] FLO_HD bool has_rim(Index f) const {
    const Face& beside = views.links[f].neighbours;
    return localities != nullptr && lesser(beside[0], lesser(beside[1], beside[2])) == none;
  }

  /// Faces that look the same way can first touch only with a vertex or an edge of a rim.
  [[nodiscard]] FLO_HD bool may_touch(Index f, Index g, bool with_rim) const {
    return cones[f].may_oppose(cones[g]) ||
           (localities != nullptr &&
            ((with_rim && (has_rim(f) || has_rim(g))) || !locality_of(f).meets(locality_of(g))));
  }

  /// Whether a plane along either face, or between their centres, keeps them out of range all the way.
  [[nodiscard]] FLO_HD bool stay_apart(Index f, Index g) const {
    const Face a = views.rings.faces[f];
    const Face b = views.rings.faces[g];
    const double range = lesser(reach_of(a), reach_of(b)) + skin * (reach_of(a) + reach_of(b));
    const auto separates = [&](Vec3 axis) {
      double ahead = HUGE_VAL;
      double behind = HUGE_VAL;
      for (int end = 0; end < 2; ++end) {
        const Vec3* x = end == 0 ? from : to;
        const Triple<double> s{{dot(axis, x[a[0]]), dot(axis, x[a[1]]), dot(axis, x[a[2]])}};
        const Triple<double> t{{dot(axis, x[b[0]]), dot(axis, x[b[1]]), dot(axis, x[b[2]])}};
        ahead = lesser(ahead, lesser(s[0], lesser(s[1], s[2])) - greater(t[0], greater(t[1], t[2])));
        behind = lesser(behind, lesser(t[0], lesser(t[1], t[2])) - greater(s[0], greater(s[1], s[2])));
      }
      return greater(ahead, behind) > range;
    };
    return separates(cones[f].axis) || separates(cones[g].axis) ||
           separates(normalized((to[a[0]] + to[a[1]] + to[a[2]]) - (to[b[0]] + to[b[1]] + to[b[2]])));
  }

  [[nodiscard]] FLO_HD ContactPair bare_pair_of(std::uint64_t key) const {
    constexpr std::uint64_t mask = (std::uint64_t{1} << number_bits) - 1;
    const auto first = static_cast<Index>(key >> number_bits & mask);
    const auto second = static_cast<Index>(key & mask);
    const Rings& rings = views.rings;
    if (key >> 2 * number_bits == 0)
      return {{{first, rings.faces[second][0], rings.faces[second][1], rings.faces[second][2]}}, 1, 0, {}};
    return {{{rings.vertex_at(next_corner(first)), rings.vertex_at(previous_corner(first)),
              rings.vertex_at(next_corner(second)), rings.vertex_at(previous_corner(second))}},
            2,
            0,
            {}};
  }

  /// A primitive belongs to several faces. The first of them that may touch the other speaks for it.
  [[nodiscard]] FLO_HD bool speaks_for_vertex(Index f, Index vertex, Index g, bool is_on_rim) const {
    const Rings& rings = views.rings;
    for (Index k = rings.offsets[vertex]; k < rings.offsets[vertex + 1]; ++k) {
      if (rings.left[k] != none && may_touch(rings.left[k] / 3, g, is_on_rim)) return rings.left[k] / 3 == f;
    }
    return false;
  }

  [[nodiscard]] FLO_HD bool speak_for_edges(Index f, int f_corner, Index g, int g_corner,
                                            bool is_on_rim) const {
    const auto is_earlier = [&](Index a, Index b) {
      if (a == none || b == none) return false;
      return (lesser(a, b) != lesser(f, g) ? lesser(a, b) < lesser(f, g) : greater(a, b) < greater(f, g)) &&
             may_touch(a, b, is_on_rim);
    };
    const Index beside_f = views.links[f].neighbours[f_corner];
    const Index beside_g = views.links[g].neighbours[g_corner];
    return !is_earlier(beside_f, g) && !is_earlier(f, beside_g) && !is_earlier(beside_f, beside_g);
  }

  /// By an edge.
  [[nodiscard]] FLO_HD bool is_joined(const ContactPair& pair) const {
    for (int j = 0; j < pair.first_size; ++j) {
      for (int k = pair.first_size; k < 4; ++k) {
        const Index entry = find_entry(views.rings, pair.vertices[j], pair.vertices[k]);
        if (entry < views.rings.offsets[pair.vertices[j] + 1] &&
            views.rings.columns[entry] == pair.vertices[k])
          return true;
      }
    }
    return false;
  }

  /// As around a face without area. Keeping those apart would stop all descent.
  [[nodiscard]] FLO_HD bool touches_at_rest(const ContactPair& pair) const {
    constexpr double across_sliver = 0.01;
    const Four<Vec3> p = pair.points(rest);
    const Vec3 gap = pair.gap(p).vector;
    double size = 0;
    for (int k = 0; k < 4; ++k)
      size = greater(size,
                     greater<double>(dot(p[k] - p[3], p[k] - p[3]),
                                     reaches.at_rest[pair.vertices[k]] * reaches.at_rest[pair.vertices[k]]));
    return dot(gap, gap) <= touching_slack * touching_slack * size ||
           (dot(gap, gap) < across_sliver * across_sliver * size && is_joined(pair));
  }

  [[nodiscard]] FLO_HD bool is_let_be(Index vertex) const {
    return (reaches.is_exempt != nullptr && reaches.is_exempt[vertex] != 0) ||
           (reaches.is_on_wall != nullptr && reaches.is_on_wall[vertex] != 0);
  }

  [[nodiscard]] FLO_HD bool is_let_be(Face face) const {
    return is_let_be(face[0]) && is_let_be(face[1]) && is_let_be(face[2]);
  }

  /// Whether they share no vertex, and are not let be.
  [[nodiscard]] FLO_HD bool is_guarded(const ContactPair& pair) const {
    const Four<Index>& v = pair.vertices;
    for (int k = pair.first_size; k < 4; ++k) {
      if (v[k] == v[0] || v[k] == v[pair.first_size - 1]) return false;
    }
    return !(is_let_be(v[0]) && is_let_be(Face{{v[1], v[2], v[3]}}));
  }

  [[nodiscard]] FLO_HD bool comes_near(const ContactPair& pair) const {
    Sums<2> sides{};
    for (int k = 0; k < 4; ++k) {
      double& side = sides[k < pair.first_size ? 0 : 1];
      side = greater<double>(side, reaches.now[pair.vertices[k]]);
    }
    const double range = lesser(sides[0], sides[1]) + skin * (sides[0] + sides[1]);
    const Four<Vec3> start = pair.points(from);
    const Four<Vec3> end = pair.points(to);
    const Vec3 axis = pair.first_size == 1 ? 3 * end[0] - (end[1] + end[2] + end[3])
                                           : (end[0] + end[1]) - (end[2] + end[3]);
    const double lead = lesser(pair.lead(start, axis), pair.lead(end, axis));
    return !(lead > 0 && lead * lead > range * range * dot(axis, axis)) &&
           pair.share_until(start, end, range) < 1 && !touches_at_rest(pair);
  }
};

struct SearchTally {
  Index pairs;
  Index face_pairs;
  Index leaf_pairs;
  /// The pairs of faces whose bounds met.
  Index work;
};

/// No search goes beyond this much, so that all its pairs' vertices can be numbered.
inline constexpr Index most_search_work = 1 << 25;

/// Then trying all pairs of leaves at once is quicker than fitting and walking the tree, level after level.
template <class Backend>
bool has_few_leaves(Index leaf_count) {
  return leaf_count <= Backend::busy_items / 16;
}

/// Of leaves or of faces. It counts those for which it has no room too.
struct PairList {
  Crossing* pairs;
  Index room;
  Index most;
  Index* count;

  /// Returns whether more are wanted.
  FLO_HD bool add(Index first, Index second) const {  // NOLINT(modernize-use-nodiscard): few need to know
    const Index place = atomic_increment(count);
    if (place < room) pairs[place] = {first, second};
    return place < most;
  }
};

template <class Backend>
void list_near_leaves(Backend& backend, const PairSearch search, const Array<Sweep>& all_sweeps,
                      const PairList list) {
  const Sweep* sweeps = all_sweeps.data();
  const auto count = static_cast<Index>(all_sweeps.size() + 1) / 2;
  if (!has_few_leaves<Backend>(count)) {
    return backend.for_each_search(count, [=] FLO_KERNEL(Index k) {
      search.find_near_leaves(sweeps, 2 * k, [&](Index other) { return list.add(2 * k, other); });
    });
  }
  backend.for_each_shared(count, [=] FLO_KERNEL(Index k, Lanes lanes) {
    const Sweep own = sweeps[2 * k];
    lanes.share(k, count, [&](Index later) {
      if (own.may_touch(sweeps[2 * later])) list.add(2 * k, 2 * later);
    });
  });
}

/// The pairs of faces that may come within range, which `tally` counts. It has the last search's counts, and
/// `now` is 0. There is no result if the work reaches `most_work`.
template <class Backend>
std::optional<Array<Crossing>> find_face_pairs(Backend& backend, const FaceTree& tree, PairSearch search,
                                               Index most_work, SearchTally& tally, SearchTally* now) {
  const Array<MovingBox> boxes(backend, tree.faces.size());
  search.boxes = boxes.data();
  const Array<Sweep> all_sweeps =
      fit_bounds<Sweep>(backend, tree, search, has_few_leaves<Backend>(tree.leaf_count()));
  const Sweep* sweeps = all_sweeps.data();
  for (SearchTally expected = tally;; backend.clear(now, sizeof(SearchTally))) {
    const Index leaf_room = lesser(2 * expected.leaf_pairs + tree.leaf_count(), most_work);
    const Index face_room = lesser(2 * expected.face_pairs + 1024, most_work);
    const Array<Crossing> all_leaves(backend, leaf_room);
    Array<Crossing> all_faces(backend, face_room);
    Crossing* leaves = all_leaves.data();
    const PairList faces{all_faces.data(), face_room, most_work, &now->face_pairs};
    list_near_leaves(backend, search, all_sweeps, {leaves, leaf_room, most_work, &now->leaf_pairs});
    backend.for_each_shared(leaf_room, [=] FLO_KERNEL(Index k, Lanes lanes) {
      if (k >= now->leaf_pairs || now->leaf_pairs > leaf_room || atomic_load(&now->work) >= most_work) return;
      const Span ranks = search.tree.nodes[leaves[k].face].ranks;
      Index work = 0;
      lanes.share(ranks.begin, ranks.end, [&](Index rank) {
        work += search.find_faces(sweeps, rank, leaves[k].other, [&](Index f, Index g) { faces.add(f, g); });
      });
      if (work > 0) atomic_add(&now->work, work);
    });
    expected = fetch(backend, now);
    if (greater(expected.work, expected.leaf_pairs) >= most_work) return std::nullopt;
    if (expected.leaf_pairs > leaf_room || expected.face_pairs > face_room) continue;
    tally = expected;
    return all_faces;
  }
}

/// In an order that does not depend on the threads. Arguments are as for `find_face_pairs`.
template <class Backend>
std::optional<Array<ContactPair>> find_contact_pairs(Backend& backend, const FaceTree& tree,
                                                     const PairSearch search, Index most_work,
                                                     SearchTally& tally) {
  const Array<SearchTally> tallies = zeros<SearchTally>(backend, 1);
  SearchTally* now = tallies.data();
  const std::optional<Array<Crossing>> all_faces =
      find_face_pairs(backend, tree, search, most_work, tally, now);
  if (!all_faces) return std::nullopt;
  if (tally.face_pairs == 0) return Array<ContactPair>();
  const Crossing* faces = all_faces->data();
  Array<std::uint64_t> keys;
  for (Index room = 4 * tally.face_pairs;; room = tally.pairs) {
    keys = Array<std::uint64_t>(backend, room);
    std::uint64_t* key = keys.data();
    backend.for_each_search(PairSearch::primitives * tally.face_pairs, [=] FLO_KERNEL(Index k) {
      const Crossing own = faces[k / PairSearch::primitives];
      search.try_primitives(own.face, own.other, k % PairSearch::primitives, [&](std::uint64_t found) {
        const Index place = atomic_increment(&now->pairs);
        if (place < room) key[place] = found;
      });
    });
    tally.pairs = fetch(backend, &now->pairs);
    if (tally.pairs <= room) break;
    backend.clear(&now->pairs, sizeof(Index));
  }
  const Index total = tally.pairs;
  if (total == 0) return Array<ContactPair>();
  keys = copied(backend, keys.data(), total);
  Array<Index> unused = zeros<Index>(backend, total);
  backend.sort_by_key(keys, unused, PairSearch::key_bits);
  Array<ContactPair> result(backend, total);
  ContactPair* pairs = result.data();
  const std::uint64_t* sorted = keys.data();
  backend.for_each(total, [=] FLO_KERNEL(Index k) { pairs[k] = search.pair_of(sorted[k]); });
  return result;
}

}  // namespace flo::detail
