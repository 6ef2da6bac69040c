#pragma once

// Registration: a map that keeps areas, the best rotation of it, and then descent on its distortion and its
// mismatch together.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/map/balance.hpp"
#include "flo/detail/map/directions.hpp"
#include "flo/detail/map/figures.hpp"
#include "flo/detail/map/topology.hpp"
#include "flo/detail/register/stages.hpp"
#include "flo/detail/register/verdict.hpp"

namespace flo::detail {
namespace registration {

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

template <class Backend>
class PartRegister final : public PartJob {
 public:
  struct Shared {
    /// Of the template's sphere, for which an inside-out surface sees its mirror image.
    Frame sphere{};
    Pairing pairing;
    std::vector<Landmark> landmarks;
    double strength;
    bool keeps_first_map;
    bool finds_sign;

    Shared(Backend& backend, const LoadedMesh& mesh, const RegisterRequest& request)
        : strength(request.strength),
          keeps_first_map(request.keeps_first_map),
          finds_sign(request.finds_sign) {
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
      pairing = pairing_of(backend, surface, order, mask_of(mesh.positions.size(), request.mask), globe, sign,
                           request);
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
  static constexpr int most_iterations = 1000;

  [[nodiscard]] Vec3* map() const { return balancer_->map(); }
  [[nodiscard]] Mover mover(const maps::Sheet& sheet) const { return {sheet, first_map_.data(), map()}; }

  void map_and_turn() {
    balancer_.emplace(backend_, surface_, maps::Prices{area_price});
    const bool is_fine = balancer_->descent().can_warp(32);
    while (balancer_->improve() && !(is_fine && balancer_->has_reached_finest())) {
    }
    first_map_ = copied(backend_, map(), surface_.vertex_count);
    const maps::Sheet sheet = balancer_->problem().sheet;
    if (!spherical::fault_of(backend_, surface_, map()).empty()) return;
    Triple<Vec3> ties{};
    if (!shared_.landmarks.empty()) {
      landmarks_.list = uploaded(backend_, shared_.landmarks);
      landmarks_.followers = find_followers(backend_, sheet, map(), landmarks_.list);
      ties = ties_of(backend_, landmarks_, map(), 4.0 / landmarks_.count());
    }
    const Turn turn = shared_.pairing.weights.empty()
                          ? search_rotations(backend_, {{1}, {nullptr, 0}, {1}, {nullptr, 0}, 0, ties}, 1)[0]
                          : turn_by_features(sheet, ties);
    rotate(backend_, sheet.vertex_count, turn.rotation, map());
    stages_ = stages_for(balancer_->descent(), shared_.pairing, landmarks_.count() > 0);
  }

  Turn turn_by_features(const maps::Sheet& sheet, const Triple<Vec3>& ties) {
    matcher_.emplace(backend_, shared_.pairing, sheet, first_map_.data());
    if (landmarks_.count() > 0) return matcher_->best_turns(ties, 1)[0];
    const std::vector<Turn> turns = matcher_->best_turns(ties, 4);
    Turn turn = turns[as_given];
    if (shared_.finds_sign) {
      // A mirror image must not pass for a change of sign.
      const auto best = [&](int sign) { return lesser(turns[sign].cost, turns[sign | mirrored].cost); };
      if (best(negated) < best(as_given)) turn = turns[negated];
      matcher_->set_sign(turn.reading == negated ? -1 : 1);
      progress_.figures["sign"] = {matcher_->sign(), Figure::Summary::mean};
    }
    misreading_ = misreading(turns, turn);
    if (shared_.pairing.has_positions || shared_.strength == 0 || !balancer_->descent().can_warp(trial_size))
      return turn;
    return best_start(backend_, *matcher_, sheet, first_map_.data(), turn, shared_.strength);
  }

  /// Returns whether more would not help. Only the last stage needs to get there.
  bool descend(const Stage& stage, bool is_last) {
    maps::Problem problem = balancer_->problem();
    Array<maps::Goal> goals;
    if (shared_.pairing.has_mask) {
      goals = masked_goals(backend_, shared_.pairing, problem.sheet, map());
      problem.sheet.goals = goals.data();
    }
    Match match;
    if (matcher_) {
      match = matcher_->at(stage.rung, stage.weight_of_position, mover(problem.sheet));
      problem.pulls = match.pulls;
      problem.pulls.strength = static_cast<float>(stage.pull * shared_.strength);
    }
    const Array<maps::Spring> springs(backend_, landmarks_.followers.size());
    if (landmarks_.count() > 0) {
      const double each = stage.springs / landmarks_.count();
      set_springs(backend_, landmarks_, map(), lesser(each, 30.0 / landmarks_.count()), each, springs.data());
      problem.pulls.springs = springs.data();
    }
    // The smaller the mesh, the cheaper its iterations.
    const int most = stage.grid_size == maps::finest && balancer_->descent().can_warp(32) ? 8 : 30;
    // Beside the stretched faces outside a mask, the single vertices gain more slowly.
    const double least_gain = is_last && shared_.pairing.has_mask ? 0.003 : 0.005;
    const maps::Effort effort{least_gain, is_last ? most_iterations : most};
    return balancer_->descent().improve(problem, stage.grid_size, effort, stage.passes).has_converged;
  }

  void note_match() {
    if (landmarks_.count() > 0)
      progress_.figures["landmark_error"] = {largest_miss(backend_, landmarks_, map()),
                                             Figure::Summary::largest};
    correlations_.clear();
    for (Index k = 0; matcher_ && k < static_cast<Index>(shared_.pairing.weights.size()); ++k) {
      correlations_.push_back(matcher_->sign() *
                              correlation(backend_, shared_.pairing, mover(balancer_->problem().sheet), k));
      const Figure figure{correlations_.back(), Figure::Summary::mean};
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
    if (progress_.reason.empty()) progress_.reason = misreading_;
    if (progress_.reason.empty() && matcher_ && landmarks_.count() == 0)
      progress_.reason = poor_match(correlations_, shared_.pairing.weights);
    if (progress_.reason.empty() && (!has_settled_ || balancer_->is_exhausted()))
      progress_.reason = spherical::still_improving;
    progress_.conclude();
  }

  Backend& backend_;
  const Surface& surface_;
  const Shared& shared_;
  std::optional<spherical::Balancer<Backend>> balancer_;
  Array<Vec3> first_map_;
  std::optional<Matcher<Backend>> matcher_;
  std::string misreading_;
  std::vector<double> correlations_;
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
