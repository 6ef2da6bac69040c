#pragma once

// Writes a mesh with new faces, and with all that its file had which can be carried to them.

#include <filesystem>
#include <vector>

#include "flo/detail/engine/new_mesh.hpp"
#include "flo/io/detail/formats.hpp"

namespace flo::detail {

/// The file's colours, texture coordinates, materials and other arrays, with rows for its triangles.
std::vector<NamedArray> arrays_with_seams(const files::Source& source);

/// `new_mesh` is null if the faces are the source's. Returns warnings.
files::Warnings write_result(const std::filesystem::path& path, const files::Source& source,
                             const Coordinates& positions, const NewMesh* new_mesh,
                             const files::ArrayChanges& further_arrays, int threads);

}  // namespace flo::detail
