#pragma once

// Runs a job on each component by itself, so that a bad one cannot harm the others.

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/core/interrupt.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "flo/detail/engine/engine.hpp"
#include "flo/detail/engine/part_job.hpp"
#include "flo/detail/engine/summary.hpp"
#include "flo/detail/surface/loading.hpp"
#include "flo/host/threads.hpp"

namespace flo::detail {

template <class Backend>
class PartsEngine final : public Engine {
 public:
  using Prepare = std::function<PartStarters(Backend&, const LoadedMesh&)>;

  PartsEngine(const Placement& placement, const MeshView& mesh, const Options& options,
              const EngineHooks& hooks, const Prepare& prepare)
      : backend_(placement),
        hooks_(hooks),
        interrupt_(hooks.is_interruptible ? options.interrupt : nullptr),
        list_(options.list),
        threads_(available_threads(placement.threads)) {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    mesh_ = load(backend_, mesh,
                 {options.weld ? Seams::joined : Seams::open, placement.most_parts,
                  hooks_.joins_crowd != nullptr, list_});
    if (hooks_.amend != nullptr) input_ = on_host(backend_, mesh_);
    start_ = prepare(backend_, mesh_);
    for (const Surface& surface : mesh_.surfaces) {
      if (surface.has_area)
        entries_.push_back(start_alone(surface, fetch(backend_, surface.source_vertices.data())));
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
    try {
      const InterruptScope interruptible(interrupt_);
      for (const auto& job : alone_) {
        if (is_running(*job)) job->step();
      }
      if (crowd_) step_crowd();
    } catch (const Interrupted&) {
      is_cancelled = true;
    } catch (...) {
      // Some components may have moved.
      summarize(false);
      throw;
    }
    summarize(is_cancelled);
    report_.seconds.steps += stopwatch.seconds();
    return report_.status == Status::running;
  }

  void write_positions(const View<double>& positions) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    if (crowd_) crowd_->store(mesh_.positions.data());
    for (const auto& job : alone_) {
      job->store(mesh_.positions.data());
      job->store_arrays(report_);
    }
    if (hooks_.amend != nullptr) amend();
    follow_leaders(backend_, mesh_.leaders, mesh_.positions.data());
    copy_rows_to_copies();
    export_rows(backend_, mesh_.positions, positions);
    report_.seconds.steps += stopwatch.seconds();
  }

  Report& report() override { return report_; }

  std::vector<Report> reports_by_mesh() override {
    std::vector<Report> reports = split_report(report_, entries_, list_.vertices, hooks_.summarize);
    for (Report& report : reports) {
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

  WeightedProgress start_alone(const Surface& surface, Index vertex) {
    alone_.push_back(start_.alone(surface));
    return {&alone_.back()->progress(0), surface.frame.scale, vertex};
  }

  const Surface& surface_with(const std::vector<Piece>& pieces) {
    return *surfaces_.emplace_back(std::make_unique<Surface>(surface_of(backend_, mesh_.pieces, pieces)));
  }

  void start_pieces(std::size_t most_alone) {
    std::vector<Piece> others;
    for (const Piece& piece : mesh_.pieces.list)
      (hooks_.joins_crowd(piece) ? members_ : others).push_back(piece);
    if (most_alone > 0 && others.size() > most_alone) throw TooManyParts();
    if (!members_.empty()) crowd_ = start_.crowd(surface_with(members_));
    for (Index p = 0; p < member_count(); ++p)
      entries_.push_back(
          {&crowd_->progress(p), surfaces_.front()->frames[p].scale, members_[p].lowest_vertex});
    for (const Piece& piece : others) {
      const Surface& surface = surface_with({piece});
      if (surface.has_area) entries_.push_back(start_alone(surface, piece.lowest_vertex));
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
          entries_[p] = start_alone(surface_with({members_[p]}), members_[p].lowest_vertex);
      }
    }
    for (std::size_t k = first; k < alone_.size(); ++k) {
      while (is_running(*alone_[k]) && alone_[k]->progress(0).steps <= report_.steps) alone_[k]->step();
    }
  }

  void amend() {
    std::vector<Vec3> result = downloaded(backend_, mesh_.positions);
    const auto [name, figure] = hooks_.amend(input_, result, threads_);
    backend_.upload(mesh_.positions.data(), result.data(), result.size() * sizeof(Vec3));
    for (const auto& job : alone_) job->note_stored(mesh_.positions.data());
    add_up(entries_, report_);
    report_.figures[name] = figure;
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

  void summarize(bool is_cancelled) {
    add_up(entries_, report_);
    sum_up_status(entries_, mesh_.surfaces.size() + mesh_.pieces.list.size(), report_);
    if (hooks_.summarize != nullptr) hooks_.summarize(entries_, report_);
    if (is_cancelled && report_.status == Status::running) {
      report_.status = Status::cancelled;
      report_.reason = cancellation;
    }
    if (report_.status == Status::running) return;
    gather_warnings(entries_, report_.warnings);
    if (hooks_.add_warnings != nullptr) hooks_.add_warnings(report_);
    if (hooks_.examine == nullptr || report_.status == Status::cancelled) return;
    for (const auto& job : alone_) job->store(mesh_.positions.data());
    hooks_.examine(on_host(backend_, mesh_), threads_, report_);
  }

  Backend backend_;
  EngineHooks hooks_;
  std::function<bool()> interrupt_;
  ListStarts list_;
  int threads_;
  LoadedMesh mesh_;
  /// Only for a job that amends its result.
  HostMesh input_;
  PartStarters start_;
  /// Those made from pieces. The first is the crowd's, if there is one.
  std::vector<std::unique_ptr<Surface>> surfaces_;
  std::unique_ptr<PartJob> crowd_;
  std::vector<Piece> members_;
  std::vector<std::unique_ptr<PartJob>> alone_;
  /// One for each component with area, starting with the crowd's members.
  std::vector<WeightedProgress> entries_;
  Report report_;
};

/// The library compiles this once for all jobs.
template <class Backend>
std::unique_ptr<Engine> start_engine(const Placement& placement, const MeshView& mesh, const Options& options,
                                     const EngineHooks& hooks,
                                     const typename PartsEngine<Backend>::Prepare& prepare) {
  return std::make_unique<PartsEngine<Backend>>(placement, mesh, options, hooks, prepare);
}

/// Runs a PartJob on each component. `Part::Shared` is built once, from (backend, loaded mesh, options), and
/// each `Part` or `Crowd` from (backend, surface, shared).
template <class Backend, class Part, class Crowd = Part, class JobOptions>
std::unique_ptr<Engine> start_parts(const Placement& placement, const MeshView& mesh,
                                    const JobOptions& options, const EngineHooks& hooks = {}) {
  return start_engine<Backend>(
      placement, mesh, options, hooks, [&](Backend& backend, const LoadedMesh& loaded) {
        const auto shared = std::make_shared<const typename Part::Shared>(backend, loaded, options);
        return PartStarters{[&backend, shared](const Surface& surface) {
                              return std::unique_ptr<PartJob>(new Part(backend, surface, *shared));
                            },
                            [&backend, shared](const Surface& surface) {
                              return std::unique_ptr<PartJob>(new Crowd(backend, surface, *shared));
                            }};
      });
}

}  // namespace flo::detail
