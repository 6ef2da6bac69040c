#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/core/memory_cache.hpp"
#include "flo/detail/core/placement.hpp"
#include "flo/detail/core/poison.hpp"
#include "flo/types/errors.hpp"

namespace flo::detail {

/// One job's working memory: cuts arrays from a few large chunks, so that set-up's temporaries become the
/// steps' workspace. A job's work is ordered on one stream, so a freed array can be reused at once.
class Arena {
 public:
  Arena(std::shared_ptr<MemoryCache> cache, const Placement& placement)
      : cache_(std::move(cache)),
        chunk_bytes_(rounded(placement.chunk_bytes)),
        limit_(placement.memory_limit == 0 ? std::numeric_limits<std::size_t>::max()
                                           : placement.memory_limit) {}
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    for (const Chunk& chunk : chunks_) {
      if (is_guarded_) unpoison(chunk.data, chunk.bytes);
      cache_->give_back(chunk);
    }
  }

  std::byte* allocate(std::size_t asked) {
    const std::size_t bytes = rounded(asked + guard_bytes);
    // Room for the gap that each live array may leave, so that release() cannot fail.
    if (gaps_.capacity() < live_ + chunks_.size() + 2) gaps_.reserve(2 * (live_ + chunks_.size() + 2));
    auto best = gaps_.end();
    for (auto gap = gaps_.begin(); gap != gaps_.end(); ++gap) {
      if (fits(*gap, bytes) && (best == gaps_.end() || is_tighter(*gap, *best))) best = gap;
    }
    if (best == gaps_.end()) best = grow(bytes);
    std::byte* data = best->data;
    best->data += bytes;
    best->bytes -= bytes;
    if (best->bytes == 0) gaps_.erase(best);
    ++live_;
    if (is_guarded_) unpoison(data, asked);
    return data;
  }

  void release(std::byte* data, std::size_t bytes) noexcept {
    --live_;
    if (is_guarded_) poison(data, bytes);
    auto gap = gaps_.insert(first_gap_after(data), Gap{data, rounded(bytes + guard_bytes), chunk_of(data)});
    if (gap != gaps_.begin() && merge_with_next(gap - 1)) --gap;
    merge_with_next(gap);
  }

  [[nodiscard]] std::size_t reserved_bytes() const { return reserved_; }
  [[nodiscard]] MemoryCache& cache() const { return *cache_; }

 private:
  struct Gap {
    std::byte* data;
    std::size_t bytes;
    std::size_t chunk;
  };
  using Gaps = std::vector<Gap>;

  static std::size_t rounded(std::size_t bytes) { return (bytes + 255) / 256 * 256; }

  [[nodiscard]] bool fits(const Gap& gap, std::size_t bytes) const {
    return chunk_bytes_ == 0 ? gap.bytes == bytes : gap.bytes >= bytes;
  }

  /// Ties go to the older chunk, so that the memory taken does not depend on where the chunks lie.
  static bool is_tighter(const Gap& a, const Gap& b) {
    return a.bytes != b.bytes ? a.bytes < b.bytes : a.chunk < b.chunk;
  }

  [[nodiscard]] std::size_t chunk_of(const std::byte* data) const {
    const auto holds = [&](const Chunk& chunk) {
      return !std::less<>()(data, chunk.data) && std::less<>()(data, chunk.data + chunk.bytes);
    };
    return std::find_if(chunks_.begin(), chunks_.end(), holds) - chunks_.begin();
  }

  Gaps::iterator first_gap_after(const std::byte* data) {
    return std::partition_point(gaps_.begin(), gaps_.end(),
                                [&](const Gap& gap) { return std::less<>()(gap.data, data); });
  }

  Gaps::iterator grow(std::size_t bytes) {
    const std::size_t allowed = limit_ - reserved_;
    if (bytes > allowed) {
      throw MemoryError("the memory limit of " + size_text(limit_) + " is too low: " + size_text(bytes) +
                        " more are needed, and " + size_text(allowed) + " are free under it");
    }
    const std::size_t wanted = std::clamp(chunk_bytes_, bytes, allowed);
    chunks_.reserve(chunks_.size() + 1);
    const Chunk chunk =
        cache_->take(Space::working, wanted, chunk_bytes_ == 0 ? wanted : std::min(allowed, 2 * wanted));
    chunks_.push_back(chunk);
    reserved_ += chunk.bytes;
    if (is_guarded_) poison(chunk.data, chunk.bytes);
    return gaps_.insert(first_gap_after(chunk.data), Gap{chunk.data, chunk.bytes, chunks_.size() - 1});
  }

  bool merge_with_next(Gaps::iterator gap) noexcept {
    const auto following = gap + 1;
    if (following == gaps_.end() || gap->data + gap->bytes != following->data) return false;
    if (following->chunk != gap->chunk) return false;
    gap->bytes += following->bytes;
    gaps_.erase(following);
    return true;
  }

  std::shared_ptr<MemoryCache> cache_;
  /// The sanitizer knows nothing of a GPU's memory.
  bool is_guarded_ = guard_bytes > 0 && cache_->device_name() == "host";
  std::size_t chunk_bytes_;
  std::size_t limit_;
  std::size_t reserved_ = 0;
  std::size_t live_ = 0;
  std::vector<Chunk> chunks_;
  Gaps gaps_;  // by address
};

}  // namespace flo::detail
