#pragma once

// Runs a job on each component by itself, so that a bad one cannot harm the others.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "flo/detail/core/interrupt.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "flo/detail/engine/engine.hpp"
#include "flo/detail/engine/progress.hpp"
#include "flo/detail/engine/short_text.hpp"
#include "flo/detail/engine/summary.hpp"
#include "flo/detail/intersections/keep_apart.hpp"
#include "flo/detail/surface/loading.hpp"

namespace flo::detail {

/// What a job may add to its engine.
struct EngineHooks {
  /// See FlowOptions::interrupt.
  std::function<bool()> interrupt;
  /// Adds the warnings that only the whole result can give, once the job has ended.
  void (*add_warnings)(Report&) = nullptr;
  /// See FairOptions::keep_apart.
  bool keeps_apart = false;
  /// Whether to count the self-intersections of the result, and warn of any.
  bool checks_intersections = false;
  /// Whether many small components may share their solves, for a job that has a `Crowd`.
  bool gathers_crowd = false;
};

/// The values of one of a job's arrays, in the caller's order. Rows that no component fills are 0.
inline double* job_array(Report& report, Element element, const std::string& name, int columns = 1) {
  for (NamedArray& array : report.arrays) {
    if (array.element == element && array.name == name) return array.values.data();
  }
  const std::size_t rows =
      element == Element::vertex ? report.vertices : (element == Element::face ? 1 : 3) * report.triangles;
  report.arrays.push_back({element, name, std::vector<double>(rows * columns), columns});
  return report.arrays.back().values.data();
}

template <class PartJob, class = void>
inline constexpr bool stores_arrays = false;
template <class PartJob>
inline constexpr bool stores_arrays<PartJob, std::void_t<decltype(&PartJob::store_arrays)>> = true;

template <class PartJob, class = void>
inline constexpr bool may_keep_apart = false;
template <class PartJob>
inline constexpr bool may_keep_apart<PartJob, std::void_t<decltype(&PartJob::note_stored)>> = true;

/// Stands in for the crowd of a job that has none.
struct NoCrowd {};
template <class PartJob, class = void>
struct CrowdOf {
  using Type = NoCrowd;
};
template <class PartJob>
struct CrowdOf<PartJob, std::void_t<typename PartJob::Crowd>> {
  using Type = typename PartJob::Crowd;
};

/// A PartJob has:
/// - a type `Shared`, built from (backend, loaded mesh, options), for what all components use;
/// - a constructor from (backend, surface, shared); the surface has area, and all three outlive the job;
/// - `progress()`, `step()`, which is only called while it is running, and `store(positions)`;
/// - if it gives more than positions, `store_arrays(report)`, which fills its rows of each `job_array`;
/// - if it can keep faces apart, `note_stored(positions)`, which updates its progress once they were changed;
/// - if it can work on a crowd, a type `Crowd` that is built and stepped likewise, with `admits(piece)`,
///   `progresses()`, and `has_given_up(part)`, after which that part starts again by itself.
template <class Backend, class PartJob>
class PartsEngine final : public Engine {
 public:
  template <class JobOptions>
  PartsEngine(const Placement& placement, const MeshView& mesh, const JobOptions& options,
              EngineHooks hooks = {})
      : backend_(placement),
        hooks_(std::move(hooks)),
        list_(options.list),
        threads_(available_threads(placement.threads)) {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    mesh_ =
        load(backend_, mesh,
             {options.weld ? Seams::joined : Seams::open, placement.most_parts, hooks_.gathers_crowd, list_});
    if (hooks_.keeps_apart) input_ = on_host(backend_, mesh_);
    shared_.emplace(backend_, mesh_, options);
    for (const Surface& surface : mesh_.surfaces) {
      if (surface.has_area)
        entries_.push_back(start_alone(surface, fetch(backend_, surface.source_vertices.data())));
    }
    if constexpr (has_crowd) start_pieces(placement.most_parts);
    // Leaves a gap for the reductions' scratch space, so that steps need no further chunk.
    const Array<std::byte> scratch(backend_, lesser<std::size_t>(48 * mesh_.positions.size(), 400'000));
    report_.device = backend_.name();
    report_.vertices = static_cast<Index>(mesh.positions.rows);
    report_.triangles = static_cast<Index>(mesh.triangles.rows);
    report_.warnings = mesh_.warnings;
    summarize();
    if (report_.status != Status::running) add_warnings();
    backend_.wait();
    report_.seconds.setup = stopwatch.seconds();
  }

  bool step() override {
    if (report_.status != Status::running) return false;
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    bool is_cancelled = false;
    try {
      const InterruptScope interruptible(hooks_.interrupt);
      for (PartJob& job : alone_) {
        if (job.progress().status == Status::running) job.step();
      }
      if constexpr (has_crowd) step_crowd();
    } catch (const Interrupted&) {
      is_cancelled = true;
    } catch (...) {
      // Some components may have moved.
      summarize_step(false);
      throw;
    }
    summarize_step(is_cancelled);
    report_.seconds.steps += stopwatch.seconds();
    return report_.status == Status::running;
  }

  void write_positions(const View<double>& positions) override {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    if constexpr (has_crowd) {
      if (crowd_) crowd_->store(mesh_.positions.data());
    }
    for (PartJob& job : alone_) {
      job.store(mesh_.positions.data());
      if constexpr (stores_arrays<PartJob>) job.store_arrays(report_);
    }
    if constexpr (may_keep_apart<PartJob>) {
      if (hooks_.keeps_apart) keep_apart();
    }
    follow_leaders(backend_, mesh_.leaders, mesh_.positions.data());
    if constexpr (stores_arrays<PartJob>) copy_rows_to_copies();
    export_rows(backend_, mesh_.positions, positions);
    report_.seconds.steps += stopwatch.seconds();
  }

  Report& report() override { return report_; }

  std::vector<Report> reports_by_mesh() override {
    std::vector<Report> reports = split_report(report_, entries_, list_.vertices);
    for (Report& report : reports) {
      if (hooks_.add_warnings != nullptr) hooks_.add_warnings(report);
    }
    for (const std::string& warning : mesh_.warnings)
      reports.front().warnings.push_back("taking the list as one mesh, " + warning);
    return reports;
  }

 private:
  using Crowd = typename CrowdOf<PartJob>::Type;
  static constexpr bool has_crowd = !std::is_same_v<Crowd, NoCrowd>;

  WeightedProgress start_alone(const Surface& surface, Index vertex) {
    return {&alone_.emplace_back(backend_, surface, *shared_).progress(), surface.frame.scale, vertex};
  }

  const Surface& surface_with(const std::vector<Piece>& pieces) {
    return surfaces_.emplace_back(surface_of(backend_, mesh_.pieces, pieces));
  }

  void start_pieces(std::size_t most_alone) {
    std::vector<Piece> others;
    for (const Piece& piece : mesh_.pieces.list) (Crowd::admits(piece) ? members_ : others).push_back(piece);
    if (most_alone > 0 && others.size() > most_alone) throw TooManyParts();
    if (!members_.empty()) crowd_.emplace(backend_, surface_with(members_), *shared_);
    for (std::size_t p = 0; p < members_.size(); ++p)
      entries_.push_back(
          {&crowd_->progresses()[p], surfaces_.front().frames[p].scale, members_[p].lowest_vertex});
    for (const Piece& piece : others) {
      if (surface_with({piece}).has_area)
        entries_.push_back(start_alone(surfaces_.back(), piece.lowest_vertex));
    }
  }

  void step_crowd() {
    if (!crowd_) return;
    const std::vector<Progress>& members = crowd_->progresses();
    const auto is_running = [](const Progress& progress) { return progress.status == Status::running; };
    if (std::any_of(members.begin(), members.end(), is_running)) crowd_->step();
    const std::size_t first = alone_.size();
    {
      // Each member must be handed over, or it would count as stalled.
      const InterruptScope uninterrupted(nullptr);
      for (std::size_t p = 0; p < members.size(); ++p) {
        if (entries_[p].progress == &members[p] && crowd_->has_given_up(static_cast<Index>(p)))
          entries_[p] = start_alone(surface_with({members_[p]}), members_[p].lowest_vertex);
      }
    }
    for (std::size_t k = first; k < alone_.size(); ++k) {
      while (is_running(alone_[k].progress()) && alone_[k].progress().steps <= report_.steps)
        alone_[k].step();
    }
  }

  void keep_apart() {
    std::vector<Vec3> result = downloaded(backend_, mesh_.positions);
    const Index held_back = Retreat(input_, result, threads_).apply(input_.positions, result);
    backend_.upload(mesh_.positions.data(), result.data(), result.size() * sizeof(Vec3));
    for (PartJob& job : alone_) job.note_stored(mesh_.positions.data());
    add_up(entries_, report_);
    report_.figures["vertices_held_back"] = held_back;
  }

  void copy_rows_to_copies() {
    if (mesh_.leaders.empty()) return;
    const std::vector<Index> leaders = downloaded(backend_, mesh_.leaders);
    for (NamedArray& array : report_.arrays) {
      for (std::size_t k = 0; array.element == Element::vertex && k < array.values.size(); ++k) {
        const std::size_t columns = array.columns;
        array.values[k] = array.values[leaders[k / columns] * columns + k % columns];
      }
    }
  }

  void summarize_step(bool is_cancelled) {
    count_step_by_method(entries_, report_);
    summarize();
    if (is_cancelled && report_.status == Status::running) {
      report_.status = Status::cancelled;
      report_.reason = cancellation;
    }
    if (report_.status != Status::running) add_warnings();
  }

  void add_warnings() {
    gather_warnings(entries_, report_.warnings);
    if (hooks_.add_warnings != nullptr) hooks_.add_warnings(report_);
    if (hooks_.checks_intersections && report_.status != Status::cancelled) check_intersections();
  }

  void check_intersections() {
    for (PartJob& job : alone_) job.store(mesh_.positions.data());
    const HostMesh result = on_host(backend_, mesh_);
    const std::vector<std::uint8_t> marks = intersecting_faces(
        result.faces, scaled_down(result.view().positions, magnitude(result.view())), threads_);
    const auto count = std::count(marks.begin(), marks.end(), 1);
    report_.figures["self_intersections"] = static_cast<double>(count);
    if (count > 0) {
      report_.warnings.push_back("the result intersects itself in " + std::to_string(count) +
                                 " triangles; nothing keeps a membrane from passing through itself");
    }
  }

  void summarize() {
    add_up(entries_, report_);
    sum_up_status(entries_, mesh_.surfaces.size() + mesh_.pieces.list.size(), report_);
  }

  Backend backend_;
  EngineHooks hooks_;
  ListStarts list_;
  int threads_;
  LoadedMesh mesh_;
  /// Only for keeping faces apart.
  HostMesh input_;
  std::optional<typename PartJob::Shared> shared_;
  /// Those made from pieces. The first is the crowd's, if there is one.
  std::deque<Surface> surfaces_;
  std::optional<Crowd> crowd_;
  std::vector<Piece> members_;
  std::deque<PartJob> alone_;
  /// One for each component with area, starting with the crowd's members.
  std::vector<WeightedProgress> entries_;
  Report report_;
};

}  // namespace flo::detail
