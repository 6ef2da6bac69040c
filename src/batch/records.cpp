#include "records.hpp"

#include <algorithm>
#include <fstream>
#include <iomanip>

#include "file_job/run_file.hpp"
#include "flo/io/detail/atomic_file.hpp"
#include "flo/version.hpp"
#include "message.hpp"

namespace flo::detail::batch {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view format_line = "flo-batch 2\n";

std::string size_and_time(const fs::path& path) {
  std::error_code absent;
  const std::uintmax_t size = fs::file_size(path, absent);
  if (absent) return "absent";
  return text(size, ' ',
              static_cast<std::int64_t>(fs::last_write_time(path, absent).time_since_epoch().count()));
}

std::string output_line(const BatchTask& task) { return "output " + size_and_time(task.output) + '\n'; }

std::string fingerprint_of(std::vector<Index> vertices) {
  std::sort(vertices.begin(), vertices.end());
  vertices.erase(std::unique(vertices.begin(), vertices.end()), vertices.end());
  std::string list;
  for (const Index vertex : vertices) list += std::to_string(vertex) + ' ';
  return fingerprint(list);
}

/// By the vertices themselves, so that an index file and an array count as the same. A pipe can be read only
/// once, and a bad file fails each mesh when its turn comes, so those go by their names.
std::string held_words(const FileJob& job, const fs::path& resolved_folder) {
  const std::vector<fs::path> paths = side_files(job);
  const auto by_names = [&] {
    std::string names;
    for (const fs::path& path : paths) names += version_of(path, resolved_folder);
    return fingerprint(names);
  };
  const auto words = [](const Held& held) {
    return text(" pins ", fingerprint_of(held.pins), " boundary ", held.boundary, " region ",
                held.region ? fingerprint_of(*held.region) : "all");
  };
  std::error_code absent;
  const auto is_regular = [&](const fs::path& path) { return fs::is_regular_file(path, absent); };
  try {
    if (std::all_of(paths.begin(), paths.end(), is_regular))
      return words(read_held(job, max_vertices, [](const std::string&) {}));
  } catch (const InputError&) {
    return " unreadable " + by_names();
  }
  return words(job.held) + " files " + by_names() + (job.region_file ? " with a region" : "");
}

}  // namespace

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path), error);
  return error ? fs::absolute(path) : real;
}

std::string first_bytes(const fs::path& path, std::size_t count) {
  std::string bytes(count, '\0');
  std::ifstream file(path, std::ios::binary);
  bytes.resize(file.read(bytes.data(), static_cast<std::streamsize>(count)).gcount());
  return bytes;
}

// FNV-1a.
std::string fingerprint(std::string_view bytes) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return text(std::hex, std::setfill('0'), std::setw(16), hash);
}

fs::path record_path(const fs::path& folder, const fs::path& name) {
  // The name of the output may be as long as a name can be, and some file systems allow only 143 bytes.
  const std::string own = name.filename().string();
  return folder / records_folder / name.parent_path() /
         ((own.size() > 128 ? fingerprint(own) : own) + ".done");
}

std::string origin_of(const FileJob& job, const fs::path& resolved_folder) {
  const Recipe& recipe = FileJobAccess::recipe(job);
  std::string origin = text(format_line, "flo ", version, ' ', recipe.name, recipe.settings,
                            job.options.weld ? "" : " no_weld", held_words(job, resolved_folder), '\n');
  for (const fs::path& path : recipe.files) origin += version_of(path, resolved_folder);
  return origin;
}

// The path is relative, so that inputs and outputs may move together.
std::string version_of(const fs::path& input, const fs::path& resolved_folder) {
  return text("input ", resolved(input).lexically_relative(resolved_folder), ' ', size_and_time(input), '\n');
}

Record read_record(const BatchTask& task) {
  using Says = Record::Says;
  constexpr std::size_t room_for_more = 16'384;
  const std::string expected = task.origin + output_line(task);
  const std::string found = first_bytes(task.record, expected.size() + room_for_more);
  if (found.rfind(expected, 0) == 0) return {Says::done, found.substr(expected.size())};
  if (std::error_code absent; !fs::exists(task.output, absent)) return {};
  if (found.rfind(format_line, 0) != 0) {
    // In version 1, flo-distributed kept records of its own.
    const std::string of_dask = first_bytes(fs::path(task.record).replace_extension(".dask"), 4);
    const bool is_version_1 = found.rfind("flo ", 0) == 0 || of_dask == "flo ";
    return {is_version_1 ? Says::earlier_release : Says::nothing};
  }
  const auto start_is_same = [&](char stop) {
    const std::size_t length = expected.find(stop, format_line.size() + std::string_view("flo ").size()) + 1;
    return found.compare(0, length, expected, 0, length) == 0;
  };
  if (start_is_same('\n') || found.find(output_line(task)) == std::string::npos) return {};
  return {start_is_same(' ') ? Says::other_options : Says::earlier_release};
}

void write_record(const BatchTask& task, const std::string& stall) {
  fs::create_directories(task.record.parent_path());
  files::AtomicFile record(task.record);
  record.write(task.origin + output_line(task) + stall);
  record.commit();
}

}  // namespace flo::detail::batch
