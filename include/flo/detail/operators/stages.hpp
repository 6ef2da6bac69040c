#pragma once

// The caller's side of Operators: Eigen types, and the checks of what goes in and comes out.

#include <memory>
#include <utility>

#include "flo/detail/engine/check_values.hpp"
#include "flo/detail/engine/run.hpp"
#include "flo/detail/operators/sparse_matrices.hpp"

#ifndef FLO_LINKED
#include "flo/detail/operators/job.hpp"
#endif

namespace flo {

/// One quaternion a row, as (x, y, z, w) with w real: the order of Eigen::Quaternion::coeffs().
using Quaternions = Eigen::Matrix<double, Eigen::Dynamic, 4, Eigen::RowMajor>;

namespace detail {

/// stages.inl documents each member.
template <class Real>  // compiled only where used
class BasicStages {
 public:
  /// The engine must have been started with StageOptions.
  explicit BasicStages(std::unique_ptr<Engine> engine)
      : operators_(static_cast<Operators*>(engine.release())) {}

  [[nodiscard]] const Report& report() const { return operators_->report(); }

  [[nodiscard]] Eigen::VectorXd areas() const {
    Eigen::VectorXd areas = Eigen::VectorXd::Zero(report().triangles);
    operators_->areas(areas.data());
    return in_range(std::move(areas));
  }
  [[nodiscard]] Eigen::VectorXd masses() const { return in_range(measure().masses); }
  [[nodiscard]] Positions normals() const { return measure().normals; }
  [[nodiscard]] Eigen::VectorXd mean_curvature() const { return in_range(measure().curvature); }

  [[nodiscard]] Eigen::SparseMatrix<Real> cotangent_laplacian() const {
    return scalar_matrix<Real>(operators_->laplacian(), count(), count());
  }
  [[nodiscard]] Eigen::SparseMatrix<Real> dirac_operator(const Eigen::VectorXd& rho) const {
    return quaternion_matrix<Real>(operators_->dirac_operator(checked(rho)), report().triangles, count());
  }
  [[nodiscard]] Eigen::SparseMatrix<Real> dirac_energy(const Eigen::VectorXd& rho) const {
    return quaternion_matrix<Real>(operators_->dirac_energy(checked(rho)), count(), count());
  }

  [[nodiscard]] Eigen::VectorXd project(const Eigen::VectorXd& rho) const {
    Eigen::VectorXd projected = Eigen::VectorXd::Zero(count());
    operators_->project(checked(rho), projected.data());
    return in_range(std::move(projected));
  }

  [[nodiscard]] Quaternions rotations(const Eigen::VectorXd& rho) const {
    Quaternions lambda = Eigen::RowVector4d::UnitW().replicate(count(), 1);
    operators_->rotations(checked(rho), lambda.data());
    return lambda;
  }

  [[nodiscard]] Positions positions(const Quaternions& lambda) const {
    check_values(lambda, "lambda", count());
    // The solver holds the turned edges in floats.
    if (Eigen::Index vertex = 0; lambda.rowwise().squaredNorm().maxCoeff(&vertex) > 1e9) {
      throw InputError("lambda is too large at vertex " + std::to_string(vertex) +
                       ": it scales edges by more than a billion");
    }
    operators_->turn_edges(lambda.data());
    return in_range(positions_of(*operators_));
  }

  [[nodiscard]] Quaternions solve(const LinearSystem& system) const {
    Quaternions solution = Quaternions::Zero(count(), 4);
    operators_->solve(system, solution.data());
    return solution;
  }

 private:
  struct Figures {
    Eigen::VectorXd masses;
    Positions normals;
    Eigen::VectorXd curvature;
  };

  [[nodiscard]] Index count() const { return report().vertices; }

  [[nodiscard]] Figures measure() const {
    Figures all{Eigen::VectorXd::Zero(count()), Positions::Zero(count(), 3), Eigen::VectorXd::Zero(count())};
    operators_->measure({all.masses.data(), all.normals.data(), all.curvature.data()});
    return all;
  }

  [[nodiscard]] const double* checked(const Eigen::Matrix<Real, Eigen::Dynamic, 1>& rho) const {
    check_values(rho, "rho", count());
    return rho.data();
  }

  template <class Values>
  static Values in_range(Values values) {
    if (!values.allFinite()) throw InputError("the result overflows in the mesh's units; rescale the mesh");
    return values;
  }

  std::unique_ptr<Operators> operators_;
};

using Stages = BasicStages<double>;

inline namespace FLO_LINKAGE {

/// `kind` is "host" or "cuda": what "auto" means, and what any other device's name must start with.
template <class DerivedV, class DerivedF>
Stages stages_on(const std::string& kind, const Eigen::MatrixBase<DerivedV>& V,
                 const Eigen::MatrixBase<DerivedF>& F, StageOptions options) {
  if (options.device == "auto") options.device = kind;
  if (parse_device(options.device).kind != parse_device(kind).kind) {
    throw OptionError("device " + options.device +
                      " has its stages in flo::" + (kind == "host" ? "device" : "host"));
  }
  return with_engine(BorrowedMesh(V, F).view(), options,
                     [](std::unique_ptr<Engine> engine) { return Stages(std::move(engine)); });
}

}  // namespace FLO_LINKAGE
}  // namespace detail
}  // namespace flo
