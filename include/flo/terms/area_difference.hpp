#pragma once

#include <vector>

#include "flo/detail/descent/term.hpp"

namespace flo::terms {

/// (m - preferred)^2 for each component: the elasticity of the difference between the areas of a bilayer's
/// leaves (Miao, Seifert, Wortis and Doebereiner 1994). m is the integral of H over 4 pi R, where R is the
/// radius of the sphere with the input's area.
struct AreaDifference {
  static constexpr const char* name = "area_difference";
  double preferred = 1;
};

}  // namespace flo::terms

namespace flo::detail {

struct AreaDifferenceKernel {
  using Term = terms::AreaDifference;
  static constexpr unsigned sees = Sees::component;
  double weight = 1;
  double preferred;
  /// 1 / (4 pi R) for each component.
  const double* per_sphere;

  template <class Binding>
  AreaDifferenceKernel(const terms::AreaDifference& term, Binding& on)
      : preferred(on.outwards() * on.number(term.preferred, "the preferred area difference")) {
    std::vector<double> factors;
    for (const auto& component : on.components()) factors.push_back(1 / std::sqrt(4 * pi * component.area));
    per_sphere = on.keep(factors);
  }

  template <class T>
  FLO_HD T on_component(Index part, const T& curvature, T& derivative) const {
    const T strain = per_sphere[part] * curvature - preferred;
    derivative += (2 * weight * per_sphere[part]) * strain;
    return weight * strain * strain;
  }
};

}  // namespace flo::detail
