#pragma once

#include <cstdlib>
#include <filesystem>
#include <iomanip>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flo/types/errors.hpp"
#include "message.hpp"

namespace flo::detail {

/// The names of a job's frames, which have the output's format.
class Frames {
 public:
  Frames(std::filesystem::path folder, const std::filesystem::path& output)
      : folder_(std::move(folder)), extension_(output.extension().string()) {}

  [[nodiscard]] std::filesystem::path path_of(long long step) const {
    return folder_ / text(prefix, std::setfill('0'), std::setw(4), step, extension_);
  }

  /// Nobody knows how many steps there will be, so no frame of any number may be an input.
  void refuse_overwriting(const std::vector<std::filesystem::path>& inputs) const {
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder_, absent)) {
      const std::string name = entry.path().filename().string();
      if (name.size() <= prefix.size() ||
          name != path_of(std::atoll(name.c_str() + prefix.size())).filename())
        continue;
      for (const std::filesystem::path& input : inputs) {
        if (!std::filesystem::equivalent(entry.path(), input, absent)) continue;
        throw OptionError(text("the frame ", entry.path().string(), " would overwrite the input ",
                               input.string(), "; give --frames another folder"));
      }
    }
  }

 private:
  static constexpr std::string_view prefix = "frame_";

  std::filesystem::path folder_;
  std::string extension_;
};

}  // namespace flo::detail
