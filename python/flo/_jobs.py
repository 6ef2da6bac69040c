"""The jobs that run to their end in one call."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, TypeAlias

from . import _core
from ._arrays import Array, in_library, library_of, mesh_arrays, one_per_element
from ._errors import warn
from ._named_job import named_job
from ._options import Vertices, held, placement, whole
from ._report import Report, Result, complaints, report_from, result_from
from ._targets import Targets

Progress: TypeAlias = Callable[[Report], object]


def run(
    start: Callable[..., tuple[Any, ...]],
    V: Array,
    mesh: _core.MeshArrays,
    progress: Progress | None,
    F: Array | None = None,
) -> Result:
    """`start` takes the mesh, and what to call after each step. F is for a job that may make new faces."""

    def goes_on(fields: dict[str, Any]) -> bool:
        answer = progress(report_from(fields)) if progress is not None else None
        return answer is None or bool(answer)

    positions, fields, *faces = start(mesh, None if progress is None else goes_on)
    report = report_from(fields)
    warn(complaints(report))
    positions = in_library(positions, library_of(V))
    return result_from(positions, report, faces[0], F) if faces else Result(positions, report)


def flow(
    V: Array,
    F: Array,
    *,
    steps: int | None = None,
    tau: float = 1.0,
    price: float = 5.0,
    sphere_map: bool = True,
    area_floor: float | None = None,
    keep_apart: bool = True,
    pins: Vertices | None = None,
    pin_boundary: bool = False,
    region: Vertices | None = None,
    weld: bool = True,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Conformal Willmore flow: lowers the bending energy while keeping angles.

    Each component keeps its centre and area, unless it has held vertices. A stall is a FloWarning, and shows
    in the report's status. Ctrl-C raises KeyboardInterrupt at once.

    Args:
        V: n x 3 positions.
        F: m x 3 vertex indices, from 0.
        steps: The most steps to take. Without it the flow runs until it converges or stalls.
        tau: The largest share of the curvature that one step removes, in (0, 1].
        price: What distortion costs. The flow lowers energy + price * (distortion - 1).
        sphere_map: Whether a closed genus-0 mesh that cannot flow to the sphere may jump there by the map of
            `sphere`. It never does with `steps`.
        area_floor: As for `sphere`.
        keep_apart: Whether to make no crossing that the input lacks. Components that would meet move apart.
        pins: Vertices that come back bit for bit, as indices or as a mask.
        pin_boundary: Pins the boundary too.
        region: The only vertices that may move, as indices or as a mask.
        weld: Whether copies of a vertex along open edges, as on a texture's seams, move as one.
        device: "auto", "host", "cuda" or "cuda:N". For arrays on a GPU, "auto" is that GPU.
        threads: Host threads; 0 leaves the number to OpenMP.
        memory_limit: The most bytes of working memory to hold on the device; 0 sets no limit.
        progress: Called with the report after each step. Returning False ends the job with the best mesh so
            far; returning None or True goes on.

    Raises:
        InputError: The mesh, the pins or the region is at fault.
        OptionError: An option makes no sense.
        DeviceError: The device is absent, has failed or is out of memory.
    """
    mesh = mesh_arrays(V, F, whole(threads, "threads"))
    common = placement(device, threads, memory_limit, weld), held(mesh, pins, pin_boundary, region)
    return run(
        named_job(
            "flow",
            *common,
            steps=steps,
            tau=tau,
            price=price,
            sphere_map=sphere_map,
            area_floor=area_floor,
            keep_apart=keep_apart,
        ).run,
        V,
        mesh,
        progress,
    )


def sphere(
    V: Array,
    F: Array,
    *,
    area: float = 0.0,
    area_floor: float | None = None,
    weld: bool = True,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
    progress: Progress | None = None,
) -> Result:
    """A conformal map of a closed genus-0 mesh to the unit sphere, with no flipped or collapsed triangle.

    The unit vectors are Moebius-centred by the input's vertex areas, line up with V and keep its orientation.
    Any other topology is an InputError. The other arguments and exceptions are those of `flow`.

    Args:
        area: Trades angles for areas; at 1 they count about alike. Above 0 the map is not Moebius-centred.
        area_floor: Long limbs give up angles to keep their triangles from shrinking much below this area, in
            [1e-20, 1e-8]. The default suits float64; give 1e-10 if the result will be stored as float32.
    """
    job = named_job(
        "sphere", placement(device, threads, memory_limit, weld), None, area=area, area_floor=area_floor
    )
    return run(job.run, V, mesh_arrays(V, F, whole(threads, "threads")), progress)


def flatten(
    V: Array,
    F: Array,
    *,
    area: float | None = None,
    uv: bool = False,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Maps each component to the plane z = 0, with a free boundary and no flip or overlap.

    Each must have genus 0 and a boundary. The other arguments and the exceptions are those of `flow`.

    Args:
        area: Trades angles for areas, as for `sphere`. By default it is 0, or 1 with `uv`.
        uv: Keeps the positions, and gives packed texture coordinates as `report.arrays["corner", "uv"]`.
    """
    job = named_job("flatten", placement(device, threads, memory_limit), None, area=area, uv=uv)
    return run(job.run, V, mesh_arrays(V, F, whole(threads, "threads")), progress)


def inflate(
    V: Array,
    F: Array,
    *,
    length: float | None = None,
    weld: bool = True,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Smooths a cortex so that its sulci can be seen.

    `report.arrays["vertex", "depth"]` and `["vertex", "curvature"]` are positive in sulci, as FreeSurfer's
    are. The other arguments and the exceptions are those of `flow`.

    Args:
        length: How far to smooth, in the mesh's units. By default it is about 15 mm for a hemisphere.
    """
    job = named_job("inflate", placement(device, threads, memory_limit, weld), None, length=length)
    return run(job.run, V, mesh_arrays(V, F, whole(threads, "threads")), progress)


def fair(
    V: Array,
    F: Array,
    *,
    radius: float = 1.0,
    length: float | None = None,
    keep_apart: bool = True,
    pins: Vertices | None = None,
    pin_boundary: bool = False,
    region: Vertices | None = None,
    weld: bool = True,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Removes small detail while keeping the mesh's place and angles.

    A component without held vertices keeps its volume. The other arguments and the exceptions are those of
    `flow`.

    Args:
        radius: The size of the detail to remove, in mean edge lengths.
        length: The radius in the mesh's own units.
    """
    mesh = mesh_arrays(V, F, whole(threads, "threads"))
    common = placement(device, threads, memory_limit, weld), held(mesh, pins, pin_boundary, region)
    job = named_job("fair", *common, radius=radius, length=length, keep_apart=keep_apart)
    return run(job.run, V, mesh, progress)


def denoise(
    V: Array,
    F: Array,
    *,
    strength: float = 1.0,
    noise: float | None = None,
    keep_apart: bool = True,
    pins: Vertices | None = None,
    pin_boundary: bool = False,
    region: Vertices | None = None,
    weld: bool = True,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Removes noise, and keeps sharp edges, corners, flat faces and the shapes of the triangles.

    The report's figures are the mean "noise" that was found, the "spikes" and the "largest_movement", and its
    vertex array "noise" has the local estimate. The other arguments and the exceptions are those of `fair`.

    Args:
        strength: Multiplies the noise that is found in each component.
        noise: Its standard deviation, if that is known.
    """
    mesh = mesh_arrays(V, F, whole(threads, "threads"))
    common = placement(device, threads, memory_limit, weld), held(mesh, pins, pin_boundary, region)
    job = named_job("denoise", *common, strength=strength, noise=noise, keep_apart=keep_apart)
    return run(job.run, V, mesh, progress)


def minimize(
    V: Array,
    F: Array,
    *,
    volume: float | Literal["keep"] | None = None,
    curvature: float | Array = 0.0,
    targets: Targets | None = None,
    clamp: bool = False,
    area_difference_stiffness: float = 0.0,
    area_difference: float = 1.0,
    tension: float | None = None,
    pressure: float | None = None,
    remesh: bool = False,
    accuracy: float = 0.01,
    draft: bool = True,
    keep_apart: bool = True,
    pins: Vertices | None = None,
    pin_boundary: bool = False,
    region: Vertices | None = None,
    weld: bool = True,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Finds a membrane's equilibrium: a local minimum of the integral of (H - H0)^2.

    A closed component keeps its area. The report's figures are "helfrich_energy", "gradient", "force" and
    "self_intersections", and if it is closed "reduced_volume", "tension" and "pressure". The other arguments
    and the exceptions are those of `flow`. For other energies, see `Problem`.

    Args:
        volume: The reduced volume to hold, above 0 and under 1, or "keep" for the input's.
        curvature: H0, as one value or one for each vertex. 1 is the curvature of a sphere of the same area.
        targets: The places that some vertices move to: {vertex: (x, y, z)}, or a pair (vertices, places).
        clamp: Holds the boundary and its tangent planes.
        area_difference_stiffness: Adds this times (m - area_difference)^2 to the energy, where m is the
            integral of H, as a multiple of that of a sphere of the same area.
        tension: Adds this times the area to the integral, instead of holding the area. The unit of length is
            the radius of the sphere with the input's area.
        pressure: Takes this times the volume from it. That of an open component is the volume that it has
            swept.
        remesh: Lets the mesh follow the shape. The result then has new vertices and `triangles`.
        accuracy: The share by which the energy may then be off. Its estimate is the figure "energy_error".
        draft: Whether a large mesh may jump to the result of a coarse copy of it, as its first step.
    """
    mesh = mesh_arrays(V, F, whole(threads, "threads"))
    common = placement(device, threads, memory_limit, weld), held(mesh, pins, pin_boundary, region)
    job = named_job(
        "minimize",
        *common,
        volume=volume,
        curvature=curvature,
        targets=targets,
        clamp=clamp,
        area_difference_stiffness=area_difference_stiffness,
        area_difference=area_difference,
        tension=tension,
        pressure=pressure,
        remesh=remesh,
        accuracy=accuracy,
        draft=draft,
        keep_apart=keep_apart,
    )
    return run(partial(job.run_anew, []), V, mesh, progress, F)


def spin(
    V: Array,
    F: Array,
    rho: Array,
    *,
    scale: float = 1.0,
    per_triangle: bool = False,
    keep_apart: bool = True,
    pins: Vertices | None = None,
    pin_boundary: bool = False,
    region: Vertices | None = None,
    weld: bool = True,
    device: str = "auto",
    threads: int = 0,
    memory_limit: int = 0,
    progress: Progress | None = None,
) -> Result:
    """Adds rho to the mean curvature while keeping angles.

    Not every rho can be had; there is a warning if the result is far off. The other arguments and the
    exceptions are those of `flow`.

    Args:
        rho: A value for each vertex or for each triangle. The unit is the curvature of a sphere of the mesh's
            area, and a positive value bulges towards the normal.
        scale: Multiplies rho.
        per_triangle: Says that rho belongs to the triangles, where they are as many as the vertices.
    """
    mesh = mesh_arrays(V, F, whole(threads, "threads"))
    common = placement(device, threads, memory_limit, weld), held(mesh, pins, pin_boundary, region)
    job = named_job("spin", *common, scale=scale, keep_apart=keep_apart)
    return run(partial(job.spin, one_per_element(rho, "rho"), bool(per_triangle)), V, mesh, progress)
