#pragma once

#include <filesystem>
#include <vector>

#include "flo/detail/file_job/task.hpp"
#include "flo/spin.hpp"

namespace flo::detail {

/// Finite, and as many as the task's vertices or triangles.
struct Rho {
  std::vector<double> values;
  bool per_triangle;
};

/// From text, a PLY property or an image, by the extension. An InputError names the file.
Rho read_rho(const SpinFileOptions& options, const FileTask& task);

/// The image's mean over each triangle: -1 for black, 1 for white, 0 for middle grey and where transparent.
std::vector<double> read_rho_image(const std::filesystem::path& path, const FileTask& task);

}  // namespace flo::detail
