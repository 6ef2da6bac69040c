// The areas and volumes that constraints hold, and their gradients.
#pragma once

#include "flo/detail/core/float4.hpp"
#include "flo/detail/descent/stiffness.hpp"

namespace flo::detail {

struct Measure {
  /// `other` is not measured here.
  enum class Kind { other, area, volume };
  Kind kind = Kind::other;
  /// The share of the area that counts.
  VertexField domain = {1, nullptr};
};

/// Two measures, and the rate of each along each of two directions: item 2 + 2 m + k.
using MeasurePair = Sums<6>;

struct MeasurePass {
  static constexpr bool is_costly = true;
  const Face* faces;
  const Vec3* x;
  /// See volume_share.
  const Vec3* swept_from;
  Measure first;
  Measure second;
  const Float4* first_direction;
  const Float4* second_direction;

  FLO_FLATTEN FLO_HD MeasurePair operator()(Index f) const {
    const Face at = faces[f];
    const Edges edges = edges_of(x, at);
    const Vec3 vector = area_vector(edges);
    const double area = norm(vector);
    const FaceView<double> face{f, at, (1.0 / 3) * (x[at[0]] + x[at[1]] + x[at[2]]), edges, {}, area};
    FaceDerivatives<double> d{};
    const double volume = volume_share(face, swept_from, 1, d);
    // The rates need only the precision of the directions.
    const Vec3 normal = (area > 0 ? 1 / area : 0) * vector;
    const Float4 by_second = narrowed(area_gradient(normal, edges[1]));
    const Float4 by_third = narrowed(area_gradient(normal, edges[2]));
    const auto rates_along = [&](const Float4* u) {
      const double of_area = dot(by_second, u[at[1]] - u[at[0]]) + dot(by_third, u[at[2]] - u[at[0]]);
      double of_volume = (1.0 / 3) * dot(narrowed(d.by_centre), u[at[0]] + u[at[1]] + u[at[2]]);
      if (swept_from != nullptr)
        of_volume += dot(narrowed(d.by_edges[0]), u[at[2]] - u[at[1]]) +
                     dot(narrowed(d.by_edges[1]), u[at[0]] - u[at[2]]);
      return Sums<2>{{of_area, of_volume}};
    };
    const Sums<2> along_first = rates_along(first_direction);
    const Sums<2> along_second = rates_along(second_direction);
    const auto of = [&](const Measure& measure, const Sums<2>& both) {
      return measure.kind == Measure::Kind::volume ? both[1] : measure.domain.mean_on(at) * both[0];
    };
    return {{of(first, {{area, volume}}), of(second, {{area, volume}}), of(first, along_first),
             of(first, along_second), of(second, along_first), of(second, along_second)}};
  }
};

/// A weighted sum of measures, with weights of its own for each component.
struct Loads {
  const Measure* measures;
  int count;
  /// `count` for each part. A few travel with the launch, which saves a copy, and then the pointer is null.
  const double* weights;
  Sums<4> few_weights;
  Partition parts;
  const Vec3* swept_from;
  bool has_domains;

  [[nodiscard]] FLO_HD double weight(Index k) const {
    if (weights != nullptr) return weights[k];
    return k < 2 ? (k == 0 ? few_weights[0] : few_weights[1]) : (k == 2 ? few_weights[2] : few_weights[3]);
  }

  [[nodiscard]] FLO_HD double tension_on(Face face) const {
    const Index first = parts.of(face[0]) * count;
    double tension = 0;
    for (int m = 0; m < count; ++m) {
      if (measures[m].kind == Measure::Kind::area)
        tension += weight(first + m) * measures[m].domain.mean_on(face);
    }
    return tension;
  }

  [[nodiscard]] FLO_HD Vec3 gradient_at(const Views& views, Index i) const {
    const Index first = parts.of(i) * count;
    double by_area = 0;
    double by_volume = 0;
    for (int m = 0; m < count; ++m) {
      if (measures[m].kind == Measure::Kind::area) by_area += weight(first + m);
      if (measures[m].kind == Measure::Kind::volume) by_volume += weight(first + m);
    }
    if (!has_domains && swept_from == nullptr) {
      const StarView<double> star = views.star(i);
      return by_area * star.area_gradient + by_volume * star.volume_gradient;
    }
    Vec3 gradient{};
    for (Index k = views.rings.offsets[i]; k < views.rings.offsets[i + 1]; ++k) {
      const Index corner = views.rings.left[k];
      if (corner == none) continue;
      const FaceView<double> face = views.face(corner / 3);
      const int c = next(corner % 3);
      FaceDerivatives<double> d{};
      volume_share(face, swept_from, by_volume, d);
      gradient +=
          direct_gradient(d, c) + tension_on(face.corners) * area_gradient(face.normal, face.edges[c]);
    }
    return gradient;
  }
};

}  // namespace flo::detail
