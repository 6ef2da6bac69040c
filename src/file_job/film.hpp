#pragma once

#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flo/io/outputs.hpp"
#include "message.hpp"

namespace flo::detail {

/// A job's frames, which have the output's format. They can be watched as they come, so an older film waits
/// in a hidden folder meanwhile, and comes back unless the new one is kept.
class Film {
 public:
  Film(std::filesystem::path folder, const std::filesystem::path& output)
      : folder_(std::move(folder)), extension_(output.extension().string()) {}
  Film(const Film&) = delete;
  Film& operator=(const Film&) = delete;

  ~Film() {
    if (!has_begun_) return;
    std::error_code ignored;
    for (const std::filesystem::path& frame : written_) remove(frame, ignored);
    for (const std::filesystem::path& frame : frames_in(shelf()))
      rename(frame, folder_ / frame.filename(), ignored);
    remove(shelf(), ignored);
  }

  /// Nobody knows how many steps there will be, so no frame of any number may be an input.
  void refuse_replacing(const std::vector<std::filesystem::path>& inputs) const {
    io::refuse_replacing(frames_in(folder_), inputs);
  }

  /// The name for that step's frame. A job that starts over has step 0 again.
  std::filesystem::path next_frame(int step) {
    if (!has_begun_) shelve_older_film();
    for (; step == 0 && !written_.empty(); written_.pop_back()) remove(written_.back());
    return written_.emplace_back(folder_ / name_of(step));
  }

  void keep() {
    std::error_code ignored;
    if (std::exchange(has_begun_, false)) remove_all(shelf(), ignored);
  }

 private:
  static constexpr std::string_view prefix = "frame_";

  [[nodiscard]] std::filesystem::path shelf() const { return folder_ / ".flo-older-film"; }
  [[nodiscard]] std::string name_of(long long step) const {
    return text(prefix, std::setfill('0'), std::setw(4), step, extension_);
  }

  [[nodiscard]] std::vector<std::filesystem::path> frames_in(const std::filesystem::path& folder) const {
    std::vector<std::filesystem::path> frames;
    std::error_code absent;
    for (std::filesystem::directory_iterator entry(folder, absent), end; entry != end;
         entry.increment(absent)) {
      const std::string name = entry->path().filename().string();
      if (name.size() > prefix.size() &&
          name == name_of(std::strtoll(name.c_str() + prefix.size(), nullptr, 10)))
        frames.push_back(entry->path());
    }
    return frames;
  }

  void shelve_older_film() {
    create_directories(folder_);
    const std::vector<std::filesystem::path> older = frames_in(folder_);
    for (const std::filesystem::path& frame : older) const files::AtomicFile trial(frame);
    remove_all(shelf());
    has_begun_ = true;
    if (!older.empty()) create_directory(shelf());
    for (const std::filesystem::path& frame : older) rename(frame, shelf() / frame.filename());
  }

  std::filesystem::path folder_;
  std::string extension_;
  std::vector<std::filesystem::path> written_;
  bool has_begun_ = false;
};

}  // namespace flo::detail
