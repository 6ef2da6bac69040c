#pragma once

#include "arguments.hpp"
#include "console.hpp"
#include "flo/io/mesh_file.hpp"

namespace flo::cli {

inline io::Mesh read_mesh(const std::filesystem::path& path, const Arguments& arguments, Console& console) {
  console.show_status("reading");
  io::Mesh mesh = io::read(path, arguments.options.threads, arguments.allowed_folders);
  console.warn(mesh.warnings());
  return mesh;
}

}  // namespace flo::cli
