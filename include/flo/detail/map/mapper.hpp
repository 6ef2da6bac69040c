#pragma once

// The stages of a map to the sphere, in order. See docs/sphere.md.

#include <cstdint>
#include <utility>
#include <vector>

#include "flo/detail/map/harmonic.hpp"
#include "flo/detail/map/regrow.hpp"
#include "flo/detail/map/sweeps.hpp"

namespace flo::detail::spherical {

template <class Backend>
Coverage coverage(Backend& backend, Domain domain, const Vec3* x, double floor, double times) {
  const Face* faces = domain.rings.faces;
  return sum<Coverage>(backend, domain.face_count(),
                       [=] FLO_KERNEL(Index f) { return coverage_of(x, faces[f], floor, times); });
}

template <class T, class Backend>
std::vector<T> on_host(Backend& backend, const T* values, Index count) {
  std::vector<T> copy(count);
  backend.download(copy.data(), values, copy.size() * sizeof(T));
  return copy;
}

template <class Backend>
ProgressiveMesh progressive_mesh_of(Backend& backend, Domain domain) {
  const Array<Index> twins(backend, 3 * domain.face_count());
  const Array<Index> leaving(backend, domain.vertex_count);
  const Array<Index> valences(backend, domain.vertex_count);
  Index* twin = twins.data();
  Index* last = leaving.data();
  Index* valence = valences.data();
  const Rings rings = domain.rings;
  backend.for_each(domain.vertex_count, [=] FLO_KERNEL(Index i) {
    last[i] = none;
    valence[i] = rings.offsets[i + 1] - rings.offsets[i];
    for (Index k = rings.offsets[i]; k < rings.offsets[i + 1]; ++k) {
      twin[next_corner(rings.left[k])] = next_corner(rings.right[k]);
      last[i] = greater(last[i], next_corner(rings.left[k]));
    }
  });
  return {on_host(backend, rings.faces, domain.face_count()), downloaded(backend, twins),
          downloaded(backend, leaving), downloaded(backend, valences)};
}

template <class Backend>
PartialMap partial_of(Backend& backend, Domain domain, const Vec3* x) {
  const Index n = domain.vertex_count;
  return {progressive_mesh_of(backend, domain), on_host(backend, domain.rest, n),
          on_host(backend, domain.masses, n), on_host(backend, x, n), std::vector<std::uint8_t>(n)};
}

template <class Backend>
Array<Vec3> regrown(Backend& backend, Domain domain, const Vec3* x, RestMetric rest_metric) {
  PartialMap partial = partial_of(backend, domain, x);
  grow_whole(partial, rest_metric);
  return uploaded(backend, partial.map);
}

/// Keeps the sound part of the map, unless that is too little to rely on, or encloses a fold.
template <class Backend>
Array<Vec3> untangled(Backend& backend, Domain domain, const Vec3* x, RestMetric rest_metric) {
  const Face* faces = domain.rings.faces;
  const Array<Index> flawed = those_where(backend, domain.face_count(), [=] FLO_KERNEL(Index f) {
    return is_flawed(x, faces[f], rest_metric.floor);
  });
  if (PartialMap partial = partial_of(backend, domain, x);
      regrow_flaws(partial, downloaded(backend, flawed), rest_metric)) {
    Array<Vec3> map = uploaded(backend, partial.map);
    if (coverage(backend, domain, map.data(), 0, 100).is_sound()) return map;
  }
  return regrown(backend, domain, x, rest_metric);
}

/// Holds a map whose faces all turn anticlockwise, whichever way the input's do.
template <class Backend>
class Mapper {
 public:
  /// The surface is a sphere with area, and outlives this.
  Mapper(Backend& backend, const Surface& surface, double area_floor)
      : backend_(backend),
        domain_(domain_of(surface)),
        sign_(sign_of(surface)),
        rest_metric_{4 * pi / domain_.face_count(), 2 * area_floor} {
    start_harmonically(surface);
    if (!coverage(backend, domain_, map_.data(), rest_metric_.floor, 100).is_sound())
      map_ = untangled(backend, domain_, map_.data(), rest_metric_);
    is_centred_ = settle();
    for (int attempt = 0; !is_centred_ && attempt < 3; ++attempt) {
      rest_metric_ = rest_metric_.eased();
      map_ = regrown(backend, domain_, map_.data(), rest_metric_);
      is_centred_ = settle();
    }
  }

  /// Starts from another valid map instead, if that costs less once it is centred.
  void consider(const Vec3* other) {
    const double cost = is_centred_ ? cost_ : forbidden;
    Array<Vec3> own = std::exchange(map_, copied(backend_, other, map_.size()));
    is_centred_ = settle();
    if (is_centred_ && cost_ < cost) return;
    map_.swap(own);
    is_centred_ = settle();
  }

  /// Lowers the distortion, and leaves the map centred and lined up. Returns whether more would help.
  bool improve() {
    // A sweep that gains less of the distortion is the last.
    constexpr double least_gain = 2e-4;
    // Centring is dear, so it waits until the map is this far off.
    constexpr double tolerated_imbalance = 0.01;
    Array<Vec3> before = copied(backend_, map_.data(), map_.size());
    bool helps = true;
    for (int pass = 0; pass < 8 && helps; ++pass) {
      const double gain = relax(sweep_count_++ == 0);
      helps = gain > least_gain * (cost_ - 1) + 1e-5;
      is_exhausted_ = helps && sweep_count_ >= most_sweeps;
      helps = helps && !is_exhausted_;
      if (helps && imbalance(moments(backend_, domain_, map_.data())) > tolerated_imbalance) helps = centre();
    }
    if (centre()) {
      is_centred_ = true;
    } else {
      map_.swap(before);
      is_exhausted_ = true;
      helps = false;
    }
    line_up(backend_, domain_, sign_, map_.data());
    return helps;
  }

  [[nodiscard]] const Vec3* map() const { return map_.data(); }
  /// What to multiply the map by to get the input's orientation.
  [[nodiscard]] double sign() const { return sign_; }
  /// The solves of the first, harmonic map.
  [[nodiscard]] SolveTally solves() const { return solves_; }
  [[nodiscard]] bool is_centred() const { return is_centred_; }
  /// Whether the sweeps or the centring reached their limit.
  [[nodiscard]] bool is_exhausted() const { return is_exhausted_; }
  /// Asks less height of a face than the stages do, since lining up has rounded the map once more.
  [[nodiscard]] Coverage check() const { return coverage(backend_, domain_, map_.data(), 0, 10); }

 private:
  static constexpr int most_sweeps = 1000;

  void start_harmonically(const Surface& surface) {
    const Array<SolveTally> tally = zeros<SolveTally>(backend_, 1);
    map_ = harmonic_map(backend_, domain_, build_solver(backend_, surface.laplacian()), tally.data());
    solves_ = fetch(backend_, tally.data());
  }

  /// Takes up a new map, and returns whether it is valid and could be centred.
  bool settle() {
    sweeps_ = prepare_sweeps(backend_, domain_, rest_metric_);
    cost_ = mean_cost(backend_, sweeps_, map_.data());
    if (!(cost_ < forbidden / (2 * domain_.face_count()))) return false;
    // On so coarse a mesh the cost depends on the centre, and sweeps and centring would undo each other.
    if (domain_.vertex_count < 100) steady();
    return centre();
  }

  double relax(bool everywhere) {
    const double gain = sweep(backend_, sweeps_, everywhere, map_.data());
    cost_ -= gain;
    return gain;
  }

  /// Stops the sweeps from swaying the centre, once a small mesh has been brought to its best centred map.
  void steady() {
    if (std::exchange(sweeps_.steady, true) || domain_.vertex_count > most_newton_unknowns) return;
    PartialMap partial = partial_of(backend_, domain_, map_.data());
    settle_centred(partial, rest_metric_);
    map_ = uploaded(backend_, partial.map);
    cost_ = mean_cost(backend_, sweeps_, map_.data());
  }

  /// Where the faces cannot bear a whole step, sweeps spread the strain before the next.
  bool centre() {
    constexpr int most_steps = 200;
    for (int step = 0; step < most_steps; ++step) {
      const Moments sums = moments(backend_, domain_, map_.data());
      if (imbalance(sums) < 1e-10) return true;
      if (shift_by(centring_shift(sums))) continue;
      steady();
      for (int pass = 0; pass < 4; ++pass) relax(pass == 0);
    }
    return false;
  }

  /// Goes as far as raises the cost little, and returns whether that was all the way.
  bool shift_by(Vec3 c) {
    constexpr double tolerated_rise = 1.05;
    Array<Vec3> trial(backend_, map_.size());
    for (int attempt = 0; attempt < 12; ++attempt, c = 0.4 * c) {
      shift(backend_, domain_.vertex_count, map_.data(), c, trial.data());
      const double cost = mean_cost(backend_, sweeps_, trial.data());
      if (cost < tolerated_rise * cost_) {
        cost_ = cost;
        map_.swap(trial);
        return attempt == 0;
      }
    }
    return false;
  }

  Backend& backend_;
  Domain domain_;
  double sign_;
  RestMetric rest_metric_;
  Array<Vec3> map_;
  SolveTally solves_{};
  Sweeps sweeps_{};
  double cost_ = 0;
  int sweep_count_ = 0;
  bool is_centred_ = false;
  bool is_exhausted_ = false;
};

}  // namespace flo::detail::spherical

namespace flo::detail {

struct MapOutcome {
  /// Whether the map is centred and one to one.
  bool is_sound;
  SolveTally solves;
};

/// The whole job in one call: writes a unit vector for each vertex of the surface, in its own numbering and
/// orientation. Arguments are as for Mapper.
template <class Backend>
MapOutcome map_to_sphere(Backend& backend, const Surface& surface, double area_floor, Vec3* result) {
  spherical::Mapper<Backend> mapper(backend, surface, area_floor);
  while (mapper.improve()) {
  }
  const Vec3* x = mapper.map();
  const double sign = mapper.sign();
  backend.for_each(surface.vertex_count, [=] FLO_KERNEL(Index i) { result[i] = sign * x[i]; });
  return {mapper.is_centred() && mapper.check().is_sound(), mapper.solves()};
}

}  // namespace flo::detail
