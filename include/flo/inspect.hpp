#pragma once

#include "flo/detail/mesh/check.hpp"
#include "flo/detail/mesh/inspect.hpp"
#include "flo/mesh.hpp"
#include "flo/mesh_info.hpp"

namespace flo {

/// The counts, topology and defects of the mesh with n x 3 positions V and m x 3 vertex indices F.
/// The topology leaves out triangles that name a vertex twice and later copies of repeated ones.
/// Throws InputError for an empty mesh, a coordinate that is not finite or an index out of range.
template <class DerivedV, class DerivedF>
MeshInfo inspect(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F) {
  return detail::inspect_mesh(detail::BorrowedMesh(V, F).view());
}

/// The arrays must be in the host's memory.
inline MeshInfo inspect(const MeshView& mesh) {
  detail::check_on_host(mesh);
  return detail::inspect_mesh(mesh);
}

}  // namespace flo
