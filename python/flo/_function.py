"""A Python function as a term."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from ._arrays import Array, Floats, detached, double_precision, in_place, on_host
from ._errors import InputError
from ._options import vertex_indices

OwnFunction: TypeAlias = Callable[..., tuple[Any, ...]]


@dataclass(frozen=True, eq=False)
class Stiffness:
    """What a function may tell of its second derivatives.

    An estimate that is right to a factor of a few will do.

    Attributes:
        vertices: By each vertex's position. It is a number, or one for each vertex, or n x 3 x 3.
        pairs: m x 2 vertices.
        between: By the difference of each pair's positions. It is a number, or one for each pair, or m x 3 x
            3.
    """

    vertices: float | Array | None = None
    pairs: Array | None = None
    between: float | Array = 1.0


def _blocks(given: Any, count: int, name: str) -> Floats:
    values = on_host(detached(given), name)
    if values.shape in ((), (count,)):
        values = values[..., None, None] * np.eye(3)
    if values.shape not in ((3, 3), (count, 3, 3)):
        raise InputError(
            f"{name} must be a number, or have shape ({count},) or ({count}, 3, 3), not {values.shape}"
        )
    return np.array(np.broadcast_to(values, (count, 3, 3)), np.float64)


def _plain_stiffness(given: Any, count: int) -> tuple[Any, list[Any], list[Any]]:
    stiffness = given if isinstance(given, Stiffness) else Stiffness(given)
    own: Any = stiffness.vertices
    if own is not None:
        # Whole blocks stay on their GPU.
        own = (
            detached(own)
            if getattr(own, "shape", ()) == (count, 3, 3)
            else _blocks(own, count, "the stiffness")
        )
        own = in_place(own.reshape(-1, 3), "the stiffness")
    if stiffness.pairs is None:
        return own, [], []
    pairs = on_host(stiffness.pairs, "the pairs")
    if pairs.ndim != 2 or pairs.shape[1] != 2:
        raise InputError(f"the pairs must have 2 columns, but have shape {pairs.shape}")
    between = _blocks(stiffness.between, len(pairs), "the stiffness between pairs")
    return own, vertex_indices(pairs, "the pairs", count), between.reshape(-1, 9).tolist()


def _takes_triangles(function: OwnFunction) -> bool:
    try:
        return "triangles" in inspect.signature(function).parameters
    except ValueError:
        return False


def callback_for(function: OwnFunction, library: Any) -> Callable[..., tuple[Any, ...]]:
    """What the library calls. The function gets an array of `library`."""
    takes_triangles = _takes_triangles(function)

    def call(positions: Any, wants_stiffness: bool, triangles: Callable[[], Any]) -> tuple[Any, ...]:
        with double_precision(library):
            x = positions if library in (None, np) else library.from_dlpack(positions)
            answer = function(x, triangles=triangles()) if takes_triangles else function(x)
            if not isinstance(answer, (tuple, list)) or len(answer) not in (2, 3):
                raise InputError(
                    "a term's function must return (value, gradient) or (value, gradient, stiffness)"
                )
            value = on_host(detached(answer[0]), "the value")
            if value.size != 1:
                raise InputError(f"the value must be a number, but has shape {value.shape}")
            stiffness = answer[2] if wants_stiffness and len(answer) == 3 else None
            gradient = in_place(detached(answer[1]), "the gradient")
            return float(value.item()), gradient, *_plain_stiffness(stiffness, len(x))

    return call
