"""Any energy of a surface, under any constraints."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._arrays import Array, Floats, detached, in_library, in_place, library_of, mesh_arrays
from ._errors import OptionError, warn
from ._function import OwnFunction, callback_for
from ._jobs import Progress
from ._options import Vertices, domain_shares, held, placement, real, whole
from ._report import Report, Result, complaints, report_from, result_from
from ._targets import Targets, places
from .constraints import Area, Constraint, DomainArea, Value, Volume
from .terms import Term


class TermReading(NamedTuple):
    """The value is without the weight."""

    weight: float
    value: float


class ConstraintReading(NamedTuple):
    """One component's share of a constraint.

    Attributes:
        component: A vertex of that component.
        multiplier: The weight of the term that would do the same, such as the tension that holds an area, or
            the pressure that holds a volume. It leaves out the guards.
    """

    component: int
    goal: float
    value: float
    multiplier: float


class Modes(NamedTuple):
    """Modes of vibration, from the lowest.

    Attributes:
        values: The second derivative of the energy for each unit of area. A negative one shows a saddle.
        shapes: k x n x 3 moves along the normals. The integral of each one's square is 1.
    """

    values: Floats
    shapes: Floats


class _Compiler:
    """Makes the library's terms for one mesh, and keeps their functions alive."""

    def __init__(self, V: Array, mesh: _core.MeshArrays) -> None:
        self.library, self.count, self._gpu = library_of(V), mesh.vertex_count, mesh.cuda_device
        self._callbacks: list[Any] = []

    def term(self, term: Term | OwnFunction) -> _core.Term:
        if isinstance(term, Term):
            return term._compiled(self.count)
        if isinstance(term, type) or not callable(term):
            raise OptionError(f"a term is one such as flo.terms.Helfrich(), or a function, not {term!r}")
        self._callbacks.append(callback_for(term, self.library))
        return _core.Term.function(self._callbacks[-1], self._gpu)

    def constraint(self, given: Constraint) -> _core.Constraint:
        if not isinstance(given, (Area, Volume, DomainArea, Value)):
            raise OptionError(f"a constraint is one such as flo.constraints.Area(), not {given!r}")
        goal = None if given.goal is None else real(given.goal, "the goal")
        if isinstance(given, Value):
            return _core.Constraint.value(self.term(given.term), goal)
        component = None if given.component is None else whole(given.component, "component")
        if isinstance(given, Volume):
            return _core.Constraint.volume(
                goal, None if given.reduced is None else real(given.reduced, "reduced"), component
            )
        if isinstance(given, DomainArea):
            return _core.Constraint.domain_area(domain_shares(given.domain, self.count), goal, component)
        return _core.Constraint.area(goal, component)


class Problem:
    """A surface with terms, constraints and held vertices.

    It keeps the mesh on its device, and after any change it goes on from the shape that it has reached. All
    components share one frame. Arrays come back of the kind that `flo.flow` returns.

        problem = flo.Problem(V, F)
        problem.add(flo.terms.Helfrich())
        problem.hold(flo.constraints.Volume(reduced=0.65))
        positions, report = problem.solve()

    Args:
        tolerance: Descent ends when ten iterations together gain less than this share of the energy. The
            other arguments are those of `flo.minimize`.
    """

    def __init__(
        self,
        V: Array,
        F: Array,
        *,
        targets: Targets | None = None,
        clamp: bool = False,
        tolerance: float = 3e-5,
        keep_apart: bool = True,
        draft: bool = True,
        pins: Vertices | None = None,
        pin_boundary: bool = False,
        region: Vertices | None = None,
        weld: bool = True,
        device: str = "auto",
        threads: int = 0,
        memory_limit: int = 0,
    ) -> None:
        mesh = mesh_arrays(detached(V), F)
        common = placement(device, threads, memory_limit, weld), held(mesh, pins, pin_boundary, region)
        self._problem = _core.Problem(
            mesh,
            *common,
            places(targets),
            bool(clamp),
            real(tolerance, "tolerance"),
            bool(keep_apart),
            bool(draft),
        )
        self._compiler = _Compiler(V, mesh)
        self._given_triangles = F
        self._lock = threading.RLock()
        self._is_busy = False
        self._warned: list[str] = []

    def add(self, term: Term | OwnFunction, weight: float = 1.0, name: str = "") -> str:
        """Adds one of `flo.terms`, or your own function, and returns its name.

        A function takes n x 3 positions, as an array of V's kind on V's device, and returns (value,
        gradient). It may return a stiffness too, as a `flo.Stiffness` or as that class's `vertices`.
        Otherwise flo estimates one. If it has a parameter called `triangles`, it gets the present ones, which
        it needs if the problem remeshes.

        A term that resists bending brings the three guards at its own weight. Adding a guard sets its weight
        instead.
        """
        with self._turn() as problem:
            return problem.add(self._compiler.term(term), real(weight, "the weight"), str(name))

    def set_weight(self, name: str, weight: float) -> None:
        with self._turn() as problem:
            problem.set_weight(str(name), real(weight, "the weight"))

    def hold(self, constraint: Constraint) -> None:
        """Holds one of `flo.constraints`. Holding an area or a volume again changes its goal."""
        with self._turn() as problem:
            problem.hold(self._compiler.constraint(constraint))

    def set_positions(self, positions: Array) -> None:
        """Goes on from another shape.

        The input stays the rest shape, and held vertices stay where they are.
        """
        with self._turn() as problem:
            problem.set_positions(in_place(detached(positions), "positions"))

    def solve(
        self, *, remesh: bool = False, accuracy: float = 0.01, progress: Progress | None = None
    ) -> Result:
        """Finds a local minimum.

        The report's figures have each term's value, and each constraint's multiplier.

        Args:
            remesh: Lets the mesh follow the shape. The result then has new `triangles`, and from then on all
                vertices' numbers are those of the new mesh.
            accuracy: The share by which the energy may then be off.
        """
        with self._turn() as problem:
            problem.resume(bool(remesh), real(accuracy, "accuracy"))
        self._warned = []
        while self.step():
            answer = None if progress is None else progress(self.report)
            if answer is not None and not answer:
                return self._result(replace(self.report, status="cancelled", reason="it was cancelled"))
        return self._result(self.report)

    def _result(self, report: Report) -> Result:
        with self._turn() as problem:
            faces = problem.new_faces()
        return result_from(self.positions(), report, faces, self._given_triangles)

    def step(self) -> bool:
        """Takes one step, unless the search has ended. Returns whether it is still running."""
        with self._turn() as problem:
            is_running = problem.step()
        report = self.report
        self._compiler.count = report.vertices
        news = [message for message in complaints(report) if message not in self._warned]
        self._warned += news
        warn(news)
        return is_running

    @property
    def report(self) -> Report:
        with self._turn() as problem:
            return report_from(problem.report())

    def positions(self) -> Any:
        with self._turn() as problem:
            return in_library(problem.positions(), self._compiler.library)

    def terms(self) -> dict[str, TermReading]:
        """By name, at the present shape, with the guards last."""
        with self._turn() as problem:
            return {name: TermReading(weight, value) for name, weight, value in problem.terms()}

    def constraints(self) -> dict[str, ConstraintReading]:
        """By name: "area", "volume", "domain_area" or "value", and then "area_2" and so on."""
        with self._turn() as problem:
            return {reading[0]: ConstraintReading(*reading[1:]) for reading in problem.constraints()}

    def evaluate(self, positions: Array) -> tuple[float, Any]:
        """The value and the gradient of the weighted sum of the terms, at any positions."""
        with self._turn() as problem:
            value, gradient = problem.evaluate(in_place(detached(positions), "positions"))
            return value, in_library(gradient, self._compiler.library)

    def forces(self) -> Any:
        """The force of the terms and the constraints on each vertex.

        At an equilibrium only held vertices feel one.
        """
        with self._turn() as problem:
            return in_library(problem.forces(), self._compiler.library)

    def hessian_product(self, direction: Array) -> Any:
        """At the present shape. It is exact for the built-in terms, and a central difference for your own."""
        with self._turn() as problem:
            return in_library(
                problem.hessian_product(in_place(direction, "the direction")), self._compiler.library
            )

    def modes(self, count: int) -> Modes:
        """The lowest modes of the present shape along its normals, under the constraints and without the
        guards.
        """
        with self._turn() as problem:
            values, shapes = problem.modes(whole(count, "the number of modes"))
        return Modes(np.array(values), np.array(shapes))

    @contextmanager
    def _turn(self) -> Iterator[_core.Problem]:
        """Threads that share a problem take turns."""
        with self._lock:
            if self._is_busy:
                raise OptionError("a term's function cannot use the problem that calls it")
            self._is_busy = True
            try:
                yield self._problem
            finally:
                self._is_busy = False


def check_gradient(term: Term | OwnFunction, V: Array, F: Array, *, device: str = "auto") -> float:
    """Compares a term's gradient with central differences of its value, at a shape that is a little off V.

    Returns the relative error. Under 1e-6 is right, and about 1e-3 for a function in single precision.
    """
    mesh = mesh_arrays(detached(V), F)
    compiler = _Compiler(V, mesh)
    return _core.check_gradient(compiler.term(term), mesh, placement(device, 0, 0))
