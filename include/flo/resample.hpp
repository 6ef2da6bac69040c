#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "flo/detail/engine/run.hpp"
#include "flo/types/vertex_data.hpp"

namespace flo {

struct ResampleOptions : Options {
  /// Whether a vertex that stands for several of the source's gets their mean by area. Turn it off for the
  /// coordinates of a surface, which averaging would shrink.
  bool average = true;
  /// Whether plain numbers go by vote. By default they do if they are whole, and lie in patches as labels do.
  std::optional<bool> labels = {};
  /// The source's vertices whose values count. The others are missing.
  std::optional<std::vector<Index>> mask = {};
  /// Whether each value is an amount, such as a vertex's area, that is shared out so that the total stays.
  bool sum = false;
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

inline namespace FLO_LINKAGE {

/// Carries data from the vertices of one sphere to those of another, which may have any centre and radius.
/// Values are interpolated, and labels go by vote. A value that is not finite is missing, and so is a result
/// that would come mostly from such values. Throws InputError, OptionError or DeviceError.
template <class Request = detail::ResampleRequest>  // compiled only where used
Resampled resample(const VertexData& data, const MeshView& from, const MeshView& to,
                   const ResampleOptions& options = {}) {
  std::vector<VertexData> results;
  Report report =
      detail::with_engine(from, Request{options, to, {&data}, &results},
                          [](std::unique_ptr<detail::Engine> engine) { return engine->report(); });
  return {std::move(results.front()), std::move(report)};
}

/// The same, from each sphere's n x 3 positions and m x 3 vertex indices.
template <class FromV, class FromF, class ToV, class ToF, class Request = detail::ResampleRequest>
Resampled resample(const VertexData& data, const Eigen::MatrixBase<FromV>& from_positions,
                   const Eigen::MatrixBase<FromF>& from_triangles, const Eigen::MatrixBase<ToV>& to_positions,
                   const Eigen::MatrixBase<ToF>& to_triangles, const ResampleOptions& options = {}) {
  return resample<Request>(data, detail::BorrowedMesh(from_positions, from_triangles).view(),
                           detail::BorrowedMesh(to_positions, to_triangles).view(), options);
}

#ifdef FLO_LINKED
/// From file to file, as the tool does it. `data` is a surface, or anything that io::read_data reads;
/// `as_labels` takes its numbers for labels, and `mask_file` stands in for the mask. The report has the
/// files' warnings too.
Report resample_file(const std::filesystem::path& data, const std::filesystem::path& output,
                     const std::filesystem::path& from, const std::filesystem::path& to,
                     const ResampleOptions& options = {}, bool as_labels = false,
                     const std::vector<std::filesystem::path>& allowed_folders = {},
                     const std::optional<std::filesystem::path>& mask_file = {});
#endif

}  // namespace FLO_LINKAGE
}  // namespace flo

#ifndef FLO_LINKED
#include "flo/detail/resample/job.hpp"
#endif
