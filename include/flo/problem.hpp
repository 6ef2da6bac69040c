// Any energy of a surface, under any constraints. docs/energies.md is the guide.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flo/detail/engine/run.hpp"
#include "flo/detail/problem/problem_engine.hpp"
#include "flo/types/problem_options.hpp"

namespace flo {

struct Modes {
  /// The second derivative of the energy for each unit of area, from the lowest. A negative one shows a
  /// saddle.
  std::vector<double> values;
  /// The moves along the normals. The integral of each one's square is 1.
  std::vector<Positions> shapes;
};

struct ValueAndGradient {
  double value;
  Positions gradient;
};

inline constexpr int max_modes = 200;

inline namespace FLO_LINKAGE {

/// A surface with terms, constraints and held vertices. It keeps the mesh on its device, and after any change
/// it goes on from the shape that it has reached. All components share one frame. One thread may use it at a
/// time. Throws InputError, OptionError or DeviceError.
class Problem {
 public:
  /// V is n x 3 and F is m x 3.
  template <class DerivedV, class DerivedF>
  Problem(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
          ProblemOptions options = {})
      : Problem(detail::BorrowedMesh(V, F).view(), std::move(options)) {}

  /// The arrays may be in a GPU's memory; "auto" then means that GPU.
  template <class Request = ProblemOptions>  // compiled only where used
  explicit Problem(const MeshView& mesh, ProblemOptions options = {})
      : options_(std::move(options)),
        engine_(detail::with_engine(mesh, static_cast<const Request&>(options_),
                                    [](std::unique_ptr<detail::Engine> engine) { return engine; })) {}

  /// For flo's own use.
  Problem(std::unique_ptr<detail::Engine> engine, ProblemOptions options)
      : options_(std::move(options)), engine_(std::move(engine)) {}

  /// Returns the term's name, which by default is that of its kind, with a number if that is taken. A term
  /// that resists bending brings the three guards at its own weight. Adding a guard sets that guard's weight
  /// instead.
  std::string add(const Term& term, double weight = 1, const std::string& name = "") {
    return changed().add(term, weight, name);
  }

  void set_weight(const std::string& name, double weight) { changed().set_weight(name, weight); }

  /// Holding an area or a volume again changes its goal.
  void hold(const Constraint& constraint) { changed().hold(constraint); }

  /// Goes on from another shape. The input stays the rest shape, and held vertices stay where they are.
  void set_positions(const Positions& positions) { set_positions(view_of(positions)); }
  void set_positions(const View<const double>& positions) { changed().set_positions(positions); }

  /// Finds a local minimum. A problem that stalls is no error: see `Report::status`. The report's figures
  /// have each term's value by its name, and each constraint's multiplier.
  Result solve(const SolveOptions& how = {}) {
    resume(how);
    return detail::finish(*engine_, options_);
  }

  /// Takes one step and calls `progress`, unless the search has ended. Returns whether it is still running.
  bool step() { return detail::step_and_tell(*engine_, options_); }

  /// Lets `step` go on after the search has ended or was cancelled. Any change of the problem does so too.
  void resume(const SolveOptions& how = {}) {
    if (!accuracy_range.has(how.accuracy))
      throw OptionError("accuracy must be " + accuracy_range.text() + ", not " +
                        detail::short_text(how.accuracy));
    engine().resume(how.remesh ? std::optional(how.accuracy) : std::nullopt);
  }

  [[nodiscard]] const Report& report() const { return engine_->report(); }
  [[nodiscard]] Positions positions() const { return detail::positions_of(*engine_); }
  /// Empty until the problem has remeshed. From then on, all vertices' numbers are those of the new mesh.
  [[nodiscard]] Triangles triangles() const { return detail::triangles_of(*engine_); }
  /// Likewise. They say where each vertex lies on the first mesh.
  [[nodiscard]] std::vector<Origin> origins() const { return detail::origins_of(*engine_); }

  /// Into an n x 3 array in the host's memory or in that of the problem's GPU, as are all views here.
  void write_positions(const View<double>& positions) const { engine_->write_positions(positions); }

  /// At the present shape, with the guards last.
  [[nodiscard]] std::vector<TermReading> terms() const { return fixed().terms(); }
  [[nodiscard]] std::vector<ConstraintReading> constraints() const { return fixed().constraints(); }

  /// Of the weighted sum of the terms, at any positions.
  [[nodiscard]] ValueAndGradient evaluate(const Positions& positions) const {
    Positions gradient = rows();
    const double value = evaluate(view_of(positions), {gradient.data(), gradient.rows()});
    return {value, std::move(gradient)};
  }
  double evaluate(const View<const double>& positions, const View<double>& gradient) const {
    return fixed().evaluate(positions, gradient);
  }

  /// The force of the terms and the constraints on each vertex. At an equilibrium only held vertices feel
  /// one.
  [[nodiscard]] Positions forces() const {
    Positions result = rows();
    write_forces({result.data(), result.rows()});
    return result;
  }
  void write_forces(const View<double>& forces) const { fixed().write_forces(forces); }

  /// The Hessian of the weighted sum at the present shape, times a direction. It is exact for the built-in
  /// terms, and a central difference of the gradient for your own.
  [[nodiscard]] Positions hessian_product(const Positions& direction) const {
    Positions product = rows();
    hessian_product(view_of(direction), {product.data(), product.rows()});
    return product;
  }
  void hessian_product(const View<const double>& direction, const View<double>& product) const {
    fixed().multiply_hessian(direction, product);
  }

  /// The lowest modes of vibration of the present shape along its normals, under the constraints and without
  /// the guards.
  [[nodiscard]] Modes modes(int count) const {
    if (count < 1 || count > max_modes)
      throw OptionError("the number of modes must be from 1 to " + std::to_string(max_modes));
    const Index size = report().vertices;
    Positions all(Eigen::Index{count} * size, 3);
    Modes result{fixed().modes(count, all.data()), {}};
    for (Eigen::Index k = 0; k < count; ++k) result.shapes.emplace_back(all.middleRows(k * size, size));
    return result;
  }

 private:
  [[nodiscard]] detail::ProblemEngine& engine() const {
    return static_cast<detail::ProblemEngine&>(*engine_);
  }
  [[nodiscard]] detail::FixedProblem& fixed() const { return engine().fixed(); }
  detail::FixedProblem& changed() {
    engine().restart();
    return fixed();
  }
  [[nodiscard]] Positions rows() const { return {report().vertices, 3}; }
  static View<const double> view_of(const Positions& rows) { return {rows.data(), rows.rows()}; }

  ProblemOptions options_;
  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace FLO_LINKAGE
}  // namespace flo

#ifndef FLO_LINKED
#include "flo/detail/problem/job.hpp"
#endif
