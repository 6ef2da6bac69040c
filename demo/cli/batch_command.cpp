#include <omp.h>

#include <mutex>

#include "batch/machine.hpp"
#include "batch/summary.hpp"
#include "batch/workers.hpp"
#include "commands.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "interrupt.hpp"
#include "job.hpp"
#include "text.hpp"

namespace flo::cli {
namespace batch {
namespace {

/// Runs the job's own command on each file that is not done yet.
class Batch {
 public:
  Batch(const Arguments& arguments, Console& console, Run& run)
      : arguments_(arguments), for_one_file_(arguments), console_(console), run_(run) {
    for_one_file_.batch = {};
    for (std::size_t index = 0; index < run.files.size(); ++index) {
      const auto stall = arguments.batch.force ? std::nullopt : recorded_as_done(run.files[index]);
      if (stall) {
        run.fates[index] = {State::skipped, stall->empty() ? Exit::done : Exit::stopped_short, *stall};
      } else {
        file_of_task_.push_back(index);
      }
    }
  }

  void finish() {
    if (file_of_task_.empty()) return;
    console_.show_status("starting");
    devices_ = choose_devices(arguments_, console_);
    prepare_folder(arguments_.output);
    std::vector<double> sizes;
    for (const std::size_t index : file_of_task_)
      sizes.push_back(estimate_triangles(run_.files[index].input));
    const auto on_retired = [&](std::size_t device, const std::string& reason) {
      const std::lock_guard lock(console_mutex_);
      console_.warn({devices_[device].name + " is retired: " + reason});
    };
    note(Workers::run(devices_, sizes, {[&](const Turn& turn) { work(turn); }, was_interrupted, on_retired}));
  }

 private:
  /// With one worker, a mesh runs as it would alone.
  [[nodiscard]] int threads_for(int units) const {
    return arguments_.batch.workers == 1 ? all_threads_ : units;
  }

  Result solve_in_turn(const Turn& turn, Job job, const Solve& solve) const {
    Result result;
    turn.solve(static_cast<double>(job.triangles.rows()), [&](int units) {
      job.options.threads = threads_for(units);
      result = solve(job);
    });
    if (result.report.status == Status::cancelled) throw Withdrawn();
    return result;
  }

  Fate convert(const File& file, const Turn& turn) const {
    Arguments arguments = for_one_file_;
    arguments.input = file.input;
    arguments.output = file.output;
    arguments.options.device = devices_[turn.device].name;
    arguments.around_solve = [&](const Job& job, const Solve& solve) {
      return solve_in_turn(turn, job, solve);
    };
    // The readers and writers take their number of threads from OpenMP.
    omp_set_num_threads(threads_for(turn.units));
    std::filesystem::create_directories(file.output.parent_path());
    Console silent(true);
    Outcome outcome = arguments_.batch.command(arguments, silent);
    const bool is_done = outcome.exit == Exit::done;
    const std::string stall = is_done ? "" : outcome.json.value("reason", outcome.complaint);
    record_as_done(file, stall);
    return {is_done ? State::done : State::stalled, outcome.exit, stall, std::move(outcome.json)};
  }

  void work(const Turn& turn) {
    const File& file = run_.files[file_of_task_[turn.task]];
    Fate& fate = run_.fates[file_of_task_[turn.task]];
    try {
      fate = convert(file, turn);
    } catch (const DeviceError&) {
      throw;
    } catch (const std::exception&) {
      const Outcome outcome = failure();
      fate = {State::failed, outcome.exit, outcome.complaint};
    }
    show(file, fate);
  }

  void show(const File& file, const Fate& fate) {
    const std::lock_guard lock(console_mutex_);
    for (const std::string warning : fate.report.value("warnings", Json::array())) {
      const auto names = [&](const auto& path) { return warning.rfind(path.string() + ": ", 0) == 0; };
      const bool is_named = names(file.input) || names(file.output);
      console_.warn({on_one_line(is_named ? warning : file.input.string() + ": " + warning)});
    }
    ++ended_;
    failed_ += fate.state == State::failed ? 1 : 0;
    console_.show_status(text(ended_, " of ", file_of_task_.size(), " meshes",
                              failed_ > 0 ? text(", ", failed_, " failed") : ""));
  }

  void note(const Log& log) {
    std::string last_failure;
    for (std::size_t device = 0; device < devices_.size(); ++device) {
      const auto& [seconds, failure] = log.devices[device];
      run_.devices.push_back({devices_[device].name, seconds, failure});
      if (failure)
        last_failure = "no device is left for it: " + devices_[device].name + " failed: " + *failure;
    }
    if (was_interrupted()) return;
    for (std::size_t task = 0; task < file_of_task_.size(); ++task) {
      Fate& fate = run_.fates[file_of_task_[task]];
      const std::string& error = log.device_errors[task];
      if (fate.state != State::cancelled) continue;
      fate = {State::failed, Exit::device_failure, error.empty() ? last_failure : error};
    }
  }

  const Arguments& arguments_;
  /// Without the list of all files, as it is copied for each.
  Arguments for_one_file_;
  Console& console_;
  Run& run_;
  int all_threads_ = detail::available_threads(arguments_.options.threads);
  std::vector<std::size_t> file_of_task_;
  std::vector<Device> devices_;
  std::mutex console_mutex_;
  std::size_t ended_ = 0;
  std::size_t failed_ = 0;
};

}  // namespace
}  // namespace batch

Outcome run_batch(const Arguments& arguments, Console& console) {
  if (arguments.batch.command == nullptr) throw OptionError("no job was given; see 'flo batch --help'");
  const detail::Stopwatch stopwatch;
  batch::split_device_names(arguments.options.device);
  batch::Run run;
  run.files = batch::plan_files(arguments);
  run.fates.resize(run.files.size());
  defer_interrupts();
  batch::Batch(arguments, console, run).finish();
  run.seconds = stopwatch.seconds();
  run.warnings = console.warnings();
  return batch::summarize(run, arguments);
}

}  // namespace flo::cli
