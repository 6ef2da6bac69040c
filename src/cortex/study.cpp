// A study as a batch: which files each hemisphere reads and writes.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "batch/records.hpp"
#include "flo/cortex.hpp"
#include "layout.hpp"
#include "message.hpp"
#include "table.hpp"

namespace flo {
namespace detail::cortex {
namespace {

std::vector<std::string> sides_of(const CortexOptions& options) {
  if (options.hemisphere.empty()) return {"lh", "rh"};
  if (options.hemisphere != "lh" && options.hemisphere != "rh")
    throw OptionError("the hemisphere must be lh or rh, not '" + options.hemisphere + "'");
  return {options.hemisphere};
}

Bundle bundle_for(const fs::path& white, const fs::path& template_folder) {
  const Hemisphere subject = Hemisphere::of(white);
  const Hemisphere output{subject.subject(), subject.side};
  const Template atlas({template_folder, subject.side});
  Bundle bundle{output.file("surf", "sphere.reg"), {}, {figures_of(output), picture_of(output)}};
  const std::optional<fs::path> thickness = subject.find("thickness");
  for (const auto& input : {atlas.sphere, atlas.depth, atlas.curvature, thickness}) {
    if (input) bundle.inputs.push_back(*input);
  }
  for (const char* name : {"inflated", "sulc", "curv", "sphere"})
    bundle.outputs.push_back(output.file("surf", name));
  if (thickness) bundle.outputs.push_back(output.file("surf", "thickness." + atlas.name));
  for (const auto& [name, path] : atlas.annotations) {
    bundle.inputs.push_back(path);
    bundle.outputs.push_back(output.file("label", name + ".annot"));
  }
  return bundle;
}

/// recon-all links fsaverage in among the subjects.
bool is_template(const fs::path& subject, const fs::path& template_folder) {
  std::error_code absent;
  const std::string name = whole_folder(subject).filename().string();
  return equivalent(subject, template_folder, absent) ||
         (files::starts_with(name, "fsaverage") &&
          (is_symlink(whole_folder(subject), absent) || name == whole_folder(template_folder).filename()));
}

/// Those of its files that flo wrote, or only its thickness on the template.
void set_aside(const fs::path& folder, const Hemisphere& output,
               const std::optional<std::string>& only = {}) {
  const fs::path name = output.file("surf", "sphere.reg");
  const batch::Record record(folder, name);
  std::vector<fs::path> found;
  for (const char* subfolder : {"surf", "label", "stats"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry :
         fs::directory_iterator(folder / output.folder / subfolder, absent)) {
      const std::string own = entry.path().filename().string();
      if (only ? own == output.side + '.' + *only : files::starts_with(own, output.side + '.'))
        found.push_back(output.folder / subfolder / own);
    }
  }
  for (const fs::path& file : found) record.set_aside(file);
}

}  // namespace
}  // namespace detail::cortex

detail::LayOut layout_of(const CortexOptions& options) {
  return [folder = options.template_folder](const std::filesystem::path& white) {
    return detail::cortex::bundle_for(white, folder);
  };
}

namespace fs = std::filesystem;

Study::Study(const CortexOptions& options, const std::vector<fs::path>& subjects, fs::path folder, bool force)
    : template_folder_(options.template_folder), folder_(std::move(folder)), force_(force) {
  using detail::cortex::Hemisphere;
  using detail::cortex::Template;
  const std::vector<std::string> sides = detail::cortex::sides_of(options);
  check_ranges(options);
  if (!Template({options.template_folder, sides.front()}).is_usable() &&
      !Template({options.template_folder, sides.back()}).is_usable())
    throw InputError(Template::complaint({options.template_folder, sides.front()}));
  std::set<fs::path> read{detail::batch::resolved(options.template_folder / "surf")};
  for (const fs::path& subject : subjects) {
    if (subject.empty()) throw OptionError("one of the subjects has an empty name");
    read.insert(detail::batch::resolved(subject / "surf"));
  }
  const auto is_template = [&](const fs::path& subject) {
    return detail::cortex::is_template(subject, template_folder_);
  };
  const bool has_others = !std::all_of(subjects.begin(), subjects.end(), is_template);
  for (const fs::path& subject : subjects) {
    const fs::path name = detail::cortex::whole_folder(subject).filename();
    if (read.count(detail::batch::resolved(folder_ / name / "surf")) > 0)
      throw OptionError("the results would overwrite the files in " + (folder_ / name).string() +
                        "; give --out another folder");
    if (has_others && is_template(subject)) {
      left_out_.push_back(name.string());
      warnings_.push_back(subject.string() + ": it is a template, and is left out of the study");
      continue;
    }
    const std::size_t before = white_surfaces_.size();
    for (const std::string& side : sides) {
      if (const std::optional<fs::path> white = Hemisphere{subject, side}.find("white"))
        white_surfaces_.push_back(*white);
    }
    if (white_surfaces_.size() > before) continue;
    white_surfaces_.push_back(Hemisphere{subject, sides.front()}.file("surf", "white"));
  }
  // A hemisphere that has results, but has lost its surface, must fail too.
  for (const fs::path& subject : subjects) {
    for (const std::string& side : sides) {
      const Hemisphere input{subject, side};
      const fs::path name = Hemisphere{input.subject(), side}.file("surf", "sphere.reg");
      const fs::path white = input.file("surf", "white");
      const bool is_lost = !input.find("white") && detail::batch::Record(folder_, name).vouches_for(name);
      if (is_lost && std::count(white_surfaces_.begin(), white_surfaces_.end(), white) == 0)
        white_surfaces_.push_back(white);
    }
  }
  if (force_ || !exists(folder_ / detail::cortex::StudyTable::name)) return;
  const auto lock = exists(folder_ / detail::batch::records_folder)
                        ? detail::batch::lock_record(folder_, detail::cortex::StudyTable::name)
                        : nullptr;
  detail::cortex::StudyTable(folder_).refuse_if_foreign();
}

void Study::finish(const std::vector<BatchFile>& files) const {
  using detail::cortex::Hemisphere;
  using detail::cortex::set_aside;
  if (files.empty()) return;
  const auto lock = detail::batch::lock_record(folder_, detail::cortex::StudyTable::name);
  detail::cortex::StudyTable table(folder_);
  for (const BatchFile& file : files) {
    table.note(file);
    const Hemisphere input = Hemisphere::of(file.input);
    if (file.state != FileState::cancelled && !input.find("thickness"))
      set_aside(folder_, {input.subject(), input.side},
                "thickness." + Hemisphere{template_folder_, input.side}.subject());
  }
  for (const Hemisphere& output : table.failed()) set_aside(folder_, output);
  for (const std::string& subject : left_out_) {
    for (const char* side : {"lh", "rh"}) {
      set_aside(folder_, {subject, side});
      table.remove({subject, side});
    }
  }
  table.write(force_);
}

BatchSummary run_cortex(const FileJob& job, const CortexOptions& options,
                        const std::vector<std::filesystem::path>& subjects, const BatchOptions& batch) {
  const Study study(options, subjects, batch.folder, batch.force);
  if (job.on_warning) std::for_each(study.warnings().begin(), study.warnings().end(), job.on_warning);
  BatchSummary summary = run_batch(job, study.white_surfaces(), batch);
  summary.warnings.insert(summary.warnings.begin(), study.warnings().begin(), study.warnings().end());
  study.finish(summary.files);
  return summary;
}

}  // namespace flo
