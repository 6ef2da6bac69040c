#pragma once

// How well a registration fits, and whether it is one at all.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <vector>

#include "flo/detail/core/short_text.hpp"
#include "flo/detail/register/matcher.hpp"

namespace flo::detail::registration {

/// Pearson's, of one feature, by area.
template <class Backend>
double correlation(Backend& backend, const Pairing& pairing, const Mover mover, Index feature) {
  const Features own = pairing.own.view();
  const Grid grid = pairing.ladder.back().grid;
  const Features wanted = pairing.ladder.back().at_nodes.view();
  const auto s = sum<Sums<6>>(backend, mover.sheet.vertex_count, [=] FLO_KERNEL(Index i) {
    const double a = own(i, feature / 4)[feature % 4];
    const double b = wanted(grid.place(mover.x[i]), feature / 4)[feature % 4];
    const double mass = own(i, own.layers - 1)[3] * maps::share_at(mover.sheet, i);
    return Sums<6>{{mass * a, mass * b, mass * a * a, mass * b * b, mass * a * b, mass}};
  });
  const double spread = (s[5] * s[2] - s[0] * s[0]) * (s[5] * s[3] - s[1] * s[1]);
  return spread > 0 ? std::clamp((s[5] * s[4] - s[0] * s[1]) / std::sqrt(spread), -1.0, 1.0) : 0;
}

/// Why the surface seems to be no match of the template, from the best turn of each reading, or nothing.
inline std::string misreading(const std::vector<Turn>& turns, const Turn& taken) {
  // Shapes with symmetries fit in several readings alike.
  constexpr double margin = 0.2;
  const Turn& best = *std::min_element(turns.begin(), turns.end(),
                                       [](const Turn& a, const Turn& b) { return a.cost < b.cost; });
  if (best.cost > taken.cost - margin) return {};
  const std::string figures = " (" + short_text(std::round(100 * best.correlation) / 100) + " against " +
                              short_text(std::round(100 * taken.correlation) / 100) + ")";
  if ((best.reading & mirrored) != 0)
    return "a mirror image of the surface fits the template better" + figures +
           ", so it may be of the other side";
  return "the features fit better with the opposite sign" + figures + "; negate those of one side";
}

/// Why the features' final correlations show no match, or nothing.
inline std::string poor_match(const std::vector<double>& correlations, const std::vector<double>& weights) {
  double overall = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    if (correlations[k] < -0.1)
      return "feature " + std::to_string(k + 1) + " runs against the template's; negate one of the two";
    overall += weights[k] * correlations[k];
  }
  if (overall >= 0.2) return {};
  return "the features correlate only " + short_text(std::round(100 * overall) / 100) +
         " with the template's";
}

}  // namespace flo::detail::registration
