#pragma once

#include <array>
#include <cmath>
#include <memory>
#include <string>

#include "flo/detail/energies/evaluator.hpp"
#include "flo/detail/engine/run.hpp"

#ifndef FLO_LINKED
#include "flo/detail/energies/job.hpp"
#endif

namespace flo {

struct EnergyGradient {
  EnergyTerms values;
  /// Of the weighted sum.
  Positions gradient;
};

inline namespace FLO_LINKAGE {

/// The bending energy, distortion, area and volume of one set of triangles at any positions, and their exact
/// gradients. The triangles are taken as they are, without welding or repair. One thread may use it at a
/// time. Throws InputError, OptionError or DeviceError.
class Energies {
 public:
  /// V is the reference for the distortion and the preconditioner. It is n x 3, and F is m x 3.
  template <class DerivedV, class DerivedF>
  Energies(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
           const Options& options = {})
      : Energies(detail::BorrowedMesh(V, F).view(), options) {}

  /// The arrays may be in a GPU's memory; "auto" then means that GPU.
  template <class Request = detail::EnergiesRequest>  // compiled only where used
  explicit Energies(const MeshView& reference, const Options& options = {})
      : engine_(detail::with_engine(reference, Request{options},
                                    [](std::unique_ptr<detail::Engine> engine) { return engine; })) {}

  [[nodiscard]] const std::string& device() const { return engine_->report().device; }

  [[nodiscard]] EnergyTerms values(const Positions& x) const {
    std::array<double, 4> found{};
    evaluate({{}, checked(x), found.data()});
    return {found[0], found[1], found[2], found[3]};
  }

  [[nodiscard]] EnergyGradient gradient(const Positions& x, const EnergyTerms& weights) const {
    const std::array<double, 4> factors = checked(weights);
    std::array<double, 4> found{};
    Positions gradient(x.rows(), 3);
    evaluate({{}, checked(x), found.data(), factors.data(), gradient.data()});
    return {{found[0], found[1], found[2], found[3]}, gradient};
  }

  /// The Hessian of the weighted sum, times a direction.
  [[nodiscard]] Positions hessian_product(const Positions& x, const EnergyTerms& weights,
                                          const Positions& direction) const {
    Positions product(x.rows(), 3);
    evaluate({{}, checked(x), nullptr, checked(weights).data(), product.data(), checked(direction)});
    return product;
  }

  [[nodiscard]] Positions reference() const { return detail::positions_of(*engine_); }

  [[nodiscard]] Triangles triangles() const {
    Triangles result(engine_->report().triangles, 3);
    evaluator().write_triangles(result.data());
    return result;
  }

  /// Smooths a gradient into a move, of which about the whole may be taken against a bending weight of 1.
  /// Waves longer than `length`, in radii of the sphere with the component's area, are all treated alike.
  [[nodiscard]] Positions precondition(const Positions& gradient, double length = 1) const {
    Positions moves(gradient.rows(), 3);
    precondition({}, checked(gradient), length, moves.data());
    return moves;
  }

  /// The same for many meshes, in floats or doubles, in the host's memory or that of the GPU. The results are
  /// complete on return.
  void evaluate(const EnergyArrays& arrays) const { evaluator().evaluate(arrays); }
  void precondition(const EnergyLayout& layout, const void* gradients, double length, void* moves) const {
    evaluator().precondition(layout, gradients, length, moves);
  }

 private:
  [[nodiscard]] detail::Evaluator& evaluator() const { return static_cast<detail::Evaluator&>(*engine_); }

  static std::array<double, 4> checked(const EnergyTerms& weights) {
    const std::array<double, 4> factors{weights.bending, weights.distortion, weights.area, weights.volume};
    for (const double factor : factors) {
      if (!std::isfinite(factor)) throw OptionError("the weights must be finite");
    }
    return factors;
  }

  [[nodiscard]] const double* checked(const Positions& rows) const {
    if (rows.rows() == engine_->report().vertices) return rows.data();
    throw InputError("the array has " + std::to_string(rows.rows()) + " rows, but the mesh has " +
                     std::to_string(engine_->report().vertices) + " vertices");
  }

  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace FLO_LINKAGE
}  // namespace flo
