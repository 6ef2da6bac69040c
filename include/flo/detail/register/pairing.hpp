#pragma once

// What a surface and its template are matched by, on the back end.

#include <cstddef>
#include <numeric>
#include <vector>

#include "flo/detail/register/inputs.hpp"

namespace flo::detail::registration {

/// After the layers of the features comes one of places: a position, and then 1 where the vertex counts.
struct Pairing {
  /// They add up to 1.
  std::vector<double> weights;
  bool has_positions = false;
  bool has_mask = false;
  /// At the surface's vertices. It is 0 where they do not count.
  FeatureArray own;
  /// The template's, with each feature's variance set to its weight.
  std::vector<Field> ladder;

  [[nodiscard]] Index feature_layers() const { return static_cast<Index>(weights.size() + 3) / 4; }
};

/// `sign` times the globe is what counts.
template <class Backend>
Pairing pairing_of(Backend& backend, const Surface& surface, const CallerOrder& order, const Mask& mask,
                   const maps::Globe& globe, double sign, const RegisterRequest& request) {
  Pairing pairing{{}, !request.template_surface.empty(), !mask.empty(), {}, {}};
  for (const Feature& feature : request.features) pairing.weights.push_back(feature.weight);
  const double total = std::accumulate(pairing.weights.begin(), pairing.weights.end(), 0.0);
  for (double& weight : pairing.weights) weight /= total;

  const Index layers = pairing.feature_layers() + 1;
  FeatureRows own(surface.vertex_count, layers);
  FeatureRows wanted(globe.vertex_count(), layers);
  const auto counts = [&](Index i) { return mask.empty() || mask[order[i]] != 0; };
  const auto all = [](Index) { return true; };
  const std::size_t places = std::size_t{4} * pairing.feature_layers();
  bool any_counts = false;
  for (Index i = 0; i < surface.vertex_count; ++i) {
    own(i, places + 3) = counts(i) ? 1 : 0;
    any_counts = any_counts || counts(i);
  }
  if (!any_counts) throw InputError("the mask names no vertex of a face");
  for (std::size_t k = 0; k < request.features.size(); ++k) {
    const Feature& feature = request.features[k];
    own.fill(
        k, 1, [&](Index i, int) { return feature.own[order[i]]; }, counts);
    wanted.fill(
        k, 1, [&](Index i, int) { return feature.of_template[i]; }, all);
  }
  if (pairing.has_positions) {
    const std::vector<Vec3> rest = downloaded(backend, surface.rest);
    own.fill(
        places, 3,
        [&](Index i, int axis) { return axis == 0   ? rest[i].x
                                        : axis == 1 ? rest[i].y
                                                    : rest[i].z; }, counts);
    wanted.fill(
        places, 3, [&](Index i, int axis) { return request.template_surface[std::size_t{3} * i + axis]; },
        all);
  }
  pairing.own = own.upload(backend);

  const FeatureArray of_template = wanted.upload(backend);
  const maps::LocatorTree tree =
      maps::build_locator(backend, globe.directions.data(), globe.faces.data(), globe.face_count());
  pairing.ladder =
      ladder_of(backend, tree.locator, globe.name, sign, of_template.view(), grid_for(globe.vertex_count()));
  for (const Field& field : pairing.ladder) standardize(backend, field, pairing.weights);
  return pairing;
}

}  // namespace flo::detail::registration
