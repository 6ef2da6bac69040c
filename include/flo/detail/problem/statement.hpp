// All that makes up a problem, on the host and in the caller's terms, so that it can be posed on another
// mesh.
#pragma once

#include <string>
#include <vector>

#include "flo/detail/descent/component.hpp"
#include "flo/detail/mesh/host_mesh.hpp"
#include "flo/terms/constraints.hpp"

namespace flo::detail {

struct WeightedTerm {
  Term term;
  double weight;
  std::string name;
};

struct Statement {
  /// At the present shape.
  HostMesh mesh;
  /// Of the guards, only those whose weight was set.
  std::vector<WeightedTerm> terms;
  /// Each has its goal, and its component if it is not a Value.
  std::vector<Constraint> constraints;
  /// Those of the rest shape, in the caller's units, and the one that each vertex is in, or `none`.
  std::vector<Component> components;
  std::vector<Index> component_of;
  /// The vertices that the caller has named, and all that are held, as by a clamp.
  std::vector<Index> pins;
  std::vector<Index> held;
};

}  // namespace flo::detail
