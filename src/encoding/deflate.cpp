#include "deflate.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "flo/types/errors.hpp"

namespace flo::detail {
namespace {

constexpr std::size_t most_bytes = std::size_t{1} << 31U;
// Added to the window's bits, these choose the wrapping.
constexpr int gzip_wrapping = 16;
constexpr int either_wrapping = 32;

[[noreturn]] void refuse_damage() { throw InputError("the compressed data are damaged or cut short"); }

/// Lets `step` take from `input` and add to `output`, a piece at a time since zlib counts in 32 bits.
template <class Step>
int advance(z_stream& stream, std::string_view& input, std::string& output, const Step& step) {
  std::array<char, 1U << 16U> room;
  const auto given = static_cast<uInt>(std::min<std::size_t>(input.size(), 1U << 30U));
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = given;
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = room.size();
  const int status = step(/*is_last=*/given == input.size());
  if (status == Z_MEM_ERROR) throw std::bad_alloc();
  input.remove_prefix(given - stream.avail_in);
  output.append(room.data(), room.size() - stream.avail_out);
  return status;
}

/// Stops as soon as it has more than `most` bytes.
std::string unpacked(std::string_view packed, std::size_t most) {
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + either_wrapping) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closing(&stream, inflateEnd);
  std::string bytes;
  while (bytes.size() <= most) {
    const int status = advance(stream, packed, bytes, [&](bool) { return inflate(&stream, Z_NO_FLUSH); });
    if (status == Z_OK) continue;
    if (status != Z_STREAM_END) refuse_damage();
    // Tapes and some archivers pad a member with zeros.
    packed.remove_prefix(std::min(packed.find_first_not_of('\0'), packed.size()));
    if (packed.empty()) break;
    inflateReset(&stream);
  }
  return bytes;
}

/// Higher levels take several times as long, and gain little on numbers.
std::string packed_in(int wrapping, std::string_view bytes) {
  constexpr int memory_level = 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS + wrapping, memory_level,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closing(&stream, deflateEnd);
  std::string packed;
  const auto step = [&](bool is_last) { return deflate(&stream, is_last ? Z_FINISH : Z_NO_FLUSH); };
  while (advance(stream, bytes, packed, step) != Z_STREAM_END) {
  }
  return packed;
}

}  // namespace

std::string inflated(std::string_view packed, std::size_t size) {
  if (size > most_bytes) throw InputError("the compressed data hold over 2 GB");
  std::string bytes = unpacked(packed, size);
  if (bytes.size() != size) refuse_damage();
  return bytes;
}

std::string gunzipped(std::string_view packed) {
  std::string bytes = unpacked(packed, most_bytes);
  if (bytes.size() > most_bytes) throw InputError("the compressed data hold over 2 GB");
  return bytes;
}

std::string zlib_packed(std::string_view bytes) { return packed_in(0, bytes); }
std::string gzipped(std::string_view bytes) { return packed_in(gzip_wrapping, bytes); }

}  // namespace flo::detail
