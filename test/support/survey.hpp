#pragma once

// A broad set of generated meshes, of the kinds that people bring to a flow.

#include <functional>
#include <string>
#include <vector>

#include "shapes.hpp"

namespace flo::test {

struct Specimen {
  std::string family;
  std::string name;
  std::function<Shape()> make;
};

std::vector<Specimen> survey();

/// A gear with a bore, as a CAD program meshes it: no vertex but at the corners.
Shape gear(int teeth, double height);

/// A tube around the (p, q) torus knot.
Shape knot(int p, int q, double radius, int along, int around = 16);

}  // namespace flo::test
