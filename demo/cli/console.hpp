#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flo/types/report.hpp"

namespace flo::cli {

/// Standard error: warnings, and a progress bar if it is a terminal.
class Console {
 public:
  explicit Console(bool quiet);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  /// Shows those that it has not been given before.
  void warn(const std::vector<std::string>& warnings);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

  /// Says what is going on, until the next status or progress replaces it.
  void show_status(const std::string& status);
  void show_progress(const Report& report, std::optional<int> step_limit);
  void erase_status();

 private:
  bool quiet_;
  bool is_terminal_;
  bool has_status_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace flo::cli
