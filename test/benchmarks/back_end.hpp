#pragma once

// The little that is compiled for each back end, behind interfaces that need no nvcc.

#include <memory>
#include <vector>

#include "flo/detail/engine/engine.hpp"
#include "flo/detail/geometry/quaternion.hpp"
#include "flo/flow.hpp"

namespace flo::bench {

enum class Stage {
  project,
  dirac_assembly,
  rotation_solve,
  positions,
  settle,
  measure,
  laplacian_product,
  dirac_product,
};

struct Timing {
  double seconds = 0;
  /// The least that the work must read and write; 0 if it is not counted.
  double bytes = 0;
};

/// A mesh on a back end, in the state of its flow's first step.
class Stages {
 public:
  virtual ~Stages() = default;
  /// Restores the stage's inputs, and times it once.
  virtual Timing time(Stage stage) = 0;
};

struct BackEnd {
  std::unique_ptr<detail::MemorySource> (*memory)();
  std::unique_ptr<detail::Engine> (*start_flow)(const detail::Placement&, const MeshView&,
                                                const FlowOptions&);
  std::unique_ptr<Stages> (*stages)(const detail::Placement&, const MeshView&);
  /// The mean of several copies within the back end's memory, too large for its caches.
  Timing (*time_copy)(const detail::Placement&);
  /// Of a mesh that is in the back end's memory already. It builds the tree too.
  Timing (*time_crossings)(const detail::Placement&, const MeshView&);
};

extern const BackEnd host_back_end;
/// Null in a build without CUDA.
inline const BackEnd* cuda_back_end = nullptr;

/// The first step's A x = b, where (A x)_i = row_sums[i] x_i + the sum of entries[k] (x_j - x_i).
struct RotationSystem {
  std::vector<Index> offsets;
  std::vector<Index> columns;
  std::vector<detail::Quaternion> entries;
  std::vector<detail::Quaternion> row_sums;
  std::vector<detail::Quaternion> right_side;
  /// As flo finds it, at its strict tolerance.
  std::vector<detail::Quaternion> solution;
};

RotationSystem first_rotation_system(const MeshView& mesh);

}  // namespace flo::bench
