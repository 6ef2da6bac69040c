// The boundary between flo and a user's lambda. flo writes each element's variables, and the lambda's loop
// turns them into a value and its derivatives. So the user's program compiles that one loop, and no solver.
#pragma once

#include <cstddef>
#include <cstdint>

#include "flo/detail/geometry/triangle.hpp"
#include "flo/types/dual.hpp"

namespace flo::detail {

enum class ElementKind { vertex, face, hinge, star };

/// The other elements' variables are the coordinates of their corners.
struct StarVariables {
  static constexpr int position = 0;
  static constexpr int normal = 3;
  static constexpr int area = 6;
  static constexpr int mean_curvature = 7;
  static constexpr int gaussian_curvature = 8;
  static constexpr int count = 9;
};

/// A row of numbers for each element.
struct Table {
  double* values;
  int width;

  [[nodiscard]] FLO_HD double& at(Index e, int k) const { return values[std::size_t{1} * e * width + k]; }
  [[nodiscard]] FLO_HD Vec3 vector(Index e, int k) const { return {at(e, k), at(e, k + 1), at(e, k + 2)}; }
  FLO_HD void set(Index e, int k, Vec3 v) const { at(e, k) = v.x, at(e, k + 1) = v.y, at(e, k + 2) = v.z; }
};

struct Samples {
  Index count;
  Table variables;
  /// Gets the derivatives by the variables.
  Table slopes;
  /// Gets each element's value, or NaN if one of its derivatives is not finite.
  double* values;
  /// The corners of each face or hinge.
  const Index* vertices;
  const Index* source_faces;
  /// For each vertex.
  const Index* source_vertices;
  const std::uint8_t* border;
  const Vec3* rest;
  const double* data;
  Index data_columns;

  template <int N>
  [[nodiscard]] FLO_HD Dual<N> variable(Index e, int k) const {
    return Dual<N>::variable(variables.at(e, k), k);
  }

  template <int N>
  [[nodiscard]] FLO_HD Vector3<Dual<N>> vector(Index e, int k) const {
    return {variable<N>(e, k), variable<N>(e, k + 1), variable<N>(e, k + 2)};
  }

  template <class Site>
  [[nodiscard]] FLO_HD Site site(Index i) const {
    return {source_vertices[i], rest[i], data + std::size_t{1} * i * data_columns};
  }

  template <int N>
  FLO_HD void keep(Index e, const Dual<N>& result) const {
    double all = 0;
    FLO_UNROLL_ALL
    for (int k = 0; k < N; ++k) all += slopes.at(e, k) = result.slopes[k];
    values[e] = result.value + 0 * all;
  }
};

template <class Element, class Lambda>
FLO_FLATTEN void sample_on_host(const Lambda& lambda, const Samples& all, Index first, Index end) {
  for (Index e = first; e < end; ++e) {
    const Element element(all, e);
    all.keep(e, typename Element::T(lambda(element)));
  }
}

template <class Element, class Lambda, class Term>
void set_samplers(const Lambda& lambda, Term& term) {
  term.on_host = [lambda](const Samples& all, Index first, Index end) {
    sample_on_host<Element>(lambda, all, first, end);
  };
}

#ifdef __CUDACC_EXTENDED_LAMBDA__

template <class OnHost, class OnGpu>
struct BothSides {
  OnHost on_host;
  OnGpu on_gpu;
};

template <class OnHost, class OnGpu>
BothSides<OnHost, OnGpu> on_both_sides(OnHost on_host, OnGpu on_gpu) {
  return {on_host, on_gpu};
}

template <class Element, class Lambda>
__global__ void sample_kernel(Lambda lambda, Samples all) {
  const Index e = blockIdx.x * blockDim.x + threadIdx.x;
  if (e >= all.count) return;
  const Element element(all, e);
  all.keep(e, typename Element::T(lambda(element)));
}

/// flo looks for an error of the launch.
template <class Element, class Lambda>
struct SampleLauncher {
  Lambda lambda;

  void operator()(const Samples& all, void* stream) const {
    constexpr int threads = 128;
    const int blocks = (all.count + threads - 1) / threads;
    sample_kernel<Element><<<blocks, threads, 0, static_cast<cudaStream_t>(stream)>>>(lambda, all);
  }
};

template <class Element, class OnHost, class OnGpu, class Term>
void set_samplers(const BothSides<OnHost, OnGpu>& lambdas, Term& term) {
  set_samplers<Element>(lambdas.on_host, term);
  term.on_gpu = SampleLauncher<Element, OnGpu>{lambdas.on_gpu};
}

#endif

}  // namespace flo::detail
