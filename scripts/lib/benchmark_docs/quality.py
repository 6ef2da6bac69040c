"""The tables of quality.md."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

from .markdown import table
from .results import Figures, Results

METHODS = {"host": "flo, host", "cuda": "flo, GPU", "cmcf": "cMCF", "taubin": "Taubin"}

# Above this the flow warns.
MOST_QUIET_DISTORTION = 1.5

# A column's title, counter and format.
Column = tuple[str, str, str]
STEPS = [("Spin steps", "spin", "{:.0f}"), ("Descent", "descent", "{:.0f}"), ("Map", "sphere_map", "{:.0f}")]
COST = ("C", "cost", "{:.3f}")
DISTORTION = ("q", "distortion", "{:.4f}")
ENERGIES = [("W before", "energy_before", "{:.1f}"), ("W", "energy", "{:.3f}")]
SHAPES_KEPT = [DISTORTION, ("Largest ratio", "distortion_max", "{:,.1f}"), ("Flips", "turned", "{:.0f}")]

COLUMNS: dict[str, Sequence[Column]] = {
    "flow": [*STEPS, *ENERGIES, DISTORTION, COST],
    "sphere": [DISTORTION, ("Flips", "flips", "{:.0f}"), ("Off the sphere", "off_sphere", "{:.1%}")],
    "fair": [
        ("Passes", "setting", "{:.0f}"),
        *ENERGIES,
        DISTORTION,
        ("Largest ratio", "distortion_max", "{:,.1f}"),
        ("Volume", "volume_ratio", "×{:.4f}"),
        ("Moved, in edges", "moved_in_edges", "{:.3f}"),
    ],
}


def cells(run: Figures, columns: Sequence[Column]) -> list[str]:
    return [form.format(run[key]) if key in run else "" for _, key, form in columns]


def job_table(results: Results, job: str) -> str:
    rows = []
    for mesh in dict.fromkeys(parts[0] for parts in results.below(f"quality/{job}")):
        for method, title in METHODS.items():
            if run := results.get("quality", job, mesh, method):
                remark = " (stalled)" if run.get("converged") == 0 else ""
                rows.append([f"`{mesh}`", title + remark, *cells(run, COLUMNS[job])])
    return table(["Mesh", "Method", *(title for title, _, _ in COLUMNS[job])], rows, text_columns=2)


def noise_table(results: Results) -> str:
    rows = []
    for level, mesh in dict.fromkeys((level, mesh) for level, mesh, _ in results.below("quality/noise")):
        runs = [
            results.get("quality/noise", level, mesh, of)
            for of in ("noisy", "taubin", "fair", "cuda", "host")
        ]
        errors = [cell for run in runs for cell in cells(run, [("", "normal_error", "{:.2f}°")])]
        rows.append([f"`{mesh}`", level, *errors, *cells(runs[-1], SHAPES_KEPT)])
    header = ["Mesh", "Noise", "None", "Taubin", "`fair`", "`denoise`, GPU", "`denoise`, host"]
    return table([*header, *(title for title, _, _ in SHAPES_KEPT)], rows)


def surveyed(results: Results, method: str) -> list[tuple[str, str, Figures]]:
    """The family, name and figures of each generated mesh."""
    names = (parts for parts in results.below("quality/survey") if parts[2] == method)
    return [(family, mesh, results.get("quality/survey", family, mesh, method)) for family, mesh, _ in names]


def is_distorted(run: Figures) -> bool:
    return run["distortion"] > MOST_QUIET_DISTORTION


def survey_table(results: Results) -> str:
    host, gpu = surveyed(results, "host"), surveyed(results, "cuda")
    rows = []
    for family in [*dict.fromkeys(family for family, _, _ in host), *(["All"] if host else [])]:
        runs, on_gpu = ([run for kind, _, run in found if family in (kind, "All")] for found in (host, gpu))
        converged = [f"{sum(run['converged'] for run in of):.0f}" if of else "" for of in (runs, on_gpu)]
        mapped = f"{sum(run['sphere_map'] for run in runs):.0f}"
        share = f"{median(run['cost'] / run['energy_before'] for run in runs):.0%}"
        rows.append([family, str(len(runs)), *converged, mapped, str(sum(map(is_distorted, runs))), share])
    header = ["Family", "Meshes", "Converged, host", "Converged, GPU", "By the map", "Angles not kept"]
    return table([*header, "Median share of the cost left"], rows)


def weak_table(results: Results) -> str:
    rows = []
    for _, mesh, run in surveyed(results, "host"):
        faults = {
            "stalled": not run["converged"],
            "took the map": run["sphere_map"] > 0,
            "angles not kept": is_distorted(run),
            "gained under 1%": run["cost"] > 0.99 * run["energy_before"],
        }
        if found := [fault for fault, is_present in faults.items() if is_present]:
            rows.append(
                [f"`{mesh}`", ", ".join(found).capitalize(), *cells(run, [*ENERGIES, DISTORTION, COST])]
            )
    return table(["Mesh", "Weakness", "W before", "W", "q", "C"], rows, text_columns=2)


def sections(results: Results) -> dict[str, str]:
    others = {"noise": noise_table(results), "survey": survey_table(results), "weak": weak_table(results)}
    return {job: job_table(results, job) for job in COLUMNS} | others
