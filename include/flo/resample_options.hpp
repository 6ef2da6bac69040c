#pragma once

#include <vector>

#include "flo/options.hpp"
#include "flo/vertex_data.hpp"

namespace flo {

struct ResampleOptions : Options {
  /// Whether a vertex that stands for several of the source's gets their mean by area. Turn it off for the
  /// coordinates of a surface, which averaging would shrink.
  bool average = true;
};

struct Resampled {
  /// With the labels and metadata that it came with.
  VertexData data;
  Report report;
};

namespace detail {

/// The job's mesh is the sphere that the data are on. All that is pointed to is used only while the job
/// starts.
struct ResampleRequest : ResampleOptions {
  MeshView to;
  std::vector<const VertexData*> sources;
  std::vector<VertexData>* results;
};

}  // namespace detail
}  // namespace flo
