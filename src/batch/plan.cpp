#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <system_error>
#include <utility>
#include <vector>

#include "claim.hpp"
#include "file_job/run_file.hpp"
#include "flo/batch_plan.hpp"
#include "flo/io/detail/formats.hpp"
#include "flo/io/detail/freesurfer/names.hpp"
#include "gltf/gltf.hpp"
#include "message.hpp"
#include "origin.hpp"
#include "records.hpp"

namespace flo {
namespace detail::batch {
namespace {

namespace fs = std::filesystem;

fs::path output_name(const fs::path& input, const BatchOptions& options) {
  if (input.empty()) throw OptionError("one of the files has an empty name");
  fs::path whole = fs::absolute(input).lexically_normal();
  if (!whole.has_filename()) whole = whole.parent_path();
  fs::path name = whole.filename();
  if (options.relative_to) {
    name = whole.lexically_relative(fs::absolute(*options.relative_to).lexically_normal());
    if (name.empty() || *name.begin() == "..") {
      throw OptionError(text(input.string(), " is not inside ", options.relative_to->string(),
                             ", the folder given to --relative-to"));
    }
  }
  if (options.format.empty()) return name;
  if (files::is_gzip_name(name)) name.replace_extension();
  // The end of a name such as lh.white is no extension.
  const bool is_whole = files::is_freesurfer_name(name) && name.extension() != ".surf";
  return is_whole ? name += '.' + options.format : name.replace_extension(options.format);
}

std::vector<Bundle> bundles_for(const FileJob& job, const std::vector<fs::path>& inputs,
                                const BatchOptions& options) {
  if (const LayOut& lay_out = FileJobAccess::recipe(job).lay_out) return lay_out(inputs, options.folder);
  std::vector<Bundle> bundles;
  bundles.reserve(inputs.size());
  for (const fs::path& input : inputs)
    bundles.push_back({output_name(input, options), gltf::linked_files(input), {}});
  return bundles;
}

void refuse_shared_outputs(const std::vector<BatchTask>& tasks) {
  std::map<fs::path, const BatchTask*> by_output;
  for (const BatchTask& task : tasks) {
    const auto [entry, is_new] = by_output.emplace(resolved(task.output), &task);
    if (is_new) continue;
    const fs::path& other = entry->second->input;
    if (other == task.input) throw OptionError(other.string() + " is named twice");
    const bool are_neighbours = other.parent_path() == task.input.parent_path();
    throw OptionError(text(other.string(), " and ", task.input.string(), " would both be written to ",
                           task.output.string(), "; rename one",
                           are_neighbours ? "" : ", or keep their folders with --relative-to"));
  }
}

struct Planned {
  std::vector<BatchTask> tasks;
  /// Each task's further outputs.
  std::vector<std::vector<fs::path>> companions;
};

/// Adds why the task may not replace what is in the way of its outputs.
void add_objections(const FileJob& job, const BatchTask& task, std::vector<fs::path> outputs,
                    const Record& record, std::vector<std::string>& objections) {
  // A job that lays out the folder takes its input from a folder too, under one of several names.
  const bool is_own = record.is_from(resolved(task.input).lexically_relative(resolved(task.folder)),
                                     FileJobAccess::recipe(job).lay_out != nullptr);
  outputs.insert(outputs.begin(), task.name);
  for (const fs::path& file : outputs) {
    if (std::optional<std::string> objection = record.objection_to_replacing(file)) {
      objections.push_back(std::move(*objection));
    } else if (!is_own && record.vouches_for(file)) {
      objections.push_back(
          text((task.folder / file).string(), " was made from another input than ", task.input.string()));
    }
  }
}

Planned plan_tasks(const FileJob& job, const std::vector<fs::path>& inputs, const BatchOptions& options) {
  if (job.frames) throw OptionError("a batch writes no frames");
  if (!FileJobAccess::recipe(job).further_outputs.empty())
    throw OptionError("a batch writes one file for each mesh");
  if (options.folder.empty()) throw OptionError("the folder for the outputs has an empty name");
  if (!options.format.empty() && files::find_format(options.format) == nullptr)
    throw OptionError("there is no format '" + options.format + "'; flo writes " +
                      files::list_of_extensions());
  const fs::path resolved_folder = resolved(options.folder);
  const std::string origin = origin_of(job, resolved_folder);
  Planned planned;
  std::vector<BatchTask>& tasks = planned.tasks;
  std::vector<fs::path> read = side_files(job);
  std::vector<fs::path> written;
  for (const auto& [name, parts, companions] : bundles_for(job, inputs, options)) {
    const fs::path& input = inputs[tasks.size()];
    tasks.push_back({tasks.size(), input, options.folder / name, options.folder, name,
                     origin + version_of(input, resolved_folder), options.force});
    planned.companions.push_back(companions);
    for (const fs::path& part : parts) tasks.back().origin += version_of(part, resolved_folder);
    read.push_back(input);
    read.insert(read.end(), parts.begin(), parts.end());
    written.push_back(tasks.back().output);
    for (const fs::path& companion : companions) written.push_back(options.folder / companion);
  }
  refuse_shared_outputs(tasks);
  io::refuse_replacing(written, read);
  return planned;
}

}  // namespace
}  // namespace detail::batch

BatchPlan::BatchPlan(const FileJob& job, const std::vector<std::filesystem::path>& inputs,
                     const BatchOptions& options)
    : folder_(options.folder) {
  namespace own = detail::batch;
  own::Planned planned = own::plan_tasks(job, inputs, options);
  std::vector<std::string> objections;
  std::map<std::string, int> replaced_by_maker;
  for (BatchTask& task : planned.tasks) {
    const own::Record record(folder_, task.name);
    const std::vector<std::filesystem::path>& companions = planned.companions[task.file];
    const std::optional<std::string> stall =
        options.force ? std::nullopt : record.finished(task.origin, companions);
    files_.push_back({task.input, task.output});
    if (stall) {
      files_.back() = {task.input, task.output, FileState::skipped,
                       stall->empty() ? Exit::done : Exit::stopped_short, *stall};
    } else if (!options.force) {
      own::add_objections(job, task, companions, record, objections);
      if (record.vouches_for(task.name) && task.origin.rfind(record.recipe(), 0) != 0)
        ++replaced_by_maker[record.recipe().rfind(own::release_words(), 0) == 0
                                ? "by another job or with other options"
                                : "by another release of flo"];
    }
    (stall ? skipped_ : tasks_).push_back(std::move(task));
  }
  if (!objections.empty()) throw OptionError(own::refusal_of(objections));
  for (const auto& [maker, count] : replaced_by_maker)
    warnings_.push_back(detail::text(folder_.string(), ": replacing ",
                                     detail::files::counted(count, "output", "outputs"), " made ", maker));
}

std::shared_ptr<void> BatchPlan::claim_outputs() const {
  std::vector<BatchTask> all = tasks_;
  all.insert(all.end(), skipped_.begin(), skipped_.end());
  return std::make_shared<detail::batch::Claim>(folder_, all);
}

}  // namespace flo
