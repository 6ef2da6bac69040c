#include <algorithm>
#include <mutex>

#include "file_job/run_file.hpp"
#include "flo/batch_plan.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "gpus.hpp"
#include "machine.hpp"
#include "records.hpp"
#include "workers.hpp"

namespace flo {
namespace detail::batch {
namespace {

/// A cancelled mesh is neither written nor recorded.
struct Cancelled {};

BatchFile failed(const BatchTask& task) {
  const Failure failure = current_failure();
  return {task.input, task.output, FileState::failed, failure.exit, failure.message};
}

BatchFile write_and_record(FileJob job, const BatchTask& task, const Solve& solve) {
  job.on_warning = job.on_stage = nullptr;
  std::filesystem::create_directories(task.output.parent_path());
  try {
    const auto solve_whole = [&](FileTask& own) {
      Solution solution = solve(own);
      if (solution.report.status == Status::cancelled) throw Cancelled();
      return solution;
    };
    files::OpenFile lock;
    std::string stall;
    FileReport outcome =
        run_file(job, task.input, task.output, solve_whole,
                 [&](const FileReport& written, const io::AllOrNone& outputs) {
                   if (written.exit() != Exit::done) stall = written.report.reason;
                   lock = lock_record(task.folder, task.name);
                   Record(task.folder, task.name).renew(task.origin, outputs, stall, task.force);
                 });
    const Exit exit = outcome.exit();
    return {task.input, task.output, exit == Exit::done ? FileState::done : FileState::stalled,
            exit,       stall,       std::move(outcome)};
  } catch (const Cancelled&) {
    return {task.input, task.output};
  }
}

/// Runs a plan on this machine's devices.
class LocalBatch {
 public:
  LocalBatch(const FileJob& job, const BatchOptions& options, const BatchPlan& plan)
      : job_(job), options_(options), plan_(plan), has_ended_(plan.tasks().size()) {
    summary_.files = plan.files();
  }

  BatchSummary run() && {
    if (plan_.tasks().empty()) return std::move(summary_);
    std::vector<std::string> warnings = plan_.warnings();
    devices_ = choose_devices(job_.options.device, job_.options.threads, options_.workers, warnings);
    const std::shared_ptr<void> claim = plan_.claim_outputs();
    for (const std::string& warning : warnings) warn(warning);
    // Here, or the first mesh would make its GPU look slow. One that fails is retired at that mesh.
    for (const Device& device : devices_) {
      if (device.name != "host") start_gpu(parse_device(device.name).index);
    }
    const auto on_retired = [&](std::size_t device, const std::string& reason) {
      const std::lock_guard lock(callers_mutex_);
      warn(devices_[device].name + " is retired: " + reason);
    };
    note(Workers::run(devices_, estimate_triangles(plan_.tasks()),
                      {[&](const Turn& turn) { work(turn); }, [&] { return is_interrupted(); }, on_retired}));
    return std::move(summary_);
  }

 private:
  [[nodiscard]] bool is_interrupted() const { return job_.interrupt && job_.interrupt(); }

  /// With one worker, a mesh runs as it would alone.
  [[nodiscard]] int threads_for(int units) const { return options_.workers == 1 ? all_threads_ : units; }

  void warn(const std::string& warning) {
    summary_.warnings.push_back(warning);
    if (job_.on_warning) job_.on_warning(warning);
  }

  BatchFile convert(const BatchTask& task, const Turn& turn) const {
    FileJob job = job_;
    job.options.device = devices_[turn.device].name;
    job.options.threads = threads_for(turn.units);
    return write_and_record(std::move(job), task, [&](FileTask& own) {
      Solution solution;
      turn.solve(static_cast<double>(own.mesh.triangles.rows), [&](int units) {
        own.options.threads = threads_for(units);
        solution = FileJobAccess::solve(job_, own);
      });
      return solution;
    });
  }

  void work(const Turn& turn) {
    const BatchTask& task = plan_.tasks()[turn.task];
    BatchFile file;
    try {
      file = convert(task, turn);
    } catch (const DeviceError&) {
      throw;
    } catch (const std::exception&) {
      file = failed(task);
    }
    end(turn.task, std::move(file));
  }

  void end(std::size_t task, BatchFile outcome) {
    const std::lock_guard lock(callers_mutex_);
    has_ended_[task] = true;
    const BatchFile& file = summary_.files[plan_.tasks()[task].file] = std::move(outcome);
    if (file.state == FileState::cancelled) return;
    if (file.report) {
      for (const std::string& warning : file.report->warnings) warn(naming(file, warning));
    }
    if (options_.on_file) options_.on_file(file, plan_.tasks().size());
  }

  void note(const Log& log) {
    std::string last_failure;
    for (std::size_t device = 0; device < devices_.size(); ++device) {
      const auto& [seconds, failure] = log.devices[device];
      summary_.devices.push_back({devices_[device].name, seconds, failure});
      if (failure)
        last_failure = "no device is left for it: " + devices_[device].name + " failed: " + *failure;
    }
    if (is_interrupted()) return;
    for (std::size_t index = 0; index < has_ended_.size(); ++index) {
      const BatchTask& task = plan_.tasks()[index];
      const std::string& error = log.device_errors[index];
      if (has_ended_[index]) continue;
      end(index, {task.input, task.output, FileState::failed, Exit::device_failure,
                  error.empty() ? last_failure : error});
    }
  }

  const FileJob& job_;
  const BatchOptions& options_;
  const BatchPlan& plan_;
  int all_threads_ = available_threads(job_.options.threads);
  std::vector<Device> devices_;
  /// Guards what follows, and the caller's functions.
  std::mutex callers_mutex_;
  std::vector<bool> has_ended_;
  BatchSummary summary_;
};

}  // namespace
}  // namespace detail::batch

BatchFile run_task(const FileJob& job, const BatchTask& task, bool may_use_host) {
  try {
    return detail::batch::write_and_record(job, task, [&](detail::FileTask& own) {
      own.may_use_host = may_use_host;
      return detail::FileJobAccess::solve(job, own);
    });
  } catch (const std::exception&) {
    return detail::batch::failed(task);
  }
}

BatchSummary run_batch(const FileJob& job, const std::vector<std::filesystem::path>& inputs,
                       const BatchOptions& options) {
  const detail::Stopwatch stopwatch;
  split_devices(job.options.device);
  const BatchPlan plan(job, inputs, options);
  BatchSummary summary = detail::batch::LocalBatch(job, options, plan).run();
  summary.seconds = stopwatch.seconds();
  return summary;
}

}  // namespace flo
