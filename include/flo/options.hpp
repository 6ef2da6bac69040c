#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "flo/report.hpp"
#include "flo/view.hpp"

namespace flo {

namespace detail {

/// Where each mesh of a list starts, once they are joined. It is empty for one mesh.
struct ListStarts {
  std::vector<Index> vertices;
};

}  // namespace detail

/// What every job takes.
struct Options {
  /// "auto", "host", "cuda" or "cuda:N". CUDA needs the compiled library.
  std::string device = "auto";
  /// Host threads; 0 leaves the number to OpenMP.
  int threads = 0;
  /// The most bytes of working memory that the job may hold on its device; 0 sets no limit.
  std::size_t memory_limit = 0;
  /// The cudaStream_t to work on; null makes the job create its own.
  void* cuda_stream = nullptr;
  /// Called after each step. Returning false ends the job with the best mesh so far.
  std::function<bool(const Report&)> progress;
  /// Whether copies of a vertex along open edges, as on a texture's seams, move as one.
  bool weld = true;
  /// For flo's own use.
  detail::ListStarts list = {};
};

/// Vertices that come back bit for bit: the union of the three choices, and their copies on a seam.
struct Held {
  std::vector<Index> pins;
  bool boundary = false;
  /// If given, the only vertices that may move.
  std::optional<std::vector<Index>> region;
};

struct FlowOptions : Options {
  /// The most steps to take; without it the flow runs until it converges or stalls.
  std::optional<int> steps;
  /// The largest share of the curvature that one step removes, in (0, 1].
  double tau = 1;
  Held held;
  /// What distortion costs: the flow lowers W + price (q - 1). From 0 to 1e6.
  double price = 5;
  /// Whether a closed genus-0 mesh that cannot flow to the sphere may jump there. It never does with `steps`.
  bool sphere_map = true;
  /// Asked some twenty times a second during a step, on the calling thread. Returning true abandons the step,
  /// and ends the flow with the best mesh so far.
  std::function<bool()> interrupt = nullptr;
};

}  // namespace flo
