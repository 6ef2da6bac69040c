"""The flow, a step at a time."""

from __future__ import annotations

import threading
from typing import Any

from . import _core
from ._arrays import Array, in_library, library_of, mesh_arrays
from ._errors import warn
from ._options import Vertices, flow_settings, held, placement
from ._report import Report, complaints, report_from


class Flow:
    """The flow of `flo.flow`, a step at a time, with the same arguments.

    The mesh is copied to the device, where it stays between steps. Threads that share a flow take turns.

        flow = flo.Flow(V, F, tau=0.2)
        while flow.step():
            draw(flow.positions())
    """

    def __init__(
        self,
        V: Array,
        F: Array,
        *,
        steps: int | None = None,
        tau: float = 1.0,
        price: float = 5.0,
        sphere_map: bool = True,
        pins: Vertices | None = None,
        pin_boundary: bool = False,
        region: Vertices | None = None,
        device: str = "auto",
        threads: int = 0,
        memory_limit: int = 0,
    ) -> None:
        mesh = mesh_arrays(V, F)
        common = mesh, placement(device, threads, memory_limit), held(mesh, pins, pin_boundary, region)
        self._flow = _core.Flow(*(common + flow_settings(steps, tau, price, sphere_map)))
        self._library = library_of(V)
        self._lock = threading.Lock()
        self._warned: list[str] = []
        self._warn_of_news()

    def step(self) -> bool:
        """Takes one step, unless the flow has ended. Returns whether it is still running."""
        with self._lock:
            is_running = self._flow.step()
        self._warn_of_news()
        return is_running

    def positions(self) -> Any:
        """A new n x 3 array of the best mesh so far, of the kind that `flo.flow` returns."""
        with self._lock:
            positions = self._flow.positions()
        return in_library(positions, self._library)

    @property
    def report(self) -> Report:
        """How the flow stands now."""
        with self._lock:
            return report_from(self._flow.report())

    def _warn_of_news(self) -> None:
        news = [message for message in complaints(self.report) if message not in self._warned]
        self._warned += news
        warn(news)
