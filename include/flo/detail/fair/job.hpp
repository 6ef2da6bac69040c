#pragma once

// Fairing of one component, or of a crowd of them in the same solves.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "flo/detail/engine/crowd.hpp"
#include "flo/detail/engine/movement.hpp"
#include "flo/detail/engine/parts_engine.hpp"
#include "flo/detail/fair/diffusion.hpp"
#include "flo/detail/fair/graph_smoothing.hpp"
#include "flo/detail/fair/proportions.hpp"
#include "flo/detail/fair/schedule.hpp"
#include "flo/detail/fair/settling.hpp"
#include "flo/fair.hpp"

namespace flo::detail {

/// Where a blur spans only a few edges, coarse levels would cost more to build than they save.
template <class Backend>
Solver solver_for_blurs(Backend& backend, const Surface& surface, const PartValue stiffness) {
  constexpr double most_condition = 22;
  const Rows a = surface.laplacian();
  const double* mass = surface.rest_mass.data();
  const auto conditions = sum<double>(backend, a.count, [=] FLO_KERNEL(Index i) {
    return lesser(absolute_row_sum(a, i) / greater(stiffness(i) * mass[i], 1e-300), 1e4);
  });
  return conditions < most_condition * a.count ? solver_around(backend, {a, {}}, 1)
                                               : build_solver(backend, a);
}

template <class Backend>
class PartFair final : public PartJob {
 public:
  struct Shared {
    double radius;
    std::optional<double> length;
    HeldMarks held;

    Shared(Backend& backend, const LoadedMesh& mesh, const FairOptions& options)
        : radius(options.radius), length(options.length), held(mark_held(backend, options.held, mesh)) {}
  };

  static bool admits(const Piece& piece) { return piece.is_small(); }

  PartFair(Backend& backend, const Surface& surface, const Shared& shared)
      : backend_(backend),
        surface_(surface),
        held_(held_on(backend, surface, shared.held)),
        shape_(backend, surface.vertex_count),
        trial_(backend, surface.vertex_count),
        scratch_(backend, surface.vertex_count),
        details_(zeros<double>(backend, surface.parts().count)),
        swept_(backend, surface.parts().count),
        solves_(zeros<DiffusionSolves>(backend, 1)),
        progresses_(surface.parts().count) {
    std::vector<double> edges = mean_edge_lengths(backend, surface.entire());
    edges[0] *= surface.entire_radius();
    const std::vector<Totals> totals = totals_at_rest(backend, surface, shape_);
    for (std::size_t p = 0; p < edges.size(); ++p) {
      const double radius =
          shared.length ? *shared.length / surface.frames[p].scale / edges[p] : shared.radius;
      schedules_.emplace_back(edges[p], radius, totals[p].energy, held_.count < surface.vertex_count);
      progresses_[p].energy = progresses_[p].energy_before = totals[p].energy;
      note_movement(surface.frames[p], {0}, progresses_[p]);
      if (!schedules_[p].has_time_left()) progresses_[p].status = Status::converged;
    }
  }

  [[nodiscard]] const Progress& progress(Index part) const override { return progresses_[part]; }

  void step() override {
    bool has_moved = !solver_ && take_smoothing();
    if (!solver_) solver_ = solver_for_blurs(backend_, surface_, each(&FairSchedule::least_stiffness).view());
    while (!has_moved && goes_on()) {
      try_diffusion(each([](const FairSchedule& own) { return own.stiffness(own.next_time()); }).view());
      has_moved = judge(&FairSchedule::take_diffusion);
    }
    if (!goes_on()) conclude();
  }

  void store(Vec3* positions) override {
    store_moved(backend_, surface_, shape_.positions.data(), held(), progresses_, positions);
  }

 private:
  static constexpr const char* lost_shape =
      "the shape was not kept, because fair rounds sharp edges and thin walls; denoise keeps them";

  [[nodiscard]] const std::uint8_t* held() const { return held_.marks.data(); }
  [[nodiscard]] bool goes_on() const {
    return std::any_of(schedules_.begin(), schedules_.end(), std::mem_fn(&FairSchedule::goes_on));
  }

  [[nodiscard]] std::vector<double> all(const std::function<double(const FairSchedule&)>& value_of) const {
    std::vector<double> values(schedules_.size());
    std::transform(schedules_.begin(), schedules_.end(), values.begin(), value_of);
    return values;
  }

  [[nodiscard]] PerPart each(const std::function<double(const FairSchedule&)>& value_of) const {
    return {backend_, surface_.parts(), all(value_of)};
  }

  bool take_smoothing() {
    const std::vector<double> amounts = all(&FairSchedule::smoothing_amount);
    Vec3* x = trial_.positions.data();
    {
      const GraphSmoother smoother = build_smoother(backend_, surface_, each(&FairSchedule::edge).view());
      smooth_over_graph(backend_, surface_, smoother, held(), amounts, scratch_.data(), x);
    }
    if (held_.count == 0) restore_volume(backend_, surface_, scratch_.data(), swept_.data(), x);
    return judge(&FairSchedule::take_smoothing);
  }

  void try_diffusion(PartValue stiffness) {
    const Array<Vec3> outwards(backend_, surface_.vertex_count);
    diffuse(backend_,
            {surface_, *solver_, shape_, stiffness, scratch_.data(), outwards.data(), details_.data(),
             swept_.data(), solves_.data()},
            held_, trial_.positions.data());
  }

  /// Measures the trial, and keeps it in the parts whose schedules take it. Returns whether any did.
  bool judge(const std::function<bool(FairSchedule&, const FairTrial&)>& takes) {
    const Array<Movement> all_movements(backend_, schedules_.size());
    measure_movement(backend_, surface_, trial_.positions.data(), all_movements.data());
    const std::vector<ShapeFigures> figures = assess_parts(backend_, surface_, trial_);
    const std::vector<Movement> movements = downloaded(backend_, all_movements);
    const std::vector<double> details = downloaded(backend_, details_);
    const DiffusionSolves solves = fetch(backend_, solves_.data());
    Progress& first = progresses_.front();
    first.iterations.settling = solves.blurring.iterations;
    first.iterations.positions = solves.moving.iterations;
    first.solves = solves.blurring + solves.moving;
    std::vector<std::uint8_t> is_taken(schedules_.size());
    for (std::size_t p = 0; p < schedules_.size(); ++p) {
      if (progresses_[p].status != Status::running || !takes(schedules_[p], {figures[p], details[p]}))
        continue;
      is_taken[p] = 1;
      progresses_[p].count_step(figures[p]);
      note_movement(surface_.frames[p], movements[p], progresses_[p]);
    }
    return adopt(backend_, surface_, is_taken, trial_, shape_);
  }

  void conclude() {
    if (std::any_of(progresses_.begin(), progresses_.end(),
                    [](const Progress& own) { return own.steps > 0; }))
      polish();
    // Their room serves the search for crossings.
    solver_.reset();
    scratch_ = {};
    for (std::size_t p = 0; p < schedules_.size(); ++p) {
      progresses_[p].status = schedules_[p].has_time_left() ? Status::stalled : Status::converged;
      if (schedules_[p].has_time_left()) progresses_[p].reason = schedules_[p].reason_for_stall();
    }
  }

  void polish() {
    // A crowd holds no vertices.
    for (const double time : held_.count > 0 ? schedules_.front().times_for_rims() : std::vector<double>()) {
      try_diffusion(schedules_.front().stiffness(time));
      judge(&FairSchedule::accept);
    }
    if (reshape_faces(backend_, surface_, shape_, held(), scratch_.data(), trial_.positions.data()))
      judge(&FairSchedule::accept);
    const std::vector<Triple<Vec3>> axes = principal_axes(backend_, surface_);
    const std::vector<Vec3> before = extents_along(backend_, surface_, axes, surface_.rest.data());
    const std::vector<Vec3> after = extents_along(backend_, surface_, axes, shape_.positions.data());
    for (std::size_t p = 0; p < schedules_.size(); ++p) {
      if (!keeps_proportions(before[p], after[p], schedules_[p].edge())) progresses_[p].warning = lost_shape;
    }
  }

  Backend& backend_;
  const Surface& surface_;
  HeldVertices held_;
  std::optional<Solver> solver_;
  Shape shape_;
  Shape trial_;
  Array<Vec3> scratch_;
  Array<double> details_;
  Array<SweptVolume> swept_;
  Array<DiffusionSolves> solves_;
  std::vector<FairSchedule> schedules_;
  std::vector<Progress> progresses_;
};

template <>
struct Job<FairOptions> {
  template <class Backend>
  static std::unique_ptr<Engine> start(const Placement& placement, const MeshView& mesh,
                                       const FairOptions& options) {
    EngineHooks hooks;
    hooks.held = &options.held;
    if (options.keep_apart) hooks.apart = Apart::in_place;
    if (holds_nothing(options.held)) hooks.joins_crowd = PartFair<Backend>::admits;
    return start_engine<Backend>(placement, mesh, options, hooks, [&](Backend& backend, LoadedMesh& loaded) {
      PartStarters starters = starters_of<PartFair<Backend>>(backend, loaded, options);
      starters.settle = [&backend, radius = options.radius, length = options.length](
                            const HeldBack& held_back, Vec3* x) {
        settle_in_contact(backend, held_back, radius, length, x);
      };
      return starters;
    });
  }
};

}  // namespace flo::detail
