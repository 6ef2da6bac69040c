// Turns an edge within its two faces.
#pragma once

#include "flo/detail/remesh/ground.hpp"
#include "flo/detail/remesh/rounds.hpp"

namespace flo::detail::remeshing {

struct Flip {
  /// Even valences lead to the best triangles once the vertices are relaxed, but only from fair ones.
  enum class Aim { valences, angles };

  struct Plan {
    Index halfedge;
    /// The two faces, the two whose twins change, and one that stands for the new edge.
    Index stakes[5];  // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code
  };
  static constexpr int sequels = 4;

  Editable mesh;
  Ground ground;
  Index face_count;
  Aim aim;

  /// A first look, which reads no position for the sake of valences.
  [[nodiscard]] FLO_FLATTEN FLO_HD bool is_wanted(Index h) const {
    if (mesh.lines[h] != none) return false;
    const Hinge v = hinge(h);
    if (aim == Aim::angles) {
      const double before = least_before(v);
      return before < ample_roundness && least_after(v) > 1.02 * before;
    }
    const auto excess = [&](Index i) { return mesh.nodes[i].valence - mesh.nodes[i].ideal_valence; };
    return excess(v.a) + excess(v.b) - excess(v.c) - excess(v.d) > 2;
  }

  FLO_FLATTEN FLO_HD bool plan(Index h, Plan& plan) const {
    if (!is_wanted(h)) return false;
    const Hinge v = hinge(h);
    if (v.c == v.d || !mesh.has_spare_edge(v.a) || !mesh.has_spare_edge(v.b) || !keeps_shape(v)) return false;
    if (aim == Aim::valences && least_after(v) < lesser(least_before(v), tolerable_roundness)) return false;
    if (mesh.are_joined(v.c, v.d)) return false;
    const Index twin = mesh.twins[h];
    const auto face_beyond = [&](Index side) {
      return (mesh.twins[side] == none ? side : mesh.twins[side]) / 3;
    };
    const auto edge =
        static_cast<Index>(scrambled(scrambled(lesser(v.c, v.d)) + greater(v.c, v.d)) % face_count);
    plan = {h, {h / 3, twin / 3, face_beyond(next_corner(h)), face_beyond(next_corner(twin)), edge}};
    return true;
  }

  FLO_HD static bool is_clear(const Plan& plan, Claims claims, std::uint32_t priority) {
    bool holds = true;
    for (const Index stake : plan.stakes) holds = holds && claims.at(stake) == priority;
    return holds;
  }

  /// The edge's halfedges become the sides that followed their twins, and those become the new edge.
  FLO_HD static bool confirm(const Plan& /*plan*/) { return true; }

  FLO_HD void apply(Plan& plan) const {
    const Index h = plan.halfedge;
    const Index twin = mesh.twins[h];
    const Hinge v = hinge(h);
    move_side(next_corner(twin), h, v.a, v.c);
    move_side(next_corner(h), twin, v.b, v.d);
    mesh.link(next_corner(h), next_corner(twin));
    plan.stakes[0] = twin;
  }

  FLO_HD static Index sequel(const Plan& plan, int k) {
    const Index h = k < 2 ? plan.halfedge : plan.stakes[0];
    return k % 2 == 0 ? h : previous_corner(h);
  }

 private:
  /// Those of 40 and of 12 degrees.
  static constexpr double ample_roundness = 0.413;
  static constexpr double tolerable_roundness = 0.043;
  /// The cosine of the most that a flip may bend a hinge which was flatter.
  static constexpr double sharpest_bend = 0.7;
  /// The most that the surface may move, as a share of the size.
  static constexpr double largest_move = 0.2;

  /// The faces are abc and bad.
  struct Hinge {
    Index a, b, c, d;
  };

  [[nodiscard]] FLO_HD Hinge hinge(Index h) const {
    return {mesh.tails[h], mesh.head(h), mesh.apex(h), mesh.apex(mesh.twins[h])};
  }
  [[nodiscard]] FLO_HD double least_before(Hinge v) const {
    return lesser(roundness(mesh.x[v.a], mesh.x[v.b], mesh.x[v.c]),
                  roundness(mesh.x[v.b], mesh.x[v.a], mesh.x[v.d]));
  }
  [[nodiscard]] FLO_HD double least_after(Hinge v) const { return least_before({v.d, v.c, v.a, v.b}); }

  [[nodiscard]] FLO_HD bool keeps_shape(Hinge v) const {
    const Vec3 b = mesh.x[v.b] - mesh.x[v.a];
    const Vec3 c = mesh.x[v.c] - mesh.x[v.a];
    const Vec3 d = mesh.x[v.d] - mesh.x[v.a];
    const Vec3 left = cross(d, c);
    const Vec3 right = cross(b - d, c - d);
    if (!agree(left, right, sharpest_bend) &&
        !(dot(normalized(left), normalized(right)) > dot(normalized(cross(b, c)), normalized(cross(d, b))) &&
          least_before(v) > 1e-8))
      return false;
    const Triple<Vec3> facing{
        {ground.facing(mesh.nodes[v.a]), ground.facing(mesh.nodes[v.b]), ground.facing(mesh.nodes[v.c])}};
    const Vec3 last = ground.facing(mesh.nodes[v.d]);
    if (lesser(alignment(left, facing[0], facing[2], last), alignment(right, facing[1], facing[2], last)) <
        lesser(lesser(alignment(cross(b, c), facing[0], facing[1], facing[2]),
                      alignment(cross(d, b), facing[0], facing[1], last)),
               aim == Aim::angles && least_before(v) < tolerable_roundness ? least_alignment : 1))
      return false;
    const double volume = dot(b, left);
    const double most = largest_move * mesh.size_of(v.c, v.d);
    return volume * volume <= most * most * dot(left + right, left + right);
  }

  /// `from` becomes a halfedge of the new edge, which starts at `gainer`.
  FLO_HD void move_side(Index from, Index to, Index loser, Index gainer) const {
    mesh.link(to, mesh.twins[from]);
    mesh.lines[to] = mesh.lines[from];
    mesh.lines[from] = none;
    mesh.tails[from] = gainer;
    compare_and_swap(&mesh.nodes[loser].out, from, to);
    atomic_add(&mesh.nodes[loser].valence, -1);
    atomic_increment(&mesh.nodes[gainer].valence);
  }
};

}  // namespace flo::detail::remeshing
