"""Finds or starts the cluster."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .. import _core
from .._errors import DeviceError, OptionError

try:
    import distributed as distributed
except ImportError as error:
    raise ImportError("flo.distributed needs Dask: pip install 'flo-mesh[distributed]'") from error


def _local_cluster(size: int) -> Any:
    """Its workers are named 0, 1 and so on, also after a restart."""
    return distributed.LocalCluster(
        n_workers=size,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        # Even without a dashboard there is an HTTP server, by default on every interface.
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        # Dask would split the memory evenly, and kill the worker with the largest mesh.
        memory_limit=0,
        silence_logs=logging.ERROR,
    )


@contextmanager
def connected(scheduler: Any, device: str, threads: int) -> Iterator[tuple[Any, list[tuple[str, int]]]]:
    """A client, and the device and threads of its workers by their names if they were started here."""
    if len(_core.split_devices(device)) > 1 and scheduler is not None:
        raise OptionError("with a scheduler, name one device for all workers, or set FLO_DEVICE for each")
    if isinstance(scheduler, distributed.Client):
        yield scheduler, []
        return
    with ExitStack() as stack:
        assignments = []
        if scheduler is None:
            assignments = _core.batch_devices(device, threads)
            scheduler = stack.enter_context(_local_cluster(len(assignments)))
        try:
            client = stack.enter_context(distributed.Client(scheduler, set_as_default=False))
        except (OSError, ValueError) as error:
            raise DeviceError(f"the scheduler at {scheduler} cannot be reached: {error}") from error
        yield client, assignments
