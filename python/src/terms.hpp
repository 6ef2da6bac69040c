#pragma once

#include <array>
#include <utility>
#include <vector>

#include "flo/terms/constraints.hpp"

namespace flo::python {

struct AnyTerm {
  Term term;
};

struct AnyConstraint {
  Constraint constraint;
};

using Places = std::vector<std::pair<Index, std::array<double, 3>>>;

std::vector<Target> targets_of(const Places& places);

}  // namespace flo::python
