import flo
import numpy as np
import pytest
import scipy.sparse
from flo import operators
from numpy.testing import assert_allclose, assert_array_equal
from shapes import ball, blob


def test_the_laplacian_is_the_cotangent_formula():
    V, F = blob()
    expected = np.zeros((len(V), len(V)))
    for i, j, k in (np.roll(F, shift, axis=1).T for shift in range(3)):
        a, b = V[i] - V[k], V[j] - V[k]
        np.add.at(expected, (i, j), -(a * b).sum(axis=1) / np.linalg.norm(np.cross(a, b), axis=1) / 2)
    expected += expected.T
    L = operators.cotangent_laplacian(V, F)
    assert scipy.sparse.issparse(L)
    assert_allclose(L.toarray(), expected - np.diag(expected.sum(axis=1)), atol=1e-5)


def test_a_sphere_has_its_area_normals_and_curvature():
    V, F = ball(1000)
    assert operators.areas(2 * V, F).sum() == pytest.approx(16 * np.pi, rel=0.01)
    assert_allclose(operators.masses(V, F), np.bincount(F.ravel(), operators.areas(V, F).repeat(3)) / 3)
    assert_allclose(operators.normals(2 * V, F), V, atol=0.03)
    assert np.median(operators.mean_curvature(2 * V, F)) == pytest.approx(0.5, rel=0.02)


def test_the_dirac_energy_is_the_square_of_the_operator():
    V, F = blob(100)
    D = operators.dirac_operator(V, F, V[:, 0])
    assert D.shape == (4 * len(F), 4 * len(V))
    square = D.T @ scipy.sparse.diags(operators.areas(V, F).repeat(4)) @ D
    assert_allclose(operators.dirac_energy(V, F, V[:, 0]).toarray(), square.toarray(), atol=1e-4)


def test_the_stages_make_a_step_of_the_flow():
    V, F = blob(600)
    rho = operators.project(V, F, -0.5 * operators.mean_curvature(V, F))
    assert operators.masses(V, F) @ rho == pytest.approx(0, abs=1e-6)
    figures = flo.compare(V, operators.positions(V, F, operators.rotations(V, F, rho)), F)
    assert figures.energy - 1 < 0.6 * (figures.energy_before - 1) and figures.distortion < 1.05


def test_pins_and_shift_reach_the_solves():
    V, F = blob()
    rho = operators.project(V, F, V[:, 0] ** 2)
    loose, tight = (np.abs(operators.rotations(V, F, rho, shift=shift)[:, :3]).max() for shift in (1, 1e4))
    assert tight < loose / 100
    turns = operators.rotations(V, F, rho, pins=F[5])
    assert_allclose(turns[F[5]], [[0, 0, 0, 1]] * 3)
    assert_array_equal(operators.positions(V, F, turns, pins=F[5])[F[5]], V[F[5]])


def test_values_must_fit_the_mesh():
    V, F = blob()
    with pytest.raises(flo.InputError, match="rho is not finite at vertex 0"):
        operators.dirac_energy(V, F, np.full(len(V), np.nan))
    with pytest.raises(flo.InputError, match="quaternions must have 4 columns"):
        operators.positions(V, F, V)


def test_a_custom_flow_by_the_willmore_rule_rounds_a_mesh_and_keeps_its_pins():
    V, F = blob(1000)
    flow = flo.CustomFlow(V, F)
    assert_allclose(flow.mean_curvature(), operators.mean_curvature(V, F), atol=1e-4)
    for _ in range(8):
        assert flow.step(-0.5 * flow.mean_curvature())
    assert flow.report.steps == 8 and flow.report.energy_before > 1.2
    assert flo.compare(V, flow.positions(), F).energy < 1.005
    assert_allclose(flow.masses(), operators.masses(flow.positions(), F), rtol=1e-5)
    assert_allclose(flow.normals(), operators.normals(flow.positions(), F), atol=1e-5)

    pinned = flo.CustomFlow(V, F, pins=F[0])
    pinned.step(-0.2 * pinned.mean_curvature())
    assert sorted(np.flatnonzero((pinned.positions() == V).all(axis=1))) == sorted(F[0])
    with pytest.raises(flo.InputError, match="rho has 3 rows"):
        pinned.step([1, 2, 3])
