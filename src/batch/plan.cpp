#include <algorithm>
#include <filesystem>
#include <map>
#include <memory>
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

Bundle bundle_for(const FileJob& job, const fs::path& input, const BatchOptions& options) {
  const Recipe& recipe = FileJobAccess::recipe(job);
  if (recipe.bundle_for) return recipe.bundle_for(input);
  return {output_name(input, options), gltf::linked_files(input), {}};
}

bool has_further_outputs(const FileJob& job, const BatchTask& task, const BatchOptions& options) {
  if (!FileJobAccess::recipe(job).bundle_for) return true;
  const std::vector<fs::path> names = bundle_for(job, task.input, options).outputs;
  std::error_code absent;
  return std::all_of(names.begin(), names.end(),
                     [&](const fs::path& name) { return exists(options.folder / name, absent); });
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

void refuse_overwritten_inputs(const std::vector<fs::path>& inputs, const std::vector<fs::path>& outputs) {
  std::map<files::Identity, const fs::path*> by_identity;
  for (const fs::path& input : inputs) {
    if (const auto identity = files::identity_of(input)) by_identity.emplace(*identity, &input);
  }
  for (const fs::path& path : outputs) {
    const auto output = files::identity_of(path);
    if (!output || by_identity.count(*output) == 0) continue;
    throw OptionError(text("the output ", path.string(), " would overwrite the input ",
                           by_identity[*output]->string(), "; give --out another folder"));
  }
}

std::vector<BatchTask> plan_tasks(const FileJob& job, const std::vector<fs::path>& inputs,
                                  const BatchOptions& options) {
  if (job.frames) throw OptionError("a batch writes no frames");
  if (!FileJobAccess::recipe(job).further_outputs.empty())
    throw OptionError("a batch writes one file for each mesh");
  if (options.folder.empty()) throw OptionError("the folder for the outputs has an empty name");
  if (!options.format.empty() && files::find_format(options.format) == nullptr)
    throw OptionError("there is no format '" + options.format + "'; flo writes " +
                      files::list_of_extensions());
  const fs::path resolved_folder = resolved(options.folder);
  const std::string origin = origin_of(job, resolved_folder);
  std::vector<BatchTask> tasks;
  std::vector<fs::path> read = side_files(job);
  std::vector<fs::path> written;
  for (const fs::path& input : inputs) {
    const auto [name, parts, companions] = bundle_for(job, input, options);
    tasks.push_back({tasks.size(), input, options.folder / name, record_path(options.folder, name),
                     origin + version_of(input, resolved_folder)});
    for (const fs::path& part : parts) tasks.back().origin += version_of(part, resolved_folder);
    read.push_back(input);
    read.insert(read.end(), parts.begin(), parts.end());
    written.push_back(tasks.back().output);
    for (const fs::path& companion : companions) written.push_back(options.folder / companion);
  }
  refuse_shared_outputs(tasks);
  refuse_overwritten_inputs(read, written);
  return tasks;
}

}  // namespace
}  // namespace detail::batch

BatchPlan::BatchPlan(const FileJob& job, const std::vector<std::filesystem::path>& inputs,
                     const BatchOptions& options)
    : folder_(options.folder) {
  using detail::batch::Record;
  std::map<Record::Says, int> counts;
  for (BatchTask& task : detail::batch::plan_tasks(job, inputs, options)) {
    const Record record = options.force ? Record() : detail::batch::read_record(task);
    ++counts[record.says];
    const bool is_done =
        record.says == Record::Says::done && detail::batch::has_further_outputs(job, task, options);
    files_.push_back({task.input, task.output});
    if (is_done)
      files_.back() = {task.input, task.output, FileState::skipped,
                       record.stall.empty() ? Exit::done : Exit::stopped_short, record.stall};
    (is_done ? skipped_ : tasks_).push_back(std::move(task));
  }
  const auto warn = [&](Record::Says says, const char* maker) {
    if (counts[says] == 0) return;
    warnings_.push_back(detail::text(folder_.string(), ": replacing ",
                                     detail::files::counted(counts[says], "output", "outputs"), " made ",
                                     maker));
  };
  warn(Record::Says::other_options, "by another job or with other options");
  warn(Record::Says::earlier_release, "by another release of flo");
}

std::shared_ptr<void> BatchPlan::claim_outputs() const {
  std::vector<BatchTask> all = tasks_;
  all.insert(all.end(), skipped_.begin(), skipped_.end());
  return std::make_shared<detail::batch::Claim>(folder_, all);
}

}  // namespace flo
