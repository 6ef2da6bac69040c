"""The built-in terms of a `flo.Problem`. Lengths are in the mesh's own units.

Each is described beside its paper in the C++ header of its name, under include/flo/terms.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from . import _core
from ._arrays import Array, Floats, on_host, one_per_element
from ._errors import InputError
from ._options import Vertices, domain_shares, real, whole
from ._targets import places

__all__ = [
    "AreaChange",
    "AreaDifference",
    "AreaFloor",
    "Contact",
    "Distortion",
    "Folds",
    "Helfrich",
    "HingeBending",
    "LineTension",
    "Points",
    "Pressure",
    "Sliding",
    "Sphere",
    "Springs",
    "Stretching",
    "Tension",
    "Term",
    "Willmore",
]


def _per_vertex(values: float | Array, name: str) -> Floats:
    given = on_host(values, name)
    return one_per_element(given if given.ndim else [given], name)


@dataclass(frozen=True, eq=False)
class Term:
    """The base of the built-in terms."""

    def _parameters(self, vertex_count: int) -> list[Any]:
        return [real(getattr(self, field.name), field.name) for field in fields(self)]

    def _compiled(self, vertex_count: int) -> _core.Term:
        kind = next(kind for kind in type(self).__mro__ if kind.__module__ == __name__)
        name = re.sub("(?<=.)([A-Z])", r"_\1", kind.__name__).lower()
        term: _core.Term = getattr(_core.Term, name)(*self._parameters(vertex_count))
        return term


@dataclass(frozen=True, eq=False)
class Helfrich(Term):
    """The integral of stiffness * (H - curvature)^2, divided by 4 pi, which is 1 for a round sphere.

    Each parameter is a number, or has one for each vertex. A positive curvature prefers to be convex.
    """

    curvature: float | Array = 0.0
    stiffness: float | Array = 1.0

    def _parameters(self, vertex_count: int) -> list[Any]:
        return [_per_vertex(self.curvature, "curvature"), _per_vertex(self.stiffness, "stiffness")]


class Willmore(Term):
    """The `energy` of a report. It errs on the low side, so descend on `Helfrich` instead."""


@dataclass(frozen=True, eq=False)
class AreaDifference(Term):
    """(m - preferred)^2 for each component, where m is the integral of H over that of a sphere of the input's
    area.
    """

    preferred: float = 1.0


@dataclass(frozen=True, eq=False)
class Tension(Term):
    """The integral of the tension, which is a number or has one for each vertex. At 1 it is the area."""

    tension: float | Array = 1.0

    def _parameters(self, vertex_count: int) -> list[Any]:
        return [_per_vertex(self.tension, "tension")]


@dataclass(frozen=True, eq=False)
class Pressure(Term):
    """Minus the pressure times the volume.

    That of an open component is what it has swept along its normals.

    Attributes:
        component: A vertex of the only component that it acts on.
    """

    pressure: float = 1.0
    component: int | None = None

    def _parameters(self, vertex_count: int) -> list[Any]:
        component = None if self.component is None else whole(self.component, "component")
        return [real(self.pressure, "pressure"), component]


@dataclass(frozen=True, eq=False)
class Distortion(Term):
    """The `distortion` of a report, less 1.

    Attributes:
        rounding: The width over which its kink at 0 is rounded. A narrower one takes more iterations.
        tear: Weighs a further price on each face whose distortion is above 3.7.
    """

    rounding: float = 0.02
    tear: float = 0.0


@dataclass(frozen=True, eq=False)
class HingeBending(Term):
    """The bending of a thin shell, from the angle between the normals at each edge.

    Attributes:
        rest_angle: In radians, and positive where convex. By default each edge has that of the input.
    """

    rest_angle: float | None = None

    def _parameters(self, vertex_count: int) -> list[Any]:
        return [None if self.rest_angle is None else real(self.rest_angle, "rest_angle")]


@dataclass(frozen=True, eq=False)
class Springs(Term):
    """The sum of stiffness / 2 times the squared distance from vertices to their places.

    Attributes:
        places: n x 3 for all vertices, or {vertex: (x, y, z)}, or a pair (vertices, places).
        stiffness: A number, or one for each place.
    """

    places: Any
    stiffness: float | Array = 1.0

    def _parameters(self, vertex_count: int) -> list[Any]:
        is_listed = isinstance(self.places, tuple) or hasattr(self.places, "keys")
        given = self.places if is_listed else (np.arange(vertex_count), self.places)
        return [places(given), _per_vertex(self.stiffness, "stiffness")]


@dataclass(frozen=True, eq=False)
class LineTension(Term):
    """The tension times the length of the line around a domain.

    Attributes:
        domain: Its vertices, or a mask, or a share from 0 to 1 for each vertex. The line is where that is a
            half.
    """

    domain: Vertices
    tension: float = 1.0

    def _parameters(self, vertex_count: int) -> list[Any]:
        return [domain_shares(self.domain, vertex_count), real(self.tension, "tension")]


@dataclass(frozen=True, eq=False)
class Points(Term):
    """Draws the surface to a cloud of k x 3 points.

    It is the mean squared distance from the points to the surface, plus that from the vertices to the nearest
    points.
    """

    points: Array

    def _parameters(self, vertex_count: int) -> list[Any]:
        points = on_host(self.points, "points")
        if points.ndim != 2 or points.shape[1] != 3:
            raise InputError(f"points must be k x 3, not {points.shape}")
        return [one_per_element(points.ravel(), "points")]


class Contact(Term):
    """A guard that keeps the surface from passing through itself. A weight of 0 turns it off."""


class Folds(Term):
    """A guard that keeps a mesh from hiding its curvature in folds."""


class Sliding(Term):
    """A guard that keeps a vertex from sliding among its neighbours."""


class Stretching(Term):
    """A guard that keeps faces from being sheared, crushed or swollen."""


@dataclass(frozen=True, eq=False)
class AreaFloor(Term):
    """Keeps each face's area above this share of the input's mean."""

    share: float = 1e-5


@dataclass(frozen=True, eq=False)
class AreaChange(Term):
    """ln^2 of the total area over the input's, with one price while it is larger and another while it is
    smaller.
    """

    growing: float = 1.0
    shrinking: float = 1.0


@dataclass(frozen=True, eq=False)
class Sphere(Term):
    """The mean squared distance of the vertices from a band around a sphere, in radii.

    Attributes:
        band: Half of its width, in radii.
        facing: Weighs a further price on faces that do not look outwards.
    """

    centre: Array = (0.0, 0.0, 0.0)
    radius: float = 1.0
    band: float = 0.0
    facing: float = 0.1

    def _parameters(self, vertex_count: int) -> list[Any]:
        centre = one_per_element(self.centre, "centre")
        if centre.size != 3:
            raise InputError(f"centre must have 3 coordinates, not {centre.size}")
        return [
            centre.tolist(),
            real(self.radius, "radius"),
            real(self.band, "band"),
            real(self.facing, "facing"),
        ]
