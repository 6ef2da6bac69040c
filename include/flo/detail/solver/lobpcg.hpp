// The lowest eigenpairs of a symmetric operator, by LOBPCG (Knyazev, "Toward the Optimal Preconditioned
// Eigensolver", 2001, algorithm 5.1).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <numeric>
#include <vector>

#include "flo/detail/core/reductions.hpp"
#include "flo/detail/solver/jacobi.hpp"
#include "flo/detail/solver/sparse.hpp"

namespace flo::detail {

/// Vectors of one length, one after the other, in a back end's memory.
struct Vectors {
  double* values;
  Index length;
  int count;

  [[nodiscard]] FLO_HD double* operator[](int k) const { return values + std::size_t{1} * k * length; }
  [[nodiscard]] Vectors part(int first, int size) const { return {(*this)[first], length, size}; }
};

/// A small matrix on the host, by rows.
using SmallMatrix = std::vector<std::vector<double>>;

/// Entry (i, j) is a[i] . b[j].
template <class Backend>
SmallMatrix dot_products(Backend& backend, const Vectors a, const Vectors b) {
  constexpr int tile = 8;
  const int tiles = (b.count + tile - 1) / tile;
  SmallMatrix result(a.count, std::vector<double>(b.count));
  if (a.count * tiles == 0) return result;
  const Array<Sums<tile>> totals(backend, a.count * tiles);
  const auto term = [=] FLO_KERNEL(Index task, Index k) {
    Sums<tile> own;
    for (int j = 0; j < tile; ++j)
      own[j] = a[task / tiles][k] * b[lesser(task % tiles * tile + j, b.count - 1)][k];
    return own;
  };
  backend.reduce_each(a.count * tiles, a.length, Sums<tile>{}, term, Plus{}, totals.data());
  const std::vector<Sums<tile>> found = downloaded(backend, totals);
  for (int i = 0; i < a.count; ++i) {
    for (int j = 0; j < b.count; ++j) result[i][j] = found[i * tiles + j / tile][j % tile];
  }
  return result;
}

/// Adds the sum of weights[i][j] * from[j] to each to[i].
template <class Backend>
void add_combinations(Backend& backend, const SmallMatrix& weights, const Vectors from, const Vectors to) {
  std::vector<double> rows;
  for (const std::vector<double>& row : weights) rows.insert(rows.end(), row.begin(), row.end());
  const Array<double> all_weights = uploaded(backend, rows);
  const double* weight = all_weights.data();
  const auto count = static_cast<int>(weights.size());
  backend.for_each(from.length, [=] FLO_KERNEL(Index k) {
    for (int i = 0; i < count; ++i) {
      double total = 0;
      for (int j = 0; j < from.count; ++j) total += weight[i * from.count + j] * from[j][k];
      to[i][k] += total;
    }
  });
}

/// a b^T
inline SmallMatrix times_transposed(const SmallMatrix& a, const SmallMatrix& b) {
  SmallMatrix result(a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    for (const std::vector<double>& row : b)
      result[i].push_back(std::inner_product(row.begin(), row.end(), a[i].begin(), 0.0));
  }
  return result;
}

/// The eigenvalues ascend, and each has a row.
struct SmallEigenpairs {
  std::vector<double> values;
  SmallMatrix vectors;

  explicit SmallEigenpairs(const SmallMatrix& matrix) {
    const std::size_t size = matrix.size();
    std::vector<double> a(size * size);
    std::vector<double> found(size * size);
    for (std::size_t k = 0; k < a.size(); ++k)
      a[k] = 0.5 * (matrix[k / size][k % size] + matrix[k % size][k / size]);
    diagonalize(static_cast<int>(size), a.data(), found.data());
    std::vector<std::size_t> order(size);
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](std::size_t i, std::size_t j) { return a[i * size + i] < a[j * size + j]; });
    for (const std::size_t k : order) {
      values.push_back(a[k * size + k]);
      vectors.emplace_back(&found[k * size], &found[k * size] + size);
    }
  }
};

/// The combinations of some vectors that are an orthonormal basis of their span, from their dot products
/// (Stathopoulos and Wu 2002, SVQB).
inline SmallMatrix orthonormal_combinations(SmallMatrix gram) {
  std::vector<double> scales;
  for (std::size_t i = 0; i < gram.size(); ++i)
    scales.push_back(gram[i][i] > 0 ? 1 / std::sqrt(gram[i][i]) : 0);
  for (std::size_t i = 0; i < gram.size(); ++i) {
    for (std::size_t j = 0; j < gram.size(); ++j) gram[i][j] *= scales[i] * scales[j];
  }
  const SmallEigenpairs eigen(gram);
  SmallMatrix basis;
  for (std::size_t k = 0; k < gram.size(); ++k) {
    // Rounding would swamp what is less independent.
    if (!(eigen.values[k] > 1e-9)) continue;
    std::vector<double>& row = basis.emplace_back(eigen.vectors[k]);
    for (std::size_t j = 0; j < row.size(); ++j) row[j] *= scales[j] / std::sqrt(eigen.values[k]);
  }
  return basis;
}

struct Eigenproblem {
  using Operator = std::function<void(const double* from, double* to)>;

  Operator multiply;
  /// About the inverse of the operator plus a small shift. Its range is where the vectors lie.
  Operator precondition;
  /// The vectors are orthogonal to these, which may be none.
  Vectors excluded;
  int wanted;
  /// Further vectors, which speed up the last of the wanted ones.
  int spare;
  int most_iterations;
  /// A pair has converged when its preconditioned residual is small beside its value plus this.
  double typical_value;
};

struct Eigenpairs {
  /// There are fewer than were wanted only if the space has no more.
  std::vector<double> values;
  Array<double> vectors;
  bool has_converged;
};

template <class Backend>
void fill_with_noise(Backend& backend, const Vectors vectors) {
  backend.for_each(vectors.length, [=] FLO_KERNEL(Index k) {
    for (int i = 0; i < vectors.count; ++i)
      vectors[i][k] = scrambled(scrambled(k + 1) + i) / 2147483648.0 - 1;
  });
}

template <class Backend>
class Lobpcg {
 public:
  Lobpcg(Backend& backend, const Eigenproblem& problem)
      : backend_(backend),
        problem_(problem),
        length_(problem.excluded.length),
        block_(problem.wanted + problem.spare),
        basis_(room(3 * block_)),
        images_(room(3 * block_)) {
    const SmallMatrix combinations =
        orthonormal_combinations(dot_products(backend, problem.excluded, problem.excluded));
    excluded_ = room(static_cast<int>(combinations.size()));
    add_combinations(backend, combinations, problem.excluded, vectors(excluded_));
  }

  Eigenpairs solve() {
    fill_with_noise(backend_, vectors(images_).part(0, block_));
    for (int k = 0; k < block_; ++k) append_preconditioned(vectors(images_)[k]);
    multiply_from(0);
    for (int iteration = 0;; ++iteration) {
      const std::vector<double> values = rayleigh_ritz();
      const bool has_converged = expand(values, iteration == problem_.most_iterations);
      if (!has_converged && iteration < problem_.most_iterations) continue;
      const std::size_t count = std::min<std::size_t>(problem_.wanted, values.size());
      return {{values.begin(), values.begin() + static_cast<std::ptrdiff_t>(count)},
              copied(backend_, basis_.data(), count * length_),
              has_converged};
    }
  }

 private:
  static constexpr double tolerance = 2e-6;

  [[nodiscard]] Array<double> room(int count) const {
    return zeros<double>(backend_, std::size_t{1} * count * length_);
  }
  [[nodiscard]] Vectors vectors(const Array<double>& array) const {
    return {array.data(), length_, static_cast<int>(array.size() / length_)};
  }

  void project(double* vector) {
    if (excluded_.empty()) return;
    SmallMatrix shares = dot_products(backend_, {vector, length_, 1}, vectors(excluded_));
    for (double& share : shares[0]) share = -share;
    add_combinations(backend_, shares, vectors(excluded_), {vector, length_, 1});
  }

  /// Returns the dot product of the residual and the new vector.
  double append_preconditioned(double* residual) {
    const Vectors added = vectors(basis_).part(size_++, 1);
    project(residual);
    problem_.precondition(residual, added[0]);
    project(added[0]);
    return dot_products(backend_, {residual, length_, 1}, added)[0][0];
  }

  void multiply_from(int first) {
    for (int k = first; k < size_; ++k) problem_.multiply(vectors(basis_)[k], vectors(images_)[k]);
  }

  /// Leaves the Ritz vectors in the basis, and after them the moves of those that have not converged.
  std::vector<double> rayleigh_ritz() {
    const Vectors basis = vectors(basis_).part(0, size_);
    const SmallMatrix unit = orthonormal_combinations(dot_products(backend_, basis, basis));
    SmallEigenpairs eigen(times_transposed(
        unit, times_transposed(unit, dot_products(backend_, basis, vectors(images_).part(0, size_)))));
    const std::size_t kept = std::min<std::size_t>(block_, unit.size());
    SmallMatrix weights(kept, std::vector<double>(size_));
    for (std::size_t k = 0; k < kept; ++k) {
      for (std::size_t i = 0; i < unit.size(); ++i) {
        for (int j = 0; j < size_; ++j) weights[k][j] += eigen.vectors[k][i] * unit[i][j];
      }
    }
    for (std::size_t k = 0; k < std::min(kept, is_active_.size()); ++k) {
      if (!is_active_[k]) continue;
      std::vector<double> move = weights[k];
      std::fill_n(move.begin(), is_active_.size(), 0);
      weights.push_back(std::move(move));
    }
    for (Array<double>* array : {&basis_, &images_}) {
      Array<double> combined = room(3 * block_);
      add_combinations(backend_, weights, vectors(*array).part(0, size_), vectors(combined));
      array->swap(combined);
    }
    size_ = static_cast<int>(weights.size());
    eigen.values.resize(kept);
    return eigen.values;
  }

  /// Appends the preconditioned residuals that are not small. Returns whether all the wanted ones are.
  bool expand(const std::vector<double>& values, bool is_last) {
    const int first = size_;
    is_active_.assign(values.size(), false);
    bool has_converged = true;
    for (int k = 0; k < static_cast<int>(values.size()); ++k) {
      const Array<double> residual = copied(backend_, vectors(images_)[k], length_);
      add_combinations(backend_, {{-values[k]}}, vectors(basis_).part(k, 1), vectors(residual));
      is_active_[k] = !(append_preconditioned(residual.data()) <
                        tolerance * (std::abs(values[k]) + problem_.typical_value));
      if (!is_active_[k]) --size_;
      has_converged = has_converged && (!is_active_[k] || k >= problem_.wanted);
    }
    if (!has_converged && !is_last) multiply_from(first);
    return has_converged;
  }

  Backend& backend_;
  const Eigenproblem& problem_;
  Index length_;
  int block_;
  Array<double> basis_;
  Array<double> images_;
  Array<double> excluded_;
  int size_ = 0;
  std::vector<bool> is_active_;
};

}  // namespace flo::detail
