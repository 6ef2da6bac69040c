"""What `flo.batch` and `flo.distributed.batch` are asked to do, in the library's terms."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _core
from ._errors import InputError, OptionError, collected_warnings
from ._files import FilePath, checked_path
from ._jobs import BATCH_JOBS
from ._options import indices_and_mask_size, placement, whole

_TETRAHEDRON = (
    [[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]],
    [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]],
)


@dataclass(frozen=True)
class BatchJob:
    """Plain values, so that it can be sent to a worker."""

    name: str
    settings: tuple[Any, ...]
    held: tuple[list[int], bool, list[int] | None]
    mask_size: int | None
    memory_limit: int
    weld: bool

    def on(self, device: str, threads: int) -> _core.BatchJob:
        common = placement(device, threads, self.memory_limit, self.weld), _core.Held(*self.held)
        return _core.BatchJob(getattr(_core, self.name)(*common, *self.settings), self.mask_size)


def batch_job(name: str, given: dict[str, Any]) -> BatchJob:
    """With the defaults filled in. A trial on a tiny mesh finds bad values before any work."""
    if name not in BATCH_JOBS:
        raise OptionError(f"there is no job '{name}'; use one of {', '.join(BATCH_JOBS)}")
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
    weld = bool(options.pop("weld"))
    for_any_mesh = {key: value for key, value in options.items() if key not in ("curvature", "targets")}
    with collected_warnings():
        function(*_TETRAHEDRON, **for_any_mesh, device="host", threads=1, progress=lambda _: False)
    return BatchJob(
        name, settings(**options), held, region_size if pins_size is None else pins_size, memory_limit, weld
    )


def batch_inputs(files: Iterable[FilePath]) -> list[Path]:
    """Absolute, since a worker has its own working folder."""
    if isinstance(files, (str, Path)):
        raise OptionError(f"files must be a list of paths, not the one path {files}")
    given = list(files)
    if "" in given:
        raise OptionError("one of the files has an empty name")
    return [Path(checked_path(file)).absolute() for file in given]


def batch_options(
    out: FilePath, relative_to: FilePath | None, extension: str | None, force: bool, workers: int = 0
) -> _core.BatchOptions:
    folder = Path(checked_path(out)).absolute()
    base = None if relative_to is None else Path(checked_path(relative_to)).absolute()
    return _core.BatchOptions(folder, base, str(extension or ""), bool(force), whole(workers, "workers"))
