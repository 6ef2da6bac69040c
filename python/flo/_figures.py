"""Measures a mesh, or a deformation of one. Both run on the host."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from . import _core
from ._arrays import Array, mesh_arrays, on_host


@dataclass(frozen=True)
class Comparison:
    """The figures of a deformation, all finite.

    Attributes:
        energy: The integral of H^2 over interior vertices, divided by 4 pi: 1 for each round sphere.
        distortion: The ratio of the singular values of each triangle's map, averaged by area before: 1 is
            conformal. A triangle that had no area is left out, and one that lost it counts as 1e12.
        area_ratio: After over before, as is `volume_ratio`.
        moved_in_edges: The root mean square of the vertices' movement, in mean edge lengths before.
        off_sphere: The largest distance of a vertex from the best-fitting sphere, as a share of its radius.
        facing_centre: Triangles that face that sphere's centre: the flips, if the mesh faced outwards.
        self_intersections: Afterwards, as MeshInfo counts them.
        area_distortion: How many times a triangle's share of the area has doubled or halved, on average.
    """

    energy_before: float
    energy: float
    distortion: float
    distortion_max: float
    area_ratio: float
    volume_ratio: float
    moved_in_edges: float
    off_sphere: float
    facing_centre: int
    self_intersections_before: int = 0
    self_intersections: int = 0
    area_distortion: float = 0.0


@dataclass(frozen=True)
class Defect:
    """How often a kind of defect occurs, and the first few places: indices, or an edge's two vertices."""

    count: int
    element: Literal["triangle", "vertex", "edge"]
    places: tuple[int | tuple[int, int], ...]


@dataclass(frozen=True)
class WeldedInfo:
    """A mesh as the jobs take it, with the copies of a vertex along open edges joined."""

    joined_vertices: int = 0
    components: int = 0
    genus: int | None = None
    boundary_loops: int = 0


@dataclass(frozen=True)
class MeshInfo:
    """The counts, topology and defects of a mesh.

    Attributes:
        components: Joined through shared vertices. An unreferenced vertex is not one.
        genus: Summed over the components; None for a non-manifold or one-sided mesh.
        defects: The kinds that occur, under the names that `flo info` gives them, such as "slivers".
        bounding_box: The lowest and the highest corner of the box around the triangles.
        self_intersections: Triangles that cross or overlap another.
    """

    vertices: int
    triangles: int
    area: float
    components: int
    genus: int | None
    boundary_loops: int
    defects: dict[str, Defect]
    mean_edge_length: float = 0.0
    bounding_box: tuple[tuple[float, ...], ...] = ()
    self_intersections: int = 0
    welded: WeldedInfo = WeldedInfo()


def compare(before: Array, after: Array, F: Array) -> Comparison:
    """The figures of a deformation, from n x 3 positions before and after it and m x 3 vertex indices F."""
    return Comparison(**_core.compare(on_host(before, "before"), on_host(after, "after"), on_host(F, "F")))


def inspect(V: Array, F: Array) -> MeshInfo:
    """The counts, topology and defects of the mesh with n x 3 positions V and m x 3 vertex indices F."""
    fields = _core.inspect(mesh_arrays(on_host(V, "V"), on_host(F, "F")))
    fields["defects"] = {
        kind: Defect(count, element, tuple((a, b) if element == "edge" else a for a, b in places))
        for kind, count, element, places in fields["defects"]
    }
    fields["bounding_box"] = tuple(map(tuple, fields["bounding_box"]))
    fields["welded"] = WeldedInfo(*fields["welded"])
    return MeshInfo(**fields)
