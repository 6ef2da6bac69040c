#pragma once

// Text as every front end reads and shows it. Needs the compiled library.

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flo/types/view.hpp"

namespace flo {

/// If all of the word is a number, whatever the locale. It may be infinite or NaN.
std::optional<double> parse_number(std::string_view word);

/// The bytes of a size such as 800MB or 1.5GiB.
std::optional<std::size_t> parse_size(std::string_view word);

/// Reads an index file; see docs/files.md. Throws InputError with the file and the line.
std::vector<Index> read_indices(const std::filesystem::path& path, Index vertex_count = max_vertices);

/// With control characters escaped, so that a file's name cannot add lines or drive the terminal.
std::string on_one_line(std::string_view message);

}  // namespace flo
