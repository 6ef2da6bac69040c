import pickle

import flo
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import ball, blob


def test_remesh_returns_triangles_origins_and_arrays():
    V, F = blob(500)
    labels = (V[:, 0] > 0).astype(int)
    result = flo.remesh(
        V, F, vertices=1500, arrays={("vertex", "height"): V[:, 2], ("vertex", "label"): labels}
    )
    positions, report = result
    assert len(positions) == pytest.approx(1500, rel=0.05)
    assert flo.inspect(positions, result.triangles).genus == 0
    on, weights = result.origins
    assert_allclose((V[F[on]] * weights[..., None]).sum(1), positions, atol=1e-12)
    assert_allclose(report.arrays["vertex", "height"], positions[:, 2], atol=1e-12)
    assert set(report.arrays["vertex", "label"]) == {0, 1}
    assert_array_equal(pickle.loads(pickle.dumps(result)).triangles, result.triangles)
    with pytest.raises(flo.OptionError, match="pair"):
        flo.remesh(V, F, arrays={"height": V[:, 2]})


def test_fill_closes_a_hole_and_leaves_a_closed_mesh():
    V, F = ball(800)
    result = flo.fill(V, F[V[F].mean(1)[:, 2] < 0.85])
    assert flo.inspect(result.positions, result.triangles).boundary_loops == 0
    assert_allclose(np.linalg.norm(result.positions, axis=1), 1, atol=0.02)
    assert_array_equal(flo.fill(V, F).triangles, F)


def test_minimize_remeshes_when_asked():
    V, F = blob(400)
    result = flo.minimize(V, F, remesh=True, accuracy=0.004)
    assert result.report.figures["helfrich_energy"] == pytest.approx(1, abs=0.004)
    assert result.triangles.max() + 1 == len(result.positions) > len(V)


def test_a_function_gets_the_triangles_of_each_mesh():
    def area(x, triangles):
        edges = np.roll(x[triangles], -1, 1) - np.roll(x[triangles], 1, 1)
        normals = np.cross(edges[:, 0], edges[:, 1])
        sizes = np.linalg.norm(normals, axis=1)
        gradient = np.zeros_like(x)
        np.add.at(gradient, triangles, np.cross(edges, (normals / sizes[:, None])[:, None]) / 2)
        return sizes.sum() / 2, gradient

    problem = flo.Problem(*blob(300))
    problem.add(flo.terms.Helfrich(curvature=1))
    problem.add(area, weight=1 / (4 * np.pi))
    result = problem.solve(remesh=True)
    # (1 - r)^2 + r^2 is least at a half.
    radii = np.linalg.norm(result.positions - result.positions.mean(0), axis=1)
    assert result.report.converged and radii.mean() == pytest.approx(0.5, abs=0.01)
    problem.hold(flo.constraints.DomainArea(result.positions[:, 0] > result.positions[:, 0].mean()))
    assert_array_equal(problem.solve().triangles, result.triangles)


def test_a_sphere_is_fitted_to_points_on_limbs():
    directions, _ = ball(6000)
    points = directions * (0.6 + np.exp(12 * (np.abs(directions[:, :2]).max(1, keepdims=True) - 1)))
    problem = flo.Problem(*ball(600))
    problem.add(flo.terms.Helfrich(), weight=1e-4)
    problem.add(flo.terms.Points(points))
    result = problem.solve(remesh=True, accuracy=0.04)
    assert result.report.converged and result.report.figures["self_intersections"] == 0
    assert np.abs(result.positions[:, :2]).max(0) == pytest.approx([1.6, 1.6], abs=0.06)
