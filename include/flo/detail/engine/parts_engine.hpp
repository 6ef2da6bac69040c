#pragma once

// Runs a job on each component by itself, so that a bad one cannot harm the others.

#include <algorithm>
#include <cstddef>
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

/// A PartJob has:
/// - a type `Shared`, built from (backend, loaded mesh, options), for what all components use;
/// - a constructor from (backend, surface, shared); the surface has area, and all three outlive the job;
/// - `progress()`, `step()`, which is only called while it is running, and `store(positions)`;
/// - if it gives more than positions, `store_arrays(report)`, which fills its rows of each `job_array`;
/// - if it can keep faces apart, `note_stored(positions)`, which updates its progress once they were changed.
template <class Backend, class PartJob>
class PartsEngine final : public Engine {
 public:
  template <class JobOptions>
  PartsEngine(const Placement& placement, const MeshView& mesh, const JobOptions& options,
              EngineHooks hooks = {})
      : backend_(placement), hooks_(std::move(hooks)), threads_(available_threads(placement.threads)) {
    [[maybe_unused]] const auto scope = backend_.enter();
    const Stopwatch stopwatch;
    mesh_ = load(backend_, mesh, options.weld ? Seams::joined : Seams::open, placement.most_parts);
    if (hooks_.keeps_apart) input_ = on_host(backend_, mesh_);
    shared_.emplace(backend_, mesh_, options);
    for (const Surface& surface : mesh_.surfaces) {
      if (surface.has_area) parts_.emplace_back(backend_, surface, *shared_);
    }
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
      for (Running& part : parts_) {
        if (part.job.progress().status == Status::running) part.job.step();
      }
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
    for (Running& part : parts_) {
      part.job.store(mesh_.positions.data());
      if constexpr (stores_arrays<PartJob>) part.job.store_arrays(report_);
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

 private:
  struct Running {
    const Surface* surface;
    PartJob job;
    /// Its counts before the last step.
    StepsByMethod counted;

    Running(Backend& backend, const Surface& own, const typename PartJob::Shared& shared)
        : surface(&own), job(backend, own, shared) {}
  };

  void keep_apart() {
    std::vector<Vec3> result = downloaded(backend_, mesh_.positions);
    const Index held_back = Retreat(input_, result, threads_).apply(input_.positions, result);
    backend_.upload(mesh_.positions.data(), result.data(), result.size() * sizeof(Vec3));
    for (Running& part : parts_) part.job.note_stored(mesh_.positions.data());
    summarize_figures();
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
    count_step_by_method();
    summarize();
    if (is_cancelled && report_.status == Status::running) {
      report_.status = Status::cancelled;
      report_.reason = cancellation;
    }
    if (report_.status != Status::running) add_warnings();
  }

  /// Components step side by side. Their step counts once, under the last method that any of them took.
  void count_step_by_method() {
    for (const auto method : {&StepsByMethod::sphere_map, &StepsByMethod::descent, &StepsByMethod::spin}) {
      const auto took_it = [&](const Running& part) {
        return part.job.progress().steps_by_method.*method > part.counted.*method;
      };
      if (std::none_of(parts_.begin(), parts_.end(), took_it)) continue;
      ++(report_.steps_by_method.*method);
      break;
    }
    for (Running& part : parts_) part.counted = part.job.progress().steps_by_method;
  }

  void add_warnings() {
    SolveTally solves{};
    std::vector<std::string>& warnings = report_.warnings;
    for (const Running& part : parts_) {
      const Progress& progress = part.job.progress();
      solves = solves + progress.solves;
      const bool is_new = std::find(warnings.begin(), warnings.end(), progress.warning) == warnings.end();
      if (is_new && !progress.warning.empty()) warnings.push_back(progress.warning);
    }
    if (solves.unfinished > 0) {
      warnings.push_back(std::to_string(solves.unfinished) +
                         " of the linear solves stopped short, with a relative residual of up to " +
                         short_text(solves.residual) +
                         ", so the result may be less exact; slivers are the usual cause");
    }
    if (hooks_.add_warnings != nullptr) hooks_.add_warnings(report_);
    if (hooks_.checks_intersections && report_.status != Status::cancelled) check_intersections();
  }

  void check_intersections() {
    for (Running& part : parts_) part.job.store(mesh_.positions.data());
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
    summarize_figures();
    summarize_status();
  }

  void summarize_figures() {
    std::vector<WeightedProgress> all;
    for (const Running& part : parts_) all.push_back({&part.job.progress(), part.surface->frame.scale});
    add_up(all, report_);
  }

  void summarize_status() {
    report_.status = Status::converged;
    for (const Status status : {Status::steps_taken, Status::stalled, Status::running}) {
      if (count_with(status) > 0) report_.status = status;
    }
    if (report_.status != Status::stalled) return;
    const Running& first = *std::find_if(parts_.begin(), parts_.end(), [](const Running& part) {
      return part.job.progress().status == Status::stalled;
    });
    report_.reason = first.job.progress().reason;
    if (mesh_.surfaces.size() == 1) return;
    report_.reason = std::to_string(count_with(Status::stalled)) + " of " +
                     std::to_string(mesh_.surfaces.size()) + " components stalled; in the one with vertex " +
                     std::to_string(fetch(backend_, first.surface->source_vertices.data())) + ", " +
                     report_.reason;
  }

  [[nodiscard]] std::ptrdiff_t count_with(Status status) const {
    return std::count_if(parts_.begin(), parts_.end(),
                         [&](const Running& part) { return part.job.progress().status == status; });
  }

  Backend backend_;
  EngineHooks hooks_;
  int threads_;
  LoadedMesh mesh_;
  /// Only for keeping faces apart.
  HostMesh input_;
  std::optional<typename PartJob::Shared> shared_;
  std::deque<Running> parts_;
  Report report_;
};

}  // namespace flo::detail
