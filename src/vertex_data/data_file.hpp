#pragma once

// The library's own ways to data files, beside those of flo/io/data_file.hpp. Everything throws InputError.

#include <filesystem>
#include <string>
#include <vector>

#include "flo/io/data_file.hpp"

namespace flo::detail::vertex_data {

/// Of any format but plain text, as if the bytes were a file of that name. A message does not name the file.
VertexData parse(const std::filesystem::path& path, std::string bytes, Index vertex_count);
std::string serialize(const std::filesystem::path& path, VertexData data, std::vector<std::string>& warnings);

/// The one column of a file, which has only finite values.
std::vector<double> read_column(const std::filesystem::path& path, Index vertex_count = 0);

/// Throws what io::write_data would throw about the path, and leaves nothing behind.
void check_writable(const std::filesystem::path& path);

/// By its name.
bool holds_only_labels(const std::filesystem::path& path);

/// Gives each value of labels an entry in the table, with a colour of its own.
void complete_labels(VertexData& data);

}  // namespace flo::detail::vertex_data
