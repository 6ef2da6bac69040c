"""What a batch returns."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from . import _core
from ._report import Report, report_from

BAD_FILE, WRONG_USAGE, DEVICE_FAILURE = 1, 2, 4
State = Literal["done", "skipped", "stalled", "failed", "cancelled"]


@dataclass(frozen=True)
class FileResult:
    """What became of one input.

    Attributes:
        state: A "stalled" job has written its best mesh. "cancelled" follows Ctrl-C.
        exit_code: What the tool's would be for this file alone. Unless it is 0, `reason` says why.
        worker: On a cluster, the Dask worker's name.
        seconds: From reading to writing.
        report: The job's, if the output was written in this run.
    """

    input: Path
    output: Path
    state: State
    exit_code: int = 0
    reason: str = ""
    warnings: tuple[str, ...] = ()
    worker: str = ""
    seconds: float = 0.0
    report: Report | None = None


def file_result_from(fields: dict[str, Any]) -> FileResult:
    report = fields.pop("report", None)
    return FileResult(**fields, report=None if report is None else report_from(report))


@dataclass(frozen=True)
class DeviceTotal:
    """The meshes that one worker wrote with the device of that name, and the time that it spent on them."""

    worker: str
    name: str
    meshes: int
    vertices: int
    seconds: float


@dataclass(frozen=True)
class Summary:
    """A result for each input, in their order, the batch's wall time, and warnings that name their files."""

    job: str
    files: tuple[FileResult, ...]
    seconds: float
    warnings: tuple[str, ...] = ()

    @property
    def counts(self) -> dict[str, int]:
        """How many files are in each state."""
        return {state: sum(file.state == state for file in self.files) for state in get_args(State)}

    @property
    def devices(self) -> list[DeviceTotal]:
        work: defaultdict[tuple[str, str], list[tuple[int, float]]] = defaultdict(list)
        for file in self.files:
            if file.report is not None:
                work[file.worker, file.report.device].append((file.report.vertices, file.seconds))
        return [
            DeviceTotal(*place, len(meshes), sum(n for n, _ in meshes), sum(t for _, t in meshes))
            for place, meshes in sorted(work.items())
        ]

    @property
    def exit_code(self) -> int:
        """A failure outranks a stall, so that a script that accepts 3 does not miss one."""
        return _core.exit_of(self.files)
