#pragma once

// What a command with several files needs, so that it loses none.

#include <filesystem>
#include <map>
#include <utility>
#include <vector>

#include "flo/io/detail/atomic_file.hpp"

namespace flo::io {

/// Throws OptionError if an output is one of the inputs, under whatever name.
inline void refuse_replacing(const std::vector<std::filesystem::path>& outputs,
                             const std::vector<std::filesystem::path>& inputs) {
  std::map<detail::files::Identity, const std::filesystem::path*> by_identity;
  for (const std::filesystem::path& input : inputs) {
    if (const auto identity = detail::files::identity_of(input)) by_identity.emplace(*identity, &input);
  }
  for (const std::filesystem::path& path : outputs) {
    const auto output = detail::files::identity_of(path);
    if (!output || by_identity.count(*output) == 0) continue;
    throw OptionError("the output " + path.string() + " would overwrite the input " +
                      by_identity[*output]->string() + "; give it another name or folder");
  }
}

/// While it lives, the files that flo writes on this thread wait beside their places. `commit` puts them all
/// there, and otherwise none replaces anything.
class AllOrNone {
 public:
  AllOrNone() : outer_(std::exchange(detail::files::AtomicFile::waiting(), &files_)) {}
  AllOrNone(const AllOrNone&) = delete;
  AllOrNone& operator=(const AllOrNone&) = delete;
  ~AllOrNone() { detail::files::AtomicFile::waiting() = outer_; }

  /// The name of each file that waits, and where it is for now.
  [[nodiscard]] std::map<std::filesystem::path, std::filesystem::path> waiting() const {
    std::map<std::filesystem::path, std::filesystem::path> places;
    for (const detail::files::AtomicFile& file : files_) places.emplace(file.name(), file.temporary());
    return places;
  }

  /// The file that was written last takes its place first. Throws InputError.
  void commit() {
    namespace fs = std::filesystem;
    // Each place that has been taken, and a second name for what was there.
    std::vector<std::pair<fs::path, fs::path>> undo;
    std::error_code ignored;
    const auto forget = [&] {
      for (const auto& entry : undo) fs::remove(entry.second, ignored);
    };
    try {
      for (; !files_.empty(); files_.pop_back()) {
        const fs::path& place = files_.back().target();
        const bool was_there = fs::exists(place, ignored);
        const fs::path old =
            was_there ? place.parent_path() / detail::files::hidden_name(detail::files::temporary_prefix)
                      : fs::path();
        if (was_there && files_.size() > 1) fs::create_hard_link(place, old, ignored);
        undo.emplace_back(fs::path(), old);
        files_.back().take_place();
        undo.back().first = place;
      }
    } catch (const InputError&) {
      for (const auto& [place, old] : undo)
        old.empty() ? void(fs::remove(place, ignored)) : fs::rename(old, place, ignored);
      forget();
      throw;
    }
    forget();
  }

 private:
  std::vector<detail::files::AtomicFile> files_;
  std::vector<detail::files::AtomicFile>* outer_;
};

}  // namespace flo::io
