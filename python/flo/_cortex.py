"""A study of brains, from white surfaces to an atlas."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from . import _core
from ._batch import batch
from ._batch_job import batch_inputs, batch_job, whole_path
from ._files import FilePath
from ._summary import Summary


def _mask_word(mask: FilePath | None) -> str:
    """A file gets its whole path, since a worker has its own working folder."""
    name = "" if mask is None else os.fsdecode(mask)
    is_file = any(Path(file).is_file() for file in (name, name.rpartition(":")[0]))
    return str(whole_path(name)) if is_file else name


def run_study(
    run_batch: Callable[..., Summary],
    subjects: Iterable[FilePath],
    out: FilePath,
    own: dict[str, Any],
    options: dict[str, Any],
) -> Summary:
    """`own` has the options of the job, and `options` those of the batch."""
    own = {**own, "mask": _mask_word(own["mask"])}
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
    mask: FilePath | None = None,
    **options: Any,
) -> Summary:
    """Registers each subject's white surfaces to a template, as `flo cortex` does, and writes into `out`.

    The summary has a file for each hemisphere. A doubtful one counts as stalled.

    Args:
        subjects: Their folders, as FreeSurfer, fMRIPrep or the HCP lay them out.
        template: A folder such as fsaverage or fs_LR.
        hemi: By default, the hemispheres that each subject has.
        strength: As for `register`.
        mask: The vertices that count: a file, or the NAME of each subject's label/lh.NAME.label.
        options: Those of `batch`, such as `device`, `force` or `on_result`.
    """
    own = {"template": template, "hemi": hemi, "strength": strength, "mask": mask}
    return run_study(batch, subjects, out, own, options)
