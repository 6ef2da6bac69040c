#pragma once

#include "flo/detail/descent/term.hpp"

namespace flo::terms {

/// ln^2 of the total area over the input's, with one price while it is larger and another while it is
/// smaller.
struct AreaChange {
  static constexpr const char* name = "area_change";
  double growing = 1;
  double shrinking = 1;
};

}  // namespace flo::terms

namespace flo::detail {

struct AreaChangeKernel {
  using Term = terms::AreaChange;
  static constexpr unsigned sees = Sees::surface;
  double weight = 1;
  double rest_area;
  double growing;
  double shrinking;

  template <class Binding>
  AreaChangeKernel(const terms::AreaChange& term, Binding& on)
      : rest_area(on.rest_area()),
        growing(on.number(term.growing, "the price of growing", 0)),
        shrinking(on.number(term.shrinking, "the price of shrinking", 0)) {}

  template <class T>
  FLO_HD T on_surface(const T& area, T& derivative) const {
    const T excess = log(area / rest_area);
    const double price = weight * (excess > 0 ? growing : shrinking);
    derivative += 2 * price * excess / area;
    return price * excess * excess;
  }
};

}  // namespace flo::detail
