#pragma once

#include <cmath>
#include <vector>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/surface/surface.hpp"

namespace flo::detail {

inline constexpr double most_off_sphere = 0.01;

struct Roundness {
  /// The largest share by which a vertex's distance from the best sphere's centre differs from the mean.
  double off_sphere;
  /// Triangles that are turned against the input's orientation, or have lost their area.
  Index flips;
  /// How many times the faces cover that sphere. A surface that crosses itself can go round it twice.
  double turns = 0;

  [[nodiscard]] bool is_round() const { return flips == 0 && turns < 1.5 && off_sphere <= most_off_sphere; }

  FLO_HD friend Roundness operator+(const Roundness& a, const Roundness& b) {
    return {greater(a.off_sphere, b.off_sphere), a.flips + b.flips, a.turns + b.turns};
  }
};

/// From the weighted sums of p, of the products of its coordinates, of f p, of f and of 1, the v and w for
/// which v.p + w fits f best. If the points lie in a plane, v is 0.
FLO_HD inline Quaternion affine_fit(const Sums<14>& s) {
  const Vec3 total{s[0], s[1], s[2]};
  const Vec3 mean = (1 / s[13]) * total;
  const Vec3 a = Vec3{s[3], s[4], s[5]} - mean.x * total;
  const Vec3 b = Vec3{s[4], s[6], s[7]} - mean.y * total;
  const Vec3 c = Vec3{s[5], s[7], s[8]} - mean.z * total;
  const Vec3 right = Vec3{s[9], s[10], s[11]} - s[12] * mean;
  const double determinant = dot(a, cross(b, c));
  const Vec3 v = (determinant > 0 ? 1 / determinant : 0) *
                 (right.x * cross(b, c) + right.y * cross(c, a) + right.z * cross(a, b));
  return {v, s[12] / s[13] - dot(v, mean)};
}

struct Ball {
  Vec3 centre;
  double radius;
};

/// For each part, the centre c for which |x|^2 - 2 c.x varies least over the vertices, and their mean
/// distance.
template <class Backend>
Array<Ball> fit_balls(Backend& backend, const Surface& surface, const Vec3* x) {
  const Partition parts = surface.parts();
  const Array<Sums<14>> all_sums(backend, parts.count);
  const Array<double> all_distances(backend, parts.count);
  Array<Ball> result(backend, parts.count);
  const Sums<14>* sums = all_sums.data();
  const double* distances = all_distances.data();
  Ball* balls = result.data();
  sum_over_vertices(backend, surface, all_sums.data(), [=] FLO_KERNEL(Index i) {
    const Vec3 p = x[i];
    const double r = dot(p, p);
    return Sums<14>{{p.x, p.y, p.z, p.x * p.x, p.x * p.y, p.x * p.z, p.y * p.y, p.y * p.z, p.z * p.z, r * p.x,
                     r * p.y, r * p.z, r, 1}};
  });
  backend.for_each(parts.count, [=] FLO_KERNEL(Index p) { balls[p].centre = 0.5 * affine_fit(sums[p]).v; });
  sum_over_vertices(backend, surface, all_distances.data(),
                    [=] FLO_KERNEL(Index i) { return norm(x[i] - balls[parts.of(i)].centre); });
  backend.for_each(parts.count, [=] FLO_KERNEL(Index p) { balls[p].radius = distances[p] / sums[p][13]; });
  return result;
}

/// Flips are judged on the positions as the caller will get them, since rounding can flip a tiny triangle.
/// One under `least_area` counts as flipped too.
template <class Backend>
std::vector<Roundness> roundness_of_parts(Backend& backend, const Surface& surface, const Vec3* x,
                                          double least_area = 0) {
  const Partition parts = surface.parts();
  const Array<Ball> all_balls = fit_balls(backend, surface, x);
  const Array<Roundness> result(backend, parts.count);
  const Ball* balls = all_balls.data();
  const Face* faces = surface.connectivity.faces.data();
  const RestFace* rest = surface.rest_faces.data();
  const PartPlace* places = surface.places.data();
  sum_over_faces(backend, surface, result.data(), [=] FLO_KERNEL(Index f) {
    const Face face = faces[f];
    const Ball ball = balls[parts.of(face[0])];
    const PartPlace& place = places[parts.of(face[0])];
    Edges edges = edges_of(place.frame.to_caller(x[face[0]]), place.frame.to_caller(x[face[1]]),
                           place.frame.to_caller(x[face[2]]));
    Roundness own{0, 0};
    for (int c = 0; c < 3; ++c) {
      edges[c] = (1 / place.frame.scale) * edges[c];
      own.off_sphere = greater(own.off_sphere, std::fabs(norm(x[face[c]] - ball.centre) / ball.radius - 1));
    }
    const Vec3 normal = area_vector(edges);
    own.turns = norm(normal) / (4 * pi * ball.radius * ball.radius);
    const bool is_upright = (place.volume < 0 ? -1 : 1) * dot(normal, x[face[0]] - ball.centre) > 0;
    own.flips =
        (has_no_area(edges, norm(normal)) || norm(normal) < least_area ? rest[f].area > 0 : !is_upright) ? 1
                                                                                                         : 0;
    return own;
  });
  return downloaded(backend, result);
}

template <class Backend>
Roundness roundness(Backend& backend, const Surface& surface, const Vec3* x, double least_area = 0) {
  return roundness_of_parts(backend, surface, x, least_area).front();
}

}  // namespace flo::detail
