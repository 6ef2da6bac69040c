#pragma once

// Features on the sphere, such as sulcal depth, that can be read anywhere. They come in layers of four.

#include <cmath>
#include <cstddef>

#include "flo/detail/core/array.hpp"
#include "flo/detail/core/float4.hpp"
#include "flo/detail/map/energy.hpp"
#include "flo/detail/map/grid.hpp"

namespace flo::detail::maps {

/// A row of layers for each vertex or node.
struct Features {
  Float4* values;
  Index layers;

  FLO_HD Float4& operator()(Index row, Index layer) const {
    return values[static_cast<std::size_t>(row) * layers + layer];
  }
  FLO_HD Float4 operator()(const Place& place, Index layer) const {
    return place.weights[0] * (*this)(place.corners[0], layer) +
           place.weights[1] * (*this)(place.corners[1], layer) +
           place.weights[2] * (*this)(place.corners[2], layer);
  }
};

struct FeatureArray {
  Array<Float4> values;
  Index layers = 0;

  FeatureArray() = default;
  template <class Backend>
  FeatureArray(Backend& backend, Index rows, Index layer_count)
      : values(backend, static_cast<std::size_t>(rows) * layer_count), layers(layer_count) {}

  [[nodiscard]] Features view() const { return {values.data(), layers}; }
};

struct Field {
  Grid grid{1};
  FeatureArray at_nodes;
};

/// The features of `from` at the places place_of(row).
template <class Backend, class PlaceOf>
FeatureArray sampled(Backend& backend, const Features from, Index rows, PlaceOf place_of) {
  FeatureArray result(backend, rows, from.layers);
  const Features to = result.view();
  backend.for_each(rows, [=] FLO_KERNEL(Index row) {
    const Place place = place_of(row);
    for (Index layer = 0; layer < to.layers; ++layer) to(row, layer) = from(place, layer);
  });
  return result;
}

/// Averages over a hexagon around each node of the new grid, which adds this variance along each axis.
template <class Backend>
Field averaged(Backend& backend, const Field& field, const Grid grid, double variance, double twist) {
  Field result{grid, FeatureArray(backend, grid.node_count(), field.at_nodes.layers)};
  const Grid old_grid = field.grid;
  const Features from = field.at_nodes.view();
  const Features to = result.at_nodes.view();
  const double radius = std::sqrt(variance * 8 / 3);
  const double cosine = radius * std::cos(twist);
  const double sine = radius * std::sin(twist);
  backend.for_each(grid.node_count(), [=] FLO_KERNEL(Index node) {
    const Vec3 p = normalized(grid.point(node));
    const spherical::Tangents plane(p);
    const Place middle = old_grid.place(p);
    for (Index layer = 0; layer < to.layers; ++layer) to(node, layer) = 0.25F * from(middle, layer);
    Vec3 spoke = cosine * plane.s + sine * plane.t;
    for (int corner = 0; corner < 6; ++corner) {
      const Place place = old_grid.place(p + spoke);
      for (Index layer = 0; layer < to.layers; ++layer)
        to(node, layer) = to(node, layer) + 0.125F * from(place, layer);
      spoke = 0.5 * spoke + 0.8660254037844386 * cross(p, spoke);
    }
  });
  return result;
}

/// From a field that is blurred by `before` radians, one that is blurred by about twice that.
template <class Backend>
Field blurred(Backend& backend, const Field& field, const Grid grid, double before, double after) {
  const double variance = after * after - before * before;
  return averaged(backend, averaged(backend, field, grid, variance / 3, 0), grid, 2 * variance / 3, pi / 6);
}

}  // namespace flo::detail::maps
