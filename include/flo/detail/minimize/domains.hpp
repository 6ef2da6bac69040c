// A membrane does not stretch, so a domain with a curvature of its own keeps its area.
#pragma once

#include <algorithm>
#include <set>
#include <vector>

#include "flo/types/per_vertex.hpp"

namespace flo::detail::membrane {

/// One for each step between a few values. A smooth field gets two, which hold the integrals of it and of its
/// square, since it could otherwise lower the energy by mixing. Each is the smaller side of its step, so that
/// the larger can take up a change of the whole area.
inline std::vector<PerVertex> domains_of(const std::vector<double>& curvature) {
  constexpr std::size_t most_levels = 4;
  const std::set<double> distinct(curvature.begin(), curvature.end());
  std::vector<double> levels(distinct.begin(), distinct.end());
  const bool is_smooth = levels.size() > most_levels;
  if (is_smooth) levels = {levels.front(), levels.back()};
  std::vector<PerVertex> domains;
  for (std::size_t k = 1; k < levels.size(); ++k) {
    std::vector<double> shares;
    double total = 0;
    for (const double value : curvature)
      total +=
          shares.emplace_back(std::clamp((value - levels[k - 1]) / (levels[k] - levels[k - 1]), 0.0, 1.0));
    for (double& share : shares) share = 2 * total > static_cast<double>(shares.size()) ? 1 - share : share;
    domains.emplace_back(shares);
    for (double& share : shares) share *= share;
    if (is_smooth) domains.emplace_back(shares);
  }
  return domains;
}

}  // namespace flo::detail::membrane
