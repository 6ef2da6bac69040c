"""A summary as the command prints it."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from .._summary import FileResult, Summary


def _throughput(meshes: int, vertices: int, seconds: float) -> dict[str, float]:
    rates = {"meshes_per_second": meshes / seconds, "vertices_per_second": vertices / seconds}
    return {"meshes": meshes, "vertices": vertices, "seconds": seconds, **rates}


def _file_as_json(file: FileResult) -> dict[str, Any]:
    fields: dict[str, Any] = asdict(file)
    fields |= {"input": str(file.input), "output": str(file.output)}
    if file.report is not None:
        fields["report"]["converged"] = file.report.converged
        fields["report"]["iterations"] |= fields["report"].pop("named_iterations")
        fields["report"] |= fields["report"].pop("figures")
        del fields["report"]["arrays"]
    return {key: value for key, value in fields.items() if value or key not in ("reason", "report", "worker")}


def as_json(summary: Summary) -> dict[str, Any]:
    devices = summary.devices
    return {
        "job": summary.job,
        "exit_code": summary.exit_code,
        "counts": summary.counts,
        "total": _throughput(
            sum(d.meshes for d in devices), sum(d.vertices for d in devices), summary.seconds
        ),
        "devices": [asdict(d) | _throughput(d.meshes, d.vertices, d.seconds) for d in devices],
        "files": [_file_as_json(file) for file in summary.files],
        "warnings": list(summary.warnings),
    }


def as_table(summary: Summary) -> str:
    figures = as_json(summary)
    counts = ", ".join(f"{count} {state}" for state, count in summary.counts.items() if count)
    if not figures["devices"]:
        return counts
    width = max(len("worker"), *(len(device["worker"]) for device in figures["devices"])) + 2
    titles = "".join(f"{title:>12}" for title in ("meshes", "vertices", "seconds", "meshes/s", "vertices/s"))
    row = (
        "{name:8}{meshes:12}{vertices:12}{seconds:12.2f}{meshes_per_second:12.2f}{vertices_per_second:12.0f}"
    )
    rows = [*figures["devices"], {"worker": "all", "name": "", **figures["total"]}]
    lines = [fields["worker"].ljust(width) + row.format(**fields) for fields in rows]
    return "\n".join([f"{'worker':{width}}{'device':8}{titles}", *lines, counts])
