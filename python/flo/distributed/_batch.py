"""The library's plan of a batch, carried out on a cluster."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import Any

from .. import _core
from .._batch_job import batch_inputs, batch_job, batch_options
from .._cortex import run_study
from .._files import FilePath
from .._summary import FileResult, Summary, file_result_from
from ._cluster import connected
from ._dispatch import results
from ._worker import Order


def batch(
    job: str,
    files: Iterable[FilePath],
    out: FilePath,
    *,
    scheduler: Any = None,
    relative_to: FilePath | None = None,
    format: str | None = None,
    force: bool = False,
    device: str = "auto",
    threads: int = 0,
    on_result: Callable[[FileResult], object] | None = None,
    **options: Any,
) -> Summary:
    """Runs a job, such as "denoise", on each file, and writes the results into the folder `out`.

    A bad file fails alone, and a second run skips what is done. Ctrl-C returns the summary so far.

    Args:
        scheduler: An address, or a Dask cluster or client, whose workers see the same files as this process.
            Without one, a LocalCluster is started with a worker for each device.
        relative_to: Keeps the folders below this one: BASE/a/pial.ply becomes OUT/a/pial.ply.
        format: An extension, such as "ply"; by default that of each input.
        force: Redoes what an earlier run has done, and replaces files that are in the way.
        device: The local cluster's devices, separated by commas; or the one that each of `scheduler`'s
            workers uses. There, "auto" is the worker's FLO_DEVICE, or else its first GPU, or else its host.
        threads: Host threads for each mesh.
        on_result: Called with each file's result as it ends.
        options: Those of the job, such as `steps` or `pins`, and the `allowed_folders` of `read`.

    Raises:
        OptionError: An option is at fault, two inputs have one output, or an output would overwrite an input
            or a file that is not an earlier run's own.
        InputError: `out` cannot be used, or another batch is writing the same files.
        DeviceError: A device that was named, or the scheduler, cannot be reached.
    """
    start, own = time.perf_counter(), batch_job(job, options)
    plan = _core.BatchPlan(
        own.on(device, threads), batch_inputs(files), batch_options(out, relative_to, format, force)
    )
    ended, warnings = [file_result_from(fields) for fields in plan.files()], list(plan.warnings())
    if tasks := plan.tasks():
        with suppress(KeyboardInterrupt), connected(scheduler, device, threads) as (client, assignments):
            ending = results(client, Order(own, device, threads, assignments), tasks)
            with closing(plan.claim_outputs()), closing(ending):
                for index, result in ending:
                    ended[index] = result
                    warnings += (_core.naming(result, warning) for warning in result.warnings)
                    if on_result is not None:
                        on_result(result)
    return Summary(job, tuple(ended), time.perf_counter() - start, tuple(warnings))


def cortex(
    subjects: Iterable[FilePath],
    template: FilePath,
    out: FilePath,
    *,
    hemi: str | None = None,
    strength: float = 1.0,
    mask: FilePath | None = None,
    **options: Any,
) -> Summary:
    """`flo.cortex` on a cluster. The `options` are those of `batch` here, such as `scheduler`."""
    own = {"template": template, "hemi": hemi, "strength": strength, "mask": mask}
    return run_study(batch, subjects, out, own, options)
