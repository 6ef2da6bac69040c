#pragma once

// Python's arrays as flo's views, and flo's results as Python's arrays.

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>

#include <Eigen/Core>
#include <array>
#include <memory>
#include <string>
#include <utility>

#include "bindings.hpp"
#include "flo/types/view.hpp"

namespace flo::python {

/// A NumPy array, or the DLPack capsule of an array on a GPU.
using AnyArray = nb::ndarray<nb::ro>;
using Values = nb::ndarray<const double, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

/// Shows an n x 3 array as a View, and converts it, where it is, only if it has another type.
template <class T>
class Rows {
 public:
  Rows(const AnyArray& array, const std::string& name, int threads = 1);
  [[nodiscard]] View<const T> view() const { return view_; }

 private:
  AnyArray array_;
  std::shared_ptr<void> converted_;
  View<const T> view_;
};

class MeshArrays {
 public:
  MeshArrays(const AnyArray& V, const AnyArray& F, int threads)
      : positions_(V, "V", threads), triangles_(F, "F", threads) {}
  [[nodiscard]] MeshView view() const { return {positions_.view(), triangles_.view()}; }

 private:
  Rows<double> positions_;
  Rows<Index> triangles_;
};

/// Room for n x 3 positions on the host or a GPU. Only `to_python` needs the GIL.
class PositionsBuffer {
 public:
  PositionsBuffer(std::ptrdiff_t rows, int cuda_device);
  [[nodiscard]] const View<double>& view() const { return view_; }
  /// A NumPy array, or on a GPU an object with `__dlpack__`.
  [[nodiscard]] nb::object to_python() const;

 private:
  std::shared_ptr<void> memory_;
  View<double> view_;
};

nb::capsule keeper_of(std::shared_ptr<void> memory);

/// Takes over a vector or a row-major matrix.
template <class Matrix>
nb::object to_numpy(Matrix matrix) {
  static_assert(Matrix::IsRowMajor || Matrix::IsVectorAtCompileTime);
  const auto kept = std::make_shared<Matrix>(std::move(matrix));
  const std::array shape{static_cast<std::size_t>(kept->rows()), static_cast<std::size_t>(kept->cols())};
  const std::size_t dimensions = Matrix::IsVectorAtCompileTime ? 1 : 2;
  return nb::cast(nb::ndarray<nb::numpy, typename Matrix::Scalar>(kept->data(), dimensions, shape.data(),
                                                                  keeper_of(kept)));
}

inline Eigen::VectorXd to_vector(const Values& values) {
  return Eigen::VectorXd::Map(values.data(), static_cast<Eigen::Index>(values.size()));
}

}  // namespace flo::python
