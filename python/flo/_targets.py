"""Vertices with the places that they should reach, in the library's terms."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np

from ._arrays import Array, on_host
from ._errors import InputError, OptionError
from ._options import vertex_indices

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
