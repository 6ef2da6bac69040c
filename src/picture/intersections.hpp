#pragma once

#include "flo/picture.hpp"

namespace flo::detail::drawing {

picture::Skin intersection_skin(const Coordinates& V, const Corners& F);

}  // namespace flo::detail::drawing
