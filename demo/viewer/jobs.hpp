#pragma once

#include <atomic>
#include <functional>

#include "document.hpp"
#include "flo/denoise.hpp"
#include "flo/fair.hpp"
#include "flo/flow.hpp"
#include "flo/minimize.hpp"
#include "flo/sphere.hpp"
#include "flo/spin.hpp"

namespace flo::viewer {

struct Settings {
  Job job = Job::flow;
  std::string device = "auto";
  double tau = 1;
  double radius = 1;
  double scale = 1;
  bool pins_boundary = false;
  std::optional<double> volume = {};
  double curvature = 0;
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

/// Of a Flow or a Minimization.
template <class Stepped>
Film film_of(Stepped stepped, const Request& request, const std::function<void(const Film&)>& show) {
  Film film{request.settings.job, {{request.state.start, stepped.report().energy_before, 1}}, {}};
  for (bool is_running = true; is_running;) {
    is_running = stepped.step();
    film.report = stepped.report();
    // A last step that was refused leaves no new shape.
    film.frames.resize(std::clamp<std::size_t>(film.report.steps, 1, film.frames.size()));
    film.frames.push_back({share(stepped.positions()), film.report.energy, film.report.distortion});
    if (is_running) show(film);
  }
  return film;
}

inline Film film_in_steps(const Request& request, const Options& options, const std::atomic<bool>& stop,
                          const std::function<void(const Film&)>& show) {
  const Positions& V = *request.state.start;
  const Triangles& F = request.model->mesh.triangles;
  const Settings& settings = request.settings;
  const auto interrupt = [&stop] { return stop.load(); };
  if (settings.job == Job::flow) {
    FlowOptions own{options, std::nullopt, settings.tau, held_by(request)};
    own.interrupt = interrupt;
    return film_of(Flow(V, F, own), request, show);
  }
  MinimizeOptions own{options, settings.volume, false, {settings.curvature}, held_by(request)};
  own.interrupt = interrupt;
  return film_of(Minimization(V, F, own), request, show);
}

inline Result spin_by_marks(const Request& request, const Options& options) {
  const Marks& marks = *request.state.marks;
  Eigen::VectorXd rho(marks.size());
  std::transform(marks.begin(), marks.end(), rho.data(), [](const Mark& mark) { return mark.rho; });
  return spin(*request.state.start, request.model->mesh.triangles, rho,
              {options, request.settings.scale, false, held_by(request)});
}

inline Result result_of(const Request& request, const Options& options) {
  const Positions& V = *request.state.start;
  const Triangles& F = request.model->mesh.triangles;
  const Held held = held_by(request);
  if (request.settings.job == Job::fair) return fair(V, F, {options, request.settings.radius, held});
  if (request.settings.job == Job::denoise) return denoise(V, F, {options, 1, held});
  if (request.settings.job == Job::spin) return spin_by_marks(request, options);
  Result result = sphere(V, F, {options});
  if (!held.pins.empty() || held.region)
    result.report.warnings.emplace_back("sphere ignores pins and the region");
  return result;
}

/// A job that goes in steps calls `show` with each new step. Setting `stop` ends the job with its best mesh
/// so far.
inline Film run_job(const Request& request, const std::atomic<bool>& stop,
                    const std::function<void(const Film&)>& show) {
  Options options;
  options.device = request.settings.device;
  options.progress = [&stop](const Report&) { return !stop; };
  if (request.settings.job == Job::flow || request.settings.job == Job::minimize)
    return film_in_steps(request, options, stop, show);
  Result result = result_of(request, options);
  const Report& report = result.report;
  return {request.settings.job,
          {{request.state.start, report.energy_before, 1},
           {share(std::move(result.positions)), report.energy, report.distortion}},
          report};
}

}  // namespace flo::viewer
