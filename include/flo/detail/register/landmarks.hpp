#pragma once

// Landmarks as springs. A spring on one vertex would only draw a spike out of the map, so each landmark takes
// a small disc along with it.

#include <cmath>

#include "flo/detail/map/pulls.hpp"
#include "flo/detail/map/sheet.hpp"
#include "flo/detail/register/rotation.hpp"

namespace flo::detail::registration {

struct Landmark {
  /// In the surface's own numbering.
  Index vertex;
  Vec3 target;
};

/// Which landmark a vertex follows, and with what share of its stiffness.
struct Follower {
  Index landmark;
  float share;
};

struct Landmarks {
  Array<Landmark> list;
  Array<Follower> followers;

  [[nodiscard]] Index count() const { return static_cast<Index>(list.size()); }
};

/// Discs do not overlap. So many landmarks that the search would be slow are too dense to need them.
template <class Backend>
Array<Follower> find_followers(Backend& backend, const maps::Sheet sheet, const Vec3* x,
                               const Array<Landmark>& list) {
  const Landmark* landmarks = list.data();
  const auto all = static_cast<Index>(list.size());
  const Index count = all <= 500 ? all : 0;
  const Array<double> radii(backend, count);
  double* radius = radii.data();
  backend.for_each(count, [=] FLO_KERNEL(Index l) {
    double nearest = 0.4;
    for (Index other = 0; other < count; ++other) {
      if (other == l) continue;
      nearest = lesser(nearest, lesser(norm(x[landmarks[l].vertex] - x[landmarks[other].vertex]),
                                       norm(landmarks[l].target - landmarks[other].target)));
    }
    radius[l] = 0.4 * nearest;
  });
  Array<Follower> result(backend, sheet.vertex_count);
  Follower* followers = result.data();
  backend.for_each_costly(sheet.vertex_count, [=] FLO_KERNEL(Index i) {
    followers[i] = {none, 0};
    for (Index l = 0; l < count; ++l) {
      const Vec3 offset = x[i] - x[landmarks[l].vertex];
      const double squared = radius[l] * radius[l];
      if (!(dot(offset, offset) < squared)) continue;
      // A parabola whose integral is 1.
      const double density = 8 * (1 - dot(offset, offset) / squared) / squared;
      followers[i] = {l, static_cast<float>(lesser(density * maps::share_at(sheet, i), 1.0))};
    }
  });
  backend.for_each(all, [=] FLO_KERNEL(Index l) { followers[landmarks[l].vertex] = {l, 1}; });
  return result;
}

/// Each disc is asked to make the turn that takes its landmark home from where it is now.
template <class Backend>
void set_springs(Backend& backend, const Landmarks& landmarks, const Vec3* x, double of_discs,
                 double of_centres, maps::Spring* springs) {
  const Landmark* list = landmarks.list.data();
  const Follower* followers = landmarks.followers.data();
  backend.for_each(static_cast<Index>(landmarks.followers.size()), [=] FLO_KERNEL(Index i) {
    springs[i] = {x[i], 0};
    if (followers[i].landmark == none) return;
    const Landmark own = list[followers[i].landmark];
    const Quaternion turn{cross(own.target, x[own.vertex]), 1 + dot(own.target, x[own.vertex])};
    springs[i] = own.vertex == i
                     ? maps::Spring{own.target, of_centres}
                     : maps::Spring{normalized(turned(x[i], turn)), of_discs * followers[i].share};
  });
}

/// See RigidCost::ties.
template <class Backend>
Triple<Vec3> ties_of(Backend& backend, const Landmarks& landmarks, const Vec3* x, double stiffness) {
  const Landmark* list = landmarks.list.data();
  const auto s = sum<Sums<9>>(backend, landmarks.count(), [=] FLO_KERNEL(Index l) {
    const Vec3 p = stiffness * x[list[l].vertex];
    const Vec3 q = list[l].target;
    return Sums<9>{
        {p.x * q.x, p.x * q.y, p.x * q.z, p.y * q.x, p.y * q.y, p.y * q.z, p.z * q.x, p.z * q.y, p.z * q.z}};
  });
  return {{{s[0], s[1], s[2]}, {s[3], s[4], s[5]}, {s[6], s[7], s[8]}}};
}

/// In degrees.
template <class Backend>
double largest_miss(Backend& backend, const Landmarks& landmarks, const Vec3* x) {
  const Landmark* list = landmarks.list.data();
  const auto chord = [=] FLO_KERNEL(Index l) { return norm(x[list[l].vertex] - list[l].target); };
  return 360 / pi * std::asin(lesser(reduce(backend, landmarks.count(), 0.0, chord, Greatest{}) / 2, 1.0));
}

}  // namespace flo::detail::registration
