"""Checks that options fit the library's types. The library itself judges their values."""

from __future__ import annotations

import numbers
from collections.abc import Set
from typing import TypeAlias

import numpy as np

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


def flow_settings(
    steps: int | None, tau: float, price: float, sphere_map: bool
) -> tuple[int | None, float, float, bool]:
    limit = None if steps is None else whole(steps, "steps")
    return limit, real(tau, "tau"), real(price, "price"), bool(sphere_map)


def placement(device: str, threads: int, memory_limit: int) -> _core.Options:
    return _core.Options(str(device), whole(threads, "threads"), whole(memory_limit, "memory_limit", 63))


def _indices(vertices: Vertices, name: str, count: int) -> list[int]:
    values = on_host(list(vertices) if isinstance(vertices, Set) else vertices, name)
    if values.dtype == bool:
        if values.shape != (count,):
            raise InputError(f"{name} is a mask of shape {values.shape}, but the mesh has {count} vertices")
        values = np.flatnonzero(values)
    values = values.ravel()
    wrong = values[(values != np.floor(values)) | (values < 0) | (values >= count)]
    if wrong.size:
        raise InputError(f"{name}: there is no vertex {wrong[0]}; the mesh's are numbered 0 to {count - 1}")
    indices: list[int] = values.astype(np.int32).tolist()
    return indices


def held(
    mesh: _core.MeshArrays, pins: Vertices | None, pin_boundary: bool, region: Vertices | None
) -> _core.Held:
    return _core.Held(
        [] if pins is None else _indices(pins, "pins", mesh.vertex_count),
        bool(pin_boundary),
        None if region is None else _indices(region, "region", mesh.vertex_count),
    )
