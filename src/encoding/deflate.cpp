// stb does the work, since it is headers alone: zlib would add a library to every user's link line.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "deflate.hpp"

#include "flo/io/detail/format.hpp"
#include "picture/stb.hpp"

namespace flo::detail {
namespace {

using files::ByteOrder;

constexpr std::size_t most_bytes = std::numeric_limits<int>::max();

std::uint32_t crc32_of(std::string_view bytes) {
  std::array<std::uint32_t, 256> table{};
  for (std::uint32_t byte = 0; byte < 256; ++byte) {
    std::uint32_t& entry = table[byte] = byte;
    for (int bit = 0; bit < 8; ++bit) entry = entry >> 1U ^ ((entry & 1U) != 0 ? 0xedb88320U : 0U);
  }
  std::uint32_t crc = ~0U;
  for (const char byte : bytes) crc = crc >> 8U ^ table[(crc ^ static_cast<unsigned char>(byte)) & 255U];
  return ~crc;
}

std::uint32_t adler32_of(std::string_view bytes) {
  std::uint64_t low = 1;
  std::uint64_t high = 0;
  for (; !bytes.empty(); bytes.remove_prefix(std::min<std::size_t>(bytes.size(), 1 << 16))) {
    for (const char byte : bytes.substr(0, 1 << 16)) high += low += static_cast<unsigned char>(byte);
    low %= 65521;
    high %= 65521;
  }
  return static_cast<std::uint32_t>(high << 16U | low);
}

[[noreturn]] void refuse_damage() { throw InputError("the compressed data are damaged or cut short"); }

std::size_t gzip_header_size(std::string_view packed) {
  std::size_t size = 10;
  if ((packed[3] & 4) != 0) size += 2 + files::load<std::uint16_t>(packed.data() + size);
  for (const int text_flag : {8, 16}) {
    if ((packed[3] & text_flag) != 0) size = std::min(packed.find('\0', size), packed.size()) + 1;
  }
  return size + (packed[3] & 2);
}

}  // namespace

std::string inflated(std::string_view packed, std::size_t size) {
  const bool is_gzip = files::is_gzip(packed);
  const std::size_t trailer = is_gzip ? 8 : 4;
  if (packed.size() < (is_gzip ? 20 : 8)) refuse_damage();
  const std::size_t header = is_gzip ? gzip_header_size(packed) : 2;
  // Deflate packs at most 1032 bytes into one, so a larger claim is false.
  if (header + trailer > packed.size() || size / 1032 > packed.size()) refuse_damage();
  if (size > most_bytes || packed.size() > most_bytes)
    throw InputError("the compressed data are damaged, or hold over 2 GB");
  std::string bytes(size, '\0');
  if (!drawing::inflate_into(packed.substr(header), bytes)) refuse_damage();
  const auto sum = files::load<std::uint32_t>(packed.data() + packed.size() - trailer,
                                              is_gzip ? ByteOrder::little : ByteOrder::big);
  if (sum != (is_gzip ? crc32_of(bytes) : adler32_of(bytes))) refuse_damage();
  return bytes;
}

std::string gunzipped(std::string_view packed) {
  if (packed.size() < 4) refuse_damage();
  return inflated(packed, files::load<std::uint32_t>(packed.data() + packed.size() - 4));
}

std::string zlib_packed(std::string_view bytes) {
  if (bytes.size() > most_bytes / 4) throw InputError("over 500 MB are too much to compress");
  return drawing::zlib_stream(bytes);
}

std::string gzipped(std::string_view bytes) {
  const std::string stream = zlib_packed(bytes);
  files::Buffer out;
  out.text({"\x1f\x8b\x08\0\0\0\0\0\0\xff", 10}).text(std::string_view(stream).substr(2, stream.size() - 6));
  return std::string(out.binary(crc32_of(bytes)).binary(static_cast<std::uint32_t>(bytes.size())).bytes());
}

}  // namespace flo::detail
