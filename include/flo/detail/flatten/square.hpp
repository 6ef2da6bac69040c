#pragma once

// A square in columns, which charts fill one by one, each at the lowest place that has room for it.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail::flattening {

using Segment = std::pair<Vec3, Vec3>;

/// How low and how high a chart reaches in each column, with its margin.
struct Profile {
  std::vector<double> bottom;
  std::vector<double> top;
  double height = 0;

  /// The segments are in columns, and start at 0 in both directions.
  Profile(const std::vector<Segment>& outline, double width, double margin) {
    const auto columns = static_cast<std::size_t>(width + 2 * margin) + 1;
    bottom.assign(columns, std::numeric_limits<double>::infinity());
    top.assign(columns, 0);
    for (auto [a, b] : outline) {
      if (a.x > b.x) std::swap(a, b);
      const auto last = lesser(static_cast<std::size_t>(b.x + 2 * margin), columns - 1);
      for (auto column = static_cast<std::size_t>(greater(a.x, 0.0)); column <= last; ++column) {
        const auto left = static_cast<double>(column);
        const auto y_at = [&, a = a, b = b](double x, double if_upright) {
          return b.x > a.x ? a.y + (b.y - a.y) * std::clamp((x - a.x) / (b.x - a.x), 0.0, 1.0) : if_upright;
        };
        const double first = y_at(left - 2 * margin, a.y);
        const double second = y_at(left + 1, b.y);
        bottom[column] = lesser(bottom[column], lesser(first, second));
        top[column] = greater(top[column], greater(first, second) + 2 * margin);
        height = greater(height, top[column]);
      }
    }
  }
};

class Square {
 public:
  struct Place {
    std::size_t column = 0;
    double lift = 0;
    /// The mean height of the chart's upper side. It is infinite if there is no room.
    double level = std::numeric_limits<double>::infinity();
  };

  /// A crowd of charts is quicker to stack than to fit into gaps, and leaves few.
  Square(std::size_t columns, bool fills_gaps) : taken_(columns), fills_gaps_(fills_gaps) {}

  /// Only places below that level are of use.
  [[nodiscard]] Place lowest_place(const Profile& profile, double level) const {
    const std::size_t width = profile.top.size();
    const double mean_top =
        std::accumulate(profile.top.begin(), profile.top.end(), 0.0) / static_cast<double>(width);
    const double highest = static_cast<double>(taken_.size()) - profile.height;
    Place best;
    for (std::size_t column = 0; column + width <= taken_.size(); ++column) {
      const double most = lesser(highest, lesser(level, best.level) - mean_top);
      const double lift = least_lift(profile, column, most);
      if (lift < most) best = {column, lift, lift + mean_top};
    }
    return best;
  }

  void take(const Profile& profile, const Place& place) {
    for (std::size_t k = 0; k < profile.top.size(); ++k) {
      std::vector<Span>& spans = taken_[place.column + k];
      if (!(profile.bottom[k] <= profile.top[k])) continue;
      const Span span{fills_gaps_ ? place.lift + profile.bottom[k] : 0, place.lift + profile.top[k]};
      if (!fills_gaps_) spans.clear();
      spans.insert(std::upper_bound(spans.begin(), spans.end(), span), span);
    }
  }

 private:
  using Span = std::pair<double, double>;

  /// It gives up at `most`.
  [[nodiscard]] double least_lift(const Profile& profile, std::size_t column, double most) const {
    const std::size_t width = profile.top.size();
    double lift = 0;
    for (std::size_t k = width / 2, clear = 0; clear < width && lift < most; ++clear) {
      for (const auto& [low, high] : taken_[column + k]) {
        if (low >= lift + profile.top[k]) break;
        if (high - profile.bottom[k] <= lift) continue;
        lift = high - profile.bottom[k];
        clear = 0;
      }
      k = k + 1 < width ? k + 1 : 0;
    }
    return lift;
  }

  /// For each column, from the bottom up.
  std::vector<std::vector<Span>> taken_;
  bool fills_gaps_;
};

}  // namespace flo::detail::flattening
