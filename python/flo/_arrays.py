"""From the caller's arrays to what the extension reads, and back."""

from __future__ import annotations

import importlib
import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import InputError, warn


class SupportsDLPack(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


Array: TypeAlias = ArrayLike | SupportsDLPack
Floats: TypeAlias = NDArray[np.float64]

_DLPACK_HOST = (1, 3)  # plain and pinned
_DLPACK_CUDA = (2, 13)  # plain and managed
_JAX_WITHOUT_X64 = (
    "the result is float64, but JAX will round it to float32 on use, which can flip a sphere map's "
    "triangles; turn on jax_enable_x64, or give sphere area_floor=1e-10"
)


def _gpu_of(array: Any, name: str) -> int | None:
    if not hasattr(array, "__dlpack_device__"):
        return None
    kind, index = array.__dlpack_device__()
    if kind in _DLPACK_CUDA:
        return int(index)
    if kind not in _DLPACK_HOST:
        raise InputError(f"{name} is on a device that is neither the host nor CUDA; copy it to the host")
    return None


def _as_numpy(array: Any, name: str) -> NDArray[Any]:
    if hasattr(array, "__dlpack__") and not hasattr(array, "__array__"):
        array = np.from_dlpack(array)
    try:
        values = np.asarray(array)
    except ValueError as error:
        raise InputError(f"{name} is not an array: {error}") from None
    if values.dtype.kind not in "biuf":
        held = type(array).__name__ if values.ndim == 0 else values.dtype
        raise InputError(f"{name} must be an array of real numbers, not {held}")
    if np.ma.is_masked(array):
        is_mask = values.dtype == bool
        values = np.where(array.mask, False if is_mask else np.nan, values)
    is_readable = values.dtype.isnative and values.flags.aligned and values.dtype.char not in "eg"
    return values if is_readable else values.astype(np.float64)


def detached(array: Any) -> Any:
    """PyTorch exports no tensor that autograd follows."""
    return array.detach() if hasattr(array, "detach") else array


def in_place(array: Array, name: str) -> object:
    """A NumPy array, or the DLPack capsule of an array that stays on its GPU."""
    gpu = _gpu_of(array, name)
    return _as_numpy(array, name) if gpu is None else _core.capsule_from_gpu(array, gpu)


def on_host(array: Array, name: str) -> NDArray[Any]:
    given = in_place(array, name)
    if isinstance(given, np.ndarray):
        return given
    values, shape, is_mask = _core.download(given, name)
    return values.reshape(shape).astype(bool if is_mask else np.float64, copy=False)


def one_per_element(array: Array, name: str) -> Floats:
    values = on_host(array, name)
    if values.ndim == 0 or values.shape[1:] not in ((), (1,)):
        raise InputError(f"{name} must have one column, but has shape {values.shape}")
    return np.ascontiguousarray(values.ravel(), dtype=np.float64)


def mesh_arrays(V: Array, F: Array, threads: int = 1) -> _core.MeshArrays:
    return _core.MeshArrays(in_place(V, "V"), in_place(F, "F"), threads)


def library_of(array: Any) -> Any:
    """The module, such as torch or cupy, whose `from_dlpack` makes arrays of this kind; or None."""
    for kind in type(array).__mro__:
        module = sys.modules.get(kind.__module__.partition(".")[0])
        if hasattr(module, "from_dlpack"):
            return module
    return array.__array_namespace__() if hasattr(array, "__array_namespace__") else None


def _rounds_to_single(library: Any) -> bool:
    is_jax = library is not None and library.__name__.partition(".")[0] == "jax"
    return is_jax and not sys.modules["jax"].config.jax_enable_x64


def double_precision(library: Any) -> AbstractContextManager[Any]:
    """Within it, JAX keeps float64."""
    if not _rounds_to_single(library):
        return nullcontext()
    jax = sys.modules["jax"]
    # Before 0.8 it was experimental.
    module = jax if hasattr(jax, "enable_x64") else importlib.import_module("jax.experimental")
    context: AbstractContextManager[Any] = module.enable_x64(True)
    return context


def in_library(positions: Any, library: Any) -> Any:
    if isinstance(positions, np.ndarray) or library is None:
        return positions
    if _rounds_to_single(library):
        warn([_JAX_WITHOUT_X64])
    with double_precision(library):
        return library.from_dlpack(positions)
