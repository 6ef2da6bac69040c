#pragma once

#include <cstddef>

#include "flo/types/view.hpp"

// FLO_HD marks functions that both back ends run, and FLO_KERNEL the lambdas handed to a back end's loops.
// Only a translation unit that can launch lambdas builds them for the GPU, so that the host back end also
// compiles under a plain nvcc command line.
//
// Those lambdas must not be __host__ too: nvcc would copy them through function pointers that each
// translation unit keeps for itself, and the linker's choice among template instances can then call a null
// one.
#ifdef __CUDACC_EXTENDED_LAMBDA__
#define FLO_HD __host__ __device__
#else
#define FLO_HD
#endif

#if defined(__CUDACC_EXTENDED_LAMBDA__) && defined(FLO_LINKED)
#define FLO_KERNEL __device__
#else
#define FLO_KERNEL
#endif

// FLO_FLATTEN inlines all that a function calls, so that what it does not read is never computed.
// FLO_OUTLINED does so too, but is not itself copied into its many callers. FLO_UNROLL goes before a long
// loop over corners, whose arrays then stay in registers, and FLO_UNROLL_ALL before one over derivatives.
#if defined(__GNUC__) && !defined(__CUDACC__)
#define FLO_FLATTEN __attribute__((flatten))
#define FLO_OUTLINED __attribute__((flatten, noinline))
#define FLO_UNROLL _Pragma("GCC unroll 3")
#define FLO_UNROLL_ALL _Pragma("GCC unroll 12")
#else
#define FLO_FLATTEN
#define FLO_OUTLINED
#define FLO_UNROLL
#define FLO_UNROLL_ALL
#endif

namespace flo::detail {

inline constexpr double pi = 3.14159265358979323846;

/// Stands for an absent vertex, corner or aggregate.
inline constexpr Index none = -1;

// By value, unlike std::min and std::max: device code cannot take a reference to a constant.
template <class T>
FLO_HD constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
FLO_HD constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
FLO_HD constexpr T& at(const View<T>& view, std::ptrdiff_t row, int column) {
  return view.data[row * view.row_stride + column * view.column_stride];
}

}  // namespace flo::detail
