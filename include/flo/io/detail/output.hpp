#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <functional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "flo/io/detail/binary.hpp"
#include "flo/io/detail/decimal.hpp"
#include "flo/io/detail/parallel.hpp"
#include "flo/io/detail/source.hpp"

namespace flo::detail::files {

/// Takes the bytes of a file, in order.
using Sink = std::function<void(std::string_view)>;

/// What write(sink) gives.
template <class Write>
std::string collected(const Write& write) {
  std::string bytes;
  write(Sink([&](std::string_view more) { bytes += more; }));
  return bytes;
}

/// Aligned so that the buffers of two threads share no cache line.
class alignas(64) Buffer {
 public:
  [[nodiscard]] std::string_view bytes() const { return {storage_.data(), size_}; }
  void clear() { size_ = 0; }

  Buffer& text(std::string_view text) {
    if (!text.empty()) std::memcpy(room(text.size()), text.data(), text.size());
    size_ += text.size();
    return *this;
  }

  /// The shortest text that reads back as the same number.
  template <class Number>
  Buffer& number(Number value) {
    char* start = room(longest_decimal);
    if constexpr (std::is_integral_v<Number>) {
      size_ += static_cast<std::size_t>(std::to_chars(start, start + longest_decimal, value).ptr - start);
    } else {
      size_ += static_cast<std::size_t>(write_decimal(start, value) - start);
    }
    return *this;
  }

  /// Each number after a space.
  template <class... Numbers>
  Buffer& spaced(Numbers... values) {
    (text(" ").number(values), ...);
    return *this;
  }

  template <class Number>
  Buffer& binary(Number value, ByteOrder order = ByteOrder::little) {
    store(value, room(sizeof value), order);
    size_ += sizeof value;
    return *this;
  }

 private:
  char* room(std::size_t count) {
    if (size_ + count > storage_.size()) storage_.resize(2 * size_ + count);
    return storage_.data() + size_;
  }

  std::vector<char> storage_;
  std::size_t size_ = 0;
};

/// Fills buffers in parallel and writes them in order, a few at a time to bound the memory.
template <class Fill>
void write_blocks(const Sink& sink, std::size_t count, const Fill& fill) {
  constexpr std::size_t at_once = 16;
  std::vector<Buffer> buffers(at_once);
  for (std::size_t first = 0; first < count; first += at_once) {
    const std::size_t size = std::min(at_once, count - first);
    in_parallel(size, [&](std::size_t i) {
      buffers[i].clear();
      fill(first + i, buffers[i]);
    });
    for (std::size_t i = 0; i < size; ++i) sink(buffers[i].bytes());
  }
}

template <class WriteRow>
void write_rows(const Sink& sink, std::size_t rows, const WriteRow& write_row) {
  write_blocks(sink, (rows + rows_per_block - 1) / rows_per_block, [&](std::size_t block, Buffer& out) {
    const std::size_t end = std::min(rows, (block + 1) * rows_per_block);
    for (std::size_t row = block * rows_per_block; row < end; ++row) write_row(static_cast<Index>(row), out);
  });
}

/// Tells 0 from -0, and takes NaN for itself.
inline bool same_bits(double a, double b) { return bits_of(a) == bits_of(b); }

inline bool same_bits(Vec3 a, Vec3 b) {
  return same_bits(a.x, b.x) && same_bits(a.y, b.y) && same_bits(a.z, b.z);
}

inline std::array<double, 3> components(Vec3 v) { return {v.x, v.y, v.z}; }

/// Copies a file to a buffer, apart from the pieces that are replaced, which must come in order.
class Splicer {
 public:
  Splicer(const char* from, Buffer& out) : copied_(from), out_(out) {}

  /// Leaves `piece` out; what is added to the buffer next stands in its place.
  Buffer& replace(std::string_view piece) {
    copy_up_to(piece.data());
    copied_ += piece.size();
    return out_;
  }

  /// Passes three words of `scanner`, and replaces those whose value has changed.
  template <class Words>
  void update(Words& scanner, Vec3 before, Vec3 after) {
    for (int k = 0; k < 3; ++k) {
      const std::string_view word = scanner.word();
      if (word.empty()) return;
      if (!same_bits(components(before)[k], components(after)[k])) replace(word).number(components(after)[k]);
    }
  }

  void copy_up_to(const char* end) {
    out_.text({copied_, static_cast<std::size_t>(end - copied_)});
    copied_ = end;
  }

 private:
  const char* copied_;
  Buffer& out_;
};

/// Writes the source from `start` on, with edit(block, splicer) applied to each of its blocks.
template <class Edit>
void write_edited(const Sink& sink, const Source& source, std::size_t start, const Edit& edit) {
  const std::vector<Block>& blocks = source.blocks;
  write_blocks(sink, blocks.size(), [&](std::size_t i, Buffer& out) {
    Splicer splicer(source.bytes.data() + (i == 0 ? start : blocks[i - 1].end), out);
    edit(blocks[i], splicer);
    splicer.copy_up_to(source.bytes.data() + blocks[i].end);
  });
  sink(std::string_view(source.bytes).substr(blocks.back().end));
}

}  // namespace flo::detail::files
