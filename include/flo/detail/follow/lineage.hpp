// Where the vertices of a mesh lie on the first one, however often it has been remeshed.
#pragma once

#include <cmath>
#include <utility>
#include <vector>

#include "flo/detail/engine/new_mesh.hpp"
#include "flo/detail/geometry/closest.hpp"
#include "flo/detail/mesh/host_mesh.hpp"

namespace flo::detail {

class Lineage {
 public:
  explicit Lineage(HostMesh first) : first_(std::move(first)), faces_at_(first_.positions.size()) {
    for (Index f = 0; f < static_cast<Index>(first_.faces.size()); ++f) {
      for (const Index i : first_.faces[f].item) faces_at_[i].push_back(f);
    }
  }

  [[nodiscard]] const NewMesh& latest() const { return latest_; }

  /// `made` leads from the latest mesh to the next.
  void extend(NewMesh made) {
    if (!latest_.faces.empty()) {
      for (Origin& origin : made.of_vertices) origin = on_first(origin);
      for (Index& vertex : latest_.kept) vertex = vertex == none ? none : made.kept[vertex];
      made.kept = std::move(latest_.kept);
    }
    made.of_faces.clear();
    latest_ = std::move(made);
    for (const Face& face : latest_.faces) latest_.of_faces.push_back(latest_.of_vertices[face[0]].triangle);
  }

 private:
  [[nodiscard]] Origin on_first(const Origin& on_latest) const {
    const Face face = latest_.faces[on_latest.triangle];
    Vec3 p{};
    for (int c = 0; c < 3; ++c) {
      const Origin& origin = latest_.of_vertices[face[c]];
      for (int k = 0; k < 3; ++k)
        p += on_latest.weights[c] * origin.weights[k] * first_.positions[first_.faces[origin.triangle][k]];
    }
    Origin best{};
    double least = HUGE_VAL;
    const auto offer = [&](Index f) {
      const Triple<Vec3> corners = corners_of(first_.positions.data(), first_.faces[f]);
      const Triple<double> weights = closest_on_triangle(p, corners);
      const double gap = norm(gap_from(corners, weights, p));
      if (gap < least) least = gap, best = {f, {weights[0], weights[1], weights[2]}};
    };
    for (const Index i : face.item) offer(latest_.of_vertices[i].triangle);
    for (Index last = none; std::exchange(last, best.triangle) != best.triangle;) {
      const double* w = best.weights;
      if (w[0] > 0 && w[1] > 0 && w[2] > 0) break;
      for (const Index f : faces_at_[first_.faces[last][w[0] > greater(w[1], w[2]) ? 0
                                                        : w[1] > w[2]              ? 1
                                                                                   : 2]])
        offer(f);
    }
    return best;
  }

  HostMesh first_;
  std::vector<std::vector<Index>> faces_at_;
  NewMesh latest_;
};

}  // namespace flo::detail
