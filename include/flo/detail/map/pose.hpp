#pragma once

// Fixes the freedom that a conformal map to the sphere has: its centre and its rotation.

#include <array>
#include <cmath>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/geometry/quaternion.hpp"
#include "flo/detail/map/domain.hpp"
#include "flo/detail/map/moebius.hpp"

namespace flo::detail::spherical {

template <class Backend>
Moments moments(Backend& backend, Domain domain, const Vec3* x) {
  const double* masses = domain.masses;
  return sum<Moments>(backend, domain.vertex_count,
                      [=] FLO_KERNEL(Index i) { return moments_of(x[i], masses[i]); });
}

template <class Backend>
void shift(Backend& backend, Index count, const Vec3* from, Vec3 c, Vec3* to) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) { to[i] = shifted(from[i], c); });
}

/// Centres a map to about three digits, with no regard for its faces.
template <class Backend>
void centre_roughly(Backend& backend, Domain domain, Vec3* x) {
  for (int step = 0; step < 30; ++step) {
    const Vec3 c = centring_shift(moments(backend, domain, x));
    shift(backend, domain.vertex_count, x, c, x);
    if (!(norm(c) > 0.02)) return;
  }
}

/// The rotation R that maximises the sum of (R p) . q, given the sum of p q^T by rows: the leading
/// eigenvector of a symmetric form on quaternions, found by squaring its matrix again and again.
inline Quaternion best_rotation(Vec3 x, Vec3 y, Vec3 z) {
  using Row = std::array<double, 4>;
  const double lift = 2 * std::sqrt(dot(x, x) + dot(y, y) + dot(z, z));
  if (!(lift > 0)) return {{0, 0, 0}, 1};
  std::array<Row, 4> form{{{lift + x.x - y.y - z.z, x.y + y.x, z.x + x.z, z.y - y.z},
                           {x.y + y.x, lift - x.x + y.y - z.z, y.z + z.y, x.z - z.x},
                           {z.x + x.z, y.z + z.y, lift - x.x - y.y + z.z, y.x - x.y},
                           {z.y - y.z, x.z - z.x, y.x - x.y, lift + x.x + y.y + z.z}}};
  const auto quaternion = [](const Row& r) { return Quaternion{{r[0], r[1], r[2]}, r[3]}; };
  for (int squaring = 0; squaring < 40; ++squaring) {
    const std::array<Row, 4> old = form;
    const double trace = old[0][0] + old[1][1] + old[2][2] + old[3][3];
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j < 4; ++j) {
        form[i][j] = 0;
        for (int k = 0; k < 4; ++k) form[i][j] += (old[i][k] / trace) * (old[k][j] / trace);
      }
    }
  }
  int best = 3;
  for (int i = 0; i < 3; ++i) best = form[i][i] > form[best][best] ? i : best;
  return (1 / std::sqrt(squared_norm(quaternion(form[best])))) * quaternion(form[best]);
}

/// Turns a centred map to where `sign` times it lies closest to the input.
template <class Backend>
void line_up(Backend& backend, Domain domain, double sign, Vec3* x) {
  const auto s = sum<Sums<9>>(backend, domain.vertex_count, [=] FLO_KERNEL(Index i) {
    const Vec3 p = sign * domain.masses[i] * x[i];
    const Vec3 q = domain.rest[i];
    return Sums<9>{
        {p.x * q.x, p.x * q.y, p.x * q.z, p.y * q.x, p.y * q.y, p.y * q.z, p.z * q.x, p.z * q.y, p.z * q.z}};
  });
  const Quaternion rotation = best_rotation({s[0], s[1], s[2]}, {s[3], s[4], s[5]}, {s[6], s[7], s[8]});
  backend.for_each(domain.vertex_count,
                   [=] FLO_KERNEL(Index i) { x[i] = normalized(turned(x[i], rotation)); });
}

}  // namespace flo::detail::spherical
