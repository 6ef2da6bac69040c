#pragma once

#include <string>
#include <vector>

#include "flo/detail/engine/engine.hpp"
#include "flo/terms/constraints.hpp"
#include "flo/types/readings.hpp"

namespace flo::detail {

/// What `start` returns for ProblemOptions. flo::Problem says what each function does.
class ProblemEngine : public Engine {
 public:
  virtual std::string add(const Term& term, double weight, const std::string& name) = 0;
  virtual void hold(const Constraint& constraint) = 0;
  virtual void set_weight(const std::string& name, double weight) = 0;
  virtual void set_positions(const View<const double>& positions) = 0;
  /// Lets a job that has ended or was cancelled run again.
  virtual void resume() = 0;
  virtual std::vector<TermReading> terms() = 0;
  virtual std::vector<ConstraintReading> constraints() = 0;
  virtual double evaluate(const View<const double>& positions, const View<double>& gradient) = 0;
  virtual void write_forces(const View<double>& forces) = 0;
  virtual void multiply_hessian(const View<const double>& direction, const View<double>& product) = 0;
  /// `shapes` is in the host's memory, with n x 3 for each mode.
  virtual std::vector<double> modes(int count, double* shapes) = 0;
};

}  // namespace flo::detail
