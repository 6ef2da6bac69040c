"""Checks that options fit the library's types. The library itself judges their values."""

from __future__ import annotations

import numbers
from collections.abc import Set
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, on_host
from ._errors import InputError, OptionError

Vertices: TypeAlias = Array | Set[int]


def whole(value: object, name: str, bits: int = 31) -> int:
    if not isinstance(value, numbers.Integral):
        raise OptionError(f"{name} must be a whole number, not {value!r}")
    if not 0 <= int(value) < 2**bits:
        raise OptionError(f"{name} must be from 0 to {2**bits - 1}, not {value}")
    return int(value)


def real(value: object, name: str) -> float:
    if not isinstance(value, numbers.Real):
        raise OptionError(f"{name} must be a number, not {value!r}")
    return float(value)


def placement(device: str, threads: int, memory_limit: int, weld: bool = True) -> _core.Options:
    return _core.Options(
        str(device), whole(threads, "threads"), whole(memory_limit, "memory_limit", 63), bool(weld)
    )


def _is_mask_of_numbers(values: NDArray[Any], count: int | None) -> bool:
    """As indices, they would only name two vertices over and over."""
    is_long = values.size > 8 or 3 < values.size == count
    return is_long and any(bool(((values == 0) | (values == on)).all()) for on in (1, 255))


def vertex_indices(values: NDArray[Any], name: str, count: int | None = None) -> list[int]:
    wrong = values[
        (values != np.floor(values)) | (values < 0) | (values >= (2**31 if count is None else count))
    ]
    if wrong.size:
        numbering = "from 0" if count is None else f"0 to {count - 1}"
        raise InputError(f"{name}: there is no vertex {wrong[0]}; the mesh's are numbered {numbering}")
    indices: list[int] = values.astype(np.int32).tolist()
    return indices


def indices_and_mask_size(
    vertices: Vertices | None, name: str, count: int | None = None
) -> tuple[list[int] | None, int | None]:
    """`count` is the mesh's number of vertices, if that is known yet."""
    if vertices is None:
        return None, None
    values, mask_size = on_host(list(vertices) if isinstance(vertices, Set) else vertices, name), None
    if values.dtype != bool and _is_mask_of_numbers(values, count):
        values = values.astype(bool)
    if values.dtype == bool:
        if values.shape[1:] == (1,):
            values = values.ravel()
        if values.shape != (values.size if count is None else count,):
            wanted = "a mask has one dimension" if count is None else f"the mesh has {count} vertices"
            raise InputError(f"{name} is a mask of shape {values.shape}, but {wanted}")
        values, mask_size = np.flatnonzero(values), values.size
    return vertex_indices(values.ravel(), name, count), mask_size


def held(
    mesh: _core.MeshArrays, pins: Vertices | None, pin_boundary: bool, region: Vertices | None
) -> _core.Held:
    return _core.Held(
        indices_and_mask_size(pins, "pins", mesh.vertex_count)[0] or [],
        bool(pin_boundary),
        indices_and_mask_size(region, "region", mesh.vertex_count)[0],
    )


def domain_shares(domain: Vertices, count: int) -> NDArray[np.float64]:
    """From a share for each vertex, a mask or a list of vertices."""
    values = on_host(list(domain) if isinstance(domain, Set) else domain, "the domain")
    if values.shape == (count,) and (values.dtype.kind == "f" or values.max() <= 1):
        return np.ascontiguousarray(values, np.float64)
    shares = np.zeros(count)
    shares[indices_and_mask_size(values, "the domain", count)[0]] = 1
    return shares
