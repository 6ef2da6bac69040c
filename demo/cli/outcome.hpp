#pragma once

#include <nlohmann/json.hpp>
#include <string>

#include "flo/file_job.hpp"

namespace flo::cli {

using Json = nlohmann::ordered_json;

/// What a command has to say, for programs and for people.
struct Outcome {
  Json json;
  std::string text;
  Exit exit = Exit::done;
  /// Why the exit is not `done`.
  std::string complaint = {};
};

/// The outcome of the exception being handled.
inline Outcome failure() {
  const auto [exit, message] = current_failure();
  return {{{"error", message}, {"exit_code", static_cast<int>(exit)}}, "", exit, message};
}

}  // namespace flo::cli
