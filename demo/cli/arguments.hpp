#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "flo/fair_options.hpp"
#include "flo/options.hpp"
#include "render_options.hpp"

namespace flo {
struct Result;
}

namespace flo::cli {

struct Arguments;
class Console;
struct Job;
struct Outcome;

using Command = Outcome (*)(const Arguments&, Console&);
using Solve = std::function<Result(const Job&)>;

/// The files that say which vertices stay. One of `pins` may be the word "boundary" instead.
struct HeldFiles {
  std::vector<std::string> pins;
  std::optional<std::filesystem::path> region;
};

/// Where `spin` finds its change of curvature.
struct RhoFile {
  std::filesystem::path path;
  /// Of a PLY file.
  std::optional<std::string> property;
  /// "vertex", "face", or empty if the file is to tell.
  std::string per;
};

struct BatchArguments {
  std::string job;
  Command command = nullptr;
  /// The job and those options that change its result.
  std::string recipe;
  std::vector<std::string> inputs;
  std::optional<std::filesystem::path> relative_to;
  /// The outputs' extension, or empty for that of each input.
  std::string format;
  /// For each device; 0 leaves the number to flo.
  int workers = 0;
  bool force = false;
};

/// The command line, parsed. Each command reads its own share.
struct Arguments {
  bool json = false;
  bool quiet = false;
  Options options;

  std::filesystem::path input;
  std::filesystem::path output;
  /// The deformed mesh that `compare` sets against `input`.
  std::filesystem::path after;

  std::optional<int> steps;
  double tau = FlowOptions().tau;
  double price = FlowOptions().price;
  std::optional<std::filesystem::path> frames;
  HeldFiles held;
  double radius = FairOptions().radius;
  RenderOptions render;
  RhoFile rho;
  double scale = 1;

  BatchArguments batch;
  /// If set, `run_job` hands it the solver to call. That is how a batch makes a job wait for its device.
  std::function<Result(const Job&, const Solve&)> around_solve;
};

}  // namespace flo::cli
