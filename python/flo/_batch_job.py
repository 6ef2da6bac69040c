"""What `flo.batch` and `flo.distributed.batch` are asked to do, in the library's terms."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import _core
from ._errors import InputError, OptionError
from ._files import FilePath, checked_path, whole_folders
from ._named_job import job_with, plain_options
from ._options import indices_and_mask_size, placement, whole


@dataclass(frozen=True)
class BatchJob:
    """Plain values, so that it can be sent to a worker."""

    name: str
    options: dict[str, Any]
    working_folder: Path
    held: tuple[list[int], bool, list[int] | None] | None
    mask_size: int | None
    memory_limit: int
    weld: bool
    allowed_folders: list[str]

    def job_on(self, device: str = "auto", threads: int = 0) -> _core.Job:
        held = None if self.held is None else _core.Held(*self.held)
        job = job_with(
            self.name, placement(device, threads, self.memory_limit, self.weld), held, self.options
        )
        job.resolve_paths(self.working_folder)
        return job

    def on(self, device: str, threads: int) -> _core.BatchJob:
        return _core.BatchJob(self.job_on(device, threads), self.mask_size, self.allowed_folders)


def whole_path(path: FilePath) -> Path:
    """A worker has its own working folder."""
    return Path(checked_path(path)).absolute()


def batch_jobs() -> dict[str, _core.Job]:
    """Those that a batch takes, with their default options."""
    jobs = {name: _core.Job(name, placement("auto", 0, 0), None) for name in _core.Job.names()}
    return {name: job for name, job in jobs.items() if job.suits_batches}


def batch_job(name: str, given: dict[str, Any]) -> BatchJob:
    if name not in (names := batch_jobs()):
        raise OptionError(f"there is no job '{name}'; use one of {', '.join(names)}")
    options = dict(given)
    pins, pins_size = indices_and_mask_size(options.pop("pins", None), "pins")
    region, region_size = indices_and_mask_size(options.pop("region", None), "region")
    if None not in (pins_size, region_size) and pins_size != region_size:
        raise InputError(f"pins is a mask of {pins_size} vertices, but region is one of {region_size}")
    boundary = bool(options.pop("pin_boundary", False))
    held = (pins or [], boundary, region) if pins or boundary or region is not None else None
    memory_limit = whole(options.pop("memory_limit", 0), "memory_limit", 63)
    weld = bool(options.pop("weld", True))
    allowed = whole_folders(options.pop("allowed_folders", ()))
    mask_size = region_size if pins_size is None else pins_size
    return BatchJob(name, plain_options(options), Path.cwd(), held, mask_size, memory_limit, weld, allowed)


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
