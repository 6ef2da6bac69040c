#pragma once

#include <cmath>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/surface/surface.hpp"

namespace flo::detail {

inline constexpr double most_off_sphere = 0.01;

struct Roundness {
  /// The largest share by which a vertex's distance from the best sphere's centre differs from the mean.
  double off_sphere;
  /// Triangles that are turned against the input's orientation, or have lost their area.
  Index flips;

  [[nodiscard]] bool is_round() const { return flips == 0 && off_sphere <= most_off_sphere; }
};

/// The centre c for which |x|^2 - 2 c.x varies least over the vertices.
template <class Backend>
Vec3 sphere_centre(Backend& backend, const Vec3* x, Index count) {
  const auto s = sum<Sums<13>>(backend, count, [=] FLO_KERNEL(Index i) {
    const Vec3 p = x[i];
    const double r = dot(p, p);
    return Sums<13>{{p.x, p.y, p.z, p.x * p.x, p.x * p.y, p.x * p.z, p.y * p.y, p.y * p.z, p.z * p.z, r * p.x,
                     r * p.y, r * p.z, r}};
  });
  const Vec3 total{s[0], s[1], s[2]};
  const Vec3 mean = (1.0 / count) * total;
  const Vec3 a = Vec3{s[3], s[4], s[5]} - mean.x * total;
  const Vec3 b = Vec3{s[4], s[6], s[7]} - mean.y * total;
  const Vec3 c = Vec3{s[5], s[7], s[8]} - mean.z * total;
  const Vec3 right = 0.5 * (Vec3{s[9], s[10], s[11]} - s[12] * mean);
  const double determinant = dot(a, cross(b, c));
  if (!(determinant > 0)) return mean;
  return (1 / determinant) * (right.x * cross(b, c) + right.y * cross(c, a) + right.z * cross(a, b));
}

template <class Backend>
double mean_radius(Backend& backend, const Vec3* x, Index count, Vec3 centre) {
  return sum<double>(backend, count, [=] FLO_KERNEL(Index i) { return norm(x[i] - centre); }) / count;
}

struct Greater {
  FLO_HD double operator()(double a, double b) const { return greater(a, b); }
};

/// Flips are judged on the positions as the caller will get them, since rounding can flip a tiny triangle.
template <class Backend>
Roundness roundness(Backend& backend, const Surface& surface, const Vec3* x) {
  const Index count = surface.vertex_count;
  const Vec3 centre = sphere_centre(backend, x, count);
  const double radius = mean_radius(backend, x, count, centre);
  const double off_sphere = reduce(
      backend, count, 0.0, [=] FLO_KERNEL(Index i) { return std::fabs(norm(x[i] - centre) / radius - 1); },
      Greater{});

  const Face* faces = surface.connectivity.faces.data();
  const RestFace* rest = surface.rest_faces.data();
  const Frame frame = surface.frame;
  const double orientation = surface.volume < 0 ? -1 : 1;
  const auto flips = sum<Index>(backend, surface.face_count, [=] FLO_KERNEL(Index f) {
    const Face face = faces[f];
    Edges edges =
        edges_of(frame.to_caller(x[face[0]]), frame.to_caller(x[face[1]]), frame.to_caller(x[face[2]]));
    for (int c = 0; c < 3; ++c) edges[c] = (1 / frame.scale) * edges[c];
    const Vec3 normal = area_vector(edges);
    if (has_no_area(edges, norm(normal))) return rest[f].area > 0 ? 1 : 0;
    return orientation * dot(normal, x[face[0]] - centre) > 0 ? 0 : 1;
  });
  return {off_sphere, flips};
}

}  // namespace flo::detail
