#pragma once

// The figures of each hemisphere, and the table of the study that gathers them.

#include <string>

#include "flo/types/report.hpp"
#include "layout.hpp"

namespace flo::detail::cortex {

/// Why a registration deserves a look, or nothing.
std::string doubt_about(const Report& report);

/// A table of one row.
std::string figures_table(const Hemisphere& output, const Report& report);

}  // namespace flo::detail::cortex
