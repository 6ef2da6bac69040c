#pragma once

#include "flo/options.hpp"

namespace flo {

struct SphereOptions : Options {
  /// Limbs give up angles to keep their triangles from shrinking much below this area, in [1e-20, 1e-8].
  /// A higher floor suits consumers with fewer digits; docs/sphere.md has the values.
  double area_floor = 5e-19;
  /// What a change of area costs beside one of angles, from 0 to 100. At 0 the map is conformal, and at 1 the
  /// two count about alike.
  double area = 0;
};

}  // namespace flo
