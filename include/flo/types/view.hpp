#pragma once

#include <cstddef>
#include <cstdint>

namespace flo {

/// Numbers vertices and faces, from 0.
using Index = std::int32_t;

/// Larger meshes are refused, so that every corner and matrix entry has a 32-bit index.
inline constexpr Index max_vertices = 100'000'000;
inline constexpr Index max_triangles = 100'000'000;

/// A rows x 3 array that someone else owns. Strides count elements, not bytes.
template <class T>
struct View {
  T* data = nullptr;
  std::ptrdiff_t rows = 0;
  std::ptrdiff_t row_stride = 3;
  std::ptrdiff_t column_stride = 1;
  /// The CUDA device whose memory `data` points to, or -1 for host memory.
  int cuda_device = -1;
};

struct MeshView {
  View<const double> positions;
  View<const Index> triangles;
};

}  // namespace flo
