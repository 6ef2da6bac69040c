"""What runs on a worker."""

from __future__ import annotations

import os
import time
from dataclasses import dataclass, replace
from typing import Any

from .. import _core
from .._batch_job import BatchJob
from .._devices import devices
from .._summary import FileResult, file_result_from


@dataclass(frozen=True)
class Order:
    """What all of a batch's files have in common."""

    job: BatchJob
    device: str
    threads: int
    # The device and threads of each worker, by its name, for a cluster that flo started.
    assignments: list[tuple[str, int]]


def assignment(order: Order, dask_worker: Any) -> tuple[str, int]:
    """The worker's device, and its host threads."""
    if order.assignments:
        return order.assignments[int(dask_worker.name)]
    device = order.device
    if device == "auto":
        device = os.environ.get("FLO_DEVICE") or next((d.name for d in devices()[1:] if d.usable), "host")
    return device, _core.batch_devices("host", order.threads)[0][1]


def run_file(order: Order, task: _core.BatchTask) -> FileResult:
    from distributed import get_worker

    worker, start = get_worker(), time.perf_counter()
    may_use_host = not {"auto", "host"}.isdisjoint(_core.split_devices(order.device))
    result = file_result_from(_core.run_task(order.job.on(*assignment(order, worker)), task, may_use_host))
    return replace(result, worker=str(worker.name), seconds=time.perf_counter() - start)
