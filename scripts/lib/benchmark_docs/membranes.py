"""Usage: python3 -m benchmark_docs.membranes DOCS TABLE...

Measures the tables evolver, cell and autograd of performance.md, with the installed Python package.
"""

from __future__ import annotations

import importlib
import sys
import time
from pathlib import Path
from statistics import median

import flo

from .evolver import MOST_SECONDS, seconds_and_energy
from .markdown import figure, ratio, table, with_sections
from .membrane_shapes import Mesh, oblate, pretzel


def timed(
    mesh: Mesh, volume: float | None, device: str, threads: int, goal: float = 0
) -> tuple[float, flo.Report]:
    """The median of three runs, each until it converges or reaches the goal."""

    def is_short(report: flo.Report) -> bool:
        has_volume = volume is None or abs(report.figures["reduced_volume"] - volume) < 1e-6
        return not has_volume or report.figures["helfrich_energy"] > goal

    times = []
    for _ in range(3):
        start = time.perf_counter()
        _, report = flo.minimize(*mesh, volume=volume, device=device, threads=threads, progress=is_short)
        times.append(time.perf_counter() - start)
    if is_short(report) if goal else not report.converged:
        raise ArithmeticError(f"flo fell short: {report}")
    return median(times), report


def evolver_table() -> str:
    rows = []
    for name, mesh, volume, goal in (
        ("Red blood cell", oblate(4), 0.65, 1.83),
        ("Genus 2", pretzel(), None, 1.77),
    ):
        theirs, reached = seconds_and_energy(mesh, volume, goal)
        ours, whole = timed(mesh, volume, "host", 1, goal)[0], timed(mesh, volume, "host", 1)[0]
        more = "" if reached <= goal else "over "
        cells = [
            more + figure(min(theirs, MOST_SECONDS)),
            figure(ours),
            more + ratio(theirs, ours),
            figure(whole),
        ]
        rows.append([name, figure(len(mesh[0])), f"{goal}", *cells])
    return table(
        ["Shape", "Vertices", "Goal", "Evolver, s", "flo, s", "Speed-up", "flo's whole job, s"], rows
    )


def cell_table() -> str:
    rows = []
    for level in range(4, 9):
        seconds, report = timed(oblate(level), 0.65, "cuda", 0)
        counts = [figure(report.vertices), figure(1e3 * seconds), str(report.named_iterations["descent"])]
        rows.append(
            [*counts, f"{report.figures['helfrich_energy']:.5f}", f"{report.figures['pressure']:.3f}"]
        )
    return table(["Vertices", "Whole job", "Iterations", "Helfrich energy", "Pressure"], rows, text_columns=0)


def autograd_table() -> str:
    spot = Path(__file__).parents[3] / "demo/data/spot.obj"
    return str(importlib.import_module(".autograd", __package__).autograd_table(str(spot)))


if __name__ == "__main__":
    page = Path(sys.argv[1]) / "performance.md"
    for title in sys.argv[2:]:
        text = {"evolver": evolver_table, "cell": cell_table, "autograd": autograd_table}[title]()
        page.write_text(with_sections(page.read_text("utf-8"), {title: text}), "utf-8")
        print(text, flush=True)
