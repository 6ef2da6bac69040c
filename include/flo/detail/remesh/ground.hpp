// The input, on which every new vertex lies. A vertex finds its place by walking from its last one, so it
// never jumps to another sheet or across a line.
#pragma once

#include "flo/detail/core/partition.hpp"
#include "flo/detail/geometry/closest.hpp"
#include "flo/detail/remesh/halfedges.hpp"

namespace flo::detail::remeshing {

struct Site {
  Index face;
  Triple<double> weights;
};

/// The input's boundaries, creases and seams, as chains of halfedges between fixed vertices.
struct Curves {
  /// Curve c has the places from starts[c] to starts[c + 1].
  const Index* starts;
  const Index* halfedges;
  /// The length of all curves up to each place, and to the end.
  const double* arcs;
};

struct Ground {
  Halfedges mesh;
  Curves curves;
  /// If these are given, the faces bulge to follow them.
  const Vec3* normals;
  /// Of unit length, or 0 for a face without area.
  const Vector3<float>* face_normals;

  /// Where the input looks under a vertex, or 0 if it looks several ways.
  [[nodiscard]] FLO_HD Vec3 facing(const Node& node, Index home) const {
    const Vector3<float> normal = face_normals[home];
    return node.freedom == Freedom::free ? Vec3{normal.x, normal.y, normal.z} : Vec3{};
  }
  [[nodiscard]] FLO_HD Vec3 facing(const Node& node) const { return facing(node, node.home); }

  /// The nearest site that can be reached from a face by coming ever closer.
  [[nodiscard]] FLO_HD Site nearest(Vec3 p, Index face) const {
    Approach best = approach(p, face);
    while (true) {
      const Site site = best.site;
      int zeros = 0;
      int last_zero = 0;
      int last_other = 0;
      for (int c = 0; c < 3; ++c) {
        zeros += site.weights[c] == 0 ? 1 : 0;
        (site.weights[c] == 0 ? last_zero : last_other) = c;
      }
      if (zeros == 0) return site;
      if (!(zeros == 1 ? cross_edge(p, 3 * site.face + next(last_zero), best)
                       : round_vertex(p, 3 * site.face + last_other, best)))
        return site;
    }
  }

  [[nodiscard]] FLO_HD Vec3 position(const Site& site) const {
    const Face face = mesh.faces()[site.face];
    const Triple<Vec3> p = corners_of(mesh.x, face);
    Vec3 flat = p[0] + (site.weights[1] * (p[1] - p[0]) + site.weights[2] * (p[2] - p[0]));
    // The quadratic whose edges meet the normals (Boubekeur and Alexa, "Phong Tessellation", 2008).
    for (int c = 0; c < 3 && normals != nullptr; ++c) {
      const Vec3 a = normals[face[c]];
      const Vec3 b = normals[face[next(c)]];
      flat += (0.25 * site.weights[c] * site.weights[next(c)] * dot(b - a, p[next(c)] - p[c])) * (a + b);
    }
    return flat;
  }

  /// Of a vertex at the tail or the head of a halfedge on that line.
  [[nodiscard]] FLO_HD double along(const Node& node, Index line, bool is_tail) const {
    if (node.freedom == Freedom::sliding) return node.along;
    return curves.arcs[curves.starts[line / 2 + (is_tail == (line % 2 == 0) ? 0 : 1)]];
  }

  /// In the face to the left of the line.
  [[nodiscard]] FLO_HD Site on_curve(Index line, double along) const {
    const Index first = curves.starts[line / 2];
    const Index k = first + span_holding(curves.arcs + first, curves.starts[line / 2 + 1] - first, along);
    const double length = curves.arcs[k + 1] - curves.arcs[k];
    const double share = length > 0 ? lesser(greater((along - curves.arcs[k]) / length, 0.0), 1.0) : 0;
    return line % 2 == 0 ? on_halfedge(curves.halfedges[k], share)
                         : on_halfedge(mesh.twins[curves.halfedges[k]], 1 - share);
  }

  /// The site of h's tail, on h's side of any lines that meet there.
  [[nodiscard]] FLO_HD Site corner_site(const Editable& now, Index h) const {
    const Index vertex = now.tails[h];
    const Node& node = now.nodes[vertex];
    const Index line = node.freedom == Freedom::free ? none : now.lines[now.wedge_start(h)];
    if (line == none) return approach(now.x[vertex], node.home).site;
    return is_frozen(line) ? on_halfedge(frozen_line(line), 0) : on_curve(line, along(node, line, true));
  }

  /// A face from which to walk into h's face.
  [[nodiscard]] FLO_HD Index start_for(const Editable& now, Index h) const {
    for (int c = 0; c < 3; ++c, h = next_corner(h)) {
      if (now.nodes[now.tails[h]].freedom == Freedom::free) return now.nodes[now.tails[h]].home;
    }
    return corner_site(now, h).face;
  }

 private:
  struct Approach {
    Site site;
    double squared_gap;
  };

  FLO_HD static Site on_halfedge(Index h, double share) {
    const int c = h % 3;
    return {h / 3,
            {{c == 0   ? 1 - share
              : c == 2 ? share
                       : 0,
              c == 1   ? 1 - share
              : c == 0 ? share
                       : 0,
              c == 2   ? 1 - share
              : c == 1 ? share
                       : 0}}};
  }

  [[nodiscard]] FLO_OUTLINED FLO_HD Approach approach(Vec3 p, Index face) const {
    const Triple<Vec3> corners = mesh.corners(face);
    const Triple<double> weights = closest_on_triangle(p, corners);
    const Vec3 gap = gap_from(corners, weights, p);
    return {{face, weights}, dot(gap, gap)};
  }

  FLO_HD bool improves(Vec3 p, Index face, Approach& best) const {
    const Approach other = approach(p, face);
    if (!(other.squared_gap < (1 - 1e-12) * best.squared_gap)) return false;
    best = other;
    return true;
  }

  FLO_HD bool cross_edge(Vec3 p, Index h, Approach& best) const {
    if (mesh.lines[h] != none) return false;
    const Index twin = mesh.twins[h];
    if (improves(p, twin / 3, best)) return true;
    // A face without area brings nobody closer, but those beyond it may.
    const Triple<Vec3> beyond = mesh.corners(twin / 3);
    return roundness(beyond[0], beyond[1], beyond[2]) < 1e-12 &&
           (round_vertex(p, h, best) || round_vertex(p, twin, best));
  }

  FLO_HD bool round_vertex(Vec3 p, Index start, Approach& best) const {
    for (Index h = start; mesh.lines[h] == none;) {
      h = next_corner(mesh.twins[h]);
      if (h == start) return false;
      if (improves(p, h / 3, best)) return true;
    }
    for (Index h = start; mesh.lines[previous_corner(h)] == none;) {
      h = mesh.twins[previous_corner(h)];
      if (improves(p, h / 3, best)) return true;
    }
    return false;
  }
};

/// How well a face lies on the input: the least cosine to where that looks under its corners, up to what is
/// ample. An edit must not lower it. A face would otherwise come to cut through a thin part, which no
/// refinement undoes.
FLO_HD inline double alignment(Vec3 area, Vec3 a, Vec3 b, Vec3 c) {
  constexpr double ample = 0.3;
  const double squared = dot(area, area);
  const auto height = [&](Vec3 facing) { return dot(facing, facing) > 0 ? dot(area, facing) : HUGE_VAL; };
  const double least = lesser(height(a), lesser(height(b), height(c)));
  return least > 0 && least * least > ample * ample * squared ? ample
                                                              : least / std::sqrt(greater(squared, 1e-300));
}

/// What is enough for an edit that removes a sliver.
inline constexpr double least_alignment = 0.1;

/// A vertex that is not yet in the mesh.
struct Placed {
  Vec3 x;
  Node node;
};

/// Halfway along an edge, on the input. Its `out` and valence are not set.
FLO_HD inline Placed halfway(const Editable& mesh, const Ground& ground, Index h) {
  const Node& a = mesh.nodes[mesh.tails[h]];
  const Node& b = mesh.nodes[mesh.head(h)];
  const Vec3 way = mesh.way(h);
  const Index line = mesh.lines[h];
  const double along = line == none ? 0 : 0.5 * (ground.along(a, line, true) + ground.along(b, line, false));
  const Vec3 middle = mesh.x[mesh.tails[h]] + 0.5 * way;
  Site site = line == none ? ground.nearest(middle, ground.start_for(mesh, h)) : ground.on_curve(line, along);
  if (a.freedom == Freedom::free && b.freedom == Freedom::free &&
      dot(ground.facing(a), ground.facing(b)) < 0.5) {
    const Site other = ground.nearest(middle, b.home);
    if (norm(ground.position(other) - middle) < norm(ground.position(site) - middle)) site = other;
  }
  const auto rise = static_cast<float>(0.5 * size_slope * norm(way));
  const bool is_on_boundary = mesh.twins[h] == none;
  return {ground.position(site),
          {none, 0, site.face, none, along, 0.5F * (a.size + b.size), lesser(a.ceiling, b.ceiling) + rise,
           greater(a.floor, b.floor) - rise, line == none ? Freedom::free : Freedom::sliding,
           static_cast<std::uint8_t>(is_on_boundary ? 4 : 6), is_on_boundary, true}};
}

}  // namespace flo::detail::remeshing
