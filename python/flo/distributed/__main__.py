"""The command flo-distributed."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from .. import _core
from .._batch_job import batch_jobs
from .._errors import Error, InputError, OptionError
from .._named_job import Words
from .._summary import BAD_FILE, DEVICE_FAILURE, WRONG_USAGE, FileResult
from ._batch import batch, cortex
from ._printing import as_json, as_table

_PROGRAM = "flo-distributed"
_OF_JOB = "job's "


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message}; see '{_PROGRAM} --help'")


def _size(text: str) -> int:
    size = _core.parse_size(text)
    if size is None:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 800MB or 1.5GiB")
    return size


def _add_job_options(parser: argparse.ArgumentParser) -> None:
    """Those of all jobs, since the job may be named after them. Its table refuses the others'."""
    uses: dict[str, list[tuple[str, _core.Flag]]] = {}
    for name, job in batch_jobs().items():
        for flag in job.flags():
            uses.setdefault(flag.name, []).append((name, flag))
    for name, owners in uses.items():
        flag = owners[0][1]
        text = ". ".join(f"{job}: {own.help}" for job, own in owners).replace("%", "%%")
        add = partial(parser.add_argument, dest=_OF_JOB + name)
        if flag.negation:
            add(flag.spelling, action="store_const", const=["true"], help=text)
            add(flag.negation, action="store_const", const=["false"], help=f"turns off {flag.spelling}")
        elif flag.takes_pairs:
            add(flag.spelling, action="extend", nargs=2, metavar=tuple(flag.placeholder.split()), help=text)
        else:
            add(flag.spelling, nargs=1, metavar=flag.placeholder, help=text)


def _take_job_options(arguments: dict[str, Any]) -> None:
    """In the order of the job's table, in which one may depend on another."""
    known = [flag.name for flag in batch_jobs()[arguments["job"]].flags()]
    given = {
        key.removeprefix(_OF_JOB): arguments.pop(key) for key in list(arguments) if key.startswith(_OF_JOB)
    }
    arguments.update({name: Words(given[name]) for name in [*known, *given] if name in given})


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        _PROGRAM,
        description="Run one job on many meshes, on a Dask cluster.",
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    add("job", choices=list(batch_jobs()))
    add("files", nargs="+", metavar="FILE", help="the meshes, or for cortex the subjects")
    add("--out", required=True, metavar="DIR", help="the folder of the outputs")
    add("--scheduler", metavar="ADDRESS", help="without it, a local cluster has a worker for each device")
    add("--relative-to", metavar="BASE", help="keep the folders below BASE")
    add("--format", choices=_core.extensions(), help="of the outputs; by default that of each input")
    add(
        "--force", action="store_true", help="redo what an earlier run has done, and replace files in the way"
    )
    add(
        "--allow-folder",
        dest="allowed_folders",
        action="append",
        metavar="DIR",
        help="where a model's materials, images and buffers may lie too",
    )
    add("--device", metavar="LIST", help="auto, host, cuda or cuda:N; several only for the local cluster")
    add("--threads", type=int, metavar="N", help="host threads for each mesh")
    add("--memory-limit", type=_size, metavar="SIZE", help="for each mesh, as in 800MB or 1.5GiB")
    _add_job_options(parser)
    add(
        "--no-weld", dest="weld", action="store_false", help="let the copies of a vertex on a seam move apart"
    )
    add("--pin", action="append", metavar="FILE|boundary", help="vertices that stay")
    add("--region", metavar="FILE", help="the only vertices that may move")
    add("--json", action="store_true", help="print one JSON object instead of text")
    add("-q", "--quiet", action="store_true", help="print no progress, warnings or summary")
    return parser


def _read_held(arguments: dict[str, Any]) -> None:
    for pin in arguments.pop("pin", ()):
        if pin == "boundary":
            arguments["pin_boundary"] = True
        else:
            arguments.setdefault("pins", []).extend(_core.read_indices(pin))
    if "region" in arguments:
        arguments["region"] = _core.read_indices(arguments["region"])


def _show(file: FileResult) -> None:
    for warning in file.warnings:
        print(f"{_PROGRAM}: warning: {_core.naming(file, warning)}", file=sys.stderr)
    if sys.stderr.isatty():
        print(_core.naming(file, file.state), file=sys.stderr)


def _run(arguments: dict[str, Any]) -> int:
    wants_json, is_quiet = arguments.pop("json", False), arguments.pop("quiet", False)
    _read_held(arguments)
    _take_job_options(arguments)
    arguments["on_result"] = None if is_quiet else _show
    if arguments["job"] != "cortex":
        summary = batch(**arguments)
    elif "template" in arguments:
        del arguments["job"]
        summary = cortex(arguments.pop("files"), **arguments)
    else:
        raise OptionError("cortex needs --template")
    if not is_quiet:
        shown = {_core.naming(file, warning) for file in summary.files for warning in file.warnings}
        for warning in summary.warnings:
            if warning not in shown:
                print(f"{_PROGRAM}: warning: {warning}", file=sys.stderr)
    if wants_json or not is_quiet:
        print(json.dumps(as_json(summary)) if wants_json else as_table(summary))
    if summary.exit_code:
        print(f"{_PROGRAM}: {_core.complaint_about(summary.files)}", file=sys.stderr)
    return summary.exit_code


def main(words: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if words is None else words
    try:
        return _run(vars(_parser().parse_intermixed_args(words)))
    except Error as error:
        code = {OptionError: WRONG_USAGE, InputError: BAD_FILE}.get(type(error), DEVICE_FAILURE)
        if "--json" in words:
            print(json.dumps({"error": str(error), "exit_code": code}))
        print(f"{_PROGRAM}: {error}", file=sys.stderr)
        return code


if __name__ == "__main__":
    sys.exit(main())
