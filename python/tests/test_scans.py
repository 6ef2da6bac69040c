"""Seams, denoising and self-intersections."""

import warnings

import flo
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal


@pytest.fixture(scope="module")
def ball():
    mesh = pytest.importorskip("trimesh").creation.icosphere(3)
    radii = 1 + np.random.default_rng(0).normal(0, 0.02, (len(mesh.vertices), 1))
    return np.array(mesh.vertices) * radii, np.array(mesh.faces)


@pytest.mark.parametrize("job", [flo.denoise, flo.fair, flo.flow, flo.sphere])
def test_a_soup_gives_the_result_of_its_mesh(ball, job):
    V, F = ball
    soup = V[F.ravel()], np.arange(F.size).reshape(-1, 3)
    assert_allclose(job(*soup).positions, job(V, F).positions[F.ravel()], atol=1e-6)


def test_welding_is_told_and_can_be_turned_off(ball):
    V, F = ball
    soup = V[F.ravel()], np.arange(F.size).reshape(-1, 3)
    assert flo.inspect(*soup).welded == flo.WeldedInfo(F.size - len(V), 1, 0, 0)
    with pytest.warns(flo.FloWarning, match="coincident"):
        assert_array_equal(flo.fair(*soup, weld=False).positions, soup[0])


def test_denoise_reports_what_it_found(ball):
    V, F = ball
    positions, report = flo.denoise(V, F)
    assert np.linalg.norm(positions, axis=1).std() < 0.007
    assert report.figures["noise"] == pytest.approx(0.02, rel=0.2)
    assert report.figures["largest_movement"] == pytest.approx(np.linalg.norm(positions - V, axis=1).max())
    assert_array_equal(flo.denoise(V, F, strength=0).positions, V)


def test_fair_takes_a_length(ball):
    V, F = ball
    info = flo.inspect(V, F)
    assert_array_equal(info.bounding_box, [V.min(0), V.max(0)])
    by_length = flo.fair(V, F, length=2 * info.mean_edge_length)
    assert_allclose(by_length.positions, flo.fair(V, F, radius=2).positions, atol=1e-6)
    with pytest.raises(flo.OptionError, match="not both"):
        flo.fair(V, F, radius=2, length=1)


def test_intersections_are_counted(ball):
    V, F = ball
    faces = np.r_[F, F + len(V)]
    figures = flo.compare(np.r_[V, V + 3], np.r_[V, V + 0.5], faces)
    assert figures.self_intersections_before == 0
    assert figures.self_intersections == flo.inspect(np.r_[V, V + 0.5], faces).self_intersections > 50


@pytest.mark.parametrize("on", [np.uint8(1), np.uint8(255), 1, 1.0])
def test_a_mask_of_numbers_is_a_mask(ball, on):
    V, F = ball
    upper = V[:, 2] > 0
    expected = flo.fair(V, F, region=upper).positions
    assert_array_equal(flo.fair(V, F, region=upper * on).positions, expected)
    assert_array_equal(flo.fair(V, F, pins=~upper[:, None] * on).positions, expected)
    with pytest.raises(flo.InputError, match="mask of shape"):
        flo.fair(V, F, region=upper[1:] * on)


def test_a_batch_denoises(ball, tmp_path):
    flo.write(tmp_path / "in.obj", flo.Mesh(*ball))
    summary = flo.batch("denoise", [tmp_path / "in.obj"], tmp_path / "out", strength=2, weld=False)
    assert summary.counts["done"] == 1
    assert_allclose(flo.read(tmp_path / "out/in.obj").positions, flo.denoise(*ball, strength=2).positions)


def test_jobs_keep_parts_apart_unless_told_not_to(ball):
    V, F = ball
    V, F = np.r_[V, V + [0, 0, 2.4]] * [1, 1, 0.3], np.r_[F, F + len(V)]

    def by_problem(V, F, **options):
        problem = flo.Problem(V, F, **options)
        problem.add(flo.terms.Helfrich())
        problem.hold(flo.constraints.Area())
        return problem.solve()

    for job in (flo.flow, flo.minimize, by_problem):
        assert flo.inspect(job(V, F).positions, F).self_intersections == 0
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", flo.FloWarning)
            assert flo.inspect(job(V, F, keep_apart=False).positions, F).self_intersections > 0
