import importlib.util
import os
import subprocess
import sys

import flo
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from shapes import blob


def in_records(array):
    records = np.zeros(len(array), [("flag", "u1"), ("row", array.dtype, 3)])
    records["row"] = array
    return records["row"]


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


class OnlyDLPack:
    def __init__(self, array, device=None):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = (lambda: device) if device else array.__dlpack_device__


LAYOUTS = st.sampled_from(
    [
        np.ascontiguousarray,
        np.asfortranarray,
        np.ndarray.tolist,
        in_records,
        read_only,
        lambda array: array[::-1, ::-1].copy()[::-1, ::-1],
        lambda array: np.repeat(np.repeat(array, 2, axis=0), 3, axis=1)[::2, ::3],
    ]
)
INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", ">i4"]


@pytest.mark.filterwarnings("ignore::flo.FloWarning")
@given(
    st.sampled_from(["f2", "f4", "f8", "g", ">f4", ">f8", "i1", "i2", "i4", "i8"]),
    st.sampled_from([*INTEGERS, "f8"]),
    LAYOUTS,
    LAYOUTS,
)
def test_type_and_layout_change_no_bit(position_type, index_type, lay_positions, lay_triangles):
    V, F = blob(100)
    V = (70 * V).astype(position_type).astype(np.float64)
    positions, _ = flo.flow(
        lay_positions(V.astype(position_type)), lay_triangles(F.astype(index_type)), steps=1
    )
    assert type(positions) is np.ndarray and positions.dtype == np.float64 and positions.flags.writeable
    assert_array_equal(positions, flo.flow(V, F, steps=1).positions)


def test_dlpack_alone_will_do_on_the_host():
    V, F = blob(2000)
    assert_array_equal(flo.flow(OnlyDLPack(V), OnlyDLPack(F)).positions, flo.flow(V, F).positions)


def test_arrays_on_devices_out_of_reach_are_refused():
    V, F = blob()
    with pytest.raises(flo.DeviceError, match="device cuda:99 is not available"):
        flo.flow(OnlyDLPack(V, device=(2, 99)), F)
    with pytest.raises(flo.InputError, match="F is on a device that is neither"):
        flo.flow(V, OnlyDLPack(F, device=(10, 0)))


@given(st.integers(0, 195), st.integers(-(2**63), -1) | st.integers(100, 2**63 - 1) | st.just(2**32))
def test_an_index_out_of_range_never_wraps(row, index):
    V, F = blob(100)
    F = F.astype(np.int64)
    F[row, 1] = index
    with pytest.raises(flo.InputError, match=f"(triangle|row) {row} "):
        flo.flow(V, F)


@pytest.mark.parametrize("threads", [1, 3])
def test_threads_convert_large_arrays_and_name_the_first_bad_row(threads):
    V, F = blob(60_000)
    V, F = V.astype(np.float32), np.asfortranarray(F, np.int64)
    result = flo.flow(V, F, steps=0, threads=threads)
    plain = flo.flow(V.astype(np.float64), F.astype(np.int32), steps=0, threads=threads)
    assert result.report.energy == plain.report.energy
    F[[50_000, 110_000], 2] = 2**40
    with pytest.raises(flo.InputError, match="row 50000 "):
        flo.flow(V, F, threads=threads)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda V, F: (V.T, F), r"V must have 3 columns, but has shape \(3, 300\)"),
        (lambda V, F: (V, F.ravel()), r"F must have 3 columns, but has shape \(1788,\)"),
        (lambda V, F: (F, V), "row 0 of F .* not a whole number"),
        (lambda V, F: (V[:0], F), "no vertices"),
        (lambda V, F: (V, np.zeros((0, 3))), "no triangles"),
        (lambda V, F: (V + 0j, F), "V must be an array of real numbers, not complex128"),
        (lambda V, F: (None, F), "not NoneType"),
        (lambda V, F: (V, F > 0), "F must hold numbers"),
        (lambda V, F: (V, [[0, 1, 2], [0, 1, 2, 3]]), "F (is not|must be) an array"),
        (
            lambda V, F: (np.r_[V[:7], [[0, np.nan, 0]], V[8:]], F),
            "vertex 7 has a coordinate that is not finite",
        ),
    ],
)
@pytest.mark.parametrize("job", [flo.flow, flo.inspect])
def test_bad_arrays_are_named(job, spoil, message):
    with pytest.raises(flo.InputError, match=message):
        job(*spoil(*blob()))


FOR_JAX = """
import flo, jax, numpy as np
exact = np.random.default_rng(1).random((9, 3))
class AsFromAGpu:
    __dlpack__, __dlpack_device__ = exact.__dlpack__, exact.__dlpack_device__
result = flo._arrays.in_library(AsFromAGpu(), flo._arrays.library_of(jax.numpy.zeros(3)))
assert isinstance(result, jax.Array) and np.array_equal(np.asarray(result), exact)
print(jax.config.jax_enable_x64)
"""


# In a process of its own, since one that has JAX's threads should not fork.
@pytest.mark.skipif(importlib.util.find_spec("jax") is None, reason="needs JAX")
@pytest.mark.parametrize("has_x64", [False, True])
def test_a_result_for_jax_stays_float64(has_x64):
    environment = os.environ | {"JAX_ENABLE_X64": str(has_x64), "JAX_PLATFORMS": "cpu"}
    done = subprocess.run([sys.executable, "-c", FOR_JAX], env=environment, capture_output=True, text=True)
    assert done.stdout == f"{has_x64}\n", done.stderr
    assert ("FloWarning" in done.stderr) != has_x64
