"""What a `flo.Problem` can hold.

Each component holds its own area, volume and share of a domain. `component` names a vertex of the one
component that should, where by default all do. A goal that is not given is the input's value.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeAlias

from ._function import OwnFunction
from ._options import Vertices
from .terms import Term

__all__ = ["Area", "Constraint", "DomainArea", "Value", "Volume"]


@dataclass(frozen=True)
class Area:
    goal: float | None = None
    component: int | None = None


@dataclass(frozen=True)
class Volume:
    """That of an open component is the volume which it has swept along its normals.

    Attributes:
        reduced: Instead of a goal, a share of the volume of the sphere with the held area. It holds the area
            too.
    """

    goal: float | None = None
    reduced: float | None = None
    component: int | None = None


@dataclass(frozen=True, eq=False)
class DomainArea:
    """The domain is given as for `flo.terms.LineTension`."""

    domain: Vertices
    goal: float | None = None
    component: int | None = None


@dataclass(frozen=True)
class Value:
    """The value of any term or function, on the whole surface."""

    term: Term | OwnFunction
    goal: float | None = None


Constraint: TypeAlias = Area | Volume | DomainArea | Value
