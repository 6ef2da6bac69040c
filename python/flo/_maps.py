"""The jobs that map a surface to the plane or to a template, and that carry data along such maps."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from . import _core
from ._arrays import Array, mesh_arrays, one_per_element
from ._errors import OptionError, warn
from ._files import Mesh
from ._jobs import Progress, run
from ._named_job import named_job, weighted
from ._options import placement
from ._report import Result
from ._targets import Targets, places
from ._vertex_data import VertexData, from_core, to_core


def _sphere_arrays(sphere: Mesh | tuple[Array, Array], name: str) -> _core.MeshArrays:
    if isinstance(sphere, Mesh):
        return mesh_arrays(sphere.positions, sphere.triangles)
    if not isinstance(sphere, (tuple, list)) or len(sphere) != 2:
        raise OptionError(f"{name} must be a Mesh, or a pair (V, F)")
    return mesh_arrays(*sphere)


def register(
    V: Array,
    F: Array,
    to: Mesh | tuple[Array, Array],
    *,
    features: Iterable[Sequence[Any]] = (),
    landmarks: Targets | None = None,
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
        strength: Multiplies the features' pull. More gives a closer match and more distortion.
    """
    pairs = [
        (one_per_element(own, "a feature"), one_per_element(wanted, "a feature"), weight)
        for own, wanted, weight in weighted(features)
    ]
    job = named_job("register", placement(device, threads, memory_limit, weld), None, strength=strength)
    start = partial(_core.register, job, _sphere_arrays(to, "to"), pairs, places(landmarks))
    return run(start, V, mesh_arrays(V, F), progress)


def resample(
    data: VertexData | Array,
    source: Mesh | tuple[Array, Array],
    target: Mesh | tuple[Array, Array],
    *,
    average: bool = True,
    labels: bool | None = None,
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
    """
    spheres = _sphere_arrays(source, "source"), _sphere_arrays(target, "target")
    common = placement(device, threads, memory_limit)
    by_vote = None if labels is None else bool(labels)
    fields, warnings = _core.resample(to_core(data), *spheres, common, bool(average), by_vote)
    warn(warnings)
    return from_core(fields)
