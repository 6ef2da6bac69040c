// Moves vertices within the input's surface.
#pragma once

#include <cmath>
#include <cstdint>

#include "flo/detail/remesh/ground.hpp"

namespace flo::detail::remeshing {

struct Spot {
  Vec3 x;
  Index home;
  double along;
};

/// What a vertex sees of its surroundings.
struct Mover {
  Editable mesh;
  Ground ground;
  Index vertex;

  [[nodiscard]] FLO_HD const Node& node() const { return mesh.nodes[vertex]; }
  [[nodiscard]] FLO_HD Spot here() const { return {mesh.x[vertex], node().home, node().along}; }

  FLO_HD void go(const Spot& spot) const {
    mesh.x[vertex] = spot.x;
    mesh.nodes[vertex].home = spot.home;
    mesh.nodes[vertex].along = spot.along;
  }

  [[nodiscard]] FLO_FLATTEN FLO_HD Spot relaxed() const {
    if (node().freedom == Freedom::fixed) return here();
    const Spot spot = centred();
    const Vec3 move = spot.x - mesh.x[vertex];
    const double small = 0.1 * node().size;
    const bool is_slight =
        dot(move, move) < small * small && dot(ground.facing(node()), ground.facing(node(), spot.home)) > 0.9;
    return is_slight || is_sound(spot) ? spot : here();
  }

  /// Whether no face would turn over, or lie worse on the input.
  [[nodiscard]] FLO_OUTLINED FLO_HD bool is_sound(const Spot& spot) const {
    const Vec3 from = mesh.x[vertex];
    const Vec3 old_facing = ground.facing(node());
    const Vec3 facing = ground.facing(node(), spot.home);
    double worst_before = 1;
    double worst_after = 1;
    bool turns_over = false;
    mesh.around(vertex, [&](Index h) {
      const Index j = mesh.head(h);
      const Index k = mesh.apex(h);
      const Vec3 before = cross(mesh.x[j] - from, mesh.x[k] - from);
      const Vec3 after = cross(mesh.x[j] - spot.x, mesh.x[k] - spot.x);
      const Vec3 at_j = ground.facing(mesh.nodes[j]);
      const Vec3 at_k = ground.facing(mesh.nodes[k]);
      const double own_before = alignment(before, old_facing, at_j, at_k);
      worst_before = lesser(worst_before, own_before);
      worst_after = lesser(worst_after, alignment(after, facing, at_j, at_k));
      turns_over = turns_over || (own_before > 0 && !(dot(before, after) > 0));
    });
    return !turns_over && worst_after >= worst_before;
  }

  /// Towards the centre of its neighbours, of which those with smaller sizes pull harder.
  [[nodiscard]] FLO_HD Spot centred() const {
    if (node().freedom == Freedom::sliding) {
      const Track track = track_of();
      const double share = track.behind_size / (track.behind_size + track.ahead_size);
      return along(track, 0.5 * (node().along + track.behind + share * (track.ahead - track.behind)));
    }
    const Vec3 from = mesh.x[vertex];
    Vec3 normal{};
    Vec3 moment{};
    double total = 0;
    mesh.around(vertex, [&](Index h) {
      const Vec3 a = mesh.x[mesh.head(h)] - from;
      const Vec3 b = mesh.x[mesh.apex(h)] - from;
      const double size = node().size + mesh.nodes[mesh.head(h)].size + mesh.nodes[mesh.apex(h)].size;
      const double weight = 1 / size;
      normal += cross(a, b);
      moment += weight * (a + b);
      total += weight;
    });
    if (!(total > 0 && dot(normal, normal) > 0)) return here();
    return near(from + (stride / total) * (moment - (dot(moment, normal) / dot(normal, normal)) * normal));
  }

  /// The least roundness of its faces, were it at that place.
  [[nodiscard]] FLO_OUTLINED FLO_HD double least_at(Vec3 place) const {
    double least = 1;
    mesh.around(vertex, [&](Index h) {
      least = lesser(least, roundness(place, mesh.x[mesh.head(h)], mesh.x[mesh.apex(h)]));
    });
    return least;
  }

  [[nodiscard]] FLO_HD Vec3 normal() const {
    Vec3 total{};
    mesh.around(vertex, [&](Index h) { total += mesh.area(h / 3); });
    return normalized(total);
  }

  /// A nearby spot with a larger least angle, by a pattern search, or its own.
  [[nodiscard]] FLO_HD Spot widest() const {
    const Vec3 up = normal();
    const bool slides = node().freedom == Freedom::sliding;
    const Track track = slides ? track_of() : Track{};
    const Vec3 spoke = mesh.way(node().out);
    const Vec3 east = normalized(spoke - dot(spoke, up) * up);
    const Vec3 north = cross(up, east);
    Spot best = here();
    double least = least_at(best.x);
    double reach = 0.2 * norm(spoke);
    for (int pass = 0; pass < 4; ++pass, reach *= 0.6) {
      const Spot centre = best;
      // Each step turns the direction by 60 degrees.
      Vec3 step = reach * (pass % 2 == 0 ? east : north);
      for (int k = 0; k < (slides ? 2 : 6); ++k, step = 0.5 * step + 0.8660254037844386 * cross(up, step)) {
        if (!slides && !(least_at(centre.x + step) > least)) continue;
        const Spot spot =
            slides ? along(track, centre.along + (k == 0 ? reach : -reach)) : near(centre.x + step);
        const double own = least_at(spot.x);
        if (own > least && is_sound(spot)) best = spot, least = own;
      }
    }
    return best;
  }

 private:
  /// A half would reach the centre, but the neighbours are moving too.
  static constexpr double stride = 0.43;

  /// The stretch of a curve between a sliding vertex's two neighbours on it.
  struct Track {
    Index line;
    double behind;
    double ahead;
    double behind_size;
    double ahead_size;
  };

  [[nodiscard]] FLO_HD Track track_of() const {
    Track track{};
    const auto note = [&](Index line, Index other, bool is_tail) {
      const bool is_behind = is_tail == (line % 2 == 0);
      track.line = line - line % 2;
      (is_behind ? track.behind : track.ahead) = ground.along(mesh.nodes[other], line, is_tail);
      (is_behind ? track.behind_size : track.ahead_size) = mesh.size_of(vertex, other);
    };
    mesh.around(vertex, [&](Index h) {
      if (mesh.lines[h] != none) note(mesh.lines[h], mesh.head(h), false);
      if (mesh.twins[previous_corner(h)] == none) note(mesh.lines[previous_corner(h)], mesh.apex(h), true);
    });
    return track;
  }

  /// It stays within half of the way to each neighbour, which may be moving too.
  [[nodiscard]] FLO_HD Spot along(const Track& track, double place) const {
    const double own = node().along;
    place = lesser(greater(place, own + 0.45 * (track.behind - own)), own + 0.45 * (track.ahead - own));
    const Site site = ground.on_curve(track.line, place);
    return {ground.position(site), site.face, place};
  }

  [[nodiscard]] FLO_HD Spot near(Vec3 p) const {
    const Site site = ground.nearest(p, node().home);
    return {ground.position(site), site.face, 0};
  }
};

/// Moves those vertices towards their centres, unless that would turn a face over.
template <class Backend>
void relax(Backend& backend, const Editable mesh, const Ground ground, const Array<Index>& all_vertices) {
  const auto count = static_cast<Index>(all_vertices.size());
  const Array<Spot> all_spots(backend, count);
  const Index* vertices = all_vertices.data();
  Spot* spots = all_spots.data();
  backend.for_each_search(count, [=] FLO_KERNEL(Index k) {
    spots[k] = Mover{mesh, ground, vertices[k]}.relaxed();
  });
  backend.for_each(count, [=] FLO_KERNEL(Index k) { Mover{mesh, ground, vertices[k]}.go(spots[k]); });
}

/// Moves the vertices that are awake, one neighbour at a time, to widen their least angles.
template <class Backend>
void widen(Backend& backend, const Editable mesh, const Ground ground, const Array<Index>& all_vertices) {
  constexpr int turns = 4;
  const Index* vertices = all_vertices.data();
  for (int turn = 0; turn < turns; ++turn) {
    backend.for_each_search(static_cast<Index>(all_vertices.size()), [=] FLO_KERNEL(Index k) {
      const auto moves = [&](Index i) {
        return mesh.nodes[i].is_awake && mesh.nodes[i].freedom != Freedom::fixed;
      };
      const auto rank = [&](Index i) { return scrambled(scrambled(i) + turn); };
      const Mover mover{mesh, ground, vertices[k]};
      bool has_turn = moves(mover.vertex);
      mesh.neighbours(mover.vertex,
                      [&](Index j) { has_turn = has_turn && (!moves(j) || rank(j) < rank(mover.vertex)); });
      if (has_turn) mover.go(mover.widest());
    });
  }
}

}  // namespace flo::detail::remeshing
