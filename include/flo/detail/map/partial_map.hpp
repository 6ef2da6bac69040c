#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "flo/detail/map/energy.hpp"
#include "flo/detail/map/moebius.hpp"
#include "flo/detail/map/progressive_mesh.hpp"

namespace flo::detail::spherical {

/// A mesh on its way between coarse and fine, with its map to the sphere, in the host's memory.
struct PartialMap {
  ProgressiveMesh mesh;
  std::vector<Vec3> rest;           ///< The input's positions.
  std::vector<double> masses;       ///< Each includes the vertices merged into it.
  std::vector<Vec3> map;            ///< Meaningless at a loose vertex until it is placed.
  std::vector<std::uint8_t> loose;  ///< The vertices to place anew; the others stay.

  [[nodiscard]] Index vertex_count() const { return static_cast<Index>(rest.size()); }
  [[nodiscard]] Index face_count() const { return 2 * vertex_count() - 4; }
};

/// The loose part of a partial map at one level of detail.
struct Level {
  /// Ascending.
  std::vector<Index> vertices;
  /// Those with a loose corner.
  std::vector<Index> faces;
  /// By face of the full mesh.
  std::vector<Target> targets;
  /// Whether nothing is fixed, so that the map has to be kept centred.
  bool whole = false;

  [[nodiscard]] CornerFace corner_face(const PartialMap& partial, Index f, int corner) const {
    return corner_face_at(partial.map.data(), partial.mesh.face(f), targets[f], corner);
  }

  [[nodiscard]] double cost(const PartialMap& partial) const {
    double sum = 0;
    for (const Index f : faces)
      sum += Strain(partial.map[partial.mesh.face(f)[0]], corner_face(partial, f, 0)).cost;
    return sum;
  }

  [[nodiscard]] std::vector<Vec3> positions(const PartialMap& partial) const {
    std::vector<Vec3> result;
    result.reserve(vertices.size());
    for (const Index v : vertices) result.push_back(partial.map[v]);
    return result;
  }

  /// Puts the i-th vertex at place(i).
  template <class Place>
  void move(PartialMap& partial, Place place) const {
    for (std::size_t i = 0; i < vertices.size(); ++i) partial.map[vertices[i]] = place(i);
  }

  /// Puts the i-th vertex at place(i, share), for the largest share up to 1 that raises the cost by less than
  /// this factor. Returns the share.
  template <class Place>
  double advance(PartialMap& partial, double factor, Place place) const {
    const std::vector<Vec3> start = positions(partial);
    const double limit = lesser(forbidden, factor * cost(partial));
    for (int attempt = 0; attempt < 8; ++attempt) {
      const double share = std::pow(0.4, attempt);
      move(partial, [&](std::size_t i) { return place(i, share); });
      if (cost(partial) < limit) return share;
    }
    move(partial, [&](std::size_t i) { return start[i]; });
    return 0;
  }

  [[nodiscard]] Moments moments(const PartialMap& partial) const {
    Moments sum{};
    for (const Index v : vertices) sum = sum + moments_of(partial.map[v], partial.masses[v]);
    return sum;
  }
};

struct FanStar {
  Fan fan;
  const Target* targets;
  const Vec3* x;

  template <class Visit>
  FLO_HD void operator()(Visit visit) const {
    for (Index h = fan.first, left = fan.count; left > 0; --left, h = fan.twins[previous_corner(h)]) {
      visit(corner_face_at(x, fan.faces[h / 3], targets[h / 3], h % 3));
    }
  }
};

}  // namespace flo::detail::spherical
