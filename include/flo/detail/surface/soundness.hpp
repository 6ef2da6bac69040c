#pragma once

// How much a shape has distorted the input, and the one test of whether a job may go on from it.

#include <cmath>
#include <vector>

#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

/// A coarse mesh reaches about half of this in places, on its way to a good result.
inline constexpr double tearing_distortion = 30;

/// A face's distortion as a share of that at which it counts as torn, which is higher for a sliver, which a
/// harmless nudge distorts greatly.
FLO_HD inline double strain_from(const RestFace& rest, double distortion) {
  const Triple<double>& weights = rest.half_cotangents;
  return distortion /
         (tearing_distortion * greater(1.0, greater(weights[0], greater(weights[1], weights[2])) / 2));
}

struct Distortion {
  /// Averaged by input area.
  double mean;
  /// Triangles that had area and have lost it.
  Index collapsed;
  Index torn;

  FLO_HD friend Distortion operator+(const Distortion& a, const Distortion& b) {
    return {a.mean + b.mean, a.collapsed + b.collapsed, a.torn + b.torn};
  }
};

template <class Backend>
void measure_distortion(Backend& backend, const Surface& surface, const Vec3* x, Distortion* result) {
  const Face* faces = surface.connectivity.faces.data();
  const RestFace* rest = surface.rest_faces.data();
  sum_over_faces(backend, surface, result, [=] FLO_KERNEL(Index f) {
    if (rest[f].area == 0) return Distortion{0, 0, 0};
    const Edges edges = edges_of(x, faces[f]);
    const double area = norm(area_vector(edges));
    const double ratio = distortion(rest[f].half_cotangents, edges, area);
    return Distortion{ratio * rest[f].area * (1 / (4 * pi)), has_no_area(edges, area) ? 1 : 0,
                      strain_from(rest[f], ratio) < 1 ? 0 : 1};
  });
}

/// What a job judges a shape by.
struct ShapeFigures {
  Totals totals;
  Distortion distortion;
};

/// A method that does not keep angles may tear a few slivers, and repair them later.
enum class Tears { refused, tolerated };

/// Written so that NaN fails.
inline bool is_sound(const ShapeFigures& figures, Tears tears) {
  const Distortion& distortion = figures.distortion;
  return std::isfinite(figures.totals.energy) && distortion.mean < largest_distortion &&
         distortion.collapsed == 0 && (tears == Tears::tolerated || distortion.torn == 0);
}

/// The figures of each part, in the back end's memory.
struct FigureArrays {
  Array<Totals> totals;
  Array<Distortion> distortions;

  template <class Backend>
  FigureArrays(Backend& backend, const Surface& surface)
      : totals(backend, surface.parts().count), distortions(backend, surface.parts().count) {}

  template <class Backend>
  std::vector<ShapeFigures> fetched(Backend& backend) const {
    const std::vector<Distortion> second = downloaded(backend, distortions);
    std::vector<ShapeFigures> figures;
    for (const Totals& first : downloaded(backend, totals))
      figures.push_back({first, second[figures.size()]});
    return figures;
  }
};

template <class Backend>
std::vector<ShapeFigures> assess_parts(Backend& backend, const Surface& surface, const Shape& shape) {
  const FigureArrays figures(backend, surface);
  measure(backend, surface, shape, figures.totals.data());
  measure_distortion(backend, surface, shape.positions.data(), figures.distortions.data());
  return figures.fetched(backend);
}

/// Measures a shape of one part and its distortion, and waits for the figures.
template <class Backend>
ShapeFigures assess(Backend& backend, const Surface& surface, const Shape& shape) {
  const Array<ShapeFigures> figures(backend, 1);
  measure(backend, surface, shape, &figures.data()->totals);
  measure_distortion(backend, surface, shape.positions.data(), &figures.data()->distortion);
  return fetch(backend, figures.data());
}

}  // namespace flo::detail
