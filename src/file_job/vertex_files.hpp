#pragma once

// What --pin and --region may name; docs/files.md has the forms. Everything here throws InputError.

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "flo/types/view.hpp"

namespace flo::detail {

namespace files {
struct Source;
}

using Warn = std::function<void(const std::string&)>;

/// A list, a mask or a column of a table. `vertex_count` is max_vertices where the mesh is not known.
std::vector<Index> read_vertex_list(const std::filesystem::path& path, Index vertex_count, const Warn& warn);

/// A label file, a mask in a brain's format, or the vertices there that have the chosen label or value.
std::vector<Index> read_brain_region(const std::filesystem::path& path,
                                     const std::optional<std::string>& choice, Index vertex_count);

/// Any of the forms. `mesh` may be null, and then its own properties cannot be named.
std::vector<Index> read_vertices(const std::filesystem::path& name, const files::Source* mesh,
                                 Index vertex_count, const Warn& warn);

/// The FILE of FILE.ply:PROPERTY or FILE:LABEL.
std::optional<std::filesystem::path> file_of_property(const std::filesystem::path& name);

}  // namespace flo::detail
