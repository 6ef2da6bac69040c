#pragma once

#include <cstddef>
#include <cstring>
#include <memory>
#include <new>
#include <string>
#include <utility>

#include "flo/detail/core/placement.hpp"

#ifdef __linux__
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

namespace flo::detail {

inline constexpr std::size_t huge_page = std::size_t{1} << 21;

/// Small pages would cost a fault for every few vertices. It is only advice: a refusal does no harm.
inline void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  if (std::align(huge_page, huge_page, data, bytes) != nullptr) madvise(data, bytes, MADV_HUGEPAGE);
#endif
}

class HostMemory : public MemorySource {
 public:
  std::byte* allocate(Space /*space*/, std::size_t bytes) override {
    void* data = ::operator new(bytes, alignment(bytes));
    advise_huge_pages(data, bytes);
    return static_cast<std::byte*>(data);
  }

  void release(const Chunk& chunk) noexcept override {
    ::operator delete(chunk.data, alignment(chunk.bytes));
  }

  [[nodiscard]] std::size_t free_bytes() const override {
#ifdef __linux__
    return static_cast<std::size_t>(sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE));
#else
    return 0;
#endif
  }

  [[nodiscard]] std::string limit() const override {
#ifdef __linux__
    for (const auto& [resource, name] :
         {std::pair(RLIMIT_AS, "ulimit -v"), std::pair(RLIMIT_DATA, "ulimit -d")}) {
      rlimit most{};
      if (getrlimit(resource, &most) == 0 && most.rlim_cur != RLIM_INFINITY)
        return "the process may have only " + size_text(most.rlim_cur) + " in all (" + name + ")";
    }
#endif
    return "";
  }

  static std::size_t total_bytes() {
#ifdef __linux__
    return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
#else
    return 0;
#endif
  }

  [[nodiscard]] std::string name() const override { return "host"; }

 private:
  static std::align_val_t alignment(std::size_t bytes) {
    return std::align_val_t{bytes >= huge_page ? huge_page : 256};
  }
};

/// Host memory goes back to the system with its job, so each job has a cache of its own.
inline std::shared_ptr<MemoryCache> host_cache(const Placement& placement) {
  return placement.cache ? placement.cache : std::make_shared<MemoryCache>(std::make_unique<HostMemory>());
}

/// The members of a back end whose memory is the host's.
struct HostAddressed {
  /// Held by whoever calls into the back end from outside.
  struct Scope {};
  [[nodiscard]] static Scope enter() { return {}; }

  /// Within the back end's memory, in order with its other work.
  static void copy(void* to, const void* from, std::size_t bytes) {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }
  /// From the host's memory or the back end's, into the back end's. The source may be freed on return.
  static void upload(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes); }
  /// Into the host's memory, once all earlier work is done.
  static void download(void* to, const void* from, std::size_t bytes) { copy(to, from, bytes); }
  static void clear(void* data, std::size_t bytes) {
    if (bytes > 0) std::memset(data, 0, bytes);
  }
  static void wait() {}
};

}  // namespace flo::detail
