#pragma once

// What the compiled library and a job say to each other, when the job runs from file to file.

#include <filesystem>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "flo/detail/engine/run.hpp"
#include "flo/detail/mesh/coordinates.hpp"

namespace flo::detail {

namespace files {
struct Source;
}

/// All that decides a job's result, apart from the mesh and its held vertices. A batch records it.
struct Recipe {
  using Setting = std::pair<const char*, double>;

  Recipe(std::string job, std::initializer_list<Setting> numbers);

  std::string name;
  std::string settings;
  /// Those that the job reads.
  std::vector<std::filesystem::path> files;
  /// Those that it writes beside its output, whatever the mesh. A batch cannot have any.
  std::vector<std::filesystem::path> further_outputs;

  /// For a job that lays out a batch's folder itself. Outputs are relative to that folder.
  struct Bundle {
    std::filesystem::path output;
    std::vector<std::filesystem::path> inputs;
    std::vector<std::filesystem::path> outputs;
  };
  std::function<Bundle(const std::filesystem::path& input)> bundle_for;
};

struct Solution {
  Coordinates positions;
  Report report;
  /// Called before the output is written. Each returns warnings.
  std::vector<std::function<std::vector<std::string>()>> further_writes = {};
};

template <class JobOptions, class = void>
inline constexpr bool holds_vertices = false;
template <class JobOptions>
inline constexpr bool holds_vertices<JobOptions, std::void_t<decltype(JobOptions::held)>> = true;

/// A mesh that has been read, and waits for its job.
struct FileTask {
  const std::filesystem::path& output;
  const files::Source& source;
  MeshView mesh;
  Options options;
  Held held;
  std::function<bool()> interrupt;
  bool may_use_host;
  std::function<void(const std::string&)> warn;
  /// Empty unless frames were asked for.
  std::function<void(int step, const Coordinates&)> save_frame;

  /// Runs a job with the task's common options and held vertices.
  template <class JobOptions>
  [[nodiscard]] Solution run(JobOptions own) const {
    static_cast<Options&>(own) = options;
    if constexpr (holds_vertices<JobOptions>) own.held = held;
    return drive([&](const UseEngine& use) { return with_engine(mesh, own, use, may_use_host); });
  }

 private:
  using UseEngine = std::function<Solution(std::unique_ptr<Engine>)>;
  Solution drive(const std::function<Solution(const UseEngine&)>& with_own_engine) const;
};

/// Each job's from_file.hpp specializes this for its options, with a static `recipe(options)`, and either
/// derives it from PlainSolve or gives it a `solve` of its own.
template <class JobOptions>
struct FromFile;

struct PlainSolve {
  template <class JobOptions>
  static Solution solve(const FileTask& task, const JobOptions& options) {
    return task.run(options);
  }
};

}  // namespace flo::detail
