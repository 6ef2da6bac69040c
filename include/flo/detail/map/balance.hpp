#pragma once

// A map to the sphere that trades angles for areas.

#include <cstdint>
#include <string>

#include "flo/detail/map/coarse_to_fine.hpp"
#include "flo/detail/map/mapper.hpp"

namespace flo::detail::spherical {

/// A map that is roughly harmonic, and valid unless a limb is too long for double. Descent has its directions
/// in floats, so the floor is one that they can resolve.
template <class Backend>
Array<Vec3> rough_map(Backend& backend, const Surface& surface, const maps::Problem& problem,
                      SolveTally* tally) {
  const Domain domain = domain_of(surface);
  Array<Vec3> map(backend, surface.vertex_count);
  {
    Rows laplacian = surface.laplacian();
    const Array<float> weights = maps::positive_weights(backend, problem.sheet, laplacian.entries, 0.02F);
    laplacian.values = weights.data();
    const Solver solver = build_solver(backend, laplacian);
    lift_to_sphere(backend, domain, solve_dipole(backend, domain, solver, tally), map.data());
    for (int step = 0; step < 2; ++step) relax_harmonically(backend, domain, solver, 0.03, tally, map);
  }
  maps::relax_worst(backend, problem.sheet, {0, 0, problem.prices.floor}, 0, map.data());
  RestMetric rest_metric{4 * pi / surface.face_count, problem.prices.floor, 0.02, 0.1};
  for (int attempt = 0; attempt < 4; ++attempt) {
    if (coverage(backend, domain, map.data(), attempt == 0 ? rest_metric.floor : 0, 100).is_sound()) break;
    map = attempt == 0 ? untangled(backend, domain, map.data(), rest_metric)
                       : regrown(backend, domain, map.data(), rest_metric);
    rest_metric = rest_metric.eased();
  }
  return map;
}

inline constexpr const char* still_improving = "the map was still improving at the limit on iterations";

/// Why a map is not one to one, or nothing.
template <class Backend>
std::string fault_of(Backend& backend, const Surface& surface, const Vec3* map) {
  const Coverage covered = coverage(backend, domain_of(surface), map, 0, 10);
  if (covered.is_sound()) return {};
  return "no map was found that covers the sphere once; the last flips or collapses " +
         std::to_string(covered.flawed) + " triangles";
}

/// Holds a map whose faces all turn anticlockwise, and lowers its cost from coarse to fine.
template <class Backend>
class Balancer {
 public:
  /// The surface is a sphere with area, and outlives this.
  Balancer(Backend& backend, const Surface& surface, maps::Prices prices);

  /// Works on the next level of detail, and lines the map up with the input. Returns whether more would help.
  bool improve();

  /// Whether the mesh's own vertices have had their first turn.
  [[nodiscard]] bool has_reached_finest() const { return rounds_ > 0; }
  /// Whether the rounds were still gaining at their limit.
  [[nodiscard]] bool is_exhausted() const { return is_exhausted_; }
  [[nodiscard]] Vec3* map() const { return descent_.map(); }
  [[nodiscard]] const maps::Problem& problem() const { return problem_; }
  maps::SphereDescent<Backend>& descent() { return descent_; }
  [[nodiscard]] std::int64_t solve_iterations() const { return fetch(backend_, solves_.data()).iterations; }

 private:
  static constexpr int most_rounds = 500;

  Backend& backend_;
  const Surface& surface_;
  Array<maps::Goal> goals_;
  maps::Problem problem_;
  Array<SolveTally> solves_;
  maps::SphereDescent<Backend> descent_;
  Index grid_size_ = 8;
  int rounds_ = 0;
  bool is_exhausted_ = false;
};

template <class Backend>
Balancer<Backend>::Balancer(Backend& backend, const Surface& surface, maps::Prices prices)
    : backend_(backend),
      surface_(surface),
      goals_(maps::goals_of(backend, surface, maps::usual_fattening)),
      problem_{{surface.vertex_count, surface.face_count, surface.rings(), goals_.data(), true}, prices},
      solves_(zeros<SolveTally>(backend, 1)),
      descent_(backend, rough_map(backend, surface, problem_, solves_.data())) {}

template <class Backend>
bool Balancer<Backend>::improve() {
  const Domain domain = domain_of(surface_);
  if (!coverage(backend_, domain, map(), 0, 1).is_sound()) return false;
  bool helps = true;
  if (descent_.can_warp(grid_size_)) {
    descent_.improve(problem_, grid_size_, {0.01, 30}, grid_size_ == 8 ? 6 : 3);
    grid_size_ *= 2;
  } else {
    // A coarse mesh has had no warps, and its iterations are cheap.
    const int most = grid_size_ == 8 ? 60 : rounds_ == 0 ? 8 : 12;
    const double before = maps::value_of(backend_, problem_, map());
    const double after = descent_.improve(problem_, maps::finest, {1e-3, most}).value;
    helps = before - after > maps::least_gain_of_round * after + 1e-6;
    is_exhausted_ = ++rounds_ >= most_rounds && helps;
  }
  line_up(backend_, domain, sign_of(surface_), map());
  return helps && !is_exhausted_;
}

}  // namespace flo::detail::spherical
