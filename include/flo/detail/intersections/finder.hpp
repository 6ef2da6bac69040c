#pragma once

// Finds the faces of a mesh that intersect others, on the host.

#include <algorithm>
#include <cstdint>
#include <vector>

#include "flo/detail/geometry/crossing.hpp"
#include "flo/detail/intersections/books.hpp"
#include "flo/detail/intersections/face_tree.hpp"
#include "flo/detail/intersections/hubs.hpp"

namespace flo::detail {

/// Calls meet(other) for the faces that intersect this one, until it returns true. Returns whether it did.
template <class Meet>
bool any_intersecting(const FaceTree& tree, const std::vector<Face>& faces, const Vec3* x, Index face,
                      const Meet& meet) {
  const FlatTriangle own(x, faces[face]);
  return own.has_area() && tree.any_near(face, own.corners(), [&](Index other) {
    const FlatTriangle near(x, faces[other]);
    return near.has_area() && own.intersects(near) && meet(other);
  });
}

/// Calls visit(face) for every face, in threads that take turns along the tree.
template <class Visit>
void for_each_face(const FaceTree& tree, Index count, int threads, const Visit& visit) {
  constexpr Index run = 1024;
  in_parallel(count < 4 * run ? 1 : threads, [&](Seat seat) {
    for (Index first = seat.rank * run; first < count; first += seat.size * run) {
      for (Index rank = first; rank < std::min(first + run, count); ++rank) visit(tree.face_at(rank));
    }
  });
}

/// 1 for each face that intersects another. The coordinates are about 1 at most.
inline std::vector<std::uint8_t> intersecting_faces(const std::vector<Face>& faces,
                                                    const std::vector<Vec3>& x, int threads) {
  std::vector<std::uint8_t> marks(faces.size());
  std::vector<Index> groups = find_hubs(faces, x);
  auto group = static_cast<Index>(x.size());
  for (const std::vector<Index>& pages : find_books(faces, x)) {
    Index last = pages.back();
    for (const Index page : pages) {
      groups[page] = group;
      if (FlatTriangle(x.data(), faces[page]).intersects({x.data(), faces[last]}))
        marks[page] = marks[last] = 1;
      last = page;
    }
    ++group;
  }
  const FaceTree tree(faces, {x.data()}, groups, threads);
  for_each_face(tree, static_cast<Index>(faces.size()), threads, [&](Index face) {
    if (marks[face] == 0 && any_intersecting(tree, faces, x.data(), face, [](Index) { return true; }))
      marks[face] = 1;
  });
  return marks;
}

}  // namespace flo::detail
