#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flo/batch.hpp"
#include "flo/named_job.hpp"
#include "flo/render.hpp"

namespace flo::cli {

struct Arguments;
class Console;
struct Outcome;

using Command = Outcome (*)(const Arguments&, Console&);

struct Resampling {
  std::filesystem::path from;
  std::filesystem::path to;
  bool average = true;
  std::optional<bool> labels;
  std::optional<std::filesystem::path> mask;
  bool sum = false;
};

/// The command line, parsed. Each command reads its own share.
struct Arguments {
  bool json = false;
  bool quiet = false;
  Options options;
  std::vector<std::filesystem::path> allowed_folders;

  std::filesystem::path input;
  std::filesystem::path output;
  /// The deformed mesh that `compare` sets against `input`.
  std::filesystem::path after;

  /// The job that was named, with its own options.
  std::shared_ptr<NamedJob> job;
  /// Index files, or the word "boundary".
  std::vector<std::string> pins;
  std::optional<std::filesystem::path> region;
  std::optional<std::filesystem::path> frames;

  std::vector<std::string> batch_inputs;
  BatchOptions batch;

  std::optional<std::filesystem::path> before;
  RenderOptions render;
  std::optional<std::filesystem::path> values;

  Resampling resampling;
};

}  // namespace flo::cli
