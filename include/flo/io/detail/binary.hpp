#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

namespace flo::detail::files {

enum class ByteOrder { little, big };

inline ByteOrder native_order() {
  const std::uint16_t one = 1;
  char first = 0;
  std::memcpy(&first, &one, 1);
  return first == 1 ? ByteOrder::little : ByteOrder::big;
}

template <class Number>
Number load(const char* from, ByteOrder order = ByteOrder::little) {
  Number value;
  if (order == native_order()) {
    std::memcpy(&value, from, sizeof value);
  } else {
    std::reverse_copy(from, from + sizeof value, reinterpret_cast<char*>(&value));
  }
  return value;
}

template <class Number>
void store(Number value, char* to, ByteOrder order = ByteOrder::little) {
  std::memcpy(to, &value, sizeof value);
  if (order != native_order()) std::reverse(to, to + sizeof value);
}

inline bool fits_float(double value) { return std::abs(value) <= std::numeric_limits<float>::max(); }

inline std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

}  // namespace flo::detail::files
