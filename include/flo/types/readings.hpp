#pragma once

#include <string>

#include "flo/types/view.hpp"

namespace flo {

struct TermReading {
  std::string name;
  double weight;
  /// Without the weight.
  double value;
};

/// One component's share of a constraint.
struct ConstraintReading {
  std::string name;
  /// A vertex of that component.
  Index component;
  double goal;
  double value;
  /// The weight of the term that would do the same: the tension that holds an area, or the pressure that
  /// holds a volume. It leaves out the guards, which would weigh on it by a few per cent.
  double multiplier;
};

}  // namespace flo
