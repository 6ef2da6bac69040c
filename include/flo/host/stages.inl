// The stages of a spin transformation, as the flow runs them. flo/host/stages.hpp and flo/device/stages.hpp
// each include this file inside their namespace, with FLO_STAGES_DEVICE defined.
//
// V is n x 3 and F is m x 3: any mesh that `spin` takes, repaired as it repairs them. Results are in the
// caller's order, units and frame. `rho` is a change of mean curvature at each vertex, in 1 / length.
// Quaternions are (x, y, z, w) with w real; in a matrix, q is the 4 x 4 block of p -> q p.
// All throw InputError, OptionError or DeviceError. docs/stages.md has more.

/// m areas; 0 for a triangle that repeats an earlier one.
template <class DerivedV, class DerivedF>
Eigen::VectorXd areas(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
                      const StageOptions& options = {}) {
  return detail::stages_on(FLO_STAGES_DEVICE, V, F, options).areas();
}

/// n lumped masses, the diagonal of M: a third of the area around each vertex.
template <class DerivedV, class DerivedF>
Eigen::VectorXd masses(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
                       const StageOptions& options = {}) {
  return detail::stages_on(FLO_STAGES_DEVICE, V, F, options).masses();
}

/// n x 3 unit normals, weighted by area, on the side from which the triangles run anticlockwise.
/// 0 where a vertex has no area.
template <class DerivedV, class DerivedF>
Positions normals(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
                  const StageOptions& options = {}) {
  return detail::stages_on(FLO_STAGES_DEVICE, V, F, options).normals();
}

/// L, n x n, symmetric and positive semidefinite: L(i, j) = -(cot a + cot b) / 2, in single precision, and
/// each row sums to 0. libigl's cotmatrix is -L.
template <class DerivedV, class DerivedF>
Eigen::SparseMatrix<double> cotangent_laplacian(const Eigen::MatrixBase<DerivedV>& V,
                                                const Eigen::MatrixBase<DerivedF>& F,
                                                const StageOptions& options = {}) {
  return detail::stages_on(FLO_STAGES_DEVICE, V, F, options).cotangent_laplacian();
}

/// n values of H = N . (L V) / 2M: 1 / r on a sphere of radius r whose normals point outwards.
/// 0 on the boundary and at the ends of non-manifold edges.
template <class DerivedV, class DerivedF>
Eigen::VectorXd mean_curvature(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
                               const StageOptions& options = {}) {
  return detail::stages_on(FLO_STAGES_DEVICE, V, F, options).mean_curvature();
}

/// D - rho, 4m x 4n, from quaternions on the vertices to quaternions on the triangles. The block of a
/// triangle of area A and its corner j is -e_j / 2A - rho_j / 3, where e_j runs from corner j+1 to j+2
/// (Crane, Pinkall and Schroeder, "Spin Transformations of Discrete Surfaces", 2011).
template <class DerivedV, class DerivedF>
Eigen::SparseMatrix<double> dirac_operator(const Eigen::MatrixBase<DerivedV>& V,
                                           const Eigen::MatrixBase<DerivedF>& F, const Eigen::VectorXd& rho,
                                           const StageOptions& options = {}) {
  return detail::stages_on(FLO_STAGES_DEVICE, V, F, options).dirac_operator(rho);
}

/// E = (D - rho)^T A (D - rho) with A the areas: 4n x 4n, symmetric and positive semidefinite, in single
/// precision.
template <class DerivedV, class DerivedF>
Eigen::SparseMatrix<double> dirac_energy(const Eigen::MatrixBase<DerivedV>& V,
                                         const Eigen::MatrixBase<DerivedF>& F, const Eigen::VectorXd& rho,
                                         const StageOptions& options = {}) {
  return detail::stages_on(FLO_STAGES_DEVICE, V, F, options).dirac_energy(rho);
}

/// n values: rho less its best fit, in the inner product of M, by the functions that a flow must avoid.
/// Those are 1 and the normal on a closed component, and three more for each harmonic 1-form.
template <class DerivedV, class DerivedF>
Eigen::VectorXd project(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
                        const Eigen::VectorXd& rho, const StageOptions& options = {}) {
  return detail::stages_on(FLO_STAGES_DEVICE, V, F, options).project(rho);
}

/// n x 4: the lambda near 1 that adds rho, which should be projected, to the mean curvature. On a component
/// of area 4 pi R^2 it solves (E + s M) lambda = s M 1 with s = options.shift / R^2, and is then scaled to
/// keep the area. With held vertices it is instead 1 where an edge is held, and the right side is raised, by
/// at most 4 times, to keep the area.
template <class DerivedV, class DerivedF>
Quaternions rotations(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
                      const Eigen::VectorXd& rho, const StageOptions& options = {}) {
  return detail::stages_on(FLO_STAGES_DEVICE, V, F, options).rotations(rho);
}

/// n x 3: the positions whose edges best match conj(lambda) e lambda, for each edge e of V. So lambda turns
/// by the inverse of Eigen's convention, and scales by its squared norm. Held vertices stay; a component
/// without any keeps its centre under the masses of V.
template <class DerivedV, class DerivedF>
Positions positions(const Eigen::MatrixBase<DerivedV>& V, const Eigen::MatrixBase<DerivedF>& F,
                    const Quaternions& lambda, const StageOptions& options = {}) {
  return detail::stages_on(FLO_STAGES_DEVICE, V, F, options).positions(lambda);
}
