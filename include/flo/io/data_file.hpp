#pragma once

// Files of values and labels for the vertices of a surface; see docs/files.md. Needs the compiled library.

#include <filesystem>
#include <string>
#include <vector>

#include "flo/types/vertex_data.hpp"

namespace flo::io {

/// Reads GIFTI, FreeSurfer's values, annotations, labels and MGH, or text with a line for each vertex. Each
/// may be gzipped. A missing value is NaN. If `vertex_count` is not 0, a file for another number is refused.
/// Throws InputError.
VertexData read_data(const std::filesystem::path& path, Index vertex_count = 0);

/// The extension chooses the format: .gii, .annot, .label, .mgh, .mgz, .txt or .csv, and otherwise it is that
/// of FreeSurfer's lh.thickness. The file is replaced whole or not at all. Returns warnings, and throws
/// InputError.
std::vector<std::string> write_data(const std::filesystem::path& path, const VertexData& data);

/// Whether the file's name or its first bytes say that it has a brain's data rather than a mesh or plain
/// text.
bool is_data_file(const std::filesystem::path& path);

}  // namespace flo::io
