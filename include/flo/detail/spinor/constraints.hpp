#pragma once

// A change of curvature gives edges that close up into a surface only if it is orthogonal to 1 and the
// normal, on a closed surface, and to three more functions for each harmonic form (Crane, Pinkall and
// Schroeder, "Robust Fairing via Conformal Curvature Flow", 2013).

#include <cstddef>

#include "flo/detail/core/float4.hpp"
#include "flo/detail/solver/dense.hpp"
#include "flo/detail/surface/shape.hpp"

namespace flo::detail {

/// Functions on the vertices, in blocks of four, and the workspace to project off them.
struct Constraints {
  /// Two blocks' 16 inner products, and the first block's 4 with the function being projected.
  using Products = Sums<20>;

  Index blocks = 0;
  Array<Float4> functions;
  Array<Products> products;
  Array<double> gram;
  Array<double> coefficients;

  template <class Backend>
  Constraints(Backend& backend, Index block_count, Index vertex_count)
      : blocks(block_count),
        functions(backend, static_cast<std::size_t>(blocks) * vertex_count),
        products(backend, blocks * (blocks + 1) / 2),
        gram(backend, DenseMatrix::storage(4 * blocks)),
        coefficients(backend, 4 * blocks) {}
};

struct BlockPair {
  Index high;
  Index low;

  FLO_HD static BlockPair numbered(Index number) {
    auto high = static_cast<Index>((std::sqrt(8.0F * static_cast<float>(number) + 1.5F) - 1) / 2);
    return {high, number - high * (high + 1) / 2};
  }
  [[nodiscard]] FLO_HD Index number() const { return high * (high + 1) / 2 + low; }
};

/// Solves the normal equations. Functions that depend on earlier ones get a coefficient of 0.
struct FitProgram {
  const Constraints::Products* products;
  DenseMatrix gram;
  double* coefficients;

  template <class Team>
  FLO_HD void operator()(Team& team, Index /*task*/, Index /*slot*/) const {
    const FitProgram fit = *this;
    const Index size = gram.size;
    team.each(size * size, [=](Index cell) {
      const Index high = greater(cell / size, cell % size);
      const Index low = lesser(cell / size, cell % size);
      fit.gram.values[cell] = fit.products[BlockPair{high / 4, low / 4}.number()][4 * (high % 4) + low % 4];
    });
    team.each(size, [=](Index a) {
      fit.coefficients[a] = fit.products[BlockPair{a / 4, a / 4}.number()][16 + a % 4];
    });
    solve_dense(team, gram, coefficients, 1e-10);
  }
};

/// Fills one block with the normal and 1.
template <class Backend>
void set_closure_constraints(Backend& backend, const Shape& shape, Float4* block) {
  const Vec3* normals = shape.normals.data();
  backend.for_each(static_cast<Index>(shape.normals.size()),
                   [=] FLO_KERNEL(Index i) { block[i] = narrowed(normals[i], 1); });
}

/// projected = factor * (values, less their best fit by the constraints in the mass inner product).
/// The two may be one array. `squared_norm` gets the integral of the result's square.
template <class Backend>
void project(Backend& backend, const Constraints& constraints, const double* mass, Index count,
             const double* values, double factor, double* projected, double* squared_norm) {
  using Products = Constraints::Products;
  const Index blocks = constraints.blocks;
  const Float4* functions = constraints.functions.data();
  const std::size_t stride = count;
  double* coefficients = constraints.coefficients.data();
  if (blocks > 0) {
    const auto products_at = [=] FLO_KERNEL(Index number, Index i) {
      const BlockPair pair = number == 0 ? BlockPair{0, 0} : BlockPair::numbered(number);
      const Float4 high = functions[pair.high * stride + i];
      const Float4 low = functions[pair.low * stride + i];
      Products products;
      for (int a = 0; a < 4; ++a) {
        const double weighted = mass[i] * high[a];
        for (int b = 0; b < 4; ++b) products[4 * a + b] = weighted * low[b];
        products[16 + a] = weighted * values[i];
      }
      return products;
    };
    backend.reduce_each(static_cast<Index>(constraints.products.size()), count, Products{}, products_at,
                        Plus{}, constraints.products.data());
    backend.run_teams(
        1, blocks * blocks,
        FitProgram{constraints.products.data(), {4 * blocks, constraints.gram.data()}, coefficients});
  }
  sum_into(backend, squared_norm, count, [=] FLO_KERNEL(Index i) {
    double rest = values[i];
    for (Index block = 0; block < blocks; ++block) {
      const Float4 function = functions[block * stride + i];
      for (int a = 0; a < 4; ++a) rest -= coefficients[4 * block + a] * function[a];
    }
    projected[i] = factor * rest;
    return mass[i] * projected[i] * projected[i];
  });
}

}  // namespace flo::detail
