#pragma once

// Renumbers a mesh so that neighbours lie close in memory, whatever order the file had.

#include <cstdint>
#include <limits>
#include <utility>

#include "flo/detail/core/buckets.hpp"
#include "flo/detail/core/partition.hpp"
#include "flo/detail/core/reductions.hpp"
#include "flo/detail/geometry/box.hpp"
#include "flo/detail/geometry/triangle.hpp"

namespace flo::detail {

/// The box around points[chosen[0..count)].
template <class Backend>
Box bounding_box(Backend& backend, const Vec3* points, const Index* chosen, Index count) {
  return reduce(
      backend, count, empty_box(),
      [=] FLO_KERNEL(Index i) {
        return Box{points[chosen[i]], points[chosen[i]]};
      },
      Plus{});
}

inline constexpr int morton_bits = 14;

/// That many bits of a coordinate in [-1, 1], at most 21, spaced three apart.
FLO_HD inline std::uint64_t morton_spread(double coordinate, int count) {
  const double cells = 1 << count;
  auto bits = static_cast<std::uint64_t>(
      static_cast<Index>(lesser(greater(0.0, (coordinate + 1) * cells / 2), cells - 1)));
  bits = (bits | bits << 32) & 0x001f00000000ffffULL;
  bits = (bits | bits << 16) & 0x001f0000ff0000ffULL;
  bits = (bits | bits << 8) & 0x100f00f00f00f00fULL;
  bits = (bits | bits << 4) & 0x10c30c30c30c30c3ULL;
  return (bits | bits << 2) & 0x1249249249249249ULL;
}

FLO_HD inline std::uint64_t morton_code(Vec3 p, int bits) {
  return morton_spread(p.x, bits) | morton_spread(p.y, bits) << 1 | morton_spread(p.z, bits) << 2;
}

/// 0..count in the order of a Z curve through points[chosen[i]], which `box` holds. Parts stay together.
template <class Backend>
Array<Index> spatial_order(Backend& backend, const Vec3* points, const Index* chosen, Index count,
                           const Box& box, const Partition parts = {}) {
  Array<std::uint64_t> codes(backend, count);
  Array<Index> order(backend, count);
  std::uint64_t* code = codes.data();
  Index* index = order.data();
  const Vec3 centre = box.centre();
  const double scale = 1 / greater(box.radius(), std::numeric_limits<double>::min());
  // A part's number takes the place of the curve's finest bits.
  const int spare_bits = parts.count > 1 ? std::ilogb(parts.count) + 1 : 0;
  backend.for_each(count, [=] FLO_KERNEL(Index i) {
    const Vec3 p = scale * (points[chosen[i]] - centre);
    code[i] = morton_code(p, morton_bits) >> spare_bits | static_cast<std::uint64_t>(parts.of(i))
                                                              << (3 * morton_bits - spare_bits);
    index[i] = i;
  });
  backend.sort_by_key(codes, order, 3 * morton_bits);
  return order;
}

struct RenumberedFaces {
  Array<Face> faces;
  /// Where each stood before.
  Array<Index> sources;
};

/// The faces with vertex order[i] renamed to i, sorted by their lowest vertex.
template <class Backend>
RenumberedFaces renumber_faces(Backend& backend, const Face* faces, Index face_count,
                               const Array<Index>& order) {
  const auto vertex_count = static_cast<Index>(order.size());
  const Array<Index> new_numbers(backend, vertex_count);
  const Array<Face> renamed_faces(backend, face_count);
  Index* number = new_numbers.data();
  Face* renamed = renamed_faces.data();
  const Index* old_number = order.data();
  backend.for_each(vertex_count, [=] FLO_KERNEL(Index i) { number[old_number[i]] = i; });
  backend.for_each(face_count, [=] FLO_KERNEL(Index f) {
    renamed[f] = {{number[faces[f][0]], number[faces[f][1]], number[faces[f][2]]}};
  });
  Buckets by_vertex = group_by(backend, face_count, vertex_count, [=] FLO_KERNEL(Index f) {
    return lesser(renamed[f][0], lesser(renamed[f][1], renamed[f][2]));
  });
  RenumberedFaces result{Array<Face>(backend, face_count), std::move(by_vertex.items)};
  Face* sorted = result.faces.data();
  const Index* source = result.sources.data();
  backend.for_each(face_count, [=] FLO_KERNEL(Index f) { sorted[f] = renamed[source[f]]; });
  return result;
}

}  // namespace flo::detail
