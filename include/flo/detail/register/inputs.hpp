#pragma once

// Checks what a registration is given, and brings it to the back end.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "flo/detail/engine/caller_order.hpp"
#include "flo/detail/register/features.hpp"
#include "flo/detail/register/landmarks.hpp"
#include "flo/register.hpp"

namespace flo::detail::registration {

inline constexpr std::size_t most_features = 64;

inline void check_feature(const std::vector<double>& values, const std::string& name, std::ptrdiff_t count) {
  if (static_cast<std::ptrdiff_t>(values.size()) != count)
    throw InputError(name + " has " + std::to_string(values.size()) + " values for " + std::to_string(count) +
                     " vertices");
  const auto bad =
      std::find_if(values.begin(), values.end(), [](double value) { return !std::isfinite(value); });
  if (bad != values.end())
    throw InputError(name + " is not finite at vertex " + std::to_string(bad - values.begin()));
  if (std::count(values.begin(), values.end(), values.front()) == count)
    throw InputError(name + " has the same value everywhere, so there is nothing to match");
}

inline void check_request(const MeshView& mesh, const RegisterRequest& request) {
  if (request.features.empty() && request.landmarks.empty())
    throw OptionError("register needs a feature or landmarks");
  if (request.features.size() > most_features)
    throw OptionError("register takes at most " + std::to_string(most_features) + " features");
  if (request.sphere.positions.rows == 0) throw InputError("the template has no vertices");
  for (std::size_t k = 0; k < request.features.size(); ++k) {
    const Feature& feature = request.features[k];
    const std::string name = "feature " + std::to_string(k + 1);
    if (!(feature.weight > 0 && feature.weight < 1e100))
      throw OptionError("the weight of " + name + " must be a number above 0");
    check_feature(feature.own, name + " of the surface", mesh.positions.rows);
    check_feature(feature.of_template, name + " of the template", request.sphere.positions.rows);
  }
}

/// With a mean of 0 and a variance of 1, so that floats hold it whatever its units.
inline std::vector<double> in_own_units(std::vector<double> values) {
  const auto count = static_cast<double>(values.size());
  double largest = 0;
  for (const double value : values) largest = greater(largest, std::abs(value));
  double mean = 0;
  for (double& value : values) mean += (value /= largest) / count;
  double variance = 0;
  for (double& value : values) {
    value -= mean;
    variance += value * value / count;
  }
  for (double& value : values) value /= std::sqrt(variance);
  return values;
}

/// Row i has the values of the caller's vertex source_of(i).
template <class Backend, class SourceOf>
FeatureArray upload_features(Backend& backend, const std::vector<Feature>& features,
                             std::vector<double> Feature::*side, Index rows, SourceOf source_of) {
  FeatureArray result(backend, rows, static_cast<Index>(features.size() + 3) / 4);
  const std::size_t width = std::size_t{4} * result.layers;
  std::vector<float> lanes(width * rows);
  for (std::size_t k = 0; k < features.size(); ++k) {
    const std::vector<double> values = in_own_units(features[k].*side);
    for (Index i = 0; i < rows; ++i) lanes[width * i + k] = static_cast<float>(values[source_of(i)]);
  }
  backend.upload(result.values.data(), lanes.data(), lanes.size() * sizeof(float));
  return result;
}

/// Unit vectors, times `sign`, for the surface's own vertices.
template <class Backend>
std::vector<Landmark> own_landmarks(Backend& backend, const LoadedMesh& mesh, const CallerOrder& order,
                                    const maps::Globe& globe, double sign,
                                    const std::vector<Target>& targets) {
  const std::vector<Index> leaders = downloaded(backend, mesh.leaders);
  const auto count = static_cast<Index>(mesh.positions.size());
  std::vector<Index> own(count, none);
  for (Index i = 0; i < mesh.surfaces.front().vertex_count; ++i) own[order[i]] = i;
  std::map<Index, Vec3> by_vertex;
  for (const auto& [vertex, place] : targets) {
    const std::string name = "the landmark at vertex " + std::to_string(vertex);
    const Index i = vertex < 0 || vertex >= count ? none : own[leaders.empty() ? vertex : leaders[vertex]];
    if (i == none)
      throw InputError(name + " is not on the surface, whose vertices are numbered 0 to " +
                       std::to_string(count - 1));
    const Vec3 direction =
        sign * normalized((1 / globe.radius) * (Vec3{place[0], place[1], place[2]} - globe.centre));
    if (!(norm(direction) > 0.5))
      throw InputError(name + " has no direction from the centre of the template");
    if (!coincide(by_vertex.emplace(i, direction).first->second, direction))
      throw InputError(name + " has two places");
  }
  std::vector<Landmark> landmarks;
  landmarks.reserve(by_vertex.size());
  for (const auto& [vertex, direction] : by_vertex) landmarks.push_back({vertex, direction});
  return landmarks;
}

}  // namespace flo::detail::registration
