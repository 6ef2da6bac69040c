#pragma once

#include <array>
#include <functional>
#include <vector>

#include "flo/types/view.hpp"

namespace flo {

/// What a Function may tell of its second derivatives. An estimate that is right to a factor of a few will
/// do.
struct FunctionStiffness {
  /// A 3 x 3 block for each vertex, as 3 n rows on the host or on the problem's GPU. It may be empty. The
  /// rows must stay valid until the function is called again.
  View<const double> vertices = {};
  /// The blocks by the difference between the positions of each of these pairs, row by row.
  std::vector<std::array<Index, 2>> pairs = {};
  std::vector<std::array<double, 9>> between = {};
};

/// One call of a Function. The arrays are packed, and in the caller's order and units.
struct Evaluation {
  View<const double> positions;
  /// To be set. It starts as 0.
  View<double> gradient;
  /// Null unless it is wanted now. If it is left empty, flo estimates it from five more calls.
  FunctionStiffness* stiffness;
  /// On the host. They change with the mesh, if the problem remeshes.
  View<const Index> triangles;
};

namespace terms {

/// A term of your own, as a function of all positions that returns the value and sets the gradient. A value
/// that is not finite forbids those positions.
struct Function {
  static constexpr const char* name = "function";
  std::function<double(const Evaluation&)> evaluate;
  /// Where it wants the arrays: on the problem's GPU, or for -1 on the host. Work on a GPU must be complete
  /// on return.
  int cuda_device = -1;
};

}  // namespace terms
}  // namespace flo
