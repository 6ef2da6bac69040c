"""The jobs that map a surface to the plane or to a template, and that carry data along such maps."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, mesh_arrays, on_host, one_per_element
from ._errors import InputError, OptionError, warn
from ._files import Mesh
from ._jobs import Progress, run
from ._named_job import named_job, weighted
from ._options import Vertices, indices_and_mask_size, placement
from ._report import Result
from ._targets import Targets, places
from ._vertex_data import VertexData, from_core, to_core


def _sphere_arrays(sphere: Mesh | tuple[Array, Array], name: str) -> _core.MeshArrays:
    if isinstance(sphere, Mesh):
        return mesh_arrays(sphere.positions, sphere.triangles)
    if not isinstance(sphere, (tuple, list)) or len(sphere) != 2:
        raise OptionError(f"{name} must be a Mesh, or a pair (V, F)")
    return mesh_arrays(*sphere)


def _coordinates(surface: Mesh | Array | None) -> NDArray[np.float64]:
    if surface is None:
        return np.empty(0)
    positions = on_host(surface.positions if isinstance(surface, Mesh) else surface, "to_surface")
    if positions.shape[1:] != (3,):
        raise InputError(f"to_surface needs n x 3 positions, but has shape {positions.shape}")
    return np.ascontiguousarray(positions, dtype=np.float64).ravel()


def register(
    V: Array,
    F: Array,
    to: Mesh | tuple[Array, Array],
    *,
    features: Iterable[Sequence[Any]] = (),
    landmarks: Targets | None = None,
    mask: Vertices | None = None,
    to_surface: Mesh | Array | None = None,
    strength: float = 1.0,
    weld: bool = True,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Maps a closed genus-0 surface, in any pose, onto a template's sphere. No triangle flips.

    The report's figures are "area_distortion", "correlation_1" and so on for each feature, and
    "landmark_error" in degrees. The other arguments and the exceptions are those of `flow`.

    Args:
        to: The template's sphere.
        features: Pairs of values on the surface and on the template that should match. A third item weighs
            the pair beside the others.
        landmarks: The places on the sphere that some vertices go to: {vertex: (x, y, z)}, or a pair
            (vertices, places).
        mask: The vertices whose features count, as indices or as a mask. The others' area gives way.
        to_surface: The template's own surface, or its positions. Its shape keeps the match from slipping.
        strength: Multiplies the features' pull. More gives a closer match and more distortion.
    """
    pairs = [
        (one_per_element(own, "a feature"), one_per_element(wanted, "a feature"), weight)
        for own, wanted, weight in weighted(features)
    ]
    job = named_job("register", placement(device, threads, memory_limit, weld), None, strength=strength)
    mesh = mesh_arrays(V, F)
    counted, _ = indices_and_mask_size(mask, "mask", mesh.vertex_count)
    sphere = _sphere_arrays(to, "to")
    start = partial(_core.register, job, sphere, pairs, places(landmarks), counted, _coordinates(to_surface))
    return run(start, V, mesh, progress)


def resample(
    data: VertexData | Array,
    source: Mesh | tuple[Array, Array],
    target: Mesh | tuple[Array, Array],
    *,
    average: bool = True,
    labels: bool | None = None,
    mask: Vertices | None = None,
    sum: bool = False,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
) -> VertexData:
    """Carries data from the vertices of the sphere `source` to those of the sphere `target`.

    Values are interpolated, and those that are NaN or masked stay missing, as NaN.
    A VertexData that has `labels` goes by vote.

    Args:
        average: Whether a vertex that stands for several of the source's gets their mean by area. Turn it off
            for the positions of a surface.
        labels: Whether plain numbers go by vote. By default they do if they are whole and lie in patches.
        mask: The source's vertices whose values count, as indices or as a mask. The others are missing.
        sum: Whether the values are amounts, such as areas, whose total is to stay.
    """
    spheres = _sphere_arrays(source, "source"), _sphere_arrays(target, "target")
    common = placement(device, threads, memory_limit)
    by_vote = None if labels is None else bool(labels)
    counted, _ = indices_and_mask_size(mask, "mask", spheres[0].vertex_count)
    fields, warnings = _core.resample(
        to_core(data), *spheres, common, bool(average), by_vote, counted, bool(sum)
    )
    warn(warnings)
    return from_core(fields)
