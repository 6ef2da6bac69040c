#pragma once

#include <cmath>
#include <vector>

#include "flo/detail/descent/stiffness.hpp"

namespace flo::detail {

/// How a component's area is spread around its centre.
struct Inertia {
  double area;
  Vec3 centre;
  /// The root mean squares along the principal axes, from the thinnest to the longest.
  Triple<double> spreads;
  Vec3 longest_axis;
};

template <class Backend>
std::vector<Inertia> inertia_of_parts(Backend& backend, const Surface& surface, const Views views) {
  const Array<Sums<10>> totals(backend, surface.parts().count);
  sum_over_vertices(backend, surface, totals.data(), [=] FLO_KERNEL(Index i) {
    const double mass = views.star(i).mass;
    const Vec3 p = views.x[i];
    const Vec3 q = mass * p;
    return Sums<10>{{mass, q.x, q.y, q.z, q.x * p.x, q.x * p.y, q.x * p.z, q.y * p.y, q.y * p.z, q.z * p.z}};
  });
  std::vector<Inertia> result;
  for (const Sums<10>& m : downloaded(backend, totals)) {
    const Vec3 centre = Vec3{m[1], m[2], m[3]} / m[0];
    const Eigenpairs3 eigen = ascending(eigenpairs({{Vec3{m[4], m[5], m[6]} / m[0] - centre.x * centre,
                                                     Vec3{m[5], m[7], m[8]} / m[0] - centre.y * centre,
                                                     Vec3{m[6], m[8], m[9]} / m[0] - centre.z * centre}}));
    Inertia& own = result.emplace_back(Inertia{m[0], centre, {}, eigen.vectors[2]});
    for (int k = 0; k < 3; ++k) own.spreads[k] = std::sqrt(positive_part(eigen.values[k]));
  }
  return result;
}

}  // namespace flo::detail
