#pragma once

// Runs a job on each component by itself, so that a bad one cannot harm the others.

#include <cmath>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/apart/keeper.hpp"
#include "flo/detail/core/interrupt.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "flo/detail/engine/amending.hpp"
#include "flo/detail/engine/engine.hpp"
#include "flo/detail/engine/excerpt_job.hpp"
#include "flo/detail/engine/summary.hpp"
#include "flo/detail/surface/excerpt.hpp"

namespace flo::detail {

template <class Backend>
class PartsEngine final : public Engine {
 public:
  /// It may join surfaces.
  using Prepare = std::function<PartStarters(Backend&, LoadedMesh&)>;

  PartsEngine(const Placement& placement, const MeshView& mesh, const Options& options,
              const EngineHooks& hooks, const Prepare& prepare)
      : backend_(placement),
        hooks_(hooks),
        interrupt_(options.interrupt),
        list_(options.list),
        seams_(options.weld ? Seams::joined : Seams::open) {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    mesh_ = load(backend_, mesh, {seams_, placement.most_parts, hooks_.joins_crowd != nullptr, list_});
    if (hooks_.apart != Apart::not_at_all && options.weld) {
      const std::vector<Index> walls = find_walls(backend_, mesh_, list_);
      if (hooks_.holds_walls) mesh_.pins = walls;
    }
    start_ = prepare(backend_, mesh_);
    if (const Held* held = std::exchange(hooks_.held, nullptr)) held_ = mark_held(backend_, *held, mesh_);
    for (const Surface& surface : mesh_.surfaces) {
      if (surface.has_area)
        start_alone(surface, fetch(backend_, surface.source_vertices.data()), entries_.size());
    }
    start_pieces(placement.most_parts);
    // Leaves a gap for the reductions' scratch space, so that steps need no further chunk.
    const Array<std::byte> scratch(backend_, lesser<std::size_t>(48 * mesh_.positions.size(), 400'000));
    report_.device = backend_.name();
    report_.vertices = static_cast<Index>(mesh.positions.rows);
    report_.triangles = static_cast<Index>(mesh.triangles.rows);
    report_.warnings = mesh_.warnings;
    summarize(false);
    backend_.wait();
    report_.seconds.setup = stopwatch.seconds();
  }

  bool step() override {
    if (report_.status != Status::running) return false;
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    bool is_cancelled = false;
    is_stored_ = false;
    amended_.clear();
    try {
      const InterruptScope interruptible(hooks_.is_interruptible ? interrupt_ : nullptr);
      for (const auto& job : alone_) {
        if (is_running(*job)) job->step();
      }
      if (crowd_) step_crowd();
    } catch (const Interrupted&) {
      is_cancelled = true;
    } catch (...) {
      // Some components may have moved.
      sum_up();
      throw;
    }
    summarize(is_cancelled);
    report_.seconds.steps += stopwatch.seconds();
    return report_.status == Status::running;
  }

  void write_positions(const View<double>& positions) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    store();
    for (const auto& job : alone_) job->store_arrays(report_);
    copy_rows_to_copies();
    export_rows(backend_, mesh_.positions, positions);
    report_.seconds.steps += stopwatch.seconds();
  }

  bool allow_for(const Rounding& round) override {
    if (hooks_.apart == Apart::not_at_all || report_.steps == 0) return false;
    [[maybe_unused]] const auto scope = backend_.enter();
    store();
    const Index left = keeper_->keep_apart(mesh_.positions.data(), round);
    if (left == none) return false;
    const bool stalls = has_ended() && (left > 0 || hooks_.apart == Apart::as_bodies);
    amend_report(stalls ? crossing_in_floats : "");
    if (stalls) sum_up_status(entries(), component_count(), report_);
    return true;
  }

  Report& report() override { return report_; }

  std::vector<Report> reports_by_mesh() override {
    std::vector<Report> reports = split_report(report_, entries(), list_.vertices, hooks_.summarize);
    for (Report& report : reports) {
      if (hooks_.apart == Apart::in_place) report.figures.try_emplace("vertices_held_back", 0);
      if (hooks_.add_warnings != nullptr) hooks_.add_warnings(report);
    }
    for (const std::string& warning : mesh_.warnings)
      reports.front().warnings.push_back("taking the list as one mesh, " + warning);
    return reports;
  }

 private:
  static bool is_running(const PartJob& job, Index part = 0) {
    return job.progress(part).status == Status::running;
  }

  /// As that entry, which may be a new one.
  void start_alone(const Surface& surface, Index vertex, std::size_t entry) {
    if (std::optional<Surface> excerpt = excerpt_of(backend_, surface, held_, mesh_.positions.data())) {
      const double energy = start_at_rest(backend_, surface, Shape(backend_, surface.vertex_count));
      alone_.push_back(std::make_unique<ExcerptJob>(std::move(*excerpt), energy, start_.alone));
    } else {
      alone_.push_back(start_.alone(surface));
    }
    entries_.resize(greater(entries_.size(), entry + 1));
    homes_.resize(entries_.size());
    entries_[entry] = {&alone_.back()->progress(0), surface.frame.scale * std::sqrt(surface.parts().count),
                       vertex};
    homes_[entry] = {&surface, {0, surface.parts().count}};
  }

  const Surface& surface_with(const std::vector<Piece>& pieces) {
    return *surfaces_.emplace_back(std::make_unique<Surface>(surface_of(backend_, mesh_.pieces, pieces)));
  }

  void start_pieces(std::size_t most_alone) {
    std::vector<Piece> others;
    for (const Piece& piece : mesh_.pieces.list)
      (hooks_.joins_crowd(piece) && mesh_.pins.empty() ? members_ : others).push_back(piece);
    if (most_alone > 0 && others.size() > most_alone) throw TooManyParts();
    if (!members_.empty()) crowd_ = start_.crowd(surface_with(members_));
    for (Index p = 0; p < member_count(); ++p) {
      entries_.push_back(
          {&crowd_->progress(p), surfaces_.front()->frames[p].scale, members_[p].lowest_vertex});
      homes_.push_back({surfaces_.front().get(), {p, p + 1}});
    }
    for (const Piece& piece : others) {
      const Surface& surface = surface_with({piece});
      if (surface.has_area) start_alone(surface, piece.lowest_vertex, entries_.size());
    }
  }

  [[nodiscard]] Index member_count() const { return static_cast<Index>(members_.size()); }

  void step_crowd() {
    Index running = 0;
    while (running < member_count() && !is_running(*crowd_, running)) ++running;
    if (running < member_count()) crowd_->step();
    const std::size_t first = alone_.size();
    {
      // Each member must be handed over, or it would count as stalled.
      const InterruptScope uninterrupted(nullptr);
      for (Index p = 0; p < member_count(); ++p) {
        if (entries_[p].progress == &crowd_->progress(p) && crowd_->has_given_up(p))
          start_alone(surface_with({members_[p]}), members_[p].lowest_vertex, p);
      }
    }
    for (std::size_t k = first; k < alone_.size(); ++k) {
      while (is_running(*alone_[k]) && alone_[k]->progress(0).steps <= report_.steps) alone_[k]->step();
    }
  }

  [[nodiscard]] std::size_t component_count() const {
    return mesh_.surfaces.size() + mesh_.pieces.list.size();
  }
  [[nodiscard]] bool has_ended() const {
    return report_.status != Status::running && report_.status != Status::cancelled;
  }

  [[nodiscard]] std::vector<WeightedProgress> entries() const {
    std::vector<WeightedProgress> all = entries_;
    for (std::size_t k = 0; k < amended_.size(); ++k) all[k].progress = &amended_[k];
    return all;
  }

  void amend_report(const std::string& reason) {
    const std::map<std::string, double> figures = report_.figures;
    amended_ = amended(backend_, entries(), homes_, mesh_.positions.data(), keeper_->held_back(), reason);
    add_up(entries(), report_);
    report_.figures.insert(figures.begin(), figures.end());
  }

  /// Puts the last step's result into the mesh's positions.
  void store() {
    if (is_stored_) return;
    Vec3* x = mesh_.positions.data();
    const bool keeps_apart = hooks_.apart != Apart::not_at_all && report_.steps > 0;
    if (keeper_) backend_.copy(x, keeper_->input(), mesh_.positions.size() * sizeof(Vec3));
    if (!keeper_ && (keeps_apart || hooks_.counts_intersections))
      keeper_.emplace(backend_, mesh_, list_, hooks_.apart, seams_);
    if (crowd_) crowd_->store(x);
    for (const auto& job : alone_) job->store(x);
    if (keeps_apart) {
      std::vector<Index> anchored;
      for (const WeightedProgress& entry : entries_) {
        if (entry.progress->is_anchored) anchored.push_back(entry.vertex);
      }
      keeper_->keep_apart(x, anchored, start_.settle);
      const bool stalls = has_ended() && hooks_.apart == Apart::as_bodies;
      if (keeper_->has_reshaped())
        amend_report(
            stalls ? "it was held back where it would cross itself or another component that cannot make way"
                   : "");
    }
    follow_leaders(backend_, mesh_.leaders, x);
    is_stored_ = true;
  }

  /// Returns false if the caller has cut that short. The input is then the best mesh that is known to be
  /// clear.
  bool store_unless_interrupted() {
    try {
      const InterruptScope interruptible(interrupt_);
      store();
      return true;
    } catch (const Interrupted&) {
      if (!keeper_) return false;
      backend_.copy(mesh_.positions.data(), keeper_->input(), mesh_.positions.size() * sizeof(Vec3));
      amend_report("");
      is_stored_ = true;
      return false;
    }
  }

  void copy_rows_to_copies() {
    if (mesh_.leaders.empty() || report_.arrays.empty()) return;
    const std::vector<Index> leaders = downloaded(backend_, mesh_.leaders);
    for (NamedArray& array : report_.arrays) {
      for (std::size_t k = 0; array.element == Element::vertex && k < array.values.size(); ++k) {
        const std::size_t columns = array.columns;
        array.values[k] = array.values[leaders[k / columns] * columns + k % columns];
      }
    }
  }

  void sum_up() {
    const std::vector<WeightedProgress> all = entries();
    add_up(all, report_);
    sum_up_status(all, component_count(), report_);
    if (hooks_.summarize != nullptr) hooks_.summarize(all, report_);
    if (hooks_.apart == Apart::in_place) report_.figures.try_emplace("vertices_held_back", 0);
  }

  void summarize(bool is_cancelled) {
    sum_up();
    is_cancelled = is_cancelled && report_.status == Status::running;
    if (has_ended() && (hooks_.apart != Apart::not_at_all || hooks_.counts_intersections)) {
      is_cancelled = !store_unless_interrupted();
      sum_up();
    }
    if (is_cancelled) {
      report_.status = Status::cancelled;
      report_.reason = cancellation;
    }
    if (report_.status == Status::running) return;
    gather_warnings(entries_, report_.warnings);
    if (hooks_.add_warnings != nullptr) hooks_.add_warnings(report_);
    if (hooks_.counts_intersections && !is_cancelled)
      note_intersections(keeper_->count_intersections(mesh_.positions.data()),
                         hooks_.apart != Apart::not_at_all, report_);
  }

  Backend backend_;
  EngineHooks hooks_;
  std::function<bool()> interrupt_;
  ListStarts list_;
  Seams seams_;
  LoadedMesh mesh_;
  HeldMarks held_;
  /// It is made when the first result is stored.
  std::optional<Keeper<Backend>> keeper_;
  bool is_stored_ = false;
  PartStarters start_;
  /// Those made from pieces. The first is the crowd's, if there is one.
  std::vector<std::unique_ptr<Surface>> surfaces_;
  std::unique_ptr<PartJob> crowd_;
  std::vector<Piece> members_;
  std::vector<std::unique_ptr<PartJob>> alone_;
  /// One for each component with area, starting with the crowd's members.
  std::vector<WeightedProgress> entries_;
  std::vector<Home> homes_;
  /// They stand in for the entries' own, once the stored result has been reshaped.
  std::vector<Progress> amended_;
  Report report_;
};

/// The library compiles this once for all jobs.
template <class Backend>
std::unique_ptr<Engine> start_engine(const Placement& placement, const MeshView& mesh, const Options& options,
                                     const EngineHooks& hooks,
                                     const typename PartsEngine<Backend>::Prepare& prepare) {
  return std::make_unique<PartsEngine<Backend>>(placement, mesh, options, hooks, prepare);
}

/// `Part::Shared` is built once, from (backend, loaded mesh, options), and each `Part` or `Crowd` from
/// (backend, surface, shared).
template <class Part, class Crowd = Part, class Backend, class JobOptions>
PartStarters starters_of(Backend& backend, LoadedMesh& mesh, const JobOptions& options) {
  const auto shared = std::make_shared<const typename Part::Shared>(backend, mesh, options);
  return {[&backend, shared](const Surface& surface) {
            return std::unique_ptr<PartJob>(new Part(backend, surface, *shared));
          },
          [&backend, shared](const Surface& surface) {
            return std::unique_ptr<PartJob>(new Crowd(backend, surface, *shared));
          }};
}

/// Runs a PartJob on each component.
template <class Backend, class Part, class Crowd = Part, class JobOptions>
std::unique_ptr<Engine> start_parts(const Placement& placement, const MeshView& mesh,
                                    const JobOptions& options, const EngineHooks& hooks = {}) {
  return start_engine<Backend>(placement, mesh, options, hooks, [&](Backend& backend, LoadedMesh& loaded) {
    return starters_of<Part, Crowd>(backend, loaded, options);
  });
}

}  // namespace flo::detail
