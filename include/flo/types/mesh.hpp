#pragma once

#include <Eigen/Core>
#include <string>
#include <type_traits>

#include "flo/types/errors.hpp"
#include "flo/types/view.hpp"

namespace flo {

/// What flo returns. As arguments it takes any Eigen matrix with three columns, in either storage order.
using Positions = Eigen::Matrix<double, Eigen::Dynamic, 3, Eigen::RowMajor>;
using Triangles = Eigen::Matrix<Index, Eigen::Dynamic, 3, Eigen::RowMajor>;

namespace detail {

/// Shows a caller's matrix as a View, and copies it only where its scalar type or form demands that.
template <class Scalar>
class Borrowed {
 public:
  template <class Derived>
  Borrowed(const Eigen::MatrixBase<Derived>& matrix, const char* name) {
    if (matrix.cols() != 3) {
      throw InputError(std::string(name) + " must have 3 columns, but has " + std::to_string(matrix.cols()));
    }
    using Given = typename Derived::Scalar;
    if constexpr (std::is_same_v<Given, Scalar> && (Derived::Flags & Eigen::DirectAccessBit) != 0) {
      const Derived& direct = matrix.derived();
      view_ = {direct.data(), direct.rows(), direct.rowStride(), direct.colStride()};
    } else {
      if constexpr (std::is_integral_v<Scalar>) refuse_wrapping_indices(matrix, name);
      copy_ = matrix.template cast<Scalar>();
      view_ = {copy_.data(), copy_.rows()};
    }
  }
  Borrowed(const Borrowed&) = delete;
  Borrowed& operator=(const Borrowed&) = delete;
  ~Borrowed() = default;

  [[nodiscard]] View<const Scalar> view() const { return view_; }

 private:
  template <class Derived>
  static void refuse_wrapping_indices(const Eigen::MatrixBase<Derived>& matrix, const char* name) {
    static_assert(std::is_integral_v<typename Derived::Scalar>, "vertex indices must be integers");
    for (Eigen::Index row = 0; row < matrix.rows(); ++row) {
      if (matrix.row(row).template cast<double>().cwiseAbs().maxCoeff() > max_vertices) {
        throw InputError("row " + std::to_string(row) + " of " + name + " has a vertex index out of range");
      }
    }
  }

  Eigen::Matrix<Scalar, Eigen::Dynamic, 3, Eigen::RowMajor> copy_;
  View<const Scalar> view_;
};

/// V and F as a MeshView, valid while they and this object live.
class BorrowedMesh {
 public:
  template <class DerivedV, class DerivedF>
  BorrowedMesh(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F)
      : positions_(V, "V"), triangles_(F, "F") {}

  [[nodiscard]] MeshView view() const { return {positions_.view(), triangles_.view()}; }

 private:
  Borrowed<double> positions_;
  Borrowed<Index> triangles_;
};

}  // namespace detail
}  // namespace flo
