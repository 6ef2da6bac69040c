#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "flo/batch_plan.hpp"
#include "flo/cortex.hpp"
#include "flo/text.hpp"
#include "job.hpp"
#include "reports.hpp"

namespace flo::python {
namespace {

using Paths = std::vector<std::filesystem::path>;

/// A job for files, which another thread may stop.
class BatchJob {
 public:
  BatchJob(NamedJob& job, std::optional<Index> mask_size, const Paths& allowed_folders)
      : job_(job.on_files()) {
    job_.allowed_folders = allowed_folders;
    job_.mask_size = mask_size;
    job_.interrupt = [is_stopped = is_stopped_] { return is_stopped->load(); };
  }

  [[nodiscard]] const FileJob& get() const { return job_; }
  void stop() { *is_stopped_ = true; }

 private:
  std::shared_ptr<std::atomic<bool>> is_stopped_ = std::make_shared<std::atomic<bool>>(false);
  FileJob job_;
};

nb::dict file_fields(const BatchFile& file) {
  nb::dict fields;
  fields["input"] = file.input;
  fields["output"] = file.output;
  fields["state"] = name_of(file.state);
  fields["exit_code"] = static_cast<int>(file.exit);
  fields["reason"] = to_text(file.reason);
  if (!file.report) return fields;
  const Seconds& seconds = file.report->report.seconds;
  fields["warnings"] = to_texts(file.report->warnings);
  fields["seconds"] = file.report->read_seconds + seconds.setup + seconds.steps + file.report->write_seconds;
  fields["report"] = to_dict(file.report->report);
  return fields;
}

nb::list all_file_fields(const std::vector<BatchFile>& files) {
  nb::list all;
  for (const BatchFile& file : files) all.append(file_fields(file));
  return all;
}

/// Enough of a FileResult to judge it and to name it.
BatchFile file_from(nb::handle result) {
  BatchFile file{nb::cast<std::filesystem::path>(result.attr("input")),
                 nb::cast<std::filesystem::path>(result.attr("output")), FileState::done,
                 static_cast<Exit>(nb::cast<int>(result.attr("exit_code"))),
                 nb::cast<std::string>(result.attr("reason"))};
  const auto state = nb::cast<std::string>(result.attr("state"));
  while (file.state != FileState::cancelled && state != name_of(file.state))
    file.state = static_cast<FileState>(static_cast<int>(file.state) + 1);
  return file;
}

std::vector<BatchFile> files_from(const nb::iterable& results) {
  std::vector<BatchFile> files;
  for (const nb::handle result : results) files.push_back(file_from(result));
  return files;
}

/// The files, and the warnings.
nb::tuple run_locally(const BatchJob& job, const Paths& inputs, BatchOptions options, nb::handle on_file) {
  options.on_file = [on_file](const BatchFile& file, std::size_t /*planned*/) {
    const nb::gil_scoped_acquire acquired;
    on_file(file_fields(file));
  };
  const BatchSummary summary = without_gil([&] { return run_batch(job.get(), inputs, options); });
  return nb::make_tuple(all_file_fields(summary.files), to_texts(summary.warnings));
}

using TaskState = std::tuple<std::size_t, std::filesystem::path, std::filesystem::path, std::filesystem::path,
                             std::filesystem::path, nb::bytes, bool>;

void bind_task(nb::module_& module) {
  nb::class_<BatchTask>(module, "BatchTask")
      .def_ro("file", &BatchTask::file)
      .def_ro("input", &BatchTask::input)
      .def_ro("output", &BatchTask::output)
      .def("__getstate__",
           [](const BatchTask& task) {
             return TaskState(task.file, task.input, task.output, task.folder, task.name,
                              nb::bytes(task.origin.data(), task.origin.size()), task.force);
           })
      .def("__setstate__", [](BatchTask& task, const TaskState& state) {
        const auto& [file, input, output, folder, name, origin, force] = state;
        new (&task) BatchTask{file, input, output, folder, name, {origin.c_str(), origin.size()}, force};
      });
  module.def("run_task", [](const BatchJob& job, const BatchTask& task, bool may_use_host) {
    return file_fields(without_gil([&] { return run_task(job.get(), task, may_use_host); }));
  });
}

struct Claim {
  std::shared_ptr<void> held;
};

void bind_plan(nb::module_& module) {
  nb::class_<Claim>(module, "Claim").def("close", [](Claim& claim) { claim.held.reset(); });
  nb::class_<BatchPlan>(module, "BatchPlan")
      .def("__init__",
           [](BatchPlan* place, const BatchJob& job, const Paths& inputs, const BatchOptions& options) {
             without_gil([&] { new (place) BatchPlan(job.get(), inputs, options); });
           })
      .def("files", [](const BatchPlan& plan) { return all_file_fields(plan.files()); })
      .def("tasks", &BatchPlan::tasks)
      .def("warnings", [](const BatchPlan& plan) { return to_texts(plan.warnings()); })
      .def("claim_outputs", [](const BatchPlan& plan) { return Claim{plan.claim_outputs()}; });
  nb::class_<BatchSchedule>(module, "BatchSchedule")
      .def(nb::init<const std::vector<BatchTask>&>())
      .def("add_device",
           [](BatchSchedule& schedule, const std::string& name, int threads, int at_once) {
             return schedule.add_device({name, threads}, at_once);
           })
      .def("remove_device", &BatchSchedule::remove_device)
      .def("claim", &BatchSchedule::claim)
      .def("finish", &BatchSchedule::finish)
      .def("hand_back", &BatchSchedule::hand_back);
  module.def("split_devices", split_devices);
  module.def("batch_devices", [](const std::string& list, int threads) {
    nb::list all;
    for (const BatchDevice& device : without_gil([&] { return batch_devices(list, threads); }))
      all.append(nb::make_tuple(device.name, device.threads));
    return all;
  });
}

}  // namespace

void bind_batch(nb::module_& module) {
  using Path = std::filesystem::path;
  nb::class_<BatchJob>(module, "BatchJob")
      .def(nb::init<NamedJob&, std::optional<Index>, const Paths&>())
      .def("stop", &BatchJob::stop);
  nb::class_<BatchOptions>(module, "BatchOptions")
      .def(nb::init<Path, std::optional<Path>, std::string, bool, int>());
  module.def("run_batch", run_locally);
  bind_task(module);
  bind_plan(module);
  module.def("exit_of",
             [](const nb::iterable& results) { return static_cast<int>(exit_of(files_from(results))); });
  module.def("complaint_about",
             [](const nb::iterable& results) { return to_text(complaint_about(files_from(results))); });
  module.def("naming", [](nb::handle result, const std::string& warning) {
    return to_text(naming(file_from(result), warning));
  });
  nb::class_<Study>(module, "Study")
      .def("__init__", [](Study* place, const NamedJob& job, const Paths& subjects, const Path& out,
                          bool force) { new (place) Study(job.as<CortexOptions>(), subjects, out, force); })
      .def("white_surfaces", &Study::white_surfaces)
      .def("warnings", [](const Study& study) { return to_texts(study.warnings()); })
      .def("finish", [](const Study& study, const nb::iterable& results) {
        const std::vector<BatchFile> files = files_from(results);
        without_gil([&] { study.finish(files); });
      });
  module.def("parse_size", [](const std::string& word) { return parse_size(word); });
  module.def("read_indices", [](const Path& path) { return read_indices(path); });
}

}  // namespace flo::python
