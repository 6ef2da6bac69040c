#pragma once

// Conformal Willmore flow of one component, by whichever method method.hpp chooses.

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "flo/detail/descent/drafting.hpp"
#include "flo/detail/engine/part_job.hpp"
#include "flo/detail/flow/descending.hpp"
#include "flo/detail/flow/smooth_map.hpp"
#include "flo/detail/flow/spinning.hpp"
#include "flo/detail/map/area_floor.hpp"
#include "flo/detail/map/mapper.hpp"
#include "flo/detail/surface/holding.hpp"
#include "flo/detail/surface/loading.hpp"
#include "flo/flow.hpp"

namespace flo::detail {

template <class Backend>
class PartFlow final : public PartJob {
 public:
  struct Shared {
    std::optional<int> steps;
    double tau;
    double price;
    bool may_map;
    bool keeps_apart;
    double area_floor;
    HeldMarks held;
    WithPlacement<FlowOptions> for_draft;

    Shared(Backend& backend, const LoadedMesh& mesh, const WithPlacement<FlowOptions>& options)
        : steps(options.steps),
          tau(options.tau),
          price(options.price),
          may_map(options.sphere_map && !options.steps),
          keeps_apart(options.keep_apart),
          area_floor(options.area_floor),
          held(mark_held(backend, options.held, mesh)),
          for_draft(options) {
      for_draft.held = {};
      for_draft.sphere_map = false;
    }
  };

  PartFlow(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend),
        shared_(shared),
        held_(held_on(backend, surface, shared.held)),
        setting_{surface, held_.marks.data(), shared.price * surface.area_share(), shared.tau},
        case_{setting_.heads_for_sphere(),
              held_.count > 0,
              surface.topology.defective_vertices == 0,
              (surface.is_closed() ? 2 : 1) - surface.euler_characteristic(),
              surface.vertex_count,
              shared.may_map},
        phase_(first_phase(case_)),
        incumbent_(incumbent_at_rest(backend, surface)) {
    setting_.has_quick_map = case_.heads_for_sphere && case_.may_map && case_.is_large();
    setting_.keeps_apart = shared.keeps_apart && !(case_.heads_for_sphere && case_.may_map);
    progress_.is_anchored = case_.holds_vertices;
    if (shared.area_floor > area_floor_for_doubles) setting_.least_area = area_floor() / 50;
    progress_.energy = progress_.energy_before = incumbent_.figures.totals.energy;
    if (held_.count == surface.vertex_count || progress_.energy < 1e-12) {
      progress_.status = Status::converged;
    } else if (shared.steps == 0) {
      progress_.status = Status::steps_taken;
    } else if (phase_ == Phase::spin) {
      spinning_ = std::make_unique<Spinning<Backend>>(backend, setting_, incumbent_);
    }
  }

  [[nodiscard]] const Progress& progress(Index /*part*/) const override { return progress_; }

  /// Tries methods until one takes a step, or the flow ends. After an exception it can go on from the
  /// incumbent shape.
  void step() override {
    const int steps = incumbent_.steps;
    try {
      while (incumbent_.steps == steps && progress_.status == Status::running) follow(try_phase());
    } catch (...) {
      follow(StepOutcome::gained);
      release_workspace();
      throw;
    }
  }

  void store(Vec3* positions) override {
    if (incumbent_.steps == 0) return;
    detail::store(backend_, setting_.surface, incumbent_.shape.positions.data(), setting_.held, positions);
  }

 private:
  StepOutcome try_phase() {
    if (phase_ == Phase::sphere_map) return map_to_sphere();
    if (phase_ == Phase::descent) return descend();
    if (!spinning_) spinning_ = std::make_unique<Spinning<Backend>>(backend_, setting_, incumbent_);
    const StepOutcome outcome = spinning_->step(incumbent_);
    progress_.iterations = spinning_->iterations();
    return outcome;
  }

  /// The headers alone go without, since they would have to compile the remesher.
  bool jump_to_draft() {
#ifdef FLO_LINKED
    const Surface& surface = setting_.surface;
    const bool is_due = incumbent_.steps == 0 && case_.may_map && shared_.tau == 1 && case_.is_large() &&
                        !case_.holds_vertices && !case_.heads_for_sphere && suits_draft(surface);
    if (!is_due) return false;
    const WithPlacement<FlowOptions>& own = shared_.for_draft;
    // The finer a mesh, the less it can distort, so the draft must grow with it.
    const std::optional<Draft> draft = draft_of(
        backend_, surface, own, max_vertices,
        [&](const MeshView& copy) { return start_on<Backend, FlowOptions>(own.placement, copy, own); });
    Array<Vec3> x = draft ? shaped_as(backend_, surface, *draft) : Array<Vec3>();
    if (x.empty()) return false;
    Shape trial(backend_, surface.vertex_count);
    trial.positions.swap(x);
    const ShapeFigures figures = assess_in_place(backend_, setting_, trial);
    if (!setting_.prefers({figures, false}, {incumbent_.figures, false})) return false;
    incumbent_.advance(trial, figures);
    progress_.named_iterations["draft"] = draft->iterations;
#endif
    return progress_.named_iterations.count("draft") > 0;
  }

  StepOutcome descend() {
    if (!std::exchange(has_descended_, true) && jump_to_draft()) return StepOutcome::gained;
    if (!descending_) {
      descending_ = std::make_unique<Descending<Backend>>(backend_, setting_, incumbent_);
      if (progress_.named_iterations.count("draft") > 0) descending_->start_late();
    }
    const int before = descending_->iterations();
    const StepOutcome outcome = descending_->step(incumbent_);
    progress_.named_iterations["descent"] += descending_->iterations() - before;
    if (incumbent_.steps == 0 && !case_.heads_for_sphere && descending_->share_left() < 0.95) {
      progress_.warning =
          "a component was left as it is, since it is too coarse to bend without great distortion; "
          "subdivide it, or lower the price";
    }
    return outcome;
  }

  /// Far from the origin, the caller's coordinates cannot hold triangles as small.
  [[nodiscard]] double area_floor() const {
    const double distance = norm((1 / setting_.surface.frame.scale) * setting_.surface.frame.origin);
    const double at_unit_distance = shared_.area_floor > area_floor_for_doubles ? shared_.area_floor : 1e-26;
    return std::clamp(at_unit_distance * distance * distance, shared_.area_floor, 1e-8);
  }

  /// The flow's goal is known, so where thin limbs block the way it takes the map that never flips.
  StepOutcome map_to_sphere() {
    const Surface& surface = setting_.surface;
    Shape trial(backend_, surface.vertex_count);
    const MapOutcome outcome = detail::map_to_sphere(backend_, surface, area_floor(), trial.positions.data());
    if (!outcome.is_sound) return StepOutcome::failed;
    ShapeFigures figures = assess_in_place(backend_, setting_, trial);
    // A mesh that is too coarse for its map may do far better by descent.
    const bool is_coarse =
        figures.distortion.mean > most_quiet_distortion || figures.totals.energy < coarse_energy;
    if (!has_descended_ && !case_.is_large() && is_coarse) {
      phase_ = Phase::descent;
      return StepOutcome::gained;
    }
    if (case_.is_large() && !is_smooth(figures)) smooth(trial, figures);
    const Contender incumbent{incumbent_.figures, is_round(backend_, setting_, incumbent_.shape)};
    if (!setting_.prefers({figures, true}, incumbent)) return StepOutcome::failed;
    progress_.solves = outcome.solves;
    progress_.iterations.positions += outcome.solves.iterations;
    incumbent_.advance(trial, figures);
    return StepOutcome::settled;
  }

  void smooth(Shape& map, ShapeFigures& figures) {
    Shape smoothed(backend_, setting_.surface.vertex_count);
    backend_.copy(smoothed.positions.data(), map.positions.data(), map.positions.size() * sizeof(Vec3));
    smooth_map(backend_, setting_, smoothed.positions);
    const ShapeFigures of_smoothed = assess_in_place(backend_, setting_, smoothed);
    if (!setting_.prefers({of_smoothed, is_round(backend_, setting_, smoothed)}, {figures, true})) return;
    std::swap(map, smoothed);
    figures = of_smoothed;
  }

  /// If there is one that has not been counted.
  void count_step() {
    if (progress_.steps == incumbent_.steps) return;
    progress_.count_step(incumbent_.figures);
    progress_.methods.push_back(static_cast<int>(phase_));
  }

  void follow(StepOutcome outcome) {
    count_step();
    if (outcome != StepOutcome::gained) change_phase(outcome);
    if (progress_.steps == shared_.steps) stop_as_asked();
  }

  void stop_as_asked() {
    if (progress_.status == Status::running) progress_.status = Status::steps_taken;
    release_workspace();
  }

  void change_phase(StepOutcome outcome) {
    // An outcome is given once, and must not be lost.
    const InterruptScope uninterrupted(nullptr);
    const bool is_exhausted = descending_ && descending_->is_exhausted();
    release_workspace();
    has_tried_map_ = has_tried_map_ || phase_ == Phase::sphere_map;
    const Roundness round =
        case_.heads_for_sphere
            ? roundness(backend_, setting_.surface, incumbent_.shape.positions.data(), setting_.least_area)
            : Roundness{1, 0};
    phase_ = next_phase(case_, {phase_, outcome, round.is_round(), is_smooth(incumbent_.figures),
                                has_tried_map_, round.off_sphere < 10 * most_off_sphere});
    if (phase_ != Phase::converged && phase_ != Phase::stalled) return;
    progress_.reason = is_exhausted               ? "the cost was still falling at the limit on iterations"
                       : phase_ == Phase::stalled ? reason_for_stall(round)
                                                  : "";
    progress_.conclude();
  }

  [[nodiscard]] std::string reason_for_stall(const Roundness& round) const {
    if (!case_.heads_for_sphere)
      return "descent gets no further, although the cost is not at a minimum; degenerate triangles are the "
             "usual cause";
    const std::string fault =
        round.flips == 0 && round.off_sphere <= most_off_sphere ? "goes round the sphere more than once"
        : round.flips > 0 && round.off_sphere <= most_off_sphere
            ? "has " + std::to_string(round.flips) + " flipped or collapsed triangles"
            : "is still " + std::to_string(std::lround(std::ceil(100 * round.off_sphere))) + "% off a sphere";
    const char* hint = case_.may_map ? "" : "; the sphere map is not taken when steps are counted or watched";
    return "no step makes the mesh rounder, and it " + fault + hint;
  }

  /// One method's memory serves the next.
  void release_workspace() {
    spinning_.reset();
    descending_.reset();
  }

  Backend& backend_;
  const Shared& shared_;
  HeldVertices held_;
  FlowSetting setting_;
  FlowCase case_;
  Phase phase_;
  bool has_tried_map_ = false;
  bool has_descended_ = false;
  Incumbent incumbent_;
  std::unique_ptr<Spinning<Backend>> spinning_;
  std::unique_ptr<Descending<Backend>> descending_;
  Progress progress_;
};

}  // namespace flo::detail
