#pragma once

#include <array>
#include <cstddef>
#include <limits>

namespace flo::detail {

/// Tells what a minimization has gained lately. One iteration says little, since L-BFGS gains in bursts.
class RecentGain {
 public:
  /// Forgets the past, as when the energy has changed.
  void restart(double value) {
    count_ = 0;
    note(value);
  }

  void note(double value) { values_[count_++ % values_.size()] = value; }

  /// Over the last iterations, at most 20. It is infinite until there have been as many.
  [[nodiscard]] double gain(std::size_t iterations = 20) const {
    if (count_ <= iterations) return std::numeric_limits<double>::infinity();
    return values_[(count_ - 1 - iterations) % values_.size()] - values_[(count_ - 1) % values_.size()];
  }

  [[nodiscard]] int iterations() const { return static_cast<int>(count_) - 1; }

 private:
  std::array<double, 21> values_{};
  std::size_t count_ = 0;
};

}  // namespace flo::detail
