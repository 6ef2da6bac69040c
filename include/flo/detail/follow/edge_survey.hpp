#pragma once

#include <cmath>
#include <vector>

#include "flo/detail/mesh/host_mesh.hpp"

namespace flo::detail {

struct EdgeSurvey {
  double mean = 0;
  double shortest = HUGE_VAL;
  Vec3 place_of_shortest{};
  /// Of any face.
  double least_sine = 1;
};

inline EdgeSurvey survey_edges(const HostMesh& mesh) {
  EdgeSurvey all;
  for (const Face& face : mesh.faces) {
    const Edges edges = edges_of(mesh.positions.data(), face);
    const Triple<double> lengths{{norm(edges[0]), norm(edges[1]), norm(edges[2])}};
    const double mean = (lengths[0] + lengths[1] + lengths[2]) / 3;
    all.mean += mean / static_cast<double>(mesh.faces.size());
    if (mean < all.shortest) all.shortest = mean, all.place_of_shortest = mesh.positions[face[0]];
    const double sine = norm(cross(edges[0] / mean, edges[1] / mean));
    for (int c = 0; c < 3; ++c)
      all.least_sine =
          lesser(all.least_sine, sine > 0 ? sine * (mean / lengths[c]) * (mean / lengths[next(c)]) : 0);
  }
  return all;
}

}  // namespace flo::detail
