"""What a job returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from numpy.typing import NDArray

from ._named_arrays import ELEMENTS, Element, array_from


@dataclass(frozen=True)
class Iterations:
    """Conjugate gradient iterations, summed over all solves so far."""

    rotations: int
    positions: int
    settling: int
    handles: int


@dataclass(frozen=True)
class StepsByMethod:
    """The steps of a flow, by the method that took them. Other jobs leave these at 0."""

    spin: int = 0
    descent: int = 0
    sphere_map: int = 0


@dataclass(frozen=True)
class Seconds:
    """The time taken, apart from starting CUDA."""

    setup: float
    steps: float


@dataclass(frozen=True)
class Report:
    """How a job stands.

    Attributes:
        device: "host" or "cuda:N".
        status: "steps_taken" means that `steps` ran out first, and "stalled" that the job can get no closer.
        reason: Why the job stalled or was cancelled; otherwise empty.
        energy: The integral of H^2 over interior vertices, divided by 4 pi: 1 for each round sphere.
        distortion: The ratio of the singular values of each triangle's map, averaged by input area: 1 is
            conformal.
        named_iterations: Counts that only this job has, such as a flow's iterations of "descent".
        figures: Figures that only this job has, such as "largest_movement". Lengths are in the mesh's units.
        arrays: What the job gives beside positions, by element and name, as a Mesh holds them.
    """

    device: str
    vertices: int
    triangles: int
    steps: int
    status: Literal["running", "converged", "steps_taken", "stalled", "cancelled"]
    reason: str
    warnings: tuple[str, ...]
    energy_before: float
    energy: float
    distortion: float
    iterations: Iterations
    seconds: Seconds
    steps_by_method: StepsByMethod = StepsByMethod()
    named_iterations: dict[str, int] = field(default_factory=dict, hash=False)
    figures: dict[str, float] = field(default_factory=dict, hash=False)
    arrays: dict[tuple[Element, str], NDArray[Any]] = field(default_factory=dict, compare=False, repr=False)

    @property
    def converged(self) -> bool:
        """Whether the job reached its goal."""
        return self.status == "converged"


class Origins(NamedTuple):
    """For each new vertex, a triangle of the input and the weights of that one's three corners.

    `(values[F[triangles]] * weights).sum(1)` carries values to the new mesh.
    """

    triangles: NDArray[Any]
    weights: NDArray[Any]


class Result(NamedTuple):
    """A job's n x 3 positions and its report.

    The positions are finite float64 in the input's vertex order: a NumPy array, or if V is on a GPU, an array
    of V's library on that GPU. If the job stopped short, they are the best mesh that it reached.
    """

    positions: Any
    report: Report

    @property
    def triangles(self) -> Any:
        """The m x 3 faces of `remesh`, `fill`, `minimize` and a `Problem`. Other jobs have None.

        New ones are a NumPy array, and the positions are then those of new vertices.
        """
        return getattr(self, "_triangles", None)

    @property
    def origins(self) -> Origins | None:
        """Where each vertex lies on the input, if the faces are new."""
        return getattr(self, "_origins", None)


class _WithFaces(Result):
    """It still unpacks into two."""

    _triangles: Any
    _origins: Origins | None


def result_from(positions: Any, report: Report, new_faces: tuple[Any, Any, Any] | None, F: Any) -> Result:
    result = _WithFaces(positions, report)
    result._triangles = F if new_faces is None else new_faces[0]
    result._origins = None if new_faces is None else Origins(*new_faces[1:])
    return result


def report_from(fields: dict[str, Any]) -> Report:
    iterations, seconds = Iterations(*fields.pop("iterations")), Seconds(*fields.pop("seconds"))
    by_method = StepsByMethod(*fields.pop("steps_by_method"))
    arrays = {(ELEMENTS[array[0]], array[1]): array_from(array) for array in fields.pop("arrays")}
    return Report(**fields, iterations=iterations, seconds=seconds, steps_by_method=by_method, arrays=arrays)


def complaints(report: Report) -> list[str]:
    stall = [f"stopped short: {report.reason}"] if report.status == "stalled" else []
    return [*report.warnings, *stall]
