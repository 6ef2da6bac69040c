// The term behind flo::terms::Points.
#pragma once

#include <string>
#include <vector>

#include "flo/detail/descent/energy.hpp"
#include "flo/detail/proximity/nearest.hpp"
#include "flo/terms/points.hpp"

namespace flo::detail {

template <class Backend>
class PointsTerm final : public SeparateTerm {
 public:
  PointsTerm(Backend& backend, const Discretization& mesh, const terms::Points& term)
      : backend_(backend), mesh_(mesh), count_(static_cast<Index>(term.points.size())) {
    if (term.points.empty()) throw InputError("there are no points");
    if (term.points.size() > most_points)
      throw InputError("there are over " + std::to_string(most_points) + " points");
    std::vector<Vec3> points;
    std::vector<Face> each;
    for (Index k = 0; k < count_; ++k) {
      points.push_back(mesh.caller.frame.from_caller(term.points[k]));
      if (!std::isfinite(dot(points[k], points[k])))
        throw InputError("point " + std::to_string(k) + " is not finite");
      each.push_back({{k, k, k}});
    }
    points_ = uploaded(backend, points);
    cloud_ = build_tree(backend, points_.data(), {uploaded(backend, each).data(), count_});
    cloud_boxes_ = fit_boxes(backend, cloud_, points_.data());
    on_surface_ = Array<Nearest>(backend, count_);
    in_cloud_ = Array<Nearest>(backend, mesh.surface.vertex_count);
  }

  void add(const Views& views, double weight, double* value, Vec3* gradient) override {
    const Buckets corners = match(views.x);
    const Index* offsets = corners.offsets.data();
    const Index* items = corners.items.data();
    const Nearest* on_surface = on_surface_.data();
    const Nearest* in_cloud = in_cloud_.data();
    const double of_point = scaled(weight) / count_;
    const double of_vertex = scaled(weight) / mesh_.surface.vertex_count;
    const Array<double> own(backend_, 1);
    const double* total = own.data();
    sum_into(backend_, own.data(), mesh_.surface.vertex_count, [=] FLO_KERNEL(Index i) {
      double squares = of_vertex * dot(in_cloud[i].gap, in_cloud[i].gap);
      gradient[i] += 2 * of_vertex * in_cloud[i].gap;
      for (Index k = offsets[i]; k < offsets[i + 1]; ++k) {
        const Nearest& near = on_surface[items[k] / 3];
        const double share = of_point * near.weights[items[k] % 3];
        squares += share * dot(near.gap, near.gap);
        gradient[i] -= 2 * share * near.gap;
      }
      return squares;
    });
    backend_.for_each(1, [=] FLO_KERNEL(Index) { *value += *total; });
  }

  /// A point resists only moves along the normal, since the surface can slide under it.
  void stiffen(const Views& views, double weight, Stiffness& stiffness) override {
    const Buckets corners = match(views.x);
    const Index* offsets = corners.offsets.data();
    const Index* items = corners.items.data();
    const Nearest* on_surface = on_surface_.data();
    const double of_point = 2 * scaled(weight) / count_;
    const double of_vertex = 2 * scaled(weight) / mesh_.surface.vertex_count;
    Symmetric3* springs = stiffness.springs.data();
    backend_.for_each(mesh_.surface.vertex_count, [=] FLO_KERNEL(Index i) {
      double pull = 0;
      for (Index k = offsets[i]; k < offsets[i + 1]; ++k)
        pull += of_point * on_surface[items[k] / 3].weights[items[k] % 3];
      const Vec3 normal = normalized(views.star(i).volume_gradient);
      for (int axis = 0; axis < 3; ++axis)
        springs[i][axis] += of_vertex * unit_vector(axis) + pull * dot(normal, unit_vector(axis)) * normal;
    });
  }

  /// Finds what is nearest, in both directions. Returns the corners of the points' faces, by vertex.
  Buckets match(const Vec3* x) {
    // Refitted boxes loosen as the surface moves.
    constexpr int matches_per_tree = 16;
    const bool is_new = matches_++ % matches_per_tree == 0;
    if (is_new)
      tree_ = build_tree(backend_, x, {mesh_.surface.connectivity.faces.data(), mesh_.surface.face_count});
    const Array<Box> boxes = fit_boxes(backend_, tree_, x);
    const NearestSearch to_surface{tree_.view(), boxes.data(), x};
    const NearestSearch to_cloud{cloud_.view(), cloud_boxes_.data(), points_.data()};
    const Index count = count_;
    Nearest* on_surface = on_surface_.data();
    Nearest* in_cloud = in_cloud_.data();
    // The points go in the cloud's order, which keeps neighbours together.
    backend_.for_each_search(count + mesh_.surface.vertex_count, [=] FLO_KERNEL(Index k) {
      Nearest& own = k < count ? on_surface[k] : in_cloud[k - count];
      own = (k < count ? to_surface : to_cloud)(
          k < count ? to_cloud.x[to_cloud.tree.sources[k]] : x[k - count], is_new ? none : own.rank);
    });
    return group_by(backend_, 3 * count, mesh_.surface.vertex_count,
                    [=] FLO_KERNEL(Index k) { return to_surface.tree.faces[on_surface[k / 3].rank][k % 3]; });
  }

 private:
  static constexpr std::size_t most_points = 100'000'000;

  /// For squared lengths in the working frame.
  [[nodiscard]] double scaled(double weight) const {
    return weight * mesh_.caller.frame.scale * mesh_.caller.frame.scale;
  }

  Backend& backend_;
  const Discretization& mesh_;
  Index count_;
  Array<Vec3> points_;
  FaceTree cloud_;
  Array<Box> cloud_boxes_;
  FaceTree tree_;
  int matches_ = 0;
  Array<Nearest> on_surface_;
  Array<Nearest> in_cloud_;
};

}  // namespace flo::detail
