import gc

import flo
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import blob, crowded

pytestmark = pytest.mark.skipif(not flo.devices()[1].usable, reason=flo.devices()[1].reason)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture(params=["torch", "cupy"])
def upload(request):
    library = pytest.importorskip(request.param)
    return library.asarray if request.param == "cupy" else lambda array: library.tensor(array, device="cuda")


def download(array):
    return array.get() if hasattr(array, "get") else array.cpu().numpy()


LAYOUTS = {
    "packed": lambda upload, array: upload(array),
    "columns": lambda upload, array: upload(array.T.copy()).T,
    "sliced": lambda upload, array: upload(array.repeat(2, axis=0).repeat(2, axis=1))[1::2, 1::2],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("position_type", ["float32", "float64"])
@pytest.mark.parametrize("index_type", ["int32", "int64"])
def test_type_and_layout_change_no_bit(upload, layout, position_type, index_type):
    V, F = blob(2000)
    V, F = V.astype(position_type), F.astype(index_type)
    given = LAYOUTS[layout](upload, V)
    positions, report = flo.flow(given, LAYOUTS[layout](upload, F))
    assert type(positions) is type(given) and positions.device == given.device and report.device == "cuda:0"
    assert_array_equal(download(positions), flo.flow(V, F, device="cuda").positions)
    assert_array_equal(download(given), V)


JOBS = {
    "fair": flo.fair,
    "denoise": flo.denoise,
    "sphere": flo.sphere,
    "spin": lambda V, F, **options: flo.spin(V, F, V[:, 0] * V[:, 1], scale=0.3, **options),
    "masked": lambda V, F, **options: flo.flow(V, F, steps=2, pins=V[:, 2] > 0.5, **options),
    "pinned": lambda V, F, **options: flo.flow(V, F, pins=F[0], **options),
}


@pytest.mark.parametrize("job", JOBS)
def test_jobs_agree_with_the_host(upload, job):
    V, F = blob(1000)
    positions, report = JOBS[job](upload(V), upload(F))
    expected = JOBS[job](V, F, device="host")
    assert report.energy == pytest.approx(expected.report.energy, rel=5e-3)
    # A shape can tilt on three pins at almost no cost.
    assert_allclose(download(positions), expected.positions, atol=3e-2 if job == "pinned" else 5e-3)


def test_the_result_goes_where_the_positions_are(upload):
    V, F = blob(2000)
    assert_array_equal(download(flo.flow(upload(V), F).positions), flo.flow(V, upload(F)).positions)


def test_a_stepped_flows_positions_outlive_it(upload):
    V, F = blob(2000)
    flow = flo.Flow(upload(V), upload(F), tau=0.5)
    flow.step()
    first = flow.positions()
    flow.step()
    del flow
    gc.collect()
    flo.release_cached_memory()
    assert_array_equal(download(first), flo.flow(V, F, tau=0.5, steps=1, device="cuda").positions)


def test_the_rest_takes_gpu_arrays_too(upload, tmp_path):
    V, F = blob(2000)
    assert flo.compare(upload(V), upload(2 * V), upload(F)) == flo.compare(V, 2 * V, F)
    assert flo.inspect(upload(V), upload(F)) == flo.inspect(V, F)
    difference = flo.operators.cotangent_laplacian(upload(V), F) - flo.operators.cotangent_laplacian(V, F)
    assert abs(difference).max() < 1e-4
    flo.write(tmp_path / "blob.obj", flo.Mesh(upload(V), upload(F)))
    assert_array_equal(flo.read(tmp_path / "blob.obj").positions, V)


def test_bad_arrays_are_named(upload):
    V, F = blob(2000)
    wrapping = F.astype(np.int64)
    wrapping[[17, 400], 1] += 2**32
    with pytest.raises(flo.InputError, match="row 17 of F"):
        flo.flow(upload(V), upload(wrapping))
    with pytest.raises(flo.InputError, match="V has a type that flo cannot read"):
        flo.flow(upload(V.astype(np.float16)), F)
    with pytest.raises(flo.InputError, match="V must have 3 columns"):
        flo.flow(upload(V).T, F)
    with pytest.raises(flo.OptionError, match="memory of cuda:0"):
        flo.flow(upload(V), F, device="host")


def test_negative_strides(cupy):
    V, F = blob(2000)
    positions, _ = flo.flow(cupy.asarray(V[::-1].copy())[::-1], cupy.asarray(F[::-1].astype(int))[::-1])
    assert_array_equal(positions.get(), flo.flow(V, F, device="cuda").positions)


@pytest.mark.parametrize("position_type", ["float32", "float64"])
def test_work_queued_on_the_callers_stream_is_waited_for(torch, position_type):
    V, F = blob(2000)
    ready = torch.tensor(V.astype(position_type), device="cuda")
    expected = flo.flow(ready, F).positions
    late = torch.full_like(ready, np.nan)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(500_000_000)
        late.copy_(ready)
        assert torch.equal(flo.flow(late, F).positions, expected)


def test_results_give_their_memory_back(torch):
    V, F = blob(20000)
    flow = flo.Flow(torch.tensor(V, device="cuda"), F)
    flow.positions()
    free = torch.cuda.mem_get_info()[0]
    for _ in range(200):
        flow.positions()
    assert free - torch.cuda.mem_get_info()[0] < 50 * V.nbytes


def test_a_crowded_map_for_jax_has_no_flips():
    jax = pytest.importorskip("jax")
    V, F = crowded()
    with pytest.warns(flo.FloWarning, match="jax_enable_x64"):
        positions, report = flo.sphere(jax.numpy.asarray(V), jax.numpy.asarray(F))
    assert isinstance(positions, jax.Array) and positions.dtype == np.float64 and report.device == "cuda:0"
    assert flo.compare(V, positions, F).facing_centre == 0


def test_a_custom_flow_stays_on_the_gpu(upload):
    V, F = blob(2000)
    flows = flo.CustomFlow(upload(V), upload(F)), flo.CustomFlow(V, F, device="host")
    for flow in flows:
        flow.step(upload(-0.5 * flow.mean_curvature()))
    assert_allclose(download(flows[0].positions()), flows[1].positions(), atol=5e-3)
