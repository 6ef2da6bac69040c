#pragma once

// The zlib and gzip wrappings of deflate (RFC 1950 and 1952). Everything here throws InputError.

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace flo::detail {

/// Of either wrapping, which must hold `size` bytes.
std::string inflated(std::string_view packed, std::size_t size);
/// More than `size` bytes, unless there are no more.
std::string unpacked_start(std::string_view packed, std::size_t size);
/// All of a file's members, one after the other. The bytes that a checked header has `claimed` are allowed
/// beyond the limit.
std::string gunzipped(std::string_view packed, std::size_t claimed = 0);

inline std::size_t most_unpacked_from(std::size_t packed_size) {
  return std::max(std::size_t{1} << 25U, 100 * packed_size);
}

std::string zlib_packed(std::string_view bytes);
std::string gzipped(std::string_view bytes);

}  // namespace flo::detail
