#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "flo/io/detail/output.hpp"

namespace flo::detail::files {

/// For each item, the first whose key(item), an array of vectors, has the same bits, or differs in zeros'
/// signs.
template <class Key>
std::vector<Index> first_copies(Index count, const Key& key) {
  std::size_t size = 2;
  while (size < 2 * static_cast<std::size_t>(count)) size *= 2;
  std::vector<Index> table(size, -1);
  std::vector<Index> first(count);
  const auto unsigned_zeros = [](Vec3 v) { return v + Vec3{0, 0, 0}; };
  const auto is_same = [&](Vec3 a, Vec3 b) { return same_bits(unsigned_zeros(a), unsigned_zeros(b)); };
  for (Index item = 0; item < count; ++item) {
    const auto own = key(item);
    std::uint64_t hash = 0;
    for (const Vec3 vector : own) {
      for (const double value : components(unsigned_zeros(vector))) {
        hash = (hash ^ bits_of(value)) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32U;
      }
    }
    const auto is_other = [&](Index other) {
      return other >= 0 && !std::equal(own.begin(), own.end(), key(other).begin(), is_same);
    };
    std::size_t place = hash & (size - 1);
    while (is_other(table[place])) place = (place + 1) & (size - 1);
    if (table[place] < 0) table[place] = item;
    first[item] = table[place];
  }
  return first;
}

}  // namespace flo::detail::files
