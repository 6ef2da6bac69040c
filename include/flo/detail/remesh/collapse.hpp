// Merges the two ends of a short edge.
#pragma once

#include "flo/detail/remesh/ground.hpp"
#include "flo/detail/remesh/rounds.hpp"

namespace flo::detail::remeshing {

/// The lengths, as multiples of the size, between which an edge is let be (Botsch and Kobbelt, "A Remeshing
/// Approach to Multiresolution Modeling", 2004).
struct Band {
  double shortest = 0.8;
  double longest = 4.0 / 3;
};

struct Collapse {
  struct Plan {
    Index halfedge;
    /// The vertex that stays, and the one that goes.
    Index stakes[2];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code
    /// Whether they meet halfway.
    bool moves;
  };
  static constexpr int sequels = 0;

  Editable mesh;
  Ground ground;
  Band band;
  /// In a mesh that is far too fine nearly every collapse is sound, and few get their turn in a round. So
  /// only those are checked.
  bool checks_late = false;

  [[nodiscard]] FLO_HD bool is_wanted(Index h) const {
    if (mesh.tails[h] == none) return false;
    const double least = band.shortest * mesh.size_of(mesh.tails[h], mesh.head(h));
    return dot(mesh.way(h), mesh.way(h)) < least * least;
  }

  FLO_HD bool plan(Index h, Plan& plan) const {
    if (!is_wanted(h)) return false;
    const Index tail = mesh.tails[h];
    const Index head = mesh.head(h);
    const bool may_tail_go = may_go(tail, h);
    const bool may_head_go = may_go(head, h);
    if (!may_tail_go && !may_head_go) return false;
    plan = {h, {may_head_go ? tail : head, may_head_go ? head : tail}, may_tail_go && may_head_go};
    return checks_late || is_sound(plan);
  }

  FLO_HD bool confirm(Plan& plan) const { return !checks_late || is_sound(plan); }

  /// It may change which end stays.
  FLO_FLATTEN FLO_HD bool is_sound(Plan& plan) const {
    const Index h = plan.halfedge;
    const Index tail = mesh.tails[h];
    const Index head = mesh.head(h);
    const bool may_head_go = plan.stakes[1] == head;
    // Across a sharp bend the middle is far from the surface, and its place there is hard to foresee.
    const Vec3 facing = ground.facing(mesh.nodes[plan.stakes[0]]);
    const Vec3 other_facing = ground.facing(mesh.nodes[plan.stakes[1]]);
    if (plan.moves && mesh.lines[h] == none && dot(facing, other_facing) < 0.7) {
      plan.moves = false;
      if (!keeps_shape(head, tail, mesh.x[tail], facing)) plan = {h, {head, tail}, false};
    }
    const Index kept = plan.stakes[0];
    const Vec3 place = plan.moves ? 0.5 * (mesh.x[tail] + mesh.x[head]) : mesh.x[kept];
    return keeps_shape(plan.stakes[1], kept, place, kept == head && may_head_go ? other_facing : facing) &&
           (!plan.moves || keeps_shape(kept, plan.stakes[1], place, other_facing)) && keeps_topology(h);
  }

  /// Others may share its neighbours, but must not merge one of them.
  [[nodiscard]] FLO_HD bool is_clear(const Plan& plan, Claims claims, std::uint32_t priority) const {
    bool holds = claims.at(plan.stakes[0]) == priority && claims.at(plan.stakes[1]) == priority;
    for (const Index end : plan.stakes) {
      if (holds) mesh.neighbours(end, [&](Index j) { holds = holds && claims.at(j) <= priority; });
    }
    return holds;
  }

  FLO_HD void apply(const Plan& plan) const {
    const Index h = plan.halfedge;
    const Index twin = mesh.twins[h];
    const Index kept = plan.stakes[0];
    const Node gone = mesh.nodes[plan.stakes[1]];
    Node merged = mesh.nodes[kept];
    if (plan.moves) {
      const Placed middle = halfway(mesh, ground, h);
      mesh.x[kept] = middle.x;
      merged.home = middle.node.home;
      merged.along = middle.node.along;
      merged.size = middle.node.size;
    }
    mesh.around(plan.stakes[1], [&](Index own) { mesh.tails[own] = kept; });
    merged.out = remove_face(h);
    if (twin != none) remove_face(twin);
    merged.valence += gone.valence - (twin == none ? 3 : 4);
    merged.ceiling = lesser(merged.ceiling, gone.ceiling);
    merged.is_awake = true;
    mesh.nodes[kept] = merged;
    mesh.nodes[plan.stakes[1]].out = none;
  }

  FLO_HD static Index sequel(const Plan& /*plan*/, int /*k*/) { return none; }

 private:
  /// The cosine of the most that a face may turn.
  static constexpr double sharpest_turn = 0.3;
  /// An edge under this share of the size goes even if long ones stay long, as among slivers.
  static constexpr double negligible = 0.25;

  [[nodiscard]] FLO_HD bool may_go(Index vertex, Index h) const {
    const Freedom freedom = mesh.nodes[vertex].freedom;
    return freedom == Freedom::free || (freedom == Freedom::sliding && mesh.lines[h] != none);
  }

  /// The link condition (Dey, Edelsbrunner, Guha and Nekhayev 1999), which also keeps two lines apart.
  [[nodiscard]] FLO_HD bool keeps_topology(Index h) const {
    const auto may_vanish = [&](Index side) {
      return mesh.has_spare_edge(mesh.apex(side)) &&
             (mesh.lines[next_corner(side)] == none || mesh.lines[previous_corner(side)] == none);
    };
    const Index twin = mesh.twins[h];
    if (!may_vanish(h) || (twin != none && !may_vanish(twin))) return false;
    const bool is_tail_smaller = mesh.nodes[mesh.tails[h]].valence < mesh.nodes[mesh.head(h)].valence;
    const Index other = is_tail_smaller ? mesh.head(h) : mesh.tails[h];
    const Index left = mesh.apex(h);
    const Index right = twin == none ? none : mesh.apex(twin);
    bool holds = true;
    mesh.neighbours(is_tail_smaller ? mesh.tails[h] : mesh.head(h), [&](Index j) {
      holds = holds && (j == other || j == left || j == right || !mesh.are_joined(j, other));
    });
    return holds;
  }

  /// Whether the faces that a vertex keeps are still sound once it is at that place.
  [[nodiscard]] FLO_HD bool keeps_shape(Index vertex, Index other, Vec3 place, Vec3 facing) const {
    const Vec3 from = mesh.x[vertex];
    const double size = mesh.size_of(vertex, other);
    const Vec3 way = mesh.x[other] - from;
    const bool is_negligible = dot(way, way) < negligible * negligible * size * size;
    const Vec3 old_facing = ground.facing(mesh.nodes[vertex]);
    bool holds = true;
    double worst_before = 1;
    double worst_after = 1;
    mesh.around(vertex, [&](Index h) {
      if (!holds) return;
      const Index j = mesh.head(h);
      const Index k = mesh.apex(h);
      const Vec3 before = cross(mesh.x[j] - from, mesh.x[k] - from);
      const Vec3 at_j = ground.facing(mesh.nodes[j]);
      const Vec3 at_k = ground.facing(mesh.nodes[k]);
      worst_before = lesser(worst_before, alignment(before, old_facing, at_j, at_k));
      if (j == other || k == other) return;
      const Vec3 spoke = mesh.x[j] - place;
      const double most = band.longest * 0.5 * (size + mesh.nodes[j].size);
      const Vec3 after = cross(spoke, mesh.x[k] - place);
      worst_after = lesser(worst_after, alignment(after, facing, at_j, at_k));
      holds = (is_negligible || dot(spoke, spoke) < most * most) &&
              (agree(before, after, sharpest_turn) ||
               (is_negligible && roundness(from, mesh.x[j], mesh.x[k]) < 1e-12));
    });
    return holds && worst_after >= lesser(worst_before, is_negligible ? least_alignment : 1);
  }

  /// Joins the face's other two edges. Returns a halfedge from the merged vertex.
  FLO_HD Index remove_face(Index h) const {
    const Index to_apex = next_corner(h);
    const Index from_apex = previous_corner(h);
    const Index inwards = mesh.twins[to_apex];
    const Index outwards = mesh.twins[from_apex];
    if (outwards != none && mesh.lines[to_apex] != none) mesh.lines[outwards] = mesh.lines[to_apex];
    if (inwards != none && mesh.lines[from_apex] != none) mesh.lines[inwards] = mesh.lines[from_apex];
    mesh.link(inwards, outwards);
    Node& apex = mesh.nodes[mesh.tails[from_apex]];
    compare_and_swap(&apex.out, from_apex, inwards != none ? inwards : next_corner(outwards));
    atomic_add(&apex.valence, -1);
    mesh.tails[h] = mesh.tails[to_apex] = mesh.tails[from_apex] = none;
    return outwards != none ? outwards : next_corner(inwards);
  }
};

}  // namespace flo::detail::remeshing
