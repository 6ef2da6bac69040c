"""Flows, a step at a time."""

from __future__ import annotations

import threading
from typing import Any, Generic, TypeVar

from . import _core
from ._arrays import Array, Floats, in_library, library_of, mesh_arrays, one_per_element
from ._errors import warn
from ._named_job import named_job
from ._options import Vertices, held, placement, real
from ._report import Report, complaints, report_from

_AnyFlow = TypeVar("_AnyFlow", _core.Flow, _core.CustomFlow)


class _Stepped(Generic[_AnyFlow]):
    def __init__(self, flow: _AnyFlow, V: Array) -> None:
        self._flow: _AnyFlow = flow
        self._library = library_of(V)
        self._lock = threading.Lock()
        self._warned: list[str] = []
        self._warn_of_news()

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


class Flow(_Stepped[_core.Flow]):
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
        area_floor: float | None = None,
        keep_apart: bool = True,
        pins: Vertices | None = None,
        pin_boundary: bool = False,
        region: Vertices | None = None,
        weld: bool = True,
        device: str = "auto",
        threads: int = 0,
        memory_limit: int = 0,
    ) -> None:
        mesh = mesh_arrays(V, F)
        common = placement(device, threads, memory_limit, weld), held(mesh, pins, pin_boundary, region)
        job = named_job(
            "flow",
            *common,
            steps=steps,
            tau=tau,
            price=price,
            sphere_map=sphere_map,
            area_floor=area_floor,
            keep_apart=keep_apart,
        )
        super().__init__(_core.Flow(mesh, job), V)

    def step(self) -> bool:
        """Takes one step, unless the flow has ended. Returns whether it is still running."""
        with self._lock:
            is_running = self._flow.step()
        self._warn_of_news()
        return is_running


class CustomFlow(_Stepped[_core.CustomFlow]):
    """A conformal flow by your own rule: read the shape, choose rho, take a step.

    The mesh and its solver stay on the device in between. The figures mean what they do in `flo.operators`,
    and are NumPy arrays in the host's memory. `shift`, from 1e-4 to 1e8, says how strongly each step is held
    back. The other arguments are those of `flo.flow`.

        flow = flo.CustomFlow(V, F)
        flow.step(-0.5 * flow.mean_curvature())
    """

    def __init__(
        self,
        V: Array,
        F: Array,
        *,
        shift: float = 1.0,
        pins: Vertices | None = None,
        pin_boundary: bool = False,
        region: Vertices | None = None,
        weld: bool = True,
        device: str = "auto",
        threads: int = 0,
        memory_limit: int = 0,
    ) -> None:
        mesh = mesh_arrays(V, F)
        common = mesh, placement(device, threads, memory_limit, weld), held(mesh, pins, pin_boundary, region)
        super().__init__(_core.CustomFlow(*common, real(shift, "shift")), V)

    def step(self, rho: Array) -> bool:
        """Projects rho, which has n values in 1 / length, and adds it to the mean curvature.

        Returns whether the flow is still running. A rho that would tear the mesh stalls it, with a warning.
        """
        values = one_per_element(rho, "rho")
        with self._lock:
            is_running = self._flow.step(values)
        self._warn_of_news()
        return is_running

    def masses(self) -> Floats:
        """A third of the area around each vertex."""
        with self._lock:
            return self._flow.masses()

    def normals(self) -> Floats:
        """n x 3 unit normals."""
        with self._lock:
            return self._flow.normals()

    def mean_curvature(self) -> Floats:
        """At each vertex, in 1 / length."""
        with self._lock:
            return self._flow.mean_curvature()
