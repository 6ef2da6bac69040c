#pragma once

#include "flo/detail/core/linkage.hpp"
#include "flo/types/comparison.hpp"
#include "flo/types/mesh.hpp"

#ifndef FLO_LINKED
#include "flo/detail/examination/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// The figures of a deformation of a mesh in the host's memory. Triangles are taken as the jobs take them:
/// each once, wound like most of their neighbours, and joined along seams, unless one of those has opened.
/// Throws InputError as `inspect` does, and if the numbers of vertices differ.
#ifdef FLO_LINKED
Comparison compare(const MeshView& before, const View<const double>& after);
#else
inline Comparison compare(const MeshView& before, const View<const double>& after) {
  return detail::examine(before, after);
}
#endif

/// From n x 3 positions before and after, and m x 3 vertex indices F.
template <class DerivedBefore, class DerivedAfter, class DerivedF>
Comparison compare(const Eigen::MatrixBase<DerivedBefore>& before,
                   const Eigen::MatrixBase<DerivedAfter>& after, const Eigen::MatrixBase<DerivedF>& F) {
  return compare(detail::BorrowedMesh(before, F).view(), detail::Borrowed<double>(after, "after").view());
}

}  // namespace FLO_LINKAGE
}  // namespace flo
