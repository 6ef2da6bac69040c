#pragma once

#include "flo/types/view.hpp"

namespace flo {

/// The values of the four terms, or their weights in a sum.
struct EnergyTerms {
  /// The `energy` and the `distortion` of `compare`.
  double bending = 0;
  double distortion = 0;
  double area = 0;
  /// Negative if the faces look inwards. For an open mesh it is that of the cone from the origin.
  double volume = 0;
};

/// Says what packed arrays hold, and where they are.
struct EnergyLayout {
  /// How many meshes lie one after the other.
  Index meshes = 1;
  /// float, or else double.
  bool is_single = false;
  /// As in View.
  int cuda_device = -1;
};

struct EnergyArrays {
  EnergyLayout layout;
  /// n x 3 for each mesh.
  const void* positions = nullptr;
  /// Four for each mesh, in the order of EnergyTerms. They may be null.
  void* values = nullptr;
  /// Likewise four. Null stands for bending alone.
  const void* weights = nullptr;
  /// Gets the gradient of the weighted sum, n x 3 for each mesh. It may be null.
  void* gradients = nullptr;
  /// If these are given, n x 3 for each mesh, the values and the gradients become their rates of change as
  /// the positions move so. The gradients are then the Hessian's products, and need weights.
  const void* velocities = nullptr;
  /// The rates at which the weights change meanwhile. They may be null.
  const void* weight_rates = nullptr;
};

}  // namespace flo
