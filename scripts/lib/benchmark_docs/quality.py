"""The tables of quality.md."""

from __future__ import annotations

from .markdown import table
from .results import Figures, Results

# Above this the flow warns.
MOST_QUIET_DISTORTION = 1.5


def cell(run: Figures, key: str, form: str) -> str:
    return form.format(run[key]) if key in run else ""


def own_cell(results: Results, name: str, key: str, form: str) -> str:
    """The host's figure, and the GPU's in brackets if it differs by more than 0.5%."""
    host, gpu = (results.get(name, device) for device in ("host", "cuda"))
    differs = gpu and abs(gpu[key] - host[key]) > 0.005 * max(abs(host[key]), 1)
    stall = ", stalled" if 0 in (host.get("converged"), gpu.get("converged")) else ""
    return cell(host, key, form) + (f" ({cell(gpu, key, form)})" if differs else "") + stall


def cases(results: Results, group: str) -> list[tuple[str, str]]:
    """Each mesh's title, and its benchmarks' name up to the method."""
    names = dict.fromkeys("/".join([group, *parts[:-1]]) for parts in results.below(group))
    return [(f"`{name.rpartition('/')[2]}`", name) for name in names]


def rows_beside(results: Results, group: str, baseline: str, *columns: tuple[str, str]) -> list[list[str]]:
    """Each mesh's figures by flo, and then the same by the baseline."""
    return [
        [title]
        + [own_cell(results, name, *column) for column in columns]
        + [cell(results.get(name, baseline), *column) for column in columns]
        for title, name in cases(results, group)
    ]


def sphere_table(results: Results) -> str:
    rows = rows_beside(results, "quality/sphere", "cmcf", ("distortion", "{:.3f}"))
    return table(["Mesh", "Distortion", "cMCF's distortion"], rows)


def fair_table(results: Results) -> str:
    rows = rows_beside(results, "quality/fair", "taubin", ("energy", "{:.1f}"), ("distortion", "{:.3f}"))
    return table(["Mesh", "Energy", "Distortion", "Taubin's energy", "Taubin's distortion"], rows)


def noise_table(results: Results) -> str:
    error = "normal_error", "{:.1f}°"
    rows = [
        [title, name.split("/")[2]]
        + [cell(results.get(name, method), *error) for method in ("noisy", "taubin")]
        + [own_cell(results, name, *error)]
        for title, name in cases(results, "quality/noise")
    ]
    return table(["Mesh", "Noise", "Before", "Taubin", "`denoise`"], rows)


def flow_table(results: Results) -> str:
    columns = ("energy_before", "{:.1f}"), ("energy", "{:.3f}"), ("distortion", "{:.3f}")
    rows = [
        [title, *(own_cell(results, name, *column) for column in columns)]
        for title, name in cases(results, "quality/flow")
    ]
    return table(["Mesh", "Energy before", "Energy", "Distortion"], rows)


def survey(results: Results) -> str:
    names = [name for _, name in cases(results, "quality/survey")]
    host, gpu = ([results.get(name, device) for name in names] for device in ("host", "cuda"))
    on_host, on_gpu = (sum(run.get("converged") == 1 for run in runs) for runs in (host, gpu))
    mapped = sum(run["sphere_map"] > 0 for run in host)
    distorted = sum(run["distortion"] > MOST_QUIET_DISTORTION for run in host)
    idle = sum(run["cost"] > 0.99 * run["energy_before"] for run in host)
    return (
        f"Of {len(host)} meshes, {on_host} converge on the host"
        + (f" and {on_gpu} on the GPU" if any(gpu) else "")
        + f". On the host, {mapped} need the sphere map, {idle} gain under 1%, and {distorted} "
        + f"{'ends' if distorted == 1 else 'end'} with a distortion above {MOST_QUIET_DISTORTION}."
    )


def sections(results: Results) -> dict[str, str]:
    tables = {"sphere": sphere_table, "fair": fair_table, "noise": noise_table, "flow": flow_table}
    return {name: make(results) for name, make in tables.items()} | {"survey": survey(results)}
