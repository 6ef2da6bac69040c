#pragma once

// Any job by its name, with the options of its table: what a front end needs. Needs the compiled library.

#include <any>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "flo/file_job.hpp"
#include "flo/types/job_table.hpp"

namespace flo {

/// An option as a command line shows it.
struct Flag {
  enum class Takes { nothing, word, pairs };

  /// For `NamedJob::parse`.
  std::string name;
  /// Such as "--area-floor". A switch is turned off by its `negation`.
  std::string spelling;
  std::string negation;
  Takes takes = Takes::word;
  std::string placeholder;
  /// With the default.
  std::string help;
  bool is_required = false;
};

/// Nothing stands for an option that is not set. Targets are a vertex and its x, y and z in turn.
using OptionValue =
    std::variant<std::monostate, bool, double, std::string, std::vector<double>, std::vector<std::string>>;

class NamedJob {
 public:
  static std::vector<std::string> names();

  /// With the default options. Everything here throws OptionError.
  explicit NamedJob(std::string_view name);

  /// It points into this object.
  [[nodiscard]] JobTable table();
  [[nodiscard]] std::vector<Flag> flags();
  /// Those that every job takes.
  [[nodiscard]] Options& options();
  /// The type is the job's for files, such as FlowOptions or MinimizeFileOptions.
  template <class JobOptions>
  [[nodiscard]] const JobOptions& as() const {
    return std::any_cast<const JobOptions&>(own_);
  }

  void set(std::string_view name, const OptionValue& value);
  /// From the words of a command line. A switch takes "true" or "false".
  void parse(std::string_view name, const std::vector<std::string>& words);
  /// Lets the job run from another working folder than the one that its paths start at.
  void resolve_paths(const std::filesystem::path& start);

  [[nodiscard]] FileJob on_files();
  /// As `run_job`, for a job that needs nothing but the mesh. If there is an `on_step`, it is called after
  /// each step, once `result` holds the best mesh so far.
  Report run(const MeshView& mesh, const View<double>& result,
             const std::function<void(const Report&)>& on_step = nullptr);

 private:
  struct Kind;
  static const std::vector<Kind>& kinds();
  /// `spelt` gives an option's name as the messages should show it.
  void assign(std::string_view name, const OptionValue& value, std::string (*spelt)(std::string_view));

  const Kind* kind_ = nullptr;
  std::any own_;
  /// The options that have been given.
  std::vector<std::string> given_;
};

}  // namespace flo
