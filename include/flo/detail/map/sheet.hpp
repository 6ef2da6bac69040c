#pragma once

// A mesh that is being mapped to the unit sphere, or to the plane z = 1, and what its distortion costs. In
// both, det[a, b, c] is about twice a face's area and has the sign of its orientation, so one energy serves
// both. Its k is half of the MIPS energy (Hormann and Greiner 2000).

#include <cmath>

#include "flo/detail/core/float4.hpp"
#include "flo/detail/surface/surface.hpp"

namespace flo::detail::maps {

/// The shape and size that a face should have.
struct Goal {
  /// Half cotangents. Their sum with the squared lengths, over the determinant, is k = (q + 1/q) / 2.
  Triple<float> weights;
  /// The face's share of the surface.
  float importance;
  /// The logarithm of the determinant that keeps its area.
  float log_size;
};

struct Sheet {
  Index vertex_count;
  Index face_count;
  Rings rings;
  const Goal* goals;
  bool is_spherical;

  [[nodiscard]] FLO_HD Vec3 placed(Vec3 p) const { return is_spherical ? normalized(p) : Vec3{p.x, p.y, 1}; }
  [[nodiscard]] FLO_HD Vec3 normal_at(Vec3 p) const { return is_spherical ? p : Vec3{0, 0, 1}; }
};

/// A face costs its importance times k - 1 + kink sqrt(k^2 - 1) + area ln^2(det / size) + (floor / det)^2.
struct Prices {
  double area;
  /// At 0 the cost of angles grows with (q - 1)^2, which spreads distortion evenly. At 1 it is q - 1.
  double kink = 0;
  /// Keeps a face from shrinking to where floats cannot hold it.
  double floor = 2e-10;
};

/// The cost of a face that is flipped, which no sum of others reaches.
inline constexpr double flipped_cost = 1e60;

struct FaceCost {
  double value = flipped_cost;
  /// The derivatives by the Dirichlet energy and by the determinant.
  double by_dirichlet = 0;
  double by_det = 0;
  /// The second derivative by a strain of the face as it lies, averaged over the kinds of strain.
  double stiffness = 0;

  FLO_HD FaceCost(const Goal& goal, const Prices& prices, const Triple<double>& squared, double det) {
    if (!(det > 0)) return;
    const double inverse = 1 / det;
    const double k = inverse * dirichlet_energy(goal.weights, squared);
    double shape = k - 1;
    double by_k = 1;
    if (prices.kink > 0) {
      const double rounding = 0.03;
      const RoundedDistortion<double> q(k, rounding);
      shape += prices.kink * (q.root - rounding);
      by_k += prices.kink * q.root_by_k;
    }
    const double growth = std::log(det) - goal.log_size;
    const double barrier = (prices.floor * inverse) * (prices.floor * inverse);
    value = goal.importance * (shape + prices.area * growth * growth + barrier);
    by_dirichlet = goal.importance * by_k * inverse;
    by_det = goal.importance * inverse * (2 * (prices.area * growth - barrier) - by_k * k);
    stiffness = goal.importance * (by_k * k + prices.area * (2 + 0.5 * greater(-growth, 0.0)) + 6 * barrier);
  }
};

/// A face as it lies.
struct Patch {
  Triple<Vec3> corners;
  Edges edges;
  double det;

  FLO_HD Patch(const Vec3* x, Face face)
      : corners{{x[face[0]], x[face[1]], x[face[2]]}},
        edges(edges_of(corners[0], corners[1], corners[2])),
        det(dot(corners[0], cross(edges[1], edges[2]))) {}

  [[nodiscard]] FLO_HD FaceCost cost(const Goal& goal, const Prices& prices) const {
    return {goal, prices, squared_lengths(edges), det};
  }

  /// Of that cost, by a corner.
  [[nodiscard]] FLO_HD Vec3 gradient(const Goal& goal, const FaceCost& cost, int corner) const {
    return cost.by_dirichlet * dirichlet_gradient(goal.weights, edges, corner) +
           cost.by_det * cross(corners[next(corner)], edges[corner]);
  }
};

/// How far goals depart from the input's faces, which keeps slivers from stiffening the map.
struct Fattening {
  /// Added to each squared length, as a share of the mean over the mesh.
  double padding;
  /// No goal has less area than this, over the sum of its squared lengths: 0.144 is equilateral.
  double thinnest;
};

/// Enough to keep the slivers of a scan from deciding a map, and too little to change an even mesh.
inline constexpr Fattening usual_fattening{0.02, 0.02};
/// Many maps are about as conformal. This much care for areas chooses among them.
inline constexpr double least_area_price = 0.002;
/// A round of descent that lowers the cost by less than this share is the last.
inline constexpr double least_gain_of_round = 0.02;

/// A face of a surface of area 4 pi, once it is fattened.
struct GoalShape {
  /// Half cotangents.
  Triple<double> weights{};
  double area;

  FLO_HD GoalShape(const Edges& edges, Fattening fattening, Index face_count) {
    const Vec3 vector = area_vector(edges);
    const Triple<double> squared = squared_lengths(edges);
    const double size = squared[0] + squared[1] + squared[2];
    const double even_side = (4 / std::sqrt(3.0)) * 4 * pi / face_count;
    // A long face gains no more area than one with twice the usual sides. The needles of a CAD model are
    // its whole surface, and would buckle if they all had to grow wider.
    const double share = lesser(12 * even_side / size, 1.0);
    const double wanted = fattening.thinnest * share * size;
    // Floats need this much. A face with one short edge may be thinner, since its weights do not cancel.
    const double shortest = lesser(squared[0], lesser(squared[1], squared[2]));
    const double squared_needed = 1e-6 * size * lesser(size, 8 * shortest + 1e-8 * size);
    const double lack = greater(wanted * wanted, squared_needed) - dot(vector, vector);
    const double added = fattening.padding * share * even_side;
    const double more = greater(added, lack > 0 ? 8 * lack / size : 0);
    // Heron's formula, with `more` added to each squared length.
    area = std::sqrt(dot(vector, vector) + more * (2 * size + 3 * more) / 16);
    for (int c = 0; c < 3; ++c) weights[c] = (size + more - 2 * squared[c]) / (8 * area);
  }
};

/// Goals whose areas add up to 4 pi.
template <class Backend>
Array<Goal> goals_of(Backend& backend, const Surface& surface, Fattening fattening) {
  const Face* faces = surface.connectivity.faces.data();
  const Vec3* rest = surface.rest.data();
  const Index face_count = surface.face_count;
  Array<Goal> result(backend, surface.face_count);
  Goal* goals = result.data();
  const auto total = sum<double>(backend, surface.face_count, [=] FLO_KERNEL(Index f) {
    const GoalShape shape(edges_of(rest, faces[f]), fattening, face_count);
    for (int c = 0; c < 3; ++c) goals[f].weights[c] = static_cast<float>(shape.weights[c]);
    goals[f].importance = static_cast<float>(shape.area);
    return shape.area;
  });
  backend.for_each(surface.face_count, [=] FLO_KERNEL(Index f) {
    const double share = goals[f].importance / total;
    goals[f].importance = static_cast<float>(share);
    goals[f].log_size = static_cast<float>(std::log(8 * pi * share));
  });
  return result;
}

/// Calls visit(face, corner) for each face at vertex i.
template <class Visit>
FLO_HD void for_corners_at(const Rings& rings, Index i, Visit visit) {
  for (Index k = rings.offsets[i], end = rings.offsets[i + 1]; k < end; ++k) {
    const Index corner = rings.left[k];
    if (corner != none) visit(corner / 3, next(corner % 3));
  }
}

/// The Laplacian of the goals, with every weight positive.
template <class Backend>
Array<float> positive_weights(Backend& backend, const Sheet sheet, Index entries, float least) {
  Array<float> result(backend, entries);
  float* weights = result.data();
  backend.for_each(entries, [=] FLO_KERNEL(Index k) {
    const auto share = [&](Index corner) {
      return corner == none ? 0 : sheet.goals[corner / 3].weights[corner % 3];
    };
    weights[k] = greater(share(sheet.rings.left[k]) + share(sheet.rings.right[k]), least);
  });
  return result;
}

/// Each vertex's share of the surface.
FLO_HD inline float share_at(const Sheet& sheet, Index i) {
  float total = 0;
  for_corners_at(sheet.rings, i, [&](Index f, int) { total += sheet.goals[f].importance; });
  return total / 3;
}

}  // namespace flo::detail::maps
