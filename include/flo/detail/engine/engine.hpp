#pragma once

// The boundary between callers and a back end's compiled code. Nothing that crosses it is an Eigen type,
// since their alignment changes with the caller's flags.

#include <functional>
#include <memory>
#include <vector>

#include "flo/detail/core/placement.hpp"
#include "flo/detail/engine/new_mesh.hpp"
#include "flo/types/options.hpp"
#include "flo/types/report.hpp"
#include "flo/types/view.hpp"

namespace flo::detail {

/// The reason that a cancelled job reports.
inline constexpr const char* cancellation = "it was cancelled";

inline constexpr const char* crossing_in_floats =
    "single precision would make triangles cross; write OBJ or OFF to keep the result";

/// Rounds positions as a file would.
using Rounding = std::function<void(std::vector<Vec3>&)>;

/// A job under way on some back end.
class Engine {
 public:
  virtual ~Engine() = default;
  /// Takes one step, unless the job has ended. Returns whether it is still running.
  virtual bool step() = 0;
  /// The best mesh so far, in the caller's order and frame.
  virtual void write_positions(const View<double>& positions) = 0;
  /// Amends that mesh if rounding it would make a crossing. Returns whether it has.
  virtual bool allow_for(const Rounding& /*round*/) { return false; }

  /// Null unless that mesh has other faces than the input. The report then has its counts.
  virtual const NewMesh* new_mesh() { return nullptr; }

  virtual Report& report() = 0;
  /// For each mesh of a list, without its counts.
  virtual std::vector<Report> reports_by_mesh() { return {report()}; }
};

/// Each job's header specializes this for its options, with a static `start<Backend>`.
template <class JobOptions>
struct Job;

/// Defined in start.hpp, and compiled for each back end in a translation unit of its own.
template <class Backend, class JobOptions>
std::unique_ptr<Engine> start_on(const Placement& placement, const MeshView& mesh, const JobOptions& options);

/// See file_job/task.hpp.
struct FileTask;
struct Solution;

class HostBackend;
class CudaBackend;
class ThrustBackend;

}  // namespace flo::detail
