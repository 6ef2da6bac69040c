#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flo/detail/descent/draft.hpp"
#include "flo/detail/engine/engine.hpp"
#include "flo/detail/problem/stage.hpp"
#include "flo/detail/problem/statement.hpp"
#include "flo/types/readings.hpp"

namespace flo::detail {

/// How a descent stands on its mesh.
struct Checkup {
  Stage stage;
  double share_reached;
  /// The energy, and its size without any constant in it.
  double total;
  double scale;
  /// Whether data hold the surface.
  bool is_sprung;
  /// See Resolution.
  double energy_error;
};

enum class Leg { on_the_way, last, draft };

/// A mesh has had its day once an edge has grown or shrunk by this logarithm. With more, a tube thins to a
/// thorn.
inline constexpr double worn_strain = 0.6;

/// A problem on faces that do not change. flo::Problem says what most functions do.
class FixedProblem : public Engine {
 public:
  /// Makes it one of several descents. Unless it is a draft, it then does not probe, and leaves it to its
  /// caller to judge the mesh.
  virtual void set_leg(std::optional<Leg> leg) = 0;
  /// These two are Equilibrium's.
  virtual void nudge() = 0;
  virtual double strain() = 0;
  virtual Checkup checkup() = 0;
  virtual Statement statement() = 0;
  virtual bool may_start_from_draft() = 0;
  /// Takes that as a step, if the mesh can follow it and then has about the same total.
  virtual bool start_from(Draft draft, double total) = 0;
  virtual bool has_crossings(const View<const double>& positions) = 0;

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

/// What `start` returns for ProblemOptions.
class ProblemEngine : public Engine {
 public:
  /// It is replaced whenever the mesh is.
  virtual FixedProblem& fixed() = 0;
  /// Lets a search that has ended go on. With an accuracy, it remeshes.
  virtual void resume(std::optional<double> accuracy) = 0;
  /// Says that `fixed` is about to be changed.
  virtual void restart() = 0;
};

}  // namespace flo::detail
