#pragma once

#include <filesystem>
#include <vector>

#include "flo/detail/mesh/coordinates.hpp"
#include "flo/types/target.hpp"

namespace flo::detail {

/// Lines of a vertex and its x, y and z. With `places`, the number of one of those may stand for the three. A
/// first line without any number is a header. Throws InputError.
std::vector<Target> read_targets(const std::filesystem::path& path, Index vertex_count,
                                 const Coordinates* places = nullptr);

}  // namespace flo::detail
