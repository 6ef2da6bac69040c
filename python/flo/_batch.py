"""One job on many files, over all of this machine's devices."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

from . import _core
from ._batch_job import batch_inputs, batch_job, batch_options
from ._errors import warn
from ._files import FilePath
from ._summary import FileResult, Summary, file_result_from


def batch(
    job: str,
    files: Iterable[FilePath],
    out: FilePath,
    *,
    relative_to: FilePath | None = None,
    format: str | None = None,
    force: bool = False,
    device: str = "auto",
    threads: int = 0,
    workers: int = 0,
    on_result: Callable[[FileResult], object] | None = None,
    **options: Any,
) -> Summary:
    """Runs a job, such as "denoise", on each file as `flo batch` does, and writes into the folder `out`.

    A bad file fails alone, and one FloWarning lists those that failed or stalled. A second run skips what is
    done, also after Ctrl-C, which raises KeyboardInterrupt.

    Args:
        relative_to: Keeps the folders below this one: BASE/a/pial.ply becomes OUT/a/pial.ply.
        format: An extension, such as "ply"; by default that of each input.
        force: Redoes what an earlier run has done, and replaces files that are in the way.
        device: "auto" for all, or names separated by commas.
        threads: The cores for the host's meshes.
        workers: The most meshes in hand on each device.
        on_result: Called on this thread with each file's result as it ends.
        options: Those of the job, such as `steps` or `pins`, and the `allowed_folders` of `read`.

    Raises:
        OptionError: An option is at fault, two inputs have one output, or an output would overwrite an input
            or a file that is not an earlier run's own.
        InputError: `out` cannot be used, or another batch is writing the same files.
        DeviceError: A device that was named cannot be used.
    """
    start = time.perf_counter()
    own = batch_job(job, options).on(device, threads)
    plan = batch_inputs(files), batch_options(out, relative_to, format, force, workers)
    ended: SimpleQueue[dict[str, Any] | None] = SimpleQueue()
    # Only this thread can hear Ctrl-C, so the batch runs on another.
    with ThreadPoolExecutor(1) as thread:
        try:
            running = thread.submit(_core.run_batch, own, *plan, ended.put)
            running.add_done_callback(lambda _: ended.put(None))
            for fields in iter(ended.get, None):
                if on_result is not None:
                    on_result(file_result_from(fields))
        finally:
            own.stop()
    results, warnings = running.result()
    summary = Summary(job, tuple(map(file_result_from, results)), time.perf_counter() - start, warnings)
    if summary.exit_code:
        warn([_core.complaint_about(summary.files)])
    return summary
