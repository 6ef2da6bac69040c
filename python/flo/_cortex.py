"""A study of brains, from white surfaces to an atlas."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Literal

from . import _core
from ._batch import batch
from ._batch_job import batch_inputs, batch_job, whole_path
from ._files import FilePath
from ._summary import Summary


def run_study(
    run_batch: Callable[..., Summary],
    subjects: Iterable[FilePath],
    out: FilePath,
    own: dict[str, Any],
    options: dict[str, Any],
) -> Summary:
    """`own` has the options of the job, and `options` those of the batch."""
    job = batch_job("cortex", own).job_on()
    study = _core.Study(job, batch_inputs(subjects), whole_path(out), bool(options.get("force")))
    summary = run_batch("cortex", study.white_surfaces(), out, **own, **options)
    study.finish(summary.files)
    return replace(summary, warnings=(*study.warnings(), *summary.warnings))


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
    return run_study(
        batch, subjects, out, {"template": template, "hemi": hemi, "strength": strength}, options
    )
