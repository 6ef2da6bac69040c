"""One row of the table of peers."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median
from typing import Any, TypeVar

T = TypeVar("T")

ONE_THREAD: dict[str, Any] = {"device": "host", "threads": 1}


@dataclass
class Contest:
    job: str
    peer: str
    own_seconds: float
    peer_seconds: float
    # What the results are judged by, then flo's figure and the peer's.
    result: str


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """The median of up to five runs, or of as many as take ten seconds."""
    times: list[float] = []
    while not times or (len(times) < 5 and sum(times) < 10):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return median(times), result
