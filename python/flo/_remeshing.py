"""The jobs that make new faces."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from ._arrays import Array, mesh_arrays
from ._errors import OptionError
from ._jobs import Progress, run
from ._named_arrays import ELEMENTS, Element, fields_of
from ._named_job import named_job
from ._options import Vertices, held, placement, whole
from ._report import Result


def remesh(
    V: Array,
    F: Array,
    *,
    length: float | None = None,
    vertices: int | None = None,
    tolerance: float | None = None,
    crease: float | None = None,
    arrays: Mapping[tuple[Element, str], Array] | None = None,
    pins: Vertices | None = None,
    pin_boundary: bool = False,
    region: Vertices | None = None,
    weld: bool = True,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Covers a surface with even triangles, which are the result's `triangles`.

    It keeps the topology, boundaries, creases, seams and held vertices, and makes no crossing. Give at most
    one of `length`, `vertices` and `tolerance`. The other arguments and the exceptions are those of `flow`.

    Args:
        length: The edge length. By default it is the input's mean.
        vertices: About how many vertices there should be.
        tolerance: How far the result may lie from the input. Edges then follow the curvature.
        crease: Keeps all edges that bend by more degrees than this, instead of finding the creases.
        arrays: Values to carry, such as {("vertex", "color"): colors, ("corner", "uv"): uvs}. They come back
            in `report.arrays`, and their seams are kept. Whole numbers are labels, and are never averaged.
    """
    carried = []
    for key, values in (arrays or {}).items():
        if not (isinstance(key, tuple) and len(key) == 2 and key[0] in ELEMENTS):
            raise OptionError(f'an array\'s key is a pair such as ("vertex", "color"), not {key!r}')
        carried.append(fields_of(key[0], key[1], values))
    mesh = mesh_arrays(V, F, whole(threads, "threads"))
    common = placement(device, threads, memory_limit, weld), held(mesh, pins, pin_boundary, region)
    job = named_job("remesh", *common, length=length, vertices=vertices, tolerance=tolerance, crease=crease)
    return run(partial(job.run_anew, carried), V, mesh, progress, F)


def fill(
    V: Array,
    F: Array,
    *,
    largest: int | None = None,
    weld: bool = True,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Closes all boundaries but the edges of sheets with smooth patches, and makes no crossing.

    V and F come first and unchanged in the result's `positions` and `triangles`. The other arguments and the
    exceptions are those of `flow`.

    Args:
        largest: Holes with more edges stay open.
    """
    job = named_job("fill", placement(device, threads, memory_limit, weld), None, largest=largest)
    return run(partial(job.run_anew, []), V, mesh_arrays(V, F, whole(threads, "threads")), progress, F)
