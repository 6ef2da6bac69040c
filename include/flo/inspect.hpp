#pragma once

#include "flo/detail/core/linkage.hpp"
#include "flo/types/mesh.hpp"
#include "flo/types/mesh_info.hpp"

#ifndef FLO_LINKED
#include "flo/detail/examination/job.hpp"
#endif

namespace flo {
inline namespace FLO_LINKAGE {

/// The counts, size, topology and defects of a mesh in the host's memory.
/// The topology leaves out triangles that name a vertex twice and later copies of repeated ones.
/// Throws InputError for an empty mesh, a coordinate that is not finite or an index out of range.
#ifdef FLO_LINKED
MeshInfo inspect(const MeshView& mesh);
#else
inline MeshInfo inspect(const MeshView& mesh) { return detail::examine(mesh); }
#endif

/// From n x 3 positions V and m x 3 vertex indices F.
template <class DerivedV, class DerivedF>
MeshInfo inspect(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F) {
  return inspect(detail::BorrowedMesh(V, F).view());
}

}  // namespace FLO_LINKAGE
}  // namespace flo
