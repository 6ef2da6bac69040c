"""Hands each file to the worker that the library's schedule chooses, and gathers what becomes of it."""

from __future__ import annotations

import time
import uuid
from collections import Counter
from collections.abc import Generator, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from .. import _core
from .._summary import DEVICE_FAILURE, FileResult
from ._cluster import distributed
from ._worker import Order, assignment, run_file

_SECONDS_BETWEEN_ROLL_CALLS = 0.5
_SECONDS_TO_FETCH = 5
_MOST_DEATHS = 2
_MOST_PLACEHOLDERS = 1000


class _Dispatcher:
    def __init__(self, client: Any, order: Order, tasks: list[_core.BatchTask]) -> None:
        self._client, self._order, self._tasks = client, order, tasks
        self._schedule = _core.BatchSchedule(tasks)
        self._waiting = len(tasks)
        # The schedule's number for each worker's address.
        self._devices: dict[str, int] = {}
        self._next_roll_call = 0.0
        # For each future, its task and its worker's address.
        self._running: dict[Any, tuple[int, str]] = {}
        self._deaths: Counter[int] = Counter()
        self._ended: SimpleQueue[Any] = SimpleQueue()
        # An adaptive cluster grows with the tasks that wait for it, so these stand for the files held back
        # here. No worker has their resource.
        self._placeholders = [
            client.submit(int, key=f"run_file-{uuid.uuid4().hex}", resources={"flo-placeholder": 1})
            for _ in range(0 if order.assignments else min(len(tasks), _MOST_PLACEHOLDERS))
        ]

    def outcomes(self) -> Generator[tuple[_core.BatchTask, FileResult | None], None, None]:
        """Each file's result as it ends, or None if its workers kept dying."""
        try:
            while self._waiting or self._running:
                self._call_the_roll()
                for future in [
                    f for f, (_, address) in self._running.items() if address not in self._devices
                ]:
                    yield from self._take_back(future)
                self._hand_out()
                with suppress(Empty):
                    yield from self._collect(self._ended.get(timeout=_SECONDS_BETWEEN_ROLL_CALLS))
        finally:
            for future in (*self._running, *self._placeholders):
                future.release()

    def _collect(self, future: Any) -> Iterator[tuple[_core.BatchTask, FileResult | None]]:
        if future not in self._running:
            return
        task = self._tasks[self._running[future][0]]
        try:
            result = future.result(timeout=_SECONDS_TO_FETCH)
        except distributed.KilledWorker:
            yield from self._take_back(future)
            return
        except (Exception, distributed.CancelledError) as error:
            if isinstance(error, distributed.TimeoutError) and future.status != "error":
                # Its worker may have died with the result, which the next roll call will tell.
                self._ended.put(future)
                return
            result = _failure(task, f"Dask failed: {error!r}")
        future.release()
        self._schedule.finish(self._running.pop(future)[0], result.report is not None)
        yield task, result

    def _take_back(self, future: Any) -> Iterator[tuple[_core.BatchTask, None]]:
        index, _ = self._running.pop(future)
        future.release()
        self._deaths[index] += 1
        if self._deaths[index] < _MOST_DEATHS:
            self._schedule.hand_back(index)
            self._waiting += 1
        else:
            self._schedule.finish(index, False)
            yield self._tasks[index], None

    def _call_the_roll(self) -> None:
        if time.monotonic() < self._next_roll_call:
            return
        present = self._client.nthreads()
        for address in self._devices.keys() - present.keys():
            self._schedule.remove_device(self._devices.pop(address))
        if new := sorted(present.keys() - self._devices.keys()):
            answers = self._client.run(assignment, self._order, workers=new, on_error="return")
            for address in new:
                # A worker that cannot answer fails its files with the cause, or leaves the roll.
                answer = answers.get(address)
                name, threads = answer if isinstance(answer, (tuple, list)) else ("host", 1)
                self._devices[address] = self._schedule.add_device(name, threads, present[address])
        self._next_roll_call = time.monotonic() + _SECONDS_BETWEEN_ROLL_CALLS

    def _hand_out(self) -> None:
        for address, device in self._devices.items():
            while (index := self._schedule.claim(device)) is not None:
                task = self._tasks[index]
                future = self._client.submit(run_file, self._order, task, pure=False, workers=[address])
                future.add_done_callback(self._ended.put)
                self._running[future] = index, address
                self._waiting -= 1
        while len(self._placeholders) > self._waiting:
            self._placeholders.pop().release()


def _failure(task: _core.BatchTask, reason: str) -> FileResult:
    return FileResult(task.input, task.output, "failed", DEVICE_FAILURE, reason)


def results(
    client: Any, order: Order, tasks: list[_core.BatchTask]
) -> Generator[tuple[int, FileResult], None, None]:
    """Each file's place among the inputs and its result, as they end."""
    suspects = []
    for task, result in _Dispatcher(client, order, tasks).outcomes():
        if result is None:
            suspects.append(task)
        else:
            yield task.file, result
    # A worker of several threads dies with several files. Alone, a file can only be blamed for itself.
    for suspect in suspects:
        for task, result in _Dispatcher(client, order, [suspect]).outcomes():
            yield (
                task.file,
                result or _failure(task, "each worker that took it died; it may need more memory"),
            )
