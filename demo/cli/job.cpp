#include "job.hpp"

#include <cmath>

#include "commands.hpp"
#include "interrupt.hpp"
#include "text.hpp"

namespace flo::cli {
namespace {

std::string reason_of(const Report& report) {
  return report.status == Status::cancelled ? "interrupted" : report.reason;
}

std::optional<int> step_limit(NamedJob& job) {
  for (const Option& option : job.table().options) {
    if (option.name == std::string("steps")) return *std::get<std::optional<int>*>(option.field);
  }
  return std::nullopt;
}

bool is_count(double figure) { return figure == std::floor(figure) && std::abs(figure) < 1e15; }

std::string figures_text(const Report& report) {
  std::string figures;
  for (const auto& [name, value] : report.figures) figures += text(", ", with_spaces(name), ' ', value);
  return figures;
}

std::string summary(const FileReport& outcome) {
  const Report& report = outcome.report;
  const double total =
      outcome.read_seconds + report.seconds.setup + report.seconds.steps + outcome.write_seconds;
  return text(report.converged() ? "converged" : "stopped", " after ", report.steps,
              report.steps == 1 ? " step" : " steps", " on ", report.device, " in ", fixed(total, 2),
              " s: energy ", fixed(report.energy_before, 4), " -> ", fixed(report.energy, 4), ", distortion ",
              fixed(report.distortion, 4), figures_text(report), '\n');
}

}  // namespace

FileJob job_of(const Arguments& arguments, Console& console) {
  FileJob job = arguments.job->on_files();
  job.options = arguments.options;
  for (const std::string& pin : arguments.pins) {
    if (pin == "boundary") {
      job.held.boundary = true;
    } else {
      job.pin_files.emplace_back(pin);
    }
  }
  job.region_file = arguments.region;
  job.allowed_folders = arguments.allowed_folders;
  job.frames = arguments.frames;
  job.on_warning = [&console](const std::string& warning) { console.warn({warning}); };
  job.interrupt = was_interrupted;
  defer_interrupts();
  return job;
}

Json to_json(const FileReport& outcome) {
  const Report& report = outcome.report;
  const Iterations& iterations = report.iterations;
  const StepsByMethod& by_method = report.steps_by_method;
  Json json{
      {"device", report.device},
      {"vertices", report.vertices},
      {"faces", outcome.faces},
      {"triangles", report.triangles},
      {"steps", report.steps},
      {"steps_by_method",
       {{"spin", by_method.spin}, {"descent", by_method.descent}, {"sphere_map", by_method.sphere_map}}},
      {"converged", report.converged()},
      {"status", name_of(report.status)},
      {"energy_before", report.energy_before},
      {"energy", report.energy},
      {"distortion", report.distortion},
      {"iterations",
       {{"rotations", iterations.rotations},
        {"positions", iterations.positions},
        {"settling", iterations.settling},
        {"handles", iterations.handles}}},
      {"seconds",
       {{"read", outcome.read_seconds},
        {"setup", report.seconds.setup},
        {"steps", report.seconds.steps},
        {"write", outcome.write_seconds}}},
      {"warnings", outcome.warnings}};
  for (const auto& [name, count] : report.named_iterations) json["iterations"][name] = count;
  for (const auto& [name, value] : report.figures)
    json[name] = is_count(value) ? Json(static_cast<std::int64_t>(value)) : Json(value);
  if (outcome.exit() != Exit::done) json["reason"] = reason_of(report);
  return json;
}

Outcome run_job_command(const Arguments& arguments, Console& console) {
  FileJob job = job_of(arguments, console);
  job.on_stage = [&](const std::string& stage) { console.show_status(stage); };
  job.options.progress = [&console, limit = step_limit(*arguments.job)](const Report& report) {
    console.show_progress(report, limit);
    return true;
  };
  const FileReport outcome = run_file(job, arguments.input, arguments.output);
  return {to_json(outcome), arguments.quiet ? "" : summary(outcome), outcome.exit(),
          text("stopped short: ", reason_of(outcome.report), "; the best mesh so far is in ",
               arguments.output.string())};
}

}  // namespace flo::cli
