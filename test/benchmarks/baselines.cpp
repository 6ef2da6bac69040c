// The baselines: the rotation system by CHOLMOD and by cuSPARSE, and cMCF.

#include "baselines.hpp"

#include <omp.h>

#include <Eigen/CholmodSupport>
#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <vector>

#include "cases.hpp"
#include "flo/compare.hpp"
#include "flo/detail/core/stopwatch.hpp"
#include "sparse_system.hpp"

// Declared here because cblas.h may be another BLAS's.
extern "C" void openblas_set_num_threads(int threads);
extern "C" char* openblas_get_config();

namespace flo::bench {
namespace {

/// Holds the upper triangle, which CHOLMOD permutes in one pass instead of two.
using UpperMatrix = Eigen::SparseMatrix<double>;

/// Supernodal, and ordered by nested dissection, which factorizes meshes fastest.
class Cholesky : public Eigen::CholmodSupernodalLLT<UpperMatrix, Eigen::Upper> {
 public:
  explicit Cholesky(const UpperMatrix& pattern) {
    cholmod().nmethods = 1;
    cholmod().method[0].ordering = CHOLMOD_METIS;
    analyzePattern(pattern);
  }

  template <class Dense>
  Dense factorize_and_solve(const UpperMatrix& matrix, const Dense& right_side) {
    factorize(matrix);
    if (info() != Eigen::Success) throw std::runtime_error("CHOLMOD could not factorize the matrix");
    return solve(right_side);
  }
};

/// Gives the threads to OpenBLAS. CHOLMOD's own loops would start four more, whatever is asked, and those
/// fight OpenBLAS's for the cores; so they run serially.
class BlasThreads {
 public:
  explicit BlasThreads(int threads) {
    openblas_set_num_threads(threads);
    omp_set_max_active_levels(0);
  }
  BlasThreads(const BlasThreads&) = delete;
  BlasThreads& operator=(const BlasThreads&) = delete;
  ~BlasThreads() { omp_set_max_active_levels(levels_); }

 private:
  int levels_ = omp_get_max_active_levels();
};

UpperMatrix from_triplets(Eigen::Index size, const std::vector<Eigen::Triplet<double>>& triplets) {
  UpperMatrix matrix(size, size);
  matrix.setFromTriplets(triplets.begin(), triplets.end());
  return matrix;
}

/// The matrix of x -> q x, with the real part last.
Eigen::Matrix4d left_product(const detail::Quaternion& q) {
  const auto [x, y, z] = q.v;
  return (Eigen::Matrix4d() << q.w, -z, y, x, z, q.w, -x, y, -y, x, q.w, z, -x, -y, -z, q.w).finished();
}

UpperMatrix real_matrix(const RotationSystem& system) {
  const auto count = static_cast<Index>(system.row_sums.size());
  std::vector<Eigen::Triplet<double>> triplets;
  const auto add_block = [&](Index i, Index j, const detail::Quaternion& entry) {
    const Eigen::Matrix4d block = left_product(entry);
    for (int b = 0; b < 4; ++b) {
      for (int a = 0; a < (i == j ? b + 1 : 4); ++a) triplets.emplace_back(4 * i + a, 4 * j + b, block(a, b));
    }
  };
  for (Index i = 0; i < count; ++i) {
    double diagonal = system.row_sums[i].w;
    for (Index k = system.offsets[i]; k < system.offsets[i + 1]; ++k) {
      diagonal -= system.entries[k].w;
      if (i < system.columns[k]) add_block(i, system.columns[k], system.entries[k]);
    }
    add_block(i, i, {{0, 0, 0}, diagonal});
  }
  return from_triplets(4 * count, triplets);
}

Eigen::VectorXd real_vector(const std::vector<detail::Quaternion>& values) {
  Eigen::VectorXd vector(4 * values.size());
  Eigen::Index row = 0;
  for (const auto& [v, w] : values) {
    for (const double value : {v.x, v.y, v.z, w}) vector[row++] = value;
  }
  return vector;
}

/// As a share of the second, in the matrix's own norm, which is the one that flo's tolerance governs.
double difference_between(const UpperMatrix& matrix, const Eigen::VectorXd& a, const Eigen::VectorXd& b) {
  const auto squared = [&](const Eigen::VectorXd& v) {
    return v.dot(matrix.selfadjointView<Eigen::Upper>() * v);
  };
  return std::sqrt(squared(a - b) / squared(b));
}

/// Analysed and factorized once already, so that CHOLMOD is timed with its memory at hand.
struct DirectRotations {
  UpperMatrix matrix;
  Eigen::VectorXd right_side;
  Eigen::VectorXd flo_solution;
  Cholesky cholesky;

  DirectRotations(const RotationSystem& system, int threads)
      : matrix(real_matrix(system)),
        right_side(real_vector(system.right_side)),
        flo_solution(real_vector(system.solution)),
        cholesky(matrix) {
    const BlasThreads blas(threads);
    cholesky.factorize(matrix);
  }
};

/// Keeps the latest mesh's, for the next number of threads.
DirectRotations& direct_rotations(const Sample& sample, int threads) {
  static std::string key;
  static std::unique_ptr<DirectRotations> latest;
  if (!latest || key != sample.label()) {
    latest.reset();
    latest = std::make_unique<DirectRotations>(first_rotation_system(view_of(sample.shape())), threads);
    key = sample.label();
  }
  return *latest;
}

void time_direct_rotations(benchmark::State& state, const Sample& sample, const Device& device) {
  DirectRotations& direct = direct_rotations(sample, device.threads);
  const BlasThreads blas(device.threads);
  Eigen::VectorXd solution;
  for ([[maybe_unused]] auto iteration : state) {
    solution = direct.cholesky.factorize_and_solve(direct.matrix, direct.right_side);
  }
  const double difference = difference_between(direct.matrix, direct.flo_solution, solution);
  state.counters["difference"] = difference;
  state.counters["flops"] = {direct.cholesky.cholmod().fl, benchmark::Counter::kIsIterationInvariantRate};
  if (!(difference < 3e-3)) state.SkipWithError("CHOLMOD's solution is not flo's");
}

/// Scaling the system by its diagonal gives it Jacobi's preconditioner for free. It gets the fewest
/// iterations, to within a fifth, that are as accurate as flo's loosest solve, and is spared the test for
/// that.
void time_cusparse_rotations(benchmark::State& state, const Sample& sample, const Device& /*device*/) {
  constexpr double loosest = 0.02;
  const RotationSystem system = first_rotation_system(view_of(sample.shape()));
  const UpperMatrix upper = real_matrix(system);
  const Eigen::VectorXd scales = upper.diagonal().cwiseSqrt().cwiseInverse();
  const UpperMatrix full = upper.selfadjointView<Eigen::Upper>();
  const Eigen::SparseMatrix<float> matrix =
      UpperMatrix(scales.asDiagonal() * full * scales.asDiagonal()).cast<float>();
  const Eigen::VectorXf right_side = scales.cwiseProduct(real_vector(system.right_side)).cast<float>();
  const SparseSystem scaled{{matrix.outerIndexPtr(), matrix.outerIndexPtr() + matrix.cols() + 1},
                            {matrix.innerIndexPtr(), matrix.innerIndexPtr() + matrix.nonZeros()},
                            {matrix.valuePtr(), matrix.valuePtr() + matrix.nonZeros()},
                            {right_side.begin(), right_side.end()}};
  int iterations = 100;
  double difference = 1;
  while (!(difference < loosest) && iterations < 10'000) {
    const SparseSolution found = solve_by_cusparse(scaled, iterations += iterations / 5);
    const Eigen::VectorXd x = Eigen::VectorXf::Map(found.x.data(), scales.size()).cast<double>();
    difference = difference_between(upper, scales.cwiseProduct(x), real_vector(system.solution));
  }
  for ([[maybe_unused]] auto iteration : state)
    state.SetIterationTime(solve_by_cusparse(scaled, iterations).seconds);
  state.counters["solver_iterations"] = iterations;
  state.counters["difference"] = difference;
  if (!(difference < loosest)) state.SkipWithError("cuSPARSE's solution is not flo's");
}

UpperMatrix cotangent_laplacian(const Positions& x, const Triangles& faces) {
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(3 * faces.size());
  for (const auto face : faces.rowwise()) {
    for (int corner = 0; corner < 3; ++corner) {
      const Index i = face[(corner + 1) % 3];
      const Index j = face[(corner + 2) % 3];
      const Eigen::RowVector3d a = x.row(i) - x.row(face[corner]);
      const Eigen::RowVector3d b = x.row(j) - x.row(face[corner]);
      const double weight = a.dot(b) / (2 * a.cross(b).norm());
      triplets.emplace_back(std::min(i, j), std::max(i, j), -weight);
      triplets.emplace_back(i, i, weight);
      triplets.emplace_back(j, j, weight);
    }
  }
  return from_triplets(x.rows(), triplets);
}

/// Centres x at area 4 pi, and returns its masses there.
Eigen::VectorXd give_unit_sphere_area(Positions& x, const Triangles& faces) {
  Eigen::VectorXd mass = Eigen::VectorXd::Zero(x.rows());
  for (const auto face : faces.rowwise()) {
    const double third = (x.row(face[1]) - x.row(face[0])).cross(x.row(face[2]) - x.row(face[0])).norm() / 6;
    for (const Index vertex : face) mass[vertex] += third;
  }
  const Eigen::RowVector3d centre = mass.transpose() * x / mass.sum();
  const double growth = 4 * detail::pi / mass.sum();
  x = (x.rowwise() - centre) * std::sqrt(growth);
  return growth * mass;
}

bool is_round(const Positions& x) {
  const Eigen::ArrayXd radii = x.rowwise().norm();
  return (radii / radii.mean() - 1).abs().maxCoeff() < 0.01;
}

/// The time leaves out the analysis, which a cheaper ordering would shorten.
void time_cmcf(benchmark::State& state, const Sample& sample, const Device& device) {
  CmcfResult result;
  for ([[maybe_unused]] auto iteration : state) {
    const detail::Stopwatch stopwatch;
    result = cmcf(sample.shape(), device.threads);
    state.SetIterationTime(stopwatch.seconds() - result.analysis_seconds);
  }
  state.counters["steps"] = result.steps;
  state.counters["analysis_ms"] = 1e3 * result.analysis_seconds;
  state.counters["distortion"] = compare(sample.shape().V, result.positions, sample.shape().F).distortion;
}

}  // namespace

std::string describe_blas() { return openblas_get_config(); }

CmcfResult cmcf(const test::Shape& shape, int threads) {
  constexpr double time_step = 0.01 * 4 * detail::pi;
  const BlasThreads blas(threads);
  CmcfResult result{shape.V};
  Positions& x = result.positions;
  Eigen::VectorXd mass = give_unit_sphere_area(x, shape.F);
  UpperMatrix matrix = time_step * cotangent_laplacian(x, shape.F);
  const Eigen::VectorXd stiffness = matrix.diagonal();
  const detail::Stopwatch analysis;
  Cholesky cholesky(matrix);
  result.analysis_seconds = analysis.seconds();
  do {
    matrix.diagonal() = stiffness + mass;
    x = cholesky.factorize_and_solve<Eigen::MatrixXd>(matrix, mass.asDiagonal() * x);
    mass = give_unit_sphere_area(x, shape.F);
  } while (++result.steps < 200 && !is_round(x));
  return result;
}

void add_baseline_benchmarks() {
  for (const Sample& sample : samples()) {
    // One level more would need over 6 GB for the factor.
    if (sample.level > (sample.family == "spot" ? 3 : 1)) continue;
    for (const Device& device : usable_devices()) {
      if (device.is_host()) {
        add_case("cholmod", sample, device, time_direct_rotations)->UseRealTime();
        add_case("cmcf", sample, device, time_cmcf)->UseManualTime();
      } else {
        add_case("cusparse", sample, device, time_cusparse_rotations)->UseManualTime()->Iterations(3);
      }
    }
  }
}

}  // namespace flo::bench
