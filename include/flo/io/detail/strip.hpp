#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "flo/types/view.hpp"

namespace flo::detail::files {

/// Turns a strip into triangles of one winding, and leaves out those that only join its pieces.
class Strip {
 public:
  void add(Index vertex, std::vector<Index>& corners) {
    const auto [a, b] = last_;
    if (length_ >= 2 && a != b && a != vertex && b != vertex)
      corners.insert(corners.end(), {length_ % 2 == 0 ? a : b, length_ % 2 == 0 ? b : a, vertex});
    last_ = {b, vertex};
    ++length_;
  }

 private:
  std::array<Index, 2> last_{};
  std::size_t length_ = 0;
};

}  // namespace flo::detail::files
