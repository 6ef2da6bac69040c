// The GPU's baseline: conjugate gradients on cuSPARSE and cuBLAS.

#include <cublas_v2.h>
#include <cusparse.h>
#include <thrust/device_vector.h>

#include <stdexcept>
#include <string>

#include "flo/detail/core/stopwatch.hpp"
#include "sparse_system.hpp"

namespace flo::bench {
namespace {

template <class Status>
void require(Status status) {
  if (status != 0) throw std::runtime_error("cuSPARSE or cuBLAS failed with " + std::to_string(status));
}

using Vector = thrust::device_vector<float>;

class Libraries {
 public:
  /// Its product is of that matrix and `direction`.
  Libraries(const SparseSystem& system, Vector& direction, Vector& product)
      : offsets_(system.offsets), columns_(system.columns), values_(system.values), size_(direction.size()) {
    require(cublasCreate(&blas_));
    require(cusparseCreate(&sparse_));
    require(cusparseCreateCsr(&matrix_, size_, size_, values_.size(), offsets_.data().get(),
                              columns_.data().get(), values_.data().get(), CUSPARSE_INDEX_32I,
                              CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    require(cusparseCreateDnVec(&direction_, size_, direction.data().get(), CUDA_R_32F));
    require(cusparseCreateDnVec(&product_, size_, product.data().get(), CUDA_R_32F));
    std::size_t bytes = 0;
    require(cusparseSpMV_bufferSize(sparse_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one_, matrix_, direction_,
                                    &zero_, product_, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, &bytes));
    workspace_.resize(bytes);
  }
  Libraries(const Libraries&) = delete;
  Libraries& operator=(const Libraries&) = delete;
  ~Libraries() {
    cusparseDestroyDnVec(product_);
    cusparseDestroyDnVec(direction_);
    cusparseDestroySpMat(matrix_);
    cusparseDestroy(sparse_);
    cublasDestroy(blas_);
  }

  void multiply() {
    require(cusparseSpMV(sparse_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one_, matrix_, direction_, &zero_,
                         product_, CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, workspace_.data().get()));
  }
  float dot(const Vector& a, const Vector& b) {
    float result = 0;
    require(cublasSdot(blas_, size_, a.data().get(), 1, b.data().get(), 1, &result));
    return result;
  }
  void add(Vector& to, float factor, const Vector& added) {
    require(cublasSaxpy(blas_, size_, &factor, added.data().get(), 1, to.data().get(), 1));
  }
  void scale(Vector& vector, float factor) {
    require(cublasSscal(blas_, size_, &factor, vector.data().get(), 1));
  }

 private:
  thrust::device_vector<int> offsets_;
  thrust::device_vector<int> columns_;
  Vector values_;
  thrust::device_vector<char> workspace_;
  int size_;
  float zero_ = 0;
  float one_ = 1;
  cublasHandle_t blas_{};
  cusparseHandle_t sparse_{};
  cusparseSpMatDescr_t matrix_{};
  cusparseDnVecDescr_t direction_{};
  cusparseDnVecDescr_t product_{};
};

SparseSolution solve(const SparseSystem& system, int iterations) {
  Vector residual = system.right_side;
  Vector direction = residual;
  Vector product(residual.size());
  Vector x(residual.size());
  Libraries libraries(system, direction, product);
  // The first calls load their kernels.
  libraries.multiply();
  libraries.add(x, 0, product);
  libraries.scale(x, 0.5F);
  float size = libraries.dot(residual, residual);
  const detail::Stopwatch stopwatch;
  for (int iteration = 0; iteration < iterations; ++iteration) {
    libraries.multiply();
    const float length = size / libraries.dot(direction, product);
    libraries.add(x, length, direction);
    libraries.add(residual, -length, product);
    const float next_size = libraries.dot(residual, residual);
    libraries.scale(direction, next_size / size);
    libraries.add(direction, 1, residual);
    size = next_size;
  }
  SparseSolution solution{{}, stopwatch.seconds()};
  solution.x.resize(x.size());
  thrust::copy(x.begin(), x.end(), solution.x.begin());
  return solution;
}

[[maybe_unused]] const auto announced = solve_by_cusparse = solve;

}  // namespace
}  // namespace flo::bench
