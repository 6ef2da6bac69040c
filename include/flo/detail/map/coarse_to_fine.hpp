#pragma once

// A map to the sphere that is improved at a chosen level of detail.

#include <cstddef>
#include <map>
#include <utility>

#include "flo/detail/map/warp.hpp"

namespace flo::detail::maps {

/// The level at which the mesh's own vertices move.
inline constexpr Index finest = 0;

template <class Backend>
class SphereDescent {
 public:
  /// `map` is valid.
  SphereDescent(Backend& backend, Array<Vec3> map) : backend_(backend), map_(std::move(map)) {}

  [[nodiscard]] Vec3* map() const { return map_.data(); }
  [[nodiscard]] int iterations() const { return iterations_; }

  /// Whether a grid of that size is coarse enough beside the mesh to be worth warping.
  [[nodiscard]] bool can_warp(Index size) const {
    return size != finest && 12 * static_cast<std::size_t>(Grid{size}.node_count()) <= map_.size();
  }

  /// Warps a grid of that size up to `passes` times, while that helps. If the
  /// mesh is about as coarse, its own vertices move instead.
  Descended improve(const Problem& problem, Index size, Effort effort, int passes = 1);

 private:
  Backend& backend_;
  Array<Vec3> map_;
  std::map<Index, Lattice> lattices_;
  int iterations_ = 0;
};

template <class Backend>
Descended SphereDescent<Backend>::improve(const Problem& problem, Index size, Effort effort, int passes) {
  if (!can_warp(size)) {
    relax_worst(backend_, problem.sheet, problem.prices, value_of(backend_, problem, map()), map());
    const Descended outcome =
        descend(backend_, problem, {effort.least_gain, passes * effort.most_iterations}, map());
    iterations_ += outcome.iterations;
    return outcome;
  }
  if (lattices_.count(size) == 0) lattices_.emplace(size, lattice_of(backend_, Grid{size}));
  Descended outcome{0, value_of(backend_, problem, map()), false};
  for (int pass = 0; pass < passes && !outcome.has_converged; ++pass) {
    outcome = warp(backend_, problem, lattices_.at(size), effort, outcome.value, map_);
    iterations_ += outcome.iterations;
  }
  return outcome;
}

}  // namespace flo::detail::maps
