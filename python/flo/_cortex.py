"""A study of brains, from white surfaces to an atlas."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal

from . import _core
from ._batch import batch
from ._batch_job import batch_inputs, whole_path
from ._files import FilePath
from ._options import real
from ._summary import Summary


def run_study(
    run_batch: Callable[..., Summary],
    subjects: Iterable[FilePath],
    template: FilePath,
    out: FilePath,
    hemi: str | None,
    strength: float,
    options: dict[str, Any],
) -> Summary:
    folders: tuple[Path, Path] = whole_path(template), whole_path(out)
    surfaces = _core.white_surfaces(batch_inputs(subjects), *folders, hemi or "", real(strength, "strength"))
    summary = run_batch("cortex", surfaces, out, template=template, strength=strength, **options)
    if summary.files:
        _core.write_study_table(folders[1], summary.files)
    return summary


def cortex(
    subjects: Iterable[FilePath],
    template: FilePath,
    out: FilePath,
    *,
    hemi: Literal["lh", "rh"] | None = None,
    strength: float = 1.0,
    **options: Any,
) -> Summary:
    """Registers each subject's white surfaces to a template, as `flo cortex` does, and writes into `out`.

    The summary has a file for each hemisphere. A doubtful one counts as stalled.

    Args:
        subjects: Folders that have surf/lh.white or surf/rh.white.
        template: A folder laid out like fsaverage.
        hemi: By default, the hemispheres that each subject has.
        strength: As for `register`.
        options: Those of `batch`, such as `device`, `force` or `on_result`.
    """
    return run_study(batch, subjects, template, out, hemi, strength, options)
