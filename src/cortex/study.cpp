// A study as a batch: which files each hemisphere reads and writes.

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <iterator>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "batch/records.hpp"
#include "file_job/number_files.hpp"
#include "file_job/vertex_files.hpp"
#include "flo/cortex.hpp"
#include "message.hpp"
#include "naming.hpp"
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

Bundle bundle_for(const Subject& subject, const Hemisphere& output, const Template& atlas,
                  const std::string& mask) {
  Bundle bundle{
      registered_sphere_of(output), {}, {figures_of(output), regions_of(output), picture_of(output)}};
  const std::optional<fs::path> thickness = subject.thickness();
  std::optional<fs::path> mask_file = mask.empty() ? std::nullopt : subject.find_mask(mask);
  if (mask_file) mask_file = file_of_property(*mask_file).value_or(*mask_file);
  for (const auto& input :
       {atlas.sphere, atlas.depth, atlas.curvature, atlas.surface, atlas.cortex, thickness, mask_file}) {
    if (input) bundle.inputs.push_back(*input);
  }
  const OutputNames names{output, subject.is_gifti()};
  const auto add = [&](const std::vector<fs::path>& paths) {
    std::remove_copy(paths.begin(), paths.end(), std::back_inserter(bundle.outputs), bundle.output);
  };
  for (const char* name : {"inflated", "sphere", "sphere.reg"}) add(names.surface(name));
  for (const char* name : {"sulc", "curv"}) add(names.values(name));
  if (thickness) add(names.thickness(atlas.name));
  for (const auto& [name, path] : atlas.annotations) {
    bundle.inputs.push_back(path);
    add(names.labels(name));
  }
  return bundle;
}

/// Throws OptionError unless the mask serves some hemisphere, and none that it cannot be meant for.
void check_masks(const std::vector<fs::path>& white_surfaces, const std::string& mask,
                 std::vector<std::string>& warnings) {
  std::map<fs::path, std::string> sides;
  std::vector<fs::path> unmasked;
  for (const fs::path& white : white_surfaces) {
    const Subject subject(white);
    const std::optional<fs::path> file = subject.find_mask(mask);
    if (!file) {
      unmasked.push_back(white);
    } else if (sides.emplace(*file, subject.side).first->second != subject.side) {
      throw OptionError(file->string() +
                        " would mask both hemispheres; start its name with lh. or rh., or give --hemi");
    }
  }
  if (sides.empty())
    throw OptionError("there is no mask '" + printable(mask) + "', as a file or among any subject's labels");
  if (!unmasked.empty()) {
    warnings.push_back(text(unmasked[0].string(),
                            unmasked.size() > 1 ? text(" and ", unmasked.size() - 1, " more have") : " has",
                            " no mask '", printable(mask), "', so all of their vertices count"));
  }
}

/// recon-all links fsaverage in among the subjects.
bool is_template(const fs::path& subject, const fs::path& template_folder) {
  std::error_code absent;
  const std::string name = whole_folder(subject).filename().string();
  return equivalent(subject, template_folder, absent) ||
         (files::starts_with(name, "fsaverage") &&
          (is_symlink(whole_folder(subject), absent) || name == whole_folder(template_folder).filename()));
}

/// Those of its files that flo wrote, and whose names start so after the side.
void set_aside(const fs::path& folder, const Hemisphere& output, const std::string& start = "") {
  const batch::Record record(folder, registered_sphere_of(output));
  std::vector<fs::path> found;
  for (const char* subfolder : {"surf", "label", "stats"}) {
    std::error_code absent;
    for (const fs::directory_entry& entry :
         fs::directory_iterator(folder / output.folder / subfolder, absent)) {
      const std::string own = entry.path().filename().string();
      if (files::starts_with(own, output.side + '.' + start))
        found.push_back(output.folder / subfolder / own);
    }
  }
  for (const fs::path& file : found) record.set_aside(file);
}

}  // namespace
}  // namespace detail::cortex

namespace fs = std::filesystem;

detail::LayOut layout_of(const CortexOptions& options) {
  return [options](const std::vector<fs::path>& white_surfaces, const fs::path& folder) {
    namespace own = detail::cortex;
    const own::Namer namer(white_surfaces, folder);
    const own::Template left({options.template_folder, "lh"});
    const own::Template right({options.template_folder, "rh"});
    std::vector<detail::Bundle> bundles;
    for (const fs::path& white : white_surfaces) {
      const own::Subject subject(white);
      bundles.push_back(own::bundle_for(subject, namer.output_for(subject),
                                        subject.side == "lh" ? left : right, options.mask));
    }
    return bundles;
  };
}

void Study::find_surfaces(const std::vector<fs::path>& subjects, const std::vector<std::string>& sides) {
  const auto is_template = [&](const fs::path& subject) {
    return detail::cortex::is_template(subject, template_folder_);
  };
  const bool has_others = !std::all_of(subjects.begin(), subjects.end(), is_template);
  for (const fs::path& subject : subjects) {
    if (subject.empty()) throw OptionError("one of the subjects has an empty name");
    // fMRIPrep puts its report on a subject beside the subject's folder.
    if (std::error_code absent; subject.extension() == ".html" && is_regular_file(subject, absent)) continue;
    if (has_others && is_template(subject)) {
      left_out_.push_back(detail::cortex::whole_folder(subject).filename().string());
      warnings_.push_back(subject.string() + ": it is a template, and is left out of the study");
      continue;
    }
    const std::size_t before = white_surfaces_.size();
    for (const std::string& side : sides) {
      for (const fs::path& white : detail::cortex::white_surfaces_in(subject, side))
        white_surfaces_.push_back(white);
    }
    if (white_surfaces_.size() == before)
      white_surfaces_.push_back(detail::cortex::Hemisphere{subject, sides.front()}.file("surf", "white"));
  }
  if (white_surfaces_.empty() && !subjects.empty()) throw OptionError("none of the subjects is a folder");
}

Study::Study(const CortexOptions& options, const std::vector<fs::path>& subjects, fs::path folder, bool force)
    : template_folder_(options.template_folder), folder_(std::move(folder)), force_(force) {
  using detail::cortex::Hemisphere;
  using detail::cortex::Subject;
  using detail::cortex::Template;
  const std::vector<std::string> sides = detail::cortex::sides_of(options);
  check_ranges(options);
  if (!Template({options.template_folder, sides.front()}).is_usable() &&
      !Template({options.template_folder, sides.back()}).is_usable())
    throw InputError(Template::complaint({options.template_folder, sides.front()}));
  find_surfaces(subjects, sides);
  if (!options.mask.empty()) detail::cortex::check_masks(white_surfaces_, options.mask, warnings_);
  std::set<fs::path> read{detail::batch::resolved(options.template_folder / "surf")};
  for (const fs::path& subject : subjects) read.insert(detail::batch::resolved(subject / "surf"));
  const detail::cortex::Namer namer(white_surfaces_, folder_);
  std::set<fs::path> planned;
  std::map<fs::path, fs::path> twins;
  for (const fs::path& white : white_surfaces_) {
    const Subject subject(white);
    const Hemisphere output = namer.output_for(subject);
    if (read.count(detail::batch::resolved(folder_ / output.folder / "surf")) > 0)
      throw OptionError("the results would overwrite the files in " + (folder_ / output.folder).string() +
                        "; give --out another folder");
    const fs::path of_twin =
        registered_sphere_of(Hemisphere{output.folder, subject.side == "lh" ? "rh" : "lh"});
    if (output.folder != subject.name && planned.count(of_twin) == 0)
      warnings_.push_back(subject.home.string() + ": another subject has its name, so here it is " +
                          output.folder.string());
    planned.insert(registered_sphere_of(output));
    if (sides.size() == 2) twins[of_twin] = subject.twin();
  }
  // A hemisphere that has results, but has lost its surface, must fail too.
  for (const auto& [name, white] : twins) {
    if (planned.count(name) == 0 && detail::batch::Record(folder_, name).vouches_for(name))
      white_surfaces_.push_back(white);
  }
  if (force_ || !exists(folder_)) return;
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
    const Hemisphere output = Hemisphere::of(file.output);
    if (file.state != FileState::cancelled && !detail::cortex::Subject(file.input).thickness())
      set_aside(folder_, {output.subject(), output.side}, "thickness.");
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
