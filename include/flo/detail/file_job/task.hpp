#pragma once

// What the compiled library and a job say to each other, when the job runs from file to file.

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/engine/run.hpp"
#include "flo/detail/mesh/coordinates.hpp"
#include "flo/types/job_table.hpp"

namespace flo::detail {

namespace files {
struct Source;
}

/// All that one input of a batch reads and writes. Outputs are relative to the batch's folder.
struct Bundle {
  std::filesystem::path output;
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> outputs;
};
/// Has all the inputs and the batch's folder, since one's name may depend on the others'.
using LayOut = std::function<std::vector<Bundle>(const std::vector<std::filesystem::path>&,
                                                 const std::filesystem::path&)>;

/// All that decides a job's result, apart from the mesh and its held vertices. A batch records it.
struct Recipe {
  Recipe(const JobTable& table, LayOut layout);

  std::string name;
  std::string settings;
  bool holds_vertices;
  /// Those that the job reads.
  std::vector<std::filesystem::path> files;
  /// Those that it writes beside its output, whatever the mesh. A batch cannot have any.
  std::vector<std::filesystem::path> further_outputs;
  /// Empty unless the job lays out a batch's folder itself.
  LayOut lay_out;
};

struct Solution {
  Coordinates positions;
  Report report;
  /// Called before the output is written. Each returns warnings.
  std::vector<std::function<std::vector<std::string>()>> further_writes = {};
  /// Unless the faces are the input's.
  std::optional<NewMesh> new_mesh = {};
};

/// A mesh that has been read, and waits for its job.
struct FileTask {
  const std::filesystem::path& output;
  const files::Source& source;
  MeshView mesh;
  Options options;
  Held held;
  bool may_use_host;
  std::function<void(const std::string&)> warn;
  /// Empty unless frames were asked for.
  std::function<void(int step, const Coordinates&, const NewMesh*)> save_frame;
  /// Whether a result that the output cannot hold will be replaced, and so need not be mended.
  bool may_retry = false;

  /// Runs a job with the task's common options and held vertices.
  template <class JobOptions>
  [[nodiscard]] Solution run(JobOptions own) const {
    static_cast<Options&>(own) = options;
    if (Held* own_held = table_of(own).held) *own_held = held;
    return drive([&](const UseEngine& use) { return with_engine(mesh, own, use, may_use_host); });
  }

 private:
  using UseEngine = std::function<Solution(std::unique_ptr<Engine>)>;
  Solution drive(const std::function<Solution(const UseEngine&)>& with_own_engine) const;
};

/// A job's header may declare an overload that does more.
template <class JobOptions>
Solution solve_file(const FileTask& task, const JobOptions& options) {
  return task.run(options);
}

}  // namespace flo::detail

namespace flo {

/// A job that lays out a batch's folder itself overloads this.
inline detail::LayOut layout_of(const Options& /*options*/) { return nullptr; }

}  // namespace flo
