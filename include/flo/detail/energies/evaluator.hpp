#pragma once

#include "flo/detail/engine/engine.hpp"
#include "flo/types/energy_arrays.hpp"

namespace flo::detail {

struct EnergiesRequest : Options {};

/// What `start` returns for an EnergiesRequest: a job of no steps. See flo::Energies.
class Evaluator : public Engine {
 public:
  bool step() final { return false; }

  virtual void evaluate(const EnergyArrays& arrays) = 0;
  virtual void write_triangles(Index* triangles) = 0;
  virtual void precondition(const EnergyLayout& layout, const void* gradients, double length,
                            void* moves) = 0;
};

}  // namespace flo::detail
