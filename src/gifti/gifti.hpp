#pragma once

// What the rest of the library asks of GIFTI.

#include <filesystem>
#include <string>
#include <string_view>

#include "flo/io/detail/format.hpp"
#include "flo/types/vertex_data.hpp"

namespace flo::detail::files {
extern const Format gifti_format;
}

namespace flo::detail::gifti {

/// `vertex_count` is 0 where it is not known. These two throw InputError.
VertexData read_data(const std::filesystem::path& path, std::string_view bytes, Index vertex_count);
/// Each value of a label has an entry in the table, and each other fits a float.
std::string data_bytes(const VertexData& data);

}  // namespace flo::detail::gifti
