import inspect
import pickle
import warnings

import flo
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import ball, blob, crowded, hill, torus


def test_flow_rounds_spot_and_keeps_its_angles_and_area(spot):
    before = spot.positions.copy()
    positions, report = flo.flow(spot.positions, spot.triangles)
    figures = flo.compare(before, positions, spot.triangles)
    assert report.converged and (report.vertices, report.triangles) == (2930, 5856)
    assert figures.off_sphere < 0.01 and figures.facing_centre == 0 and figures.distortion < 1.14
    assert figures.area_ratio == pytest.approx(1)
    assert (report.energy_before, report.energy, report.distortion) == pytest.approx(
        (figures.energy_before, figures.energy, figures.distortion), rel=1e-3
    )
    assert report.iterations.rotations > 0 and report.iterations.handles == 0 and report.seconds.steps > 0
    assert_array_equal(spot.positions, before)


def test_a_smaller_tau_removes_less_in_the_steps_asked_for():
    gentle, full = (flo.flow(*blob(), steps=1, tau=tau).report for tau in (0.1, 1))
    assert (gentle.steps, gentle.status, gentle.converged) == (1, "steps_taken", False)
    assert full.energy < gentle.energy < gentle.energy_before


def test_a_lower_price_buys_less_energy_with_more_distortion():
    dear, cheap = (flo.flow(*torus(32), price=price).report for price in (5, 0.1))
    assert cheap.energy < dear.energy and cheap.distortion > dear.distortion
    by_method = cheap.steps_by_method
    assert by_method.descent > 0 and by_method.spin + by_method.descent == cheap.steps


def test_the_sphere_map_warns_and_can_be_refused():
    with pytest.warns(flo.FloWarning) as caught:
        assert flo.flow(*crowded()).report.steps_by_method.sphere_map == 1
    assert any("jumped there by the sphere map" in str(warning.message) for warning in caught)
    with pytest.warns(flo.FloWarning):
        report = flo.flow(*crowded(), sphere_map=False).report
    assert (report.status, report.steps_by_method.sphere_map) == ("stalled", 0)


def test_sphere_gives_unit_vectors_without_flips(spot):
    positions, report = flo.sphere(spot.positions, spot.triangles)
    assert_allclose(np.linalg.norm(positions, axis=1), 1)
    assert (np.linalg.det(positions[spot.triangles]) > 0).all()
    assert report.converged and report.distortion < 1.14


@pytest.mark.parametrize("per_triangle", [False, True])
def test_spin_adds_rho_to_the_curvature(per_triangle):
    V, F = ball(1000)
    change = 0.1 * (3 * V[:, 2] ** 2 - 1)
    positions, report = flo.spin(V, F, change[F].mean(axis=1) if per_triangle else change, scale=2)
    # What a spin changes by rho is the curvature times the local length.
    stretch = np.sqrt(flo.operators.masses(positions, F) / flo.operators.masses(V, F))
    added = stretch * flo.operators.mean_curvature(positions, F) - flo.operators.mean_curvature(V, F)
    assert np.corrcoef(added, change)[0, 1] > 0.9
    assert np.polyfit(change, added, 1)[0] == pytest.approx(2, rel=0.25)
    assert report.distortion < 1.05


def test_a_larger_radius_fairs_more_and_keeps_the_volume(spot):
    V, F = spot.positions, spot.triangles
    light, heavy = (flo.compare(V, flo.fair(V, F, radius=radius).positions, F) for radius in (0.5, 1.5))
    assert heavy.energy < light.energy < light.energy_before
    assert heavy.volume_ratio == pytest.approx(1, abs=0.01) and light.moved_in_edges < 0.5


def test_a_stall_is_a_warning_and_gives_the_best_mesh():
    V, F = blob()
    with pytest.warns(flo.FloWarning, match="stopped short") as caught:
        positions, report = flo.spin(V, F, 1000 * np.sin(9 * V[:, 0]))
    assert report.status == "stalled" and report.reason in str(caught[-1].message)
    assert np.isfinite(positions).all()


JOBS = {
    "fair": flo.fair,
    "flow": lambda V, F, **held: flo.flow(V, F, steps=2, **held),
    "spin": lambda V, F, **held: flo.spin(V, F, np.cos(6 * V[:, 0]), scale=0.3, **held),
}


@pytest.mark.filterwarnings("ignore::flo.FloWarning")
@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("way", ["indices", "set", "mask", "boundary", "region"])
def test_held_vertices_come_back_bit_for_bit(job, way):
    V, F = hill()
    rim = ((V[:, :2] == 0) | (V[:, :2] == 1)).any(axis=1)
    held = {
        "indices": {"pins": np.flatnonzero(rim)},
        "set": {"pins": set(np.flatnonzero(rim))},
        "mask": {"pins": rim},
        "boundary": {"pin_boundary": True},
        "region": {"region": ~rim},
    }
    moved = (JOBS[job](V, F, **held[way]).positions != V).any(axis=1)
    assert not moved[rim].any() and moved[~rim].mean() > 0.5


def test_stepping_matches_the_whole_flow():
    V, F = blob(2000)
    whole = flo.flow(V, F, tau=0.5)
    flow = flo.Flow(V, F, tau=0.5)
    start = flow.positions()
    original, V[:] = V.copy(), np.nan
    while flow.step():
        assert flow.report.status == "running"
    assert not flow.step()
    assert flow.report.converged and flow.report.steps == whole.report.steps
    assert_array_equal(flow.positions(), whole.positions)
    assert_allclose(start, original, atol=1e-12)


def test_progress_hears_each_step_and_may_cancel():
    heard = []
    assert flo.flow(*blob(), steps=3, tau=0.1, progress=heard.append).report.steps == 3
    assert [report.steps for report in heard] == [1, 2, 3]
    positions, report = flo.flow(*blob(), tau=0.1, device="host", progress=lambda report: report.steps < 2)
    assert (report.status, report.steps) == ("cancelled", 2)
    assert_array_equal(positions, flo.flow(*blob(), tau=0.1, steps=2, device="host").positions)


def test_an_exception_in_progress_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        flo.sphere(*blob(), progress=lambda report: 1 / 0)


@pytest.mark.parametrize("job", [flo.flow, flo.Flow])
def test_defects_are_warned_of_once_at_the_callers_line(job):
    V, F = blob()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        started = job(np.r_[V, [[9, 9, 9]]], F, steps=2, tau=0.5)
        while isinstance(started, flo.Flow) and started.step():
            pass
    assert [(w.category, str(w.message), w.filename) for w in caught] == [
        (flo.FloWarning, "the mesh has 1 unreferenced vertex", __file__)
    ]


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"tau": 2}, flo.OptionError, "tau"),
        ({"tau": "1"}, flo.OptionError, "tau must be a number"),
        ({"steps": -1}, flo.OptionError, "steps must be finite and at least 0"),
        ({"steps": 1.5}, flo.OptionError, "steps must be a whole number"),
        ({"threads": 5000}, flo.OptionError, "number of threads"),
        ({"device": "gpu"}, flo.OptionError, "there is no device 'gpu'"),
        ({"device": "cuda:99"}, flo.DeviceError, "device cuda:99 is not available"),
        ({"device": "host", "memory_limit": 1000}, flo.OutOfMemoryError, "limit"),
        ({"pins": [0, 300]}, flo.InputError, "pins: there is no vertex 300"),
        ({"pins": [2**32]}, flo.InputError, "no vertex 4294967296"),
        ({"region": [0.5]}, flo.InputError, "region: there is no vertex 0.5"),
        ({"region": [True, False]}, flo.InputError, "mask of shape"),
    ],
)
def test_bad_options_are_named(options, error, message):
    with pytest.raises(error, match=message):
        flo.flow(*blob(), **options)


def test_sphere_and_spin_refuse_what_they_cannot_do():
    V, F = blob()
    with pytest.raises(flo.InputError, match="genus 1"):
        flo.sphere(*torus())
    with pytest.raises(flo.OptionError, match="floor"):
        flo.sphere(V, F, area_floor=1)
    with pytest.raises(flo.InputError, match="rho has 2 values"):
        flo.spin(V, F, [1, 2])
    with pytest.raises(flo.InputError, match="rho must have one column"):
        flo.spin(V, F, np.zeros((100, 3)))
    with pytest.raises(flo.InputError, match="needs one for each triangle"):
        flo.spin(V, F, np.zeros(len(V)), per_triangle=True)


def test_results_and_errors_survive_pickling():
    result = flo.flow(*blob(), steps=1)
    assert pickle.loads(pickle.dumps(result)).report == result.report
    assert isinstance(pickle.loads(pickle.dumps(flo.OutOfMemoryError("full"))), MemoryError)


def test_every_usable_device_runs_a_job_and_the_others_say_why_not():
    devices = flo.devices()
    assert devices[0].name == "host" and len(devices) > 1
    for device in devices:
        if device.usable:
            assert flo.flow(*blob(), steps=1, device=device.name).report.device == device.name
            continue
        with pytest.raises(flo.DeviceError) as raised:
            flo.flow(*blob(), device=device.name)
        assert device.reason and device.reason in str(raised.value)
    flo.release_cached_memory()


def test_a_flow_names_its_iterations_of_descent():
    report = flo.flow(*hill(), pin_boundary=True).report
    assert report.named_iterations["descent"] >= report.steps_by_method.descent > 0


def test_a_list_gives_each_mesh_about_what_it_would_get_alone():
    meshes = [blob(200 + k) for k in range(20)]
    results = flo.run_list("flow", [flo.Mesh(*meshes[0]), *meshes[1:]], tau=1)
    assert [len(positions) for positions, _ in results] == [len(V) for V, _ in meshes]
    alone = flo.flow(*meshes[7])
    assert results[7].report.converged and np.abs(results[7].positions - alone.positions).max() < 0.02
    with pytest.raises(flo.OptionError, match="no pins"):
        flo.run_list("fair", meshes, pins=[1])


@pytest.mark.parametrize("name", flo._core.Job.names())
def test_a_signature_has_the_options_and_defaults_of_its_jobs_table(name):
    job = flo._core.Job(name, flo._core.Options("auto", 0, 0, True), None)
    parameters = inspect.signature(getattr(flo, name)).parameters
    only_for_files = {"depth", "curvature", "property", "per", "feature", "weights", "origins"}
    for key, default in job.values().items():
        # Python always returns the origins.
        assert key == "origins" or parameters[key].default in (default, None)
    assert {flag.name for flag in job.flags()} - only_for_files <= set(parameters)
