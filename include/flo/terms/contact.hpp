#pragma once

namespace flo::terms {

/// A guard that keeps a surface from passing through itself, and its components from passing through each
/// other. It is a barrier that acts within about a quarter of an edge, and it cuts short any step that would
/// make a crossing (Li and others, "Incremental Potential Contact", 2020). A weight of 0 turns both off.
struct Contact {
  static constexpr const char* name = "contact";
};

}  // namespace flo::terms
