#pragma once

// Shows AddressSanitizer the bounds of arrays that are cut from one allocation.

#include <cstddef>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define FLO_HAS_ASAN
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(FLO_HAS_ASAN)
#include <sanitizer/asan_interface.h>
#define FLO_HAS_ASAN
#endif

namespace flo::detail {

#ifdef FLO_HAS_ASAN
/// At least this much after each array stays poisoned.
inline constexpr std::size_t guard_bytes = 256;
inline void poison(const std::byte* data, std::size_t bytes) { ASAN_POISON_MEMORY_REGION(data, bytes); }
inline void unpoison(const std::byte* data, std::size_t bytes) { ASAN_UNPOISON_MEMORY_REGION(data, bytes); }
#else
inline constexpr std::size_t guard_bytes = 0;
inline void poison(const std::byte* /*data*/, std::size_t /*bytes*/) {}
inline void unpoison(const std::byte* /*data*/, std::size_t /*bytes*/) {}
#endif

}  // namespace flo::detail
