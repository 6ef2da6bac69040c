#pragma once

// What all of a batch's outputs depend on, however a front end spelt it.

#include <algorithm>
#include <filesystem>
#include <string>
#include <vector>

#include "file_job/run_file.hpp"
#include "flo/version.hpp"
#include "message.hpp"
#include "records.hpp"

namespace flo::detail::batch {

inline std::string fingerprint_of(std::vector<Index> vertices) {
  std::sort(vertices.begin(), vertices.end());
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  std::string list;
  for (const Index vertex : vertices) list += std::to_string(vertex) + ' ';
  return fingerprint(list);
}

/// By the vertices themselves, so that an index file and an array count as the same. A pipe can be read only
/// once, and a bad file fails each mesh when its turn comes, so those go by their names.
inline std::string held_words(const FileJob& job, const std::filesystem::path& resolved_folder) {
  const std::vector<std::filesystem::path> paths = side_files(job);
  const auto by_names = [&] {
    std::string names;
    for (const std::filesystem::path& path : paths) names += version_of(path, resolved_folder);
    return fingerprint(names);
  };
  const auto words = [](const Held& held) {
    return text(" pins ", fingerprint_of(held.pins), " boundary ", held.boundary, " region ",
                held.region ? fingerprint_of(*held.region) : "all");
  };
  std::error_code absent;
  const auto is_regular = [&](const std::filesystem::path& path) { return is_regular_file(path, absent); };
  try {
    if (std::all_of(paths.begin(), paths.end(), is_regular))
      return words(read_held(job, max_vertices, [](const std::string&) {}));
  } catch (const InputError&) {
    return " unreadable " + by_names();
  }
  return words(job.held) + " files " + by_names() + (job.region_file ? " with a region" : "");
}

inline std::string release_words() { return text("flo ", version, ' '); }

inline std::string origin_of(const FileJob& job, const std::filesystem::path& resolved_folder) {
  const Recipe& recipe = FileJobAccess::recipe(job);
  std::string origin = text(release_words(), recipe.name, recipe.settings, job.options.weld ? "" : " no_weld",
                            held_words(job, resolved_folder));
  for (const std::filesystem::path& folder : job.allowed_folders)
    origin += " allowing " + fingerprint(resolved(folder).lexically_relative(resolved_folder).string());
  origin += '\n';
  for (const std::filesystem::path& path : recipe.files) origin += version_of(path, resolved_folder);
  return origin;
}

}  // namespace flo::detail::batch
