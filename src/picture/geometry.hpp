#pragma once

// What `flo render` and the viewer need to know of a shape in order to draw it.

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "flo/detail/geometry/box.hpp"
#include "flo/detail/geometry/triangle.hpp"
#include "flo/detail/mesh/check.hpp"
#include "flo/host/threads.hpp"
#include "flo/picture.hpp"

namespace flo::detail::drawing {

using picture::Camera;
using picture::Coloring;
using picture::CornerValues;
using Points = std::vector<Vec3>;
using Float3 = std::array<float, 3>;

inline Float3 narrow(Vec3 v) {
  return {static_cast<float>(v.x), static_cast<float>(v.y), static_cast<float>(v.z)};
}
inline Vec3 widen(const Float3& v) { return {v[0], v[1], v[2]}; }

inline picture::Triple to_triple(Vec3 v) { return {v.x, v.y, v.z}; }
constexpr Vec3 to_vector(const picture::Triple& v) { return {v[0], v[1], v[2]}; }

inline void check_sitter(const Sitter& sitter) {
  check_mesh({view_of(sitter.positions), view_of(sitter.triangles)});
}

template <class Body>
void for_each_in_parallel(Index count, const Body& body) {
  in_parallel(available_threads(0), [&](Seat seat) {
    for (Index i = seat.first(count); i < seat.last(count); ++i) body(i);
  });
}

inline Index count_of(const Corners& F) { return static_cast<Index>(F.rows()); }
inline Index vertex_at(const Corners& F, Index corner) { return F.data()[corner]; }
inline Face face_at(const Corners& F, Index t) { return {{F(t, 0), F(t, 1), F(t, 2)}}; }
inline Vec3 point_at(const Coordinates& V, Index vertex) {
  return {V(vertex, 0), V(vertex, 1), V(vertex, 2)};
}

inline Vec3 area_vector_at(const Points& points, const Corners& F, Index t) {
  return area_vector(edges_of(points.data(), face_at(F, t)));
}

inline double area_of(const Points& points, const Corners& F) {
  double area = 0;
  for (Index t = 0; t < count_of(F); ++t) area += norm(area_vector_at(points, F, t));
  return area;
}

/// A ball around a mesh. Pictures take it as the unit ball, so that no scale or offset troubles them.
struct Placement {
  Vec3 centre{0, 0, 0};
  double radius = 1;
  /// The radius of a sphere of the mesh's area: the unit of curvature.
  double size = 1;
};

inline Points placed(const Coordinates& V, const Placement& placement) {
  Points points(V.rows());
  for (Index v = 0; v < V.rows(); ++v)
    points[v] = (1 / placement.radius) * (point_at(V, v) - placement.centre);
  return points;
}

inline Placement placement_of(const Coordinates& V, const Corners& F) {
  Box box = empty_box();
  for (Index corner = 0; corner < F.size(); ++corner) box = grown(box, point_at(V, vertex_at(F, corner)));
  const double half = box.radius();
  if (!(half > 1e-300)) return {box.centre()};
  const Points points = placed(V, {box.centre(), half});
  double farthest = 0;
  for (Index corner = 0; corner < F.size(); ++corner) {
    farthest = std::max(farthest, dot(points[vertex_at(F, corner)], points[vertex_at(F, corner)]));
  }
  const double area = area_of(points, F);
  return {box.centre(), half * std::sqrt(farthest), half * (area > 0 ? std::sqrt(area / (4 * pi)) : 1)};
}

/// A deformed mesh shares its original's ball. One that was moved or resized, as by `sphere`, is brought
/// back.
inline Placement placement_beside(const Placement& before, const Placement& own) {
  const double growth = own.size / before.size;
  const bool stayed =
      growth > 0.8 && growth < 1.25 && norm((1 / before.radius) * (own.centre - before.centre)) < 0.3;
  return stayed ? Placement{before.centre, before.radius, own.size}
                : Placement{own.centre, before.radius * growth, own.size};
}

/// The corners at each vertex.
class Stars {
 public:
  struct Range {
    const Index* first;
    const Index* last;
    [[nodiscard]] const Index* begin() const { return first; }
    [[nodiscard]] const Index* end() const { return last; }
  };

  Stars(const Corners& F, Eigen::Index vertex_count) : starts_(vertex_count + 1), corners_(F.size()) {
    const Index count = 3 * count_of(F);
    for (Index corner = 0; corner < count; ++corner) ++starts_[vertex_at(F, corner)];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (Index corner = count - 1; corner >= 0; --corner) corners_[--starts_[vertex_at(F, corner)]] = corner;
  }

  [[nodiscard]] Range at(Index vertex) const {
    return {corners_.data() + starts_[vertex], corners_.data() + starts_[vertex + 1]};
  }

 private:
  std::vector<Index> starts_;
  std::vector<Index> corners_;
};

/// Smooth, except across creases.
inline CornerValues corner_normals(const Points& points, const Corners& F, const Stars& stars) {
  constexpr double crease_cosine = 0.7;
  constexpr int most_neighbours = 256;  // the work at a vertex grows with their square
  std::vector<Float3> of_faces(F.rows());
  CornerValues normals(F.size());
  for_each_in_parallel(count_of(F),
                       [&](Index t) { of_faces[t] = narrow(normalized(area_vector_at(points, F, t))); });
  for_each_in_parallel(3 * count_of(F), [&](Index corner) {
    const Vec3 own = widen(of_faces[corner / 3]);
    const Stars::Range star = stars.at(vertex_at(F, corner));
    Vec3 sum{0, 0, 0};
    if (star.last - star.first <= most_neighbours) {
      for (const Index other : star) {
        if (dot(own, widen(of_faces[other / 3])) > crease_cosine) sum += widen(of_faces[other / 3]);
      }
    }
    normals[corner] = narrow(normalized(sum + 1e-6 * own));
  });
  return normals;
}

inline std::array<Vec3, 3> axes_of(const Camera& camera) {
  const double a = camera.azimuth * pi / 180;
  const double e = camera.elevation * pi / 180;
  Vec3 right{std::cos(a), 0, -std::sin(a)};
  Vec3 back{std::sin(a) * std::cos(e), std::sin(e), std::cos(a) * std::cos(e)};
  if (camera.z_is_up) {
    right = {right.x, -right.z, right.y};
    back = {back.x, -back.z, back.y};
  }
  return {right, cross(back, right), back};
}

inline Vec3 seen_along(const std::array<Vec3, 3>& axes, Vec3 p) {
  return {dot(axes[0], p), dot(axes[1], p), dot(axes[2], p)};
}

}  // namespace flo::detail::drawing
