#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "flo/types/report.hpp"
#include "flo/types/view.hpp"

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
  /// Returning true ends the job with the best mesh so far. It is asked after each step, and by `flow` and
  /// `minimize` also some twenty times a second within one, on the calling thread.
  std::function<bool()> interrupt = nullptr;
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

}  // namespace flo
