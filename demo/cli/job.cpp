#include "job.hpp"

#include <chrono>

#include "flo/detail/engine/status_name.hpp"
#include "flo/errors.hpp"
#include "held_files.hpp"
#include "interrupt.hpp"
#include "mesh_files.hpp"
#include "text.hpp"

namespace flo::cli {
namespace {

/// Adds the time for which it lives to a sum of seconds.
class Timed {
 public:
  explicit Timed(double& seconds) : seconds_(seconds) {}
  Timed(const Timed&) = delete;
  Timed& operator=(const Timed&) = delete;
  ~Timed() { seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count(); }

 private:
  double& seconds_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct FileSeconds {
  double read = 0;
  double write = 0;
};

Json to_json(const Report& report, const io::Mesh& mesh, const FileSeconds& seconds) {
  const Iterations& iterations = report.iterations;
  const StepsByMethod& by_method = report.steps_by_method;
  return {{"device", report.device},
          {"vertices", mesh.positions.rows()},
          {"faces", mesh.face_count()},
          {"triangles", mesh.triangles.rows()},
          {"steps", report.steps},
          {"steps_by_method",
           {{"spin", by_method.spin}, {"descent", by_method.descent}, {"sphere_map", by_method.sphere_map}}},
          {"converged", report.converged()},
          {"status", detail::status_name(report.status)},
          {"energy_before", report.energy_before},
          {"energy", report.energy},
          {"distortion", report.distortion},
          {"iterations",
           {{"rotations", iterations.rotations},
            {"positions", iterations.positions},
            {"settling", iterations.settling},
            {"handles", iterations.handles}}},
          {"seconds",
           {{"read", seconds.read},
            {"setup", report.seconds.setup},
            {"steps", report.seconds.steps},
            {"write", seconds.write}}}};
}

std::string summary(const Report& report, const FileSeconds& seconds) {
  const double total = seconds.read + report.seconds.setup + report.seconds.steps + seconds.write;
  return text(report.converged() ? "converged" : "stopped", " after ", report.steps,
              report.steps == 1 ? " step" : " steps", " on ", report.device, " in ", fixed(total, 2),
              " s: energy ", fixed(report.energy_before, 4), " -> ", fixed(report.energy, 4), ", distortion ",
              fixed(report.distortion, 4), '\n');
}

Outcome outcome_of(const Arguments& arguments, const Report& report, Json json, const std::string& summary) {
  Outcome outcome{std::move(json), arguments.quiet ? "" : summary};
  if (report.status == Status::stalled || report.status == Status::cancelled) {
    const std::string reason = report.status == Status::cancelled ? "interrupted" : report.reason;
    outcome.exit = Exit::stopped_short;
    outcome.complaint =
        text("stopped short: ", reason, "; the best mesh so far is in ", arguments.output.string());
    outcome.json["reason"] = reason;
  }
  return outcome;
}

Options watched_options(const Arguments& arguments, Console& console) {
  Options options = arguments.options;
  options.progress = [&](const Report& report) {
    console.warn(report.warnings);
    console.show_progress(report, arguments.steps);
    return !was_interrupted();
  };
  return options;
}

std::filesystem::path frame_path(const std::filesystem::path& folder, int step, const Arguments& arguments) {
  return folder /
         text("frame_", std::setfill('0'), std::setw(4), step, arguments.output.extension().string());
}

void save_frame(const std::filesystem::path& path, io::Mesh mesh, const Positions& positions) {
  mesh.positions = positions;
  std::filesystem::create_directories(path.parent_path());
  try {
    write_mesh(path, mesh);
  } catch (const InputError& error) {
    throw FileError(error.what());
  }
}

Result solve_naming_input(const Solve& solve, const Job& job, const Arguments& arguments) {
  try {
    return arguments.around_solve ? arguments.around_solve(job, solve) : solve(job);
  } catch (const FileError&) {
    throw;
  } catch (const InputError& error) {
    throw InputError(arguments.input.string() + ": " + error.what());
  }
}

}  // namespace

Outcome run_job(const Arguments& arguments, Console& console, const Solve& solve) {
  check_writable(arguments.output);
  defer_interrupts();
  FileSeconds seconds;
  io::Mesh mesh = [&] {
    const Timed timed(seconds.read);
    return read_mesh(arguments.input, console);
  }();
  Job job{mesh.positions, mesh.triangles, watched_options(arguments, console),
          read_held(arguments.held, static_cast<Index>(mesh.positions.rows()), console), nullptr};
  job.mesh = &mesh;
  job.as_stored = [&](const Positions& positions) {
    return stored_positions(arguments.output, mesh, positions);
  };
  if (arguments.frames) {
    job.save_frame = [&](int step, const Positions& positions) {
      const Timed timed(seconds.write);
      save_frame(frame_path(*arguments.frames, step, arguments), mesh, positions);
    };
  }

  console.show_status("setting up");
  Result result = solve_naming_input(solve, job, arguments);
  const Report& report = result.report;
  mesh.positions = std::move(result.positions);
  console.warn(report.warnings);
  console.show_status("writing");
  {
    const Timed timed(seconds.write);
    console.warn(write_mesh(arguments.output, mesh));
  }
  Json json = to_json(report, mesh, seconds);
  json["warnings"] = console.warnings();
  return outcome_of(arguments, report, std::move(json), summary(report, seconds));
}

}  // namespace flo::cli
