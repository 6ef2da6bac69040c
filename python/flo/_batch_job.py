"""What `flo.batch` and `flo.distributed.batch` are asked to do, in the library's terms."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _core
from ._errors import InputError, OptionError, collected_warnings
from ._files import FilePath, checked_path
from ._jobs import BATCH_JOBS
from ._maps import weighted
from ._options import indices_and_mask_size, placement, real, whole

_CORNERS = [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]]
_FACES = [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]]


@dataclass(frozen=True)
class BatchJob:
    """Plain values, so that it can be sent to a worker."""

    name: str
    settings: tuple[Any, ...]
    held: tuple[list[int], bool, list[int] | None]
    mask_size: int | None
    memory_limit: int
    weld: bool

    def job_on(self, device: str, threads: int) -> _core.Job:
        common = placement(device, threads, self.memory_limit, self.weld), _core.Held(*self.held)
        job: _core.Job = getattr(_core, self.name)(*common, *self.settings)
        return job

    def on(self, device: str, threads: int) -> _core.BatchJob:
        return _core.BatchJob(self.job_on(device, threads), self.mask_size)


def whole_path(path: FilePath) -> Path:
    """A worker has its own working folder."""
    return Path(checked_path(path)).absolute()


def _register_settings(
    to: FilePath,
    features: Iterable[Sequence[Any]] = (),
    landmarks: FilePath | None = None,
    strength: float = 1.0,
) -> tuple[Any, ...]:
    def file_or_property(name: FilePath) -> Path:
        return whole_path(name) if whole_path(name).exists() else Path(name)

    pairs = [(file_or_property(a), file_or_property(b), weight) for a, b, weight in weighted(features)]
    return whole_path(to), pairs, landmarks and whole_path(landmarks), real(strength, "strength")


def _cortex_settings(template: FilePath, strength: float = 1.0) -> tuple[Any, ...]:
    return whole_path(template), real(strength, "strength")


# The jobs whose options name files in a batch.
FILE_JOBS: dict[str, Callable[..., tuple[Any, ...]]] = {
    "register": _register_settings,
    "cortex": _cortex_settings,
}


def _file_job(name: str, memory_limit: int = 0, weld: bool = True, **own: Any) -> BatchJob:
    try:
        inspect.signature(FILE_JOBS[name]).bind(**own)
    except TypeError as error:
        raise OptionError(f"{name}: {error}") from None
    limit = whole(memory_limit, "memory_limit", 63)
    return BatchJob(name, FILE_JOBS[name](**own), ([], False, None), None, limit, bool(weld))


def batch_job(name: str, given: dict[str, Any]) -> BatchJob:
    """With the defaults filled in. A trial on a tiny mesh finds bad values before any work."""
    if name in FILE_JOBS:
        return _file_job(name, **given)
    if name not in BATCH_JOBS:
        raise OptionError(f"there is no job '{name}'; use one of {', '.join([*BATCH_JOBS, *FILE_JOBS])}")
    function, settings = BATCH_JOBS[name]
    parameters = inspect.signature(function).parameters
    options = {key: p.default for key, p in parameters.items() if p.kind is p.KEYWORD_ONLY}
    for key in ("device", "threads", "progress"):
        del options[key]
    if unknown := sorted(given.keys() - options.keys()):
        raise OptionError(f"{name} has no option {unknown[0]}")
    options |= given

    pins, pins_size = indices_and_mask_size(options.pop("pins", None), "pins")
    region, region_size = indices_and_mask_size(options.pop("region", None), "region")
    if None not in (pins_size, region_size) and pins_size != region_size:
        raise InputError(f"pins is a mask of {pins_size} vertices, but region is one of {region_size}")
    held = pins or [], bool(options.pop("pin_boundary", False)), region
    memory_limit = whole(options.pop("memory_limit"), "memory_limit", 63)
    weld = bool(options.pop("weld", True))
    for_any_mesh = {key: value for key, value in options.items() if key not in ("curvature", "targets")}
    with collected_warnings():
        faces = _FACES[:3] if name == "flatten" else _FACES
        function(_CORNERS, faces, **for_any_mesh, device="host", threads=1, progress=lambda _: False)
    return BatchJob(
        name, settings(**options), held, region_size if pins_size is None else pins_size, memory_limit, weld
    )


def batch_inputs(files: Iterable[FilePath]) -> list[Path]:
    if isinstance(files, (str, Path)):
        raise OptionError(f"files must be a list of paths, not the one path {files}")
    given = list(files)
    if "" in given:
        raise OptionError("one of the files has an empty name")
    return [whole_path(file) for file in given]


def batch_options(
    out: FilePath, relative_to: FilePath | None, extension: str | None, force: bool, workers: int = 0
) -> _core.BatchOptions:
    base = None if relative_to is None else whole_path(relative_to)
    return _core.BatchOptions(
        whole_path(out), base, str(extension or ""), bool(force), whole(workers, "workers")
    )
