#pragma once

// Registration: a map that keeps areas, the best rotation of it, and then descent on its distortion and its
// mismatch together, from blurred features and coarse warps to sharp ones and single vertices.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/map/balance.hpp"
#include "flo/detail/map/directions.hpp"
#include "flo/detail/map/figures.hpp"
#include "flo/detail/map/topology.hpp"
#include "flo/detail/register/inputs.hpp"

namespace flo::detail {
namespace registration {

template <class Backend>
Array<float> shares_of(Backend& backend, const maps::Sheet sheet) {
  Array<float> result(backend, sheet.vertex_count);
  float* shares = result.data();
  backend.for_each(sheet.vertex_count, [=] FLO_KERNEL(Index i) { shares[i] = maps::share_at(sheet, i); });
  return result;
}

/// A field at the vertices of a map, with each feature's variance set to its weight.
template <class Backend>
FeatureArray at_vertices(Backend& backend, const Field& field, const Array<Vec3>& map, const float* shares,
                         const std::vector<double>& weights) {
  const Grid grid = field.grid;
  const Vec3* x = map.data();
  const auto count = static_cast<Index>(map.size());
  FeatureArray result = maps::sampled(backend, field.at_nodes.view(), count,
                                      [=] FLO_KERNEL(Index i) { return grid.place(x[i]); });
  standardize(
      backend, result.view(), count, [=] FLO_KERNEL(Index i) { return shares[i]; }, weights);
  return result;
}

/// Pearson's, of one feature, by area.
template <class Backend>
double correlation(Backend& backend, const maps::Pulls pulls, const Vec3* x, Index count, Index feature) {
  const auto s = sum<Sums<5>>(backend, count, [=] FLO_KERNEL(Index i) {
    const double a = pulls.own(i, feature / 4)[feature % 4];
    const double b = pulls.wanted(pulls.grid.place(x[i]), feature / 4)[feature % 4];
    const double mass = pulls.masses[i];
    return Sums<5>{{mass * a, mass * b, mass * a * a, mass * b * b, mass * a * b}};
  });
  const double spread = (s[2] - s[0] * s[0]) * (s[3] - s[1] * s[1]);
  return spread > 0 ? std::clamp((s[4] - s[0] * s[1]) / std::sqrt(spread), -1.0, 1.0) : 0;
}

template <class Backend>
void rotate(Backend& backend, Index count, const Quaternion rotation, Vec3* x) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) { x[i] = normalized(turned(x[i], rotation)); });
}

/// Every vertex of the caller's, also those in no triangle.
template <class Backend>
void place_on(Backend& backend, const Frame sphere, const Index count, Vec3* positions) {
  backend.for_each(count, [=] FLO_KERNEL(Index i) { positions[i] = sphere.to_caller(positions[i]); });
}

template <class Backend>
void store_on_sphere(Backend& backend, const Surface& surface, const Vec3* x, const Frame sphere,
                     Vec3* positions) {
  const Index* source = surface.source_vertices.data();
  backend.for_each(surface.vertex_count,
                   [=] FLO_KERNEL(Index i) { positions[source[i]] = sphere.to_caller(x[i]); });
}

/// One descent.
struct Stage {
  int rung;
  Index grid_size;
  int passes;
  /// Of all landmarks together.
  double springs;
};

template <class Backend>
class PartRegister final : public PartJob {
 public:
  struct Shared {
    /// Of the template's sphere, for which an inside-out surface sees its mirror image.
    Frame sphere{};
    std::vector<Field> ladder;
    FeatureArray own;
    /// They add up to 1.
    std::vector<double> weights;
    std::vector<Landmark> landmarks;
    double strength;
    bool keeps_first_map;

    Shared(Backend& backend, const LoadedMesh& mesh, const RegisterRequest& request)
        : strength(request.strength), keeps_first_map(request.keeps_first_map) {
      require_sphere(backend, mesh, "register");
      const Surface& surface = mesh.surfaces.front();
      const double sign = spherical::sign_of(surface);
      const maps::Globe globe = maps::load_globe(backend, request.sphere, "the template");
      sphere = {globe.centre, {}, sign * globe.radius};
      project_to_sphere(backend, surface.frame, mesh.positions);
      place_on(backend, sphere, static_cast<Index>(mesh.positions.size()), mesh.positions.data());
      const CallerOrder order(backend, surface.source_vertices);
      if (!request.landmarks.empty())
        landmarks = own_landmarks(backend, mesh, order, globe, sign, request.landmarks);
      if (request.features.empty()) return;
      for (const Feature& feature : request.features) weights.push_back(feature.weight);
      const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
      for (double& weight : weights) weight /= total;
      own = upload_features(backend, request.features, &Feature::own, surface.vertex_count,
                            [&](Index i) { return order[i]; });
      const FeatureArray wanted = upload_features(backend, request.features, &Feature::of_template,
                                                  globe.vertex_count(), [](Index i) { return i; });
      const maps::LocatorTree tree =
          maps::build_locator(backend, globe.directions.data(), globe.faces.data(), globe.face_count());
      ladder =
          ladder_of(backend, tree.locator, globe.name, sign, wanted.view(), grid_for(globe.vertex_count()));
      for (const Field& field : ladder) standardize(backend, field, weights);
    }
  };

  PartRegister(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend), surface_(surface), shared_(shared) {
    progress_.energy = progress_.energy_before =
        start_at_rest(backend, surface, Shape(backend, surface.vertex_count));
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  void step() override {
    if (first_map_.empty()) {
      map_and_turn();
    } else {
      const Stage& stage = stages_[stage_++];
      has_settled_ = descend(stage, stage_ == stages_.size());
    }
    progress_.iterations.positions = balancer_->solve_iterations();
    progress_.named_iterations["descent"] = balancer_->descent().iterations();
    maps::count_map(backend_, surface_, map(), progress_);
    note_match();
    if (stage_ == stages_.size()) conclude();
  }

  void store(Vec3* positions) override {
    if (balancer_) store_on_sphere(backend_, surface_, map(), shared_.sphere, positions);
  }

  void store_arrays(Report& report) override {
    if (!shared_.keeps_first_map || first_map_.empty()) return;
    CallerOrder(backend_, surface_.source_vertices)
        .scatter(downloaded(backend_, first_map_), spherical::sign_of(surface_),
                 job_array(report, Element::vertex, "sphere", 3));
  }

 private:
  /// With these two, a cortex is distorted about as much as by FreeSurfer.
  static constexpr double area_price = 0.75;
  static constexpr double pull = 0.9;
  static constexpr int most_iterations = 1000;

  [[nodiscard]] Vec3* map() const { return balancer_->map(); }
  [[nodiscard]] bool has_features() const { return !shared_.weights.empty(); }

  void map_and_turn() {
    balancer_.emplace(backend_, surface_, maps::Prices{area_price});
    const bool is_fine = balancer_->descent().can_warp(32);
    while (balancer_->improve() && !(is_fine && balancer_->has_reached_finest())) {
    }
    first_map_ = copied(backend_, map(), surface_.vertex_count);
    const maps::Sheet sheet = balancer_->problem().sheet;
    shares_ = shares_of(backend_, sheet);
    if (!spherical::fault_of(backend_, surface_, map()).empty()) return;
    RigidCost cost{{1}, {nullptr, 0}, {1}, {nullptr, 0}, {}};
    if (has_features()) {
      const maps::LocatorTree tree =
          maps::build_locator(backend_, map(), sheet.rings.faces, sheet.face_count);
      ladder_ = ladder_of(backend_, tree.locator, "the surface's map", 1, shared_.own.view(),
                          grid_for(sheet.vertex_count));
      standardize(backend_, ladder_[0], shared_.weights);
      cost = {ladder_[0].grid,
              ladder_[0].at_nodes.view(),
              shared_.ladder[0].grid,
              shared_.ladder[0].at_nodes.view(),
              {}};
    }
    if (!shared_.landmarks.empty()) {
      landmarks_.list = uploaded(backend_, shared_.landmarks);
      landmarks_.followers = find_followers(backend_, sheet, map(), landmarks_.list);
      cost.ties = ties_of(backend_, landmarks_, map(), 4.0 / landmarks_.count());
    }
    rotate(backend_, sheet.vertex_count, search_rotations(backend_, cost), map());
    plan_stages();
  }

  void plan_stages() {
    stages_ = {{0, 8, 1, 0.5}, {1, 16, 1, 2}, {2, 32, 3, 8}};
    for (Index size = 64; balancer_->descent().can_warp(size); size *= 2) stages_.push_back({3, size, 1, 30});
    stages_.push_back({3, maps::finest, 1, 30});
    if (landmarks_.count() == 0) return;
    // The discs must come home before the single vertices are made to.
    stages_.insert(stages_.begin() + 3, {{2, 32, 2, 30}, {2, 32, 2, 100}});
    stages_.back().springs = 300;
    stages_.push_back({3, maps::finest, 2, 3000});
    stages_.push_back({3, maps::finest, 2, 1e5});
  }

  /// Returns whether more would not help. Only the last stage needs to get there.
  bool descend(const Stage& stage, bool is_last) {
    maps::Problem problem = balancer_->problem();
    FeatureArray own;
    if (has_features()) {
      const Field& wanted = shared_.ladder[stage.rung];
      own = at_vertices(backend_, ladder_[stage.rung], first_map_, shares_.data(), shared_.weights);
      problem.pulls = {own.view(),
                       shares_.data(),
                       wanted.grid,
                       wanted.at_nodes.view(),
                       static_cast<float>(steepness_of(backend_, wanted)),
                       nullptr,
                       static_cast<float>(pull * shared_.strength)};
    }
    const Array<maps::Spring> springs(backend_, landmarks_.followers.size());
    if (landmarks_.count() > 0) {
      const double each = stage.springs / landmarks_.count();
      set_springs(backend_, landmarks_, map(), lesser(each, 30.0 / landmarks_.count()), each, springs.data());
      problem.pulls.springs = springs.data();
    }
    // The smaller the mesh, the cheaper its iterations.
    const int most = stage.grid_size == maps::finest && balancer_->descent().can_warp(32) ? 8 : 30;
    constexpr double least_gain = 0.005;
    const maps::Effort effort{least_gain, is_last ? most_iterations : most};
    return balancer_->descent().improve(problem, stage.grid_size, effort, stage.passes).has_converged;
  }

  void note_match() {
    if (landmarks_.count() > 0)
      progress_.figures["landmark_error"] = {largest_miss(backend_, landmarks_, map()),
                                             Figure::Summary::largest};
    for (Index k = 0; k < static_cast<Index>(shared_.weights.size()); ++k) {
      const Field& wanted = shared_.ladder.back();
      const maps::Pulls raw{shared_.own.view(), shares_.data(), wanted.grid, wanted.at_nodes.view()};
      const Figure figure{correlation(backend_, raw, map(), surface_.vertex_count, k), Figure::Summary::mean};
      progress_.figures["correlation_" + std::to_string(k + 1)] = figure;
      if (stage_ == 0) progress_.figures["rigid_correlation_" + std::to_string(k + 1)] = figure;
    }
  }

  void conclude() {
    progress_.reason = spherical::fault_of(backend_, surface_, map());
    const double miss = landmarks_.count() > 0 ? progress_.figures["landmark_error"].value : 0;
    if (progress_.reason.empty() && miss > 1) {
      progress_.reason = "a landmark is still " + short_text(miss) +
                         " degrees from its place; check that no two are swapped, and that the surface is "
                         "not a mirror image of the template";
    }
    if (progress_.reason.empty() && (!has_settled_ || balancer_->is_exhausted()))
      progress_.reason = spherical::still_improving;
    progress_.conclude();
  }

  Backend& backend_;
  const Surface& surface_;
  const Shared& shared_;
  std::optional<spherical::Balancer<Backend>> balancer_;
  Array<Vec3> first_map_;
  Array<float> shares_;
  /// The surface's features, on its first map.
  std::vector<Field> ladder_;
  Landmarks landmarks_;
  std::vector<Stage> stages_;
  std::size_t stage_ = 0;
  bool has_settled_ = false;
  Progress progress_;
};

}  // namespace registration

template <>
struct Job<RegisterRequest> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const RegisterRequest& request) {
    registration::check_request(mesh, request);
    return start_parts<Backend, registration::PartRegister<Backend>>(placement, mesh, request);
  }
};

}  // namespace flo::detail
