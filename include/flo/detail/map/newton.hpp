#pragma once

// Moves all loose vertices of a coarse level at once. Sweeps cannot do this work: a limb's tip is tiny
// on the sphere, so it creeps, and pins everything around it.
//
// Write a tangent move as a complex number v. It changes a face's shape only through dv/dzbar, and its
// size through dv/dz, in the face's plane on the sphere. Bounding the curvature of the cost in each by a
// multiple of the identity gives a Hermitian matrix, which is free of scale. A third term, the tilt, resists
// a large face whose plane nears the origin, where the determinant vanishes though the area does not.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "flo/detail/map/cholesky.hpp"
#include "flo/detail/map/moebius.hpp"
#include "flo/detail/map/partial_map.hpp"

namespace flo::detail::spherical {

/// Beyond this a factorization costs more than it gains.
inline constexpr Index most_newton_unknowns = 6000;

class Newton {
 public:
  Newton(PartialMap& partial, const Level& level) : partial_(partial), level_(level), matrix_(pattern()) {}

  /// Returns the share of the cost that the step removed.
  double step() {
    const Field descent = assemble();
    matrix_.factor();
    Field direction = matrix_.solve(descent);
    if (level_.whole) add_drift(direction, -drift(direction));
    return search_along(direction);
  }

  /// After a step, moves the centre of mass towards the origin in the way that strains the faces least. That
  /// goes on where a Moebius map would flip a large face or crush a small one.
  void draw_centre() {
    Field direction(size());
    add_drift(direction, -level_.moments(partial_).first);
    double farthest = 0.3;
    for (const Complex& move : direction) farthest = greater(farthest, std::abs(move));
    const std::vector<Vec3> start = level_.positions(partial_);
    level_.advance(partial_, 1.5, [&](std::size_t i, double share) {
      return normalized(start[i] + (share * 0.3 / farthest) * in_space(start[i], direction[i]));
    });
  }

 private:
  using Field = std::vector<Complex>;

  [[nodiscard]] std::size_t size() const { return level_.vertices.size(); }

  [[nodiscard]] Index unknown(Index v) const {
    if (partial_.loose[v] == 0) return none;
    const std::vector<Index>& all = level_.vertices;
    return static_cast<Index>(std::lower_bound(all.begin(), all.end(), v) - all.begin());
  }

  [[nodiscard]] std::vector<std::vector<Index>> pattern() const {
    std::vector<std::vector<Index>> graph(size());
    for (std::size_t i = 0; i < size(); ++i) {
      partial_.mesh.around(level_.vertices[i], [&](Index h) {
        const Index j = unknown(partial_.mesh.head(h));
        if (j != none) graph[i].push_back(j);
      });
    }
    return graph;
  }

  static Complex in(const Tangents& plane, Vec3 v) { return {dot(v, plane.s), dot(v, plane.t)}; }

  /// Fills the matrix, and returns minus the gradient.
  Field assemble() {
    matrix_.clear();
    Field descent(size());
    for (const Index f : level_.faces) add_face(f, descent);
    return descent;
  }

  void add_face(Index f, Field& descent) {
    // Makes the matrix definite along the Moebius maps, which cost nothing.
    constexpr double damping = 0.003;
    const Face face = partial_.mesh.face(f);
    const Edges edges = edges_of(partial_.map.data(), face);
    const Vec3 area = area_vector(edges);
    const Tangents plane(normalized(area));
    const Strain strain(partial_.map[face[0]], level_.corner_face(partial_, f, 0));
    double by_k = 0;
    Triple<Index> row{};
    Triple<Complex> by_zbar{};
    Triple<Complex> by_z{};
    Triple<Complex> by_tilt{};
    for (int c = 0; c < 3; ++c) {
      row[c] = unknown(face[c]);
      if (row[c] == none) continue;
      const Tangents own(partial_.map[face[c]]);
      const Slopes slopes(partial_.map[face[c]], level_.corner_face(partial_, f, c), strain);
      descent[row[c]] -= in(own, slopes.of_cost);
      matrix_.add(row[c], row[c], damping * level_.targets[f].importance);
      by_k = slopes.by_k;
      const Complex twist = in(plane, own.s) - Complex(0, 1) * in(plane, own.t);
      const Complex hat = Complex(0, 0.25 / (norm(area) * std::sqrt(std::norm(twist)))) * in(plane, edges[c]);
      by_zbar[c] = twist * hat;
      by_z[c] = times_conjugate(twist, hat);
      by_tilt[c] = in(own, slopes.of_log_det - (1 / dot(area, area)) * area_gradient(area, edges[c]));
    }
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        if (row[i] == none || row[j] == none) continue;
        matrix_.add(row[i], row[j],
                    4 * by_k * strain.k * times_conjugate(by_zbar[j], by_zbar[i]) +
                        24 * strain.barrier * times_conjugate(by_z[j], by_z[i]) +
                        (2 * by_k * strain.k + 6 * strain.barrier) * times_conjugate(by_tilt[i], by_tilt[j]));
      }
    }
  }

  /// How far a field moves the centre of mass, times the mass.
  [[nodiscard]] Vec3 drift(const Field& field) const {
    Vec3 sum{};
    for (std::size_t i = 0; i < size(); ++i) {
      const Index v = level_.vertices[i];
      sum += partial_.masses[v] * in_space(partial_.map[v], field[i]);
    }
    return sum;
  }

  static Vec3 in_space(Vec3 p, Complex v) {
    const Tangents plane(p);
    return v.real() * plane.s + v.imag() * plane.t;
  }

  [[nodiscard]] Field response_to_push(Vec3 axis) const {
    Field force;
    for (const Index v : level_.vertices)
      force.push_back(partial_.masses[v] * in(Tangents(partial_.map[v]), axis));
    return matrix_.solve(force);
  }

  /// Adds the response to the Lagrange force that drifts this far.
  void add_drift(Field& direction, Vec3 wanted) const {
    const std::array<Field, 3> responses{response_to_push({1, 0, 0}), response_to_push({0, 1, 0}),
                                         response_to_push({0, 0, 1})};
    const Vec3 force = solved(drift(responses[0]), drift(responses[1]), drift(responses[2]), wanted);
    for (std::size_t i = 0; i < size(); ++i) {
      direction[i] += force.x * responses[0][i] + force.y * responses[1][i] + force.z * responses[2][i];
    }
  }

  double search_along(const Field& direction) {
    const std::vector<Vec3> start = level_.positions(partial_);
    const auto go = [&](double length) {
      level_.move(partial_, [&](std::size_t i) {
        return length == 0 ? start[i] : normalized(start[i] + length * in_space(start[i], direction[i]));
      });
    };
    const double before = level_.cost(partial_);
    double least = before;
    double best = 0;
    for (int halvings = 0; halvings < 12; ++halvings) {
      const double length = std::ldexp(1.5, -halvings);
      go(length);
      const double cost = level_.cost(partial_);
      if (cost < least) {
        least = cost;
        best = length;
      } else if (best > 0) {
        break;
      }
    }
    go(best);
    return 1 - least / before;
  }

  PartialMap& partial_;
  const Level& level_;
  Cholesky matrix_;
};

/// Finds the centred map of least cost, from any valid map of the full mesh.
inline void settle_centred(PartialMap& partial, RestMetric rest_metric) {
  Level level{std::vector<Index>(partial.vertex_count()), std::vector<Index>(partial.face_count()), {}, true};
  std::iota(level.vertices.begin(), level.vertices.end(), 0);
  std::iota(level.faces.begin(), level.faces.end(), 0);
  for (const Index f : level.faces) {
    level.targets.push_back(rest_metric.target_of(edges_of(partial.rest.data(), partial.mesh.face(f))));
  }
  std::fill(partial.loose.begin(), partial.loose.end(), 1);
  Newton newton(partial, level);
  for (int step = 0; step < 100; ++step) {
    const double gain = newton.step();
    newton.draw_centre();
    if (gain < 1e-4 && imbalance(level.moments(partial)) < 1e-6) return;
  }
}

}  // namespace flo::detail::spherical
