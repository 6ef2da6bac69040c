"""The command flo-distributed."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import _core
from .._batch_job import FILE_JOBS
from .._errors import Error, InputError, OptionError
from .._jobs import BATCH_JOBS
from .._summary import BAD_FILE, DEVICE_FAILURE, WRONG_USAGE, FileResult
from ._batch import batch, cortex
from ._printing import as_json, as_table

_PROGRAM = "flo-distributed"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise OptionError(f"{message}; see '{_PROGRAM} --help'")


def _size(text: str) -> int:
    size = _core.parse_size(text)
    if size is None:
        raise argparse.ArgumentTypeError(f"'{text}' is not a size such as 800MB or 1.5GiB")
    return size


def _volume(word: str) -> float | str:
    return word if word == "keep" else float(word)


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        _PROGRAM,
        description="Run one job on many meshes, on a Dask cluster.",
        argument_default=argparse.SUPPRESS,
    )
    add = parser.add_argument
    add("job", choices=[*BATCH_JOBS, *FILE_JOBS])
    add("files", nargs="+", metavar="FILE", help="the meshes, or for cortex the subjects")
    add("--out", required=True, metavar="DIR", help="the folder of the outputs")
    add("--scheduler", metavar="ADDRESS", help="without it, a local cluster has a worker for each device")
    add("--relative-to", metavar="BASE", help="keep the folders below BASE")
    add("--format", choices=_core.extensions(), help="of the outputs; by default that of each input")
    add("--force", action="store_true", help="redo what an earlier run has done")
    add("--device", metavar="LIST", help="auto, host, cuda or cuda:N; several only for the local cluster")
    add("--threads", type=int, metavar="N", help="host threads for each mesh")
    add("--memory-limit", type=_size, metavar="SIZE", help="for each mesh, as in 800MB or 1.5GiB")
    add("--steps", type=int, metavar="N", help="flow: take at most N steps")
    add("--tau", type=float, metavar="T", help="flow: the largest share of the curvature that a step removes")
    add("--price", type=float, metavar="P", help="flow: what distortion costs beside bending")
    add("--radius", type=float, metavar="R", help="fair: the size of the detail to remove, in edge lengths")
    add("--length", type=float, metavar="L", help="fair, inflate: a size in the file's own units")
    add("--strength", type=float, metavar="S", help="denoise: of the noise; register, cortex: of the pull")
    add("--volume", type=_volume, metavar="V|keep", help="minimize: the reduced volume to hold")
    add("--curvature", type=float, metavar="H", help="minimize: the spontaneous curvature")
    add("--clamp", action="store_true", help="minimize: hold the boundary and its tangent planes")
    add("--area", type=float, metavar="A", help="sphere, flatten: how much areas count beside angles")
    add("--uv", action="store_true", help="flatten: keep the shape, and write texture coordinates")
    add("--to", metavar="SPHERE", help="register: the template's sphere")
    add("--feature", dest="features", nargs=2, action="append", metavar="FILE", help="register: OWN TEMPLATE")
    add("--landmarks", metavar="FILE", help="register: the vertices that must meet")
    add("--template", metavar="DIR", help="cortex: a folder laid out like fsaverage")
    add("--hemi", choices=("lh", "rh"), help="cortex: by default, those that each subject has")
    add("--keep-apart", action="store_true", help="fair, denoise: make no new self-intersections")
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
