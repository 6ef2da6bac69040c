#pragma once

// Integer atomics for set-up. Their users make the outcome independent of the order of arrival.

#include <atomic>
#include <cstdint>

#include "flo/detail/core/portable.hpp"

namespace flo::detail {

/// C++17 has no std::atomic_ref. A lock-free atomic is the plain integer in every standard library.
inline std::atomic<Index>& as_atomic(const Index* place) {
  static_assert(std::atomic<Index>::is_always_lock_free && sizeof(std::atomic<Index>) == sizeof(Index));
  return *reinterpret_cast<std::atomic<Index>*>(const_cast<Index*>(place));
}

/// Returns the value before. It wraps around.
FLO_HD inline Index atomic_add(Index* counter, Index amount) {
#ifdef __CUDA_ARCH__
  return atomicAdd(counter, amount);
#else
  return as_atomic(counter).fetch_add(amount, std::memory_order_relaxed);
#endif
}

FLO_HD inline Index atomic_increment(Index* counter) { return atomic_add(counter, 1); }

/// Of two threads that come to a counter of 0, the second gets true, and sees all that the first wrote
/// before.
FLO_HD inline bool arrives_second(Index* counter) {
#ifdef __CUDA_ARCH__
  __threadfence();
  const Index before = atomicAdd(counter, 1);
  __threadfence();
  return before > 0;
#else
  return as_atomic(counter).fetch_add(1, std::memory_order_acq_rel) > 0;
#endif
}

/// Stores `desired` if the place holds `expected`, and returns what it held.
FLO_HD inline Index compare_and_swap(Index* place, Index expected, Index desired) {
#ifdef __CUDA_ARCH__
  return atomicCAS(place, expected, desired);
#else
  as_atomic(place).compare_exchange_strong(expected, desired, std::memory_order_relaxed);
  return expected;
#endif
}

FLO_HD inline Index atomic_load(const Index* place) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile Index*>(place);
#else
  return as_atomic(place).load(std::memory_order_relaxed);
#endif
}

FLO_HD inline void atomic_store(Index* place, Index value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile Index*>(place) = value;
#else
  as_atomic(place).store(value, std::memory_order_relaxed);
#endif
}

/// Scrambles the bits, one to one.
FLO_HD inline std::uint32_t scrambled(std::uint32_t value) {
  value = (value ^ (value >> 16)) * 0x45d9f3bU;
  value = (value ^ (value >> 16)) * 0x45d9f3bU;
  return value ^ (value >> 16);
}

}  // namespace flo::detail
