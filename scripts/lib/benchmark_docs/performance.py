"""The tables of performance.md."""

from __future__ import annotations

from .markdown import figure, table
from .results import Results

DEVICES = ("cuda", "host:all")

# The job, the mesh, and the benchmark's name.
JOBS = [
    *(("`flow`", "Spot", f"flow/spot/{level}") for level in (0, 3, 4, 5)),
    ("`flow`", "Cortex", "flow/cortex/0"),
    ("`flow`", "Blobs", "flow/crowd/0"),
    ("`flow`", "Cow", "descent/cow.off"),
    ("`flow`", "Statue", "descent/fertility.off"),
    ("`flow`", "Pinned", "descent/pinned_spot"),
    ("`flow`", "Pretzel", "descent/genus_3"),
    ("`sphere`", "Spot", "sphere/spot/4"),
    ("`sphere --area 1`", "Spot", "area_map/spot/4"),
    ("`flatten`", "Grid", "flatten/grid/0"),
    ("`minimize`", "Cell", "problem/cell_by_minimize/8"),
    ("`fair`", "Spot", "fair/spot/4"),
    ("`denoise`", "Spot", "denoise/spot/4"),
    ("`remesh`", "Spot", "remesh/spot/4"),
    ("`cortex`", "Cortex", "hemisphere/cortex/0"),
]
PROBLEMS = {
    "cell_by_minimize": "A cell, by `minimize`",
    "cell": "A cell, by `Problem`",
    "tension": "A tense vesicle, with `Tension`",
    "tension_by_lambda": "A tense vesicle, with a lambda",
    "tether": "A tether, by `minimize --remesh`",
}
KEPT_APART = {
    "flow": "`flow` of Spot",
    "fair": "`fair` of Spot",
    "denoise": "`denoise` of Spot",
    "cell": "`minimize` of a cell",
    "knot": "`minimize` of a knot",
}
HEADLINES = {
    "flow/spot/4": "The flow of Spot",
    "problem/cell_by_minimize/8": "A red blood cell",
    "hemisphere/cortex/0": "A hemisphere, to the atlas",
}


def times(results: Results, name: str) -> list[str]:
    runs = [results.get(name, device) for device in DEVICES]
    vertices = next((run["vertices"] for run in runs if run), None)
    return [figure(vertices), *(figure(run.get("real_time")) for run in runs)]


def jobs(results: Results) -> str:
    rows = [[job, mesh, *times(results, name)] for job, mesh, name in JOBS]
    header = ["Job", "Mesh", "Vertices", *map(results.device_title, DEVICES)]
    return table(header, [row for row in rows if row[2]], text_columns=2)


def problems(results: Results) -> str:
    devices = ("cuda", "host:1")
    rows = []
    for name, title in PROBLEMS.items():
        runs = [results.get("problem", name, 4 if name == "tether" else 6, device) for device in devices]
        vertices = next((run["vertices"] for run in runs if run), None)
        rows.append([title, figure(vertices), *(figure(run.get("real_time")) for run in runs)])
    return table(
        ["Problem", "Vertices", *map(results.device_title, devices)], [row for row in rows if row[1]]
    )


def contact(results: Results) -> str:
    devices = ("cuda", "host:1")

    def ratio(name: str, device: str) -> str:
        run = results.get("apart", name, device)
        return f"{run['kept_ms'] / run['free_ms']:.2f}" if run else ""

    rows = [[title, *(ratio(name, device) for device in devices)] for name, title in KEPT_APART.items()]
    return table(["Job", *map(results.device_title, devices)], rows)


def hardware(results: Results) -> str:
    context = results.context
    gpu = context.get("gpu", "no GPU")
    return (
        f"Measured on {gpu}, and {context['processor']} ({context['host']}), with GCC {context['compiler']}."
    )


def memory(results: Results) -> str:
    spin, descent = (
        figure((results.get(name, "cuda") or results.get(name, "host:all")).get("bytes_per_vertex"))
        for name in ("flow/spot/4", "descent/genus_3")
    )
    return f"The flow of Spot holds {spin} bytes for each vertex, and the pretzel's descent holds {descent}."


def gpu_peer(results: Results) -> str:
    own, peer = (results.get(group, "spot", 3, "cuda") for group in ("flow", "cusparse"))
    if not peer:
        return "Not measured."
    count, step, solve = map(figure, (own["vertices"], own["first_step_ms"], peer["real_time"]))
    return (
        f"For {count} vertices, the flow's whole first step takes {step} ms, "
        f"and cuSPARSE takes {solve} ms for one of its solves."
    )


def survey_row(results: Results) -> list[str]:
    names = dict.fromkeys("/".join(parts[:-1]) for parts in results.below("quality/survey"))
    gpu, host = (
        [results.get("quality/survey", name, device) for name in names] for device in ("cuda", "host")
    )
    totals = [
        sum(run["real_time"] for run in runs) if all("real_time" in run for run in runs) else None
        for runs in (gpu, host)
    ]
    vertices = sum(run["vertices"] for run in host)
    return [f"The flows of {len(names)} varied meshes", figure(vertices), *map(figure, totals)]


def headlines(results: Results) -> str:
    rows = [[title, *times(results, name)] for name, title in HEADLINES.items()]
    rows.append(survey_row(results))
    return table(["Milliseconds for", "Vertices", *map(results.device_title, DEVICES)], rows)


def sections(results: Results) -> dict[str, str]:
    return {
        "jobs": jobs(results),
        "hardware": hardware(results),
        "memory": memory(results),
        "gpu_peer": gpu_peer(results),
        "problems": problems(results),
        "contact": contact(results),
    }
