#pragma once

#include <filesystem>
#include <fstream>
#include <map>
#include <string>
#include <vector>

#include "flo/batch_plan.hpp"
#include "flo/io/detail/hidden_files.hpp"
#include "flo/types/errors.hpp"
#include "records.hpp"

namespace flo::detail::batch {

/// A file among the records that lists a running batch's outputs, and what each is made from. Batches may
/// share a folder, as the jobs of a cluster do, unless they disagree about an output. Each writes its list
/// before it reads the others, so of two that start together at least one sees the clash.
class Claim {
 public:
  Claim(const std::filesystem::path& folder, const std::vector<BatchTask>& tasks)
      : path_(folder / records_folder / files::hidden_name(prefix)) {
    std::error_code error;
    std::filesystem::create_directories(path_.parent_path(), error);
    if (error) fail(folder, error.message());
    file_ = files::create_held(path_);
    if (!file_) fail(folder, files::last_system_error());
    try {
      announce(folder, tasks);
      files::remove_abandoned(path_.parent_path(), prefix, [&](const std::filesystem::path& other) {
        if (other != path_) refuse_clash(other);
      });
    } catch (...) {
      withdraw();
      throw;
    }
  }
  Claim(const Claim&) = delete;
  Claim& operator=(const Claim&) = delete;
  ~Claim() { withdraw(); }

 private:
  static constexpr std::string_view prefix = ".running-";

  struct Output {
    std::string origin;
    std::filesystem::path path;
  };

  [[noreturn]] static void fail(const std::filesystem::path& folder, const std::string& cause) {
    throw InputError(folder.string() + ": cannot be used as a folder: " + cause);
  }

  void announce(const std::filesystem::path& folder, const std::vector<BatchTask>& tasks) {
    std::string lines;
    for (const BatchTask& task : tasks) {
      const std::string name = fingerprint(task.name.generic_string());
      const Output& output = outputs_[name] = {fingerprint(task.origin), task.output};
      lines += name + ' ' + output.origin + '\n';
    }
    const bool is_written = std::fwrite(lines.data(), 1, lines.size(), file_.get()) == lines.size();
    if (!is_written || std::fflush(file_.get()) != 0 || !files::flush_to_disk(file_.get()))
      fail(folder, files::last_system_error());
  }

  void refuse_clash(const std::filesystem::path& other) const {
    std::ifstream lines(other);
    for (std::string name, origin; lines >> name >> origin && !lines.eof();) {
      const auto own = outputs_.find(name);
      if (own == outputs_.end() || own->second.origin == origin) continue;
      throw InputError(own->second.path.string() +
                       ": another batch that is still running writes this file, from other " +
                       "options or another input; wait for it, or give --out another folder");
    }
  }

  void withdraw() noexcept {
    file_.reset();
    std::error_code absent;
    std::filesystem::remove(path_, absent);
  }

  std::filesystem::path path_;
  files::OpenFile file_;
  /// By the fingerprints of their names.
  std::map<std::string, Output> outputs_;
};

}  // namespace flo::detail::batch
