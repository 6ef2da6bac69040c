#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <string>
#include <utility>

#include "flo/types/errors.hpp"

namespace flo::detail {

/// Working memory lives on the device; pinned memory is the host's end of a read-back.
enum class Space { working, pinned };

struct Chunk {
  std::byte* data = nullptr;
  std::size_t bytes = 0;
  Space space = Space::working;
};

/// Where a device's memory comes from. Tests put a failing one in its place.
class MemorySource {
 public:
  virtual ~MemorySource() = default;
  /// Returns null when the device's memory is short, and throws std::bad_alloc when the host's is.
  virtual std::byte* allocate(Space space, std::size_t bytes) = 0;
  virtual void release(const Chunk& chunk) noexcept = 0;
  [[nodiscard]] virtual std::size_t free_bytes() const = 0;
  /// What limits this process, whatever is free; empty if nothing does.
  [[nodiscard]] virtual std::string limit() const { return ""; }
  [[nodiscard]] virtual std::string name() const = 0;
};

inline std::string size_text(std::size_t bytes) {
  if (bytes < 10'000) return std::to_string(bytes) + " bytes";
  if (bytes < 10'000'000) return std::to_string(bytes / 1000) + " kB";
  return std::to_string(bytes / 1'000'000) + " MB";
}

/// Keeps the chunks that finished jobs gave back, for the next job on the same device. Thread-safe.
class MemoryCache {
 public:
  explicit MemoryCache(std::unique_ptr<MemorySource> source) : source_(std::move(source)) {}
  MemoryCache(const MemoryCache&) = delete;
  MemoryCache& operator=(const MemoryCache&) = delete;
  ~MemoryCache() { release_all(); }

  /// A chunk of between `bytes` and `at_most`. If memory is short, on the device or on the host, the cache
  /// is emptied and the allocation tried once more. Other errors pass through.
  Chunk take(Space space, std::size_t bytes, std::size_t at_most) {
    if (const Chunk cached = take_cached(space, bytes, at_most); cached.data != nullptr) return cached;
    std::byte* data = try_allocate(space, bytes);
    if (data == nullptr) {
      release_all();
      data = try_allocate(space, bytes);
    }
    if (data == nullptr) {
      throw MemoryError("device " + source_->name() + " is out of memory: " + size_text(bytes) +
                        " more are needed, and " + shortage(bytes));
    }
    return {data, bytes, space};
  }

  [[nodiscard]] std::string device_name() const { return source_->name(); }

  /// No work may still be using the chunk.
  void give_back(const Chunk& chunk) noexcept {
    try {
      const std::lock_guard lock(mutex_);
      chunks_.emplace(std::pair(chunk.space, chunk.bytes), chunk);
    } catch (const std::exception&) {
      source_->release(chunk);
    }
  }

  void release_all() noexcept {
    const std::lock_guard lock(mutex_);
    for (const auto& entry : chunks_) source_->release(entry.second);
    chunks_.clear();
  }

 private:
  [[nodiscard]] std::string shortage(std::size_t needed) const {
    const std::size_t free = source_->free_bytes();
    std::string limit = source_->limit();
    if (!limit.empty()) return limit;
    return size_text(free) + " are free" + (free < needed ? "" : ", but the system would not give them");
  }

  Chunk take_cached(Space space, std::size_t bytes, std::size_t at_most) {
    const std::lock_guard lock(mutex_);
    const auto found = chunks_.lower_bound({space, bytes});
    if (found == chunks_.end() || found->second.space != space || found->second.bytes > at_most) return {};
    return chunks_.extract(found).mapped();
  }

  std::byte* try_allocate(Space space, std::size_t bytes) {
    try {
      return source_->allocate(space, bytes);
    } catch (const std::bad_alloc&) {
      return nullptr;
    }
  }

  std::unique_ptr<MemorySource> source_;
  std::mutex mutex_;
  std::multimap<std::pair<Space, std::size_t>, Chunk> chunks_;
};

}  // namespace flo::detail
