#pragma once

// Checks what a registration is given, and brings it to the back end.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "flo/detail/engine/caller_order.hpp"
#include "flo/detail/map/mask.hpp"
#include "flo/detail/register/features.hpp"
#include "flo/detail/register/landmarks.hpp"
#include "flo/register.hpp"

namespace flo::detail::registration {

inline constexpr std::size_t most_features = 64;

inline void check_feature(const std::vector<double>& values, const std::string& name, std::size_t count,
                          const Mask& mask = {}) {
  if (values.size() != count)
    throw InputError(name + " has " + std::to_string(values.size()) + " values for " + std::to_string(count) +
                     " vertices");
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
  for (std::size_t i = 0; i < count; ++i) {
    if (!mask.empty() && mask[i] == 0) continue;
    if (!std::isfinite(values[i])) throw InputError(name + " is not finite at vertex " + std::to_string(i));
    least = lesser(least, values[i]);
    most = greater(most, values[i]);
  }
  if (least == most) throw InputError(name + " has the same value everywhere, so there is nothing to match");
}

inline void check_request(const MeshView& mesh, const RegisterRequest& request) {
  if (request.features.empty() && request.landmarks.empty())
    throw OptionError("register needs a feature or landmarks");
  if (request.features.size() > most_features)
    throw OptionError("register takes at most " + std::to_string(most_features) + " features");
  if (request.sphere.positions.rows == 0) throw InputError("the template has no vertices");
  const Mask mask = mask_of(mesh.positions.rows, request.mask);
  for (std::size_t k = 0; k < request.features.size(); ++k) {
    const Feature& feature = request.features[k];
    const std::string name = "feature " + std::to_string(k + 1);
    if (!(feature.weight > 0 && feature.weight < 1e100))
      throw OptionError("the weight of " + name + " must be a number above 0");
    check_feature(feature.own, name + " of the surface", mesh.positions.rows, mask);
    check_feature(feature.of_template, name + " of the template", request.sphere.positions.rows);
  }
  const std::vector<double>& surface = request.template_surface;
  if (surface.empty()) return;
  if (request.features.empty()) throw OptionError("the template's surface serves only beside a feature");
  if (static_cast<std::ptrdiff_t>(surface.size()) != 3 * request.sphere.positions.rows) {
    throw InputError("the template's surface has " + std::to_string(surface.size() / 3) +
                     " vertices, but its sphere has " + std::to_string(request.sphere.positions.rows));
  }
  for (std::size_t k = 0; k < surface.size(); ++k) {
    if (!std::isfinite(surface[k]))
      throw InputError("the template's surface is not finite at vertex " + std::to_string(k / 3));
  }
  if (std::equal(surface.begin() + 3, surface.end(), surface.begin()))
    throw InputError("the template's surface has all its vertices in one place");
}

/// Rows of features on the host, on their way to a back end.
class FeatureRows {
 public:
  FeatureRows(Index rows, Index layers)
      : rows_(rows), layers_(layers), lanes_(std::size_t{4} * layers * rows) {}

  float& operator()(Index row, std::size_t lane) { return lanes_[std::size_t{4} * layers_ * row + lane]; }

  /// Fills `width` lanes from value(row, column), about their mean and over their spread, so that floats hold
  /// them whatever their units. Rows that do not count stay 0.
  template <class Value, class Counts>
  void fill(std::size_t lane, int width, Value value, Counts counts) {
    const auto for_values = [&](auto visit) {
      for (Index row = 0; row < rows_; ++row) {
        for (int column = 0; counts(row) && column < width; ++column) visit(row, column, value(row, column));
      }
    };
    double largest = 1e-300;
    double count = 0;
    for_values([&](Index, int column, double own) {
      largest = greater(largest, std::abs(own));
      count += column == 0 ? 1 : 0;
    });
    Triple<double> means{};
    for_values([&](Index, int column, double own) { means[column] += own / largest; });
    for (double& mean : means.item) mean /= count;
    double squares = 1e-300;
    for_values([&](Index, int column, double own) { squares += std::pow(own / largest - means[column], 2); });
    const double spread = std::sqrt(squares / count);
    for_values([&](Index row, int column, double own) {
      (*this)(row, lane + column) = static_cast<float>((own / largest - means[column]) / spread);
    });
  }

  template <class Backend>
  FeatureArray upload(Backend& backend) const {
    FeatureArray result(backend, rows_, layers_);
    backend.upload(result.values.data(), lanes_.data(), lanes_.size() * sizeof(float));
    return result;
  }

 private:
  Index rows_;
  Index layers_;
  std::vector<float> lanes_;
};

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
