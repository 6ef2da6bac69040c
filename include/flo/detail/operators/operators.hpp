#pragma once

// The stages one at a time, as a back end offers them across the library's boundary. Every array is packed,
// in the host's memory, and in the caller's order and units. Rows that belong to no surface are not written.

#include <vector>

#include "flo/detail/engine/engine.hpp"
#include "flo/detail/engine/vertex_figures.hpp"
#include "flo/types/stage_options.hpp"

namespace flo::detail {

/// Entries at the same place add up.
struct SparseEntries {
  std::vector<Index> rows;
  std::vector<Index> columns;
  /// One for each entry, or the four of a quaternion.
  std::vector<double> values;
};

/// (A + diagonal) solution = right side, with a solution of 0 at held vertices.
struct LinearSystem {
  /// A is E for this rho, or the Laplacian if it is null.
  const double* rho;
  const double* diagonal;
  /// n x 4: quaternions, or four scalar right sides.
  const double* right_side;
  double tolerance;
};

/// What `start` returns for StageOptions: a job of no steps.
class Operators : public Engine {
 public:
  bool step() final { return false; }

  virtual void areas(double* areas) = 0;
  virtual void measure(const VertexFigures& figures) = 0;
  virtual SparseEntries laplacian() = 0;
  virtual SparseEntries dirac_operator(const double* rho) = 0;
  virtual SparseEntries dirac_energy(const double* rho) = 0;
  virtual void project(const double* rho, double* projected) = 0;
  virtual void rotations(const double* rho, double* quaternions) = 0;
  /// Leaves the result for `write_positions`.
  virtual void turn_edges(const double* quaternions) = 0;
  virtual void solve(const LinearSystem& system, double* solution) = 0;
};

}  // namespace flo::detail
