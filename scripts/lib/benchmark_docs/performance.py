"""The tables of performance.md."""

from __future__ import annotations

from collections.abc import Iterator

from .markdown import figure, ratio, table
from .results import DEVICES, LEVELS, Figures, Results

HOSTS = DEVICES[1:]


def cases(results: Results, group: str, family: str = "spot") -> Iterator[tuple[int, str, Figures]]:
    for device in DEVICES:
        for level in LEVELS:
            if run := results.get(group, family, level, device):
                yield level, device, run


def hardware(results: Results) -> str:
    context = results.context
    rows = [
        ["GPU", context.get("gpu", "none")],
        ["Host", f"{context['processor']}; {context['host']}"],
        ["Compiler", context["compiler"]],
        ["Baselines' BLAS", context["blas"]],
    ]
    return table(["Part", "Measured on"], rows, text_columns=2)


def flows(results: Results, family: str) -> str:
    times = ("real_time", "setup_ms", "first_step_ms", "step_ms")
    rows = [
        [
            results.device_title(device),
            figure(run["vertices"]),
            *(figure(run[key]) for key in times),
            f"{run['steps']:.0f}",
            f"{run['solver_iterations']:.0f}",
            figure(1e3 * run["real_time"] / run["vertices"]),
            figure(run["bytes_per_vertex"]),
        ]
        for _, device, run in cases(results, "flow", family)
    ]
    header = ["Device", "Vertices", "Whole flow", "Set-up", "First step", "Mean step", "Steps"]
    return table([*header, "Iterations a step", "µs a vertex", "Bytes a vertex"], rows)


def threads(results: Results) -> str:
    rows = []
    for level in LEVELS:
        if one := results.get("flow", "spot", level, "host:1"):
            others = [results.get("flow", "spot", level, device) for device in ("host:2", "host:all")]
            gains = [ratio(one[key], run.get(key)) for key in ("step_ms", "real_time") for run in others]
            rows.append([figure(one["vertices"]), *gains])
    titles = [results.device_title(device) for device in ("host:2", "host:all")]
    header = [f"{what}, {title}" for what in ("Mean step", "Whole flow") for title in titles]
    return table(["Vertices", *header], rows, text_columns=0)


def descents(results: Results) -> str:
    rows = []
    for device in DEVICES:
        spot = results.get("flow", "spot", 2, device).get("real_time")
        for mesh in dict.fromkeys(parts[0] for parts in results.below("descent")):
            if run := results.get("descent", mesh, device):
                time, vertices = run["real_time"], run["vertices"]
                cells = [results.device_title(device), f"`{mesh}`", figure(vertices), figure(time)]
                cells += [ratio(time, spot), figure(1e3 * time / vertices), figure(run["bytes_per_vertex"])]
                rows.append(cells)
    header = ["Device", "Mesh", "Vertices", "Whole flow", "Against Spot", "µs a vertex", "Bytes a vertex"]
    return table(header, rows, text_columns=2)


def against_cholmod(results: Results) -> str:
    rows = []
    for level, device, direct in cases(results, "cholmod"):
        host, gpu = (results.get("flow", "spot", level, where) for where in (device, "cuda"))
        cells = [results.device_title(device), figure(direct["vertices"]), figure(direct["real_time"])]
        cells += [figure(direct["flops"] / 1e9), f"{direct['difference']:.0e}"]
        for step in (host.get("first_step_ms"), host.get("step_ms"), gpu.get("step_ms")):
            cells.append(f"{figure(step)} ({ratio(direct['real_time'], step)})" if step else "")
        rows.append(cells)
    header = ["Host", "Vertices", "CHOLMOD", "Gflop/s", "Difference"]
    return table([*header, "flo's first step", "flo's mean step", "Mean step, GPU"], rows)


def against_cmcf(results: Results) -> str:
    rows = []
    for level, device, run in cases(results, "sphere"):
        cells = [results.device_title(device), figure(run["vertices"]), figure(run["real_time"])]
        cells.append(f"{run['distortion']:.4f}")
        rivals = [results.get("cmcf", "spot", level, at) for at in (HOSTS if device == "cuda" else [device])]
        if rival := min(filter(None, rivals), key=lambda other: other["real_time"], default=None):
            time, analysis = rival["real_time"], rival["analysis_ms"]
            cells += [figure(time), figure(analysis), f"{rival['distortion']:.4f}"]
            cells += [ratio(time, run["real_time"]), ratio(time + analysis, run["real_time"])]
        rows.append(cells + [""] * (9 - len(cells)))
    header = ["Device", "Vertices", "`sphere`", "q", "cMCF", "Its analysis", "Its q"]
    return table([*header, "Speed-up", "With the analysis"], rows)


def cleaning(results: Results) -> str:
    rows = []
    for level, device, run in cases(results, "denoise"):
        time, fair = run["real_time"], results.get("fair", "spot", level, device).get("real_time")
        cells = [results.device_title(device), figure(run["vertices"]), figure(fair), figure(time)]
        rows.append([*cells, ratio(time, fair), figure(1e3 * time / run["vertices"])])
    return table(["Device", "Vertices", "`fair`", "`denoise`", "Against `fair`", "µs a vertex"], rows)


def stages(results: Results) -> str:
    names = list(dict.fromkeys(parts[0] for parts in results.below("stage")))
    rows = [
        [results.device_title(device), figure(run["vertices"])]
        + [figure(results.get("stage", name, "spot", level, device).get("real_time")) for name in names]
        for first in names[:1]
        for level, device, run in cases(results, f"stage/{first}")
    ]
    titles = [name.replace("_", " ").capitalize() for name in names]
    return table(["Device", "Vertices", *titles], rows)


def bandwidth(results: Results) -> str:
    rows = []
    for product in ("Laplacian", "Dirac"):
        for _, device, run in cases(results, f"bandwidth/{product.lower()}"):
            rate = run["bytes_per_second"]
            copy = results.get("bandwidth/copy", device).get("bytes_per_second")
            cells = [product, results.device_title(device), figure(run["vertices"])]
            cells += [figure(1e3 * run["real_time"]), figure(rate / 1e9)]
            rows.append(cells + ([figure(copy / 1e9), f"{rate / copy:.0%}"] if copy else ["", ""]))
    header = ["Product", "Device", "Vertices", "µs", "GB/s", "Copy, GB/s", "Share of the copy"]
    return table(header, rows, text_columns=2)


def files(results: Results) -> str:
    rows = [
        [kind.upper()]
        + [figure(results.get("files", job, kind).get("real_time")) for job in ("read", "write_back")]
        for (kind,) in results.below("files/read")
    ]
    return table(["Format", "Read", "Write back"], rows)


def sections(results: Results) -> dict[str, str]:
    return {
        "hardware": hardware(results),
        "spot": flows(results, "spot"),
        "bunny": flows(results, "bunny"),
        "threads": threads(results),
        "descent": descents(results),
        "cholmod": against_cholmod(results),
        "cmcf": against_cmcf(results),
        "cleaning": cleaning(results),
        "stages": stages(results),
        "bandwidth": bandwidth(results),
        "files": files(results),
    }
