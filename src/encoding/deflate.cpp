#include "deflate.hpp"

#define ZLIB_CONST
#include <zlib.h>
#include <optional>
#include <utility>

#include <algorithm>
#include <array>
#include <memory>
#include <new>

#include "flo/types/errors.hpp"

namespace flo::detail {
namespace {

constexpr std::size_t most_bytes = std::size_t{1} << 31U;
constexpr const char* too_many_bytes = "the compressed data hold more than the limit of 2 GiB";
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

/// Hands `take` each piece, and stops as soon as there are more than `most` bytes. Returns their count.
template <class Take>
std::size_t unpack(std::string_view packed, std::size_t most, const Take& take) {
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + either_wrapping) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> closing(&stream, inflateEnd);
  std::size_t count = 0;
  for (std::string piece; count <= most; piece.clear()) {
    const int status = advance(stream, packed, piece, [&](bool) { return inflate(&stream, Z_NO_FLUSH); });
    count += piece.size();
    take(piece);
    if (status == Z_OK) continue;
    if (status != Z_STREAM_END) refuse_damage();
    // Tapes and some archivers pad a member with zeros.
    packed.remove_prefix(std::min(packed.find_first_not_of('\0'), packed.size()));
    if (packed.empty()) break;
    inflateReset(&stream);
  }
  return count;
}

/// Nothing if there are more than `most`. Many bytes are counted before they are kept, so that a refusal
/// takes little memory.
std::optional<std::string> unpacked_within(std::string_view packed, std::size_t most) {
  const std::size_t trusted = std::min(most, std::size_t{1} << 26U);
  std::string bytes = unpacked_start(packed, trusted);
  if (bytes.size() <= trusted) return bytes;
  if (unpack(packed, most, [](const std::string& /*piece*/) {}) > most) return std::nullopt;
  return unpacked_start(packed, most);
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

std::string unpacked_start(std::string_view packed, std::size_t size) {
  std::string bytes;
  unpack(packed, size, [&](const std::string& piece) { bytes += piece; });
  return bytes;
}

std::string inflated(std::string_view packed, std::size_t size) {
  if (size > most_bytes) throw InputError(too_many_bytes);
  std::optional<std::string> bytes = unpacked_within(packed, size);
  if (!bytes || bytes->size() != size) refuse_damage();
  return std::move(*bytes);
}

std::string gunzipped(std::string_view packed, std::size_t claimed) {
  if (claimed > most_bytes) throw InputError(too_many_bytes);
  const std::size_t most = std::min(claimed + most_unpacked_from(packed.size()), most_bytes);
  std::optional<std::string> bytes = unpacked_within(packed, most);
  if (bytes) return std::move(*bytes);
  throw InputError(
      most == most_bytes
          ? too_many_bytes
          : "it unpacks to over 100 times its size, which is the limit; unpack it yourself if you trust it");
}

std::string zlib_packed(std::string_view bytes) { return packed_in(0, bytes); }
std::string gzipped(std::string_view bytes) { return packed_in(gzip_wrapping, bytes); }

}  // namespace flo::detail
