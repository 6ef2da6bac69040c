#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "flo/options.hpp"

namespace flo {

struct SpinOptions : Options {
  /// Multiplies rho.
  double scale = 1;
  /// Says that rho belongs to the triangles. Needed only where they are as many as the vertices.
  bool per_triangle = false;
  Held held;
};

/// For a FileJob, which reads rho from a file: text with a value for each vertex or face, a PLY property, or
/// a grey image.
struct SpinFileOptions : SpinOptions {
  std::filesystem::path rho;
  /// Of a PLY file; by default "rho".
  std::optional<std::string> property = {};
  /// What the values belong to, where vertices and faces would both fit.
  std::optional<Element> per = {};
};

namespace detail {

struct SpinRequest : SpinOptions {
  /// In the host's memory, and finite. Read only while the job starts.
  const double* rho;
};

}  // namespace detail
}  // namespace flo
