#pragma once

#include "flo/io/detail/format.hpp"

namespace flo::detail::files {

extern const Format vtk_format;
extern const Format vtp_format;

}  // namespace flo::detail::files
