#pragma once

// The zlib and gzip wrappings of deflate (RFC 1950 and 1952). Everything here throws InputError.

#include <cstddef>
#include <string>
#include <string_view>

namespace flo::detail {

/// Of either wrapping, which must hold `size` bytes.
std::string inflated(std::string_view packed, std::size_t size);
/// All of a file's members, one after the other.
std::string gunzipped(std::string_view packed);

std::string zlib_packed(std::string_view bytes);
std::string gzipped(std::string_view bytes);

}  // namespace flo::detail
