#pragma once

#include <atomic>
#include <functional>

#include "document.hpp"
#include "flo/named_job.hpp"
#include "flo/spin.hpp"

namespace flo::viewer {

struct Settings {
  std::string job = "flow";
  /// Those of the job's table.
  std::vector<std::pair<std::string, OptionValue>> options = {};
  std::string device = "auto";
  bool pins_boundary = false;

  [[nodiscard]] bool is_spin() const { return job == "spin"; }
};

struct Request {
  Shared<Model> model;
  State state;
  Settings settings;
};

inline Held held_by(const Request& request) {
  const Marks& marks = *request.state.marks;
  Held held;
  held.boundary = request.settings.pins_boundary;
  std::vector<Index> region;
  for (Index vertex = 0; vertex < static_cast<Index>(marks.size()); ++vertex) {
    if (marks[vertex].is_pin) held.pins.push_back(vertex);
    if (marks[vertex].is_in_region) region.push_back(vertex);
  }
  if (!region.empty()) held.region = std::move(region);
  return held;
}

inline Report spin_by_marks(const NamedJob& job, const Marks& marks, const MeshView& mesh,
                            const View<double>& result) {
  Eigen::VectorXd rho(marks.size());
  std::transform(marks.begin(), marks.end(), rho.data(), [](const Mark& mark) { return mark.rho; });
  return spin(mesh, rho, job.as<SpinFileOptions>(), result);
}

/// A job that has frames calls `show` with each new step. Setting `stop` ends the job with its best mesh so
/// far.
inline Film run_job(const Request& request, const std::atomic<bool>& stop,
                    const std::function<void(const Film&)>& show) {
  const Settings& settings = request.settings;
  NamedJob job(settings.job);
  for (const auto& [name, value] : settings.options) job.set(name, value);
  job.options().device = settings.device;
  job.options().interrupt = [&stop] { return stop.load(); };
  const JobTable table = job.table();
  const Held held = held_by(request);
  if (table.held != nullptr) *table.held = held;

  const Positions& V = *request.state.start;
  const Triangles& F = request.model->mesh.triangles;
  const MeshView mesh{{V.data(), V.rows()}, {F.data(), F.rows()}};
  Positions shape(V.rows(), 3);
  const View<double> result{shape.data(), shape.rows()};
  Film film{settings.is_spin(), {{request.state.start, 0, 1}}, {}};
  const auto add_frame = [&](const Report& report) {
    film.report = report;
    film.frames.front().energy = report.energy_before;
    // A last step that was refused leaves no new shape.
    film.frames.resize(std::clamp<std::size_t>(report.steps, 1, film.frames.size()));
    film.frames.push_back({share(Positions(shape)), report.energy, report.distortion});
    if (report.status == Status::running) show(film);
  };
  if (table.has_frames) {
    job.run(mesh, result, add_frame);
  } else {
    add_frame(settings.is_spin() ? spin_by_marks(job, *request.state.marks, mesh, result)
                                 : job.run(mesh, result));
  }
  if (table.held == nullptr && (!held.pins.empty() || held.region))
    film.report.warnings.push_back(settings.job + " ignores pins and the region");
  return film;
}

}  // namespace flo::viewer
