#pragma once

// The features of a surface and of a template at a ladder of blurs, in units that make them comparable.

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/map/field.hpp"
#include "flo/detail/map/globe.hpp"
#include "flo/detail/map/pulls.hpp"
#include "flo/detail/map/sheet.hpp"

namespace flo::detail::registration {

using maps::FeatureArray;
using maps::Features;
using maps::Field;
using maps::Grid;

/// Rung 0 is blurred by `widest_blur` radians, each further one by half as much, and the last not at all.
inline constexpr int rungs = 5;
inline constexpr double widest_blur = 0.16;

/// A grid about as fine as a mesh of that many vertices.
inline Grid grid_for(Index vertex_count) {
  Grid grid{32};
  while (grid.size < 512 && 2.6 * grid.node_count() < vertex_count) grid.size *= 2;
  return grid;
}

/// The field that a mesh on the sphere carries, at each rung. `sign` times the mesh is what counts.
template <class Backend>
std::vector<Field> ladder_of(Backend& backend, const maps::Locator& locator, const std::string& name,
                             double sign, const Features features, const Grid grid) {
  const Array<maps::Place> of_nodes =
      maps::locate(backend, locator, name, grid.node_count(),
                   [=] FLO_KERNEL(Index node) { return sign * normalized(grid.point(node)); });
  const maps::Place* places = of_nodes.data();
  std::vector<Field> ladder(rungs);
  ladder.back() = {grid, maps::sampled(backend, features, grid.node_count(),
                                       [=] FLO_KERNEL(Index node) { return places[node]; })};
  for (int rung = rungs - 2; rung >= 0; --rung) {
    const double blur = std::ldexp(widest_blur, -rung);
    ladder[rung] = maps::blurred(backend, ladder[rung + 1], {lesser(grid.size, 16 << rung)},
                                 rung == rungs - 2 ? 0 : blur / 2, blur);
  }
  return ladder;
}

/// Gives each feature a mean of 0 and a variance of its weight, where row i counts share_of(i). Layers that
/// have no weights stay as they are.
template <class Backend, class ShareOf>
void standardize(Backend& backend, const Features features, Index rows, ShareOf share_of,
                 const std::vector<double>& weights) {
  for (Index layer = 0; 4 * layer < static_cast<Index>(weights.size()); ++layer) {
    const auto sums = sum<Sums<9>>(backend, rows, [=] FLO_KERNEL(Index i) {
      Sums<9> own{};
      own[8] = share_of(i);
      for (int lane = 0; lane < 4; ++lane) {
        own[lane] = own[8] * features(i, layer)[lane];
        own[4 + lane] = own[lane] * features(i, layer)[lane];
      }
      return own;
    });
    Sums<4> means{};
    Sums<4> scales{};
    for (int lane = 0; lane < 4 && 4 * layer + lane < static_cast<Index>(weights.size()); ++lane) {
      means[lane] = sums[lane] / sums[8];
      // The features come with a variance of 1. Where a blur leaves next to nothing, that is only noise.
      const double variance = greater(sums[4 + lane] / sums[8] - means[lane] * means[lane], 1e-3);
      scales[lane] = std::sqrt(weights[4 * layer + lane] / variance);
    }
    backend.for_each(rows, [=] FLO_KERNEL(Index i) {
      const Float4 raw = features(i, layer);
      const auto at = [&](int lane) { return static_cast<float>(scales[lane] * (raw[lane] - means[lane])); };
      features(i, layer) = Float4::of(at(0), at(1), at(2), at(3));
    });
  }
}

template <class Backend>
void standardize(Backend& backend, const Field& field, const std::vector<double>& weights) {
  const Grid grid = field.grid;
  standardize(
      backend, field.at_nodes.view(), grid.node_count(),
      [=] FLO_KERNEL(Index node) { return grid.share_of(node); }, weights);
}

/// The mean square of a field's gradient.
template <class Backend>
double steepness_of(Backend& backend, const Field& field) {
  const Grid grid = field.grid;
  const Features features = field.at_nodes.view();
  return sum<double>(backend, grid.cell_count(), [=] FLO_KERNEL(Index f) {
    const Face face = grid.face(f);
    const Edges edges = edges_of(normalized(grid.point(face[0])), normalized(grid.point(face[1])),
                                 normalized(grid.point(face[2])));
    const Triple<double> weights = half_cotangents(edges, norm(area_vector(edges)));
    double total = 0;
    for (Index item = 0; item < 3 * features.layers; ++item) {
      const int c = item % 3;
      const Float4 rise = features(face[next(c)], item / 3) - features(face[previous(c)], item / 3);
      total += weights[c] * dot(rise, rise);
    }
    return total / (4 * pi);
  });
}

}  // namespace flo::detail::registration
