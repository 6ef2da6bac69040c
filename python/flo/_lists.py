"""One job on a list of meshes, in one call."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Literal

from ._arrays import Array, mesh_arrays, on_host
from ._batch_job import batch_job
from ._errors import OptionError, warn
from ._files import Mesh
from ._report import Result, complaints, report_from


def run_list(
    job: Literal["flow", "fair"],
    meshes: Iterable[Mesh | tuple[Array, Array]],
    *,
    device: str = "auto",
    threads: int = 0,
    **options: Any,
) -> list[Result]:
    """Runs "flow" or "fair" on each mesh, and returns NumPy arrays.

    Small meshes share their solves, which is many times faster on a GPU than a call for each.

    Args:
        meshes: Each is a Mesh, or a pair (V, F).
        options: Those of the job, but for `pins`, `region` and `progress`.
    """
    if job not in ("flow", "fair"):
        raise OptionError(f"a list takes the job 'flow' or 'fair', not {job!r}")
    pairs = [(mesh.positions, mesh.triangles) if isinstance(mesh, Mesh) else mesh for mesh in meshes]
    arrays = [mesh_arrays(on_host(V, "V"), on_host(F, "F")) for V, F in pairs]
    own = batch_job(job, options).job_on(device, threads)
    results = [Result(positions, report_from(fields)) for positions, fields in own.run_list(arrays)]
    first_with: dict[str, int] = {}
    for number, result in enumerate(results):
        for complaint in complaints(result.report):
            first_with.setdefault(complaint, number)
    warn([f"mesh {number}: {complaint}" for complaint, number in first_with.items()])
    return results
