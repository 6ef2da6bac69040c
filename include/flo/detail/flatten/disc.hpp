#pragma once

// The boundary of a surface of genus 0, and the disc that is left once its holes are filled.

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "flo/detail/surface/surface.hpp"

namespace flo::detail::flattening {

/// It runs as its faces do.
struct Loop {
  std::vector<Index> vertices;
  /// At rest.
  std::vector<Vec3> points;
  double length = 0;

  [[nodiscard]] std::size_t size() const { return vertices.size(); }
  [[nodiscard]] std::size_t after(std::size_t k) const { return (k + 1) % size(); }
  [[nodiscard]] double edge(std::size_t k) const { return norm(points[after(k)] - points[k]); }

  /// Adds the faces of a cone that closes it, and returns a place for its hub.
  Vec3 cap(Index hub, std::vector<Face>& faces) const {
    Vec3 centre{};
    for (std::size_t k = 0; k < size(); ++k) {
      centre += (1.0 / static_cast<double>(size())) * points[k];
      faces.push_back({{vertices[after(k)], vertices[k], hub}});
    }
    return centre;
  }
};

template <class Backend>
std::vector<Vec3> points_of(Backend& backend, const Array<Index>& vertices, const Vec3* x) {
  const Array<Vec3> gathered(backend, vertices.size());
  Vec3* points = gathered.data();
  const Index* source = vertices.data();
  backend.for_each(static_cast<Index>(vertices.size()),
                   [=] FLO_KERNEL(Index k) { points[k] = x[source[k]]; });
  return downloaded(backend, gathered);
}

/// Of a manifold. The last is the longest, which is the rim.
template <class Backend>
std::vector<Loop> boundary_loops(Backend& backend, const Surface& surface) {
  const Rings rings = surface.rings();
  const Array<Index> boundary =
      those_where(backend, surface.vertex_count, [=] FLO_KERNEL(Index i) { return is_on_border(rings, i); });
  const Array<Index> all_following(backend, boundary.size());
  const Index* tails = boundary.data();
  Index* heads = all_following.data();
  backend.for_each(static_cast<Index>(boundary.size()), [=] FLO_KERNEL(Index place) {
    for (Index k = rings.offsets[tails[place]]; k < rings.offsets[tails[place] + 1]; ++k) {
      if (rings.right[k] == none) heads[place] = rings.columns[k];
    }
  });
  const std::vector<Index> vertices = downloaded(backend, boundary);
  const std::vector<Vec3> points = points_of(backend, boundary, surface.rest.data());
  std::vector<Index> following = downloaded(backend, all_following);
  std::vector<Loop> loops;
  for (std::size_t first = 0; first < vertices.size(); ++first) {
    if (following[first] == none) continue;
    Loop& loop = loops.emplace_back();
    for (std::size_t k = first; following[k] != none;) {
      loop.vertices.push_back(vertices[k]);
      loop.points.push_back(points[k]);
      k = std::lower_bound(vertices.begin(), vertices.end(), std::exchange(following[k], none)) -
          vertices.begin();
    }
    for (std::size_t k = 0; k < loop.size(); ++k) loop.length += loop.edge(k);
  }
  std::stable_sort(loops.begin(), loops.end(),
                   [](const Loop& a, const Loop& b) { return a.length < b.length; });
  return loops;
}

template <class Backend, class T>
Array<T> extended(Backend& backend, const Array<T>& first, const std::vector<T>& more) {
  Array<T> all(backend, first.size() + more.size());
  backend.copy(all.data(), first.data(), first.size() * sizeof(T));
  backend.copy(all.data() + first.size(), uploaded(backend, more).data(), more.size() * sizeof(T));
  return all;
}

/// A surface with a cone in each hole. Its own vertices and faces come first.
class Disc {
 public:
  /// The surface and the loops must outlive this.
  template <class Backend>
  Disc(Backend& backend, const Surface& surface, const std::vector<Loop>& loops)
      : surface_(surface), rim_(loops.back()) {
    if (loops.size() == 1) return;
    std::vector<Vec3> hubs;
    std::vector<Face> faces;
    for (auto hole = loops.begin(); hole + 1 != loops.end(); ++hole)
      hubs.push_back(hole->cap(surface.vertex_count + static_cast<Index>(hubs.size()), faces));
    rest_ = extended(backend, surface.rest, hubs);
    connectivity_ = connect(backend, extended(backend, surface.connectivity.faces, faces), vertex_count());
  }

  [[nodiscard]] const Array<Vec3>& rest() const { return rest_.empty() ? surface_.rest : rest_; }
  [[nodiscard]] const Connectivity& connectivity() const {
    return rest_.empty() ? surface_.connectivity : connectivity_;
  }
  [[nodiscard]] Index vertex_count() const { return static_cast<Index>(rest().size()); }
  [[nodiscard]] Index face_count() const { return static_cast<Index>(connectivity().faces.size()); }
  [[nodiscard]] const Loop& rim() const { return rim_; }

 private:
  const Surface& surface_;
  const Loop& rim_;
  Array<Vec3> rest_;
  Connectivity connectivity_;
};

}  // namespace flo::detail::flattening
