"""The options of `minimize`, in the library's terms."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from typing import Literal, TypeAlias

import numpy as np

from ._arrays import Array, Floats, on_host, one_per_element
from ._errors import InputError, OptionError
from ._options import real, vertex_indices

Targets: TypeAlias = Mapping[int, Array] | tuple[Array, Array]
_Places: TypeAlias = list[tuple[int, list[float]]]


def places(targets: Targets | None) -> _Places:
    if targets is None or len(targets) == 0:
        return []
    if isinstance(targets, Mapping):
        targets = list(targets), [on_host(place, "a target") for place in targets.values()]
    if not isinstance(targets, tuple) or len(targets) != 2:
        raise OptionError(
            "targets must be a dictionary from vertices to places, or a tuple (vertices, places)"
        )
    vertices, points = (
        on_host(targets[0], "the targets' vertices"),
        on_host(targets[1], "the targets' places"),
    )
    if vertices.dtype == bool:
        vertices = np.flatnonzero(vertices)
    if vertices.ndim != 1 or points.shape != (len(vertices), 3):
        raise InputError(
            f"the targets have vertices of shape {vertices.shape}, but places of shape {points.shape}"
        )
    return list(zip(vertex_indices(vertices, "targets"), points.astype(float).tolist(), strict=True))


def minimize_settings(
    volume: float | Literal["keep"] | None,
    curvature: float | Array,
    targets: Targets | None,
    clamp: bool,
    area_difference_stiffness: float,
    area_difference: float,
) -> tuple[float | None, bool, Floats, _Places, bool, float, float]:
    keeps = isinstance(volume, str) and volume == "keep"
    values = (
        np.array([float(curvature)])
        if isinstance(curvature, numbers.Real)
        else one_per_element(curvature, "curvature")
    )
    if values.size == 0:
        raise InputError("curvature is empty; give one value, or one for each vertex")
    return (
        None if keeps or volume is None else real(volume, "volume"),
        keeps,
        values,
        places(targets),
        bool(clamp),
        real(area_difference_stiffness, "area_difference_stiffness"),
        real(area_difference, "area_difference"),
    )
