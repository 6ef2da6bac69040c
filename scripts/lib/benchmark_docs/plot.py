"""The flow's time against the size of the mesh."""

# Linting must not need matplotlib.
# mypy: disable-error-code="import-not-found, import-untyped"

from __future__ import annotations

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from .performance import DEVICES
from .results import Results

COLOURS = dict(zip(DEVICES, ("#009e73", "#0072b2")))


def save_plot(results: Results, path: Path) -> None:
    figure = Figure(figsize=(7, 4), constrained_layout=True)
    axes = figure.add_subplot()
    for device in DEVICES:
        if runs := [run for level in range(6) if (run := results.get("flow", "spot", level, device))]:
            sizes, seconds = [run["vertices"] for run in runs], [run["real_time"] / 1e3 for run in runs]
            axes.loglog(sizes, seconds, "o-", color=COLOURS[device], label=results.device_title(device))
    axes.set(title="The whole flow of Spot", xlabel="Vertices", ylabel="Seconds")
    axes.grid(alpha=0.3)
    axes.legend(frameon=False)
    path.parent.mkdir(exist_ok=True)
    # The same results give the same bytes.
    with rc_context({"svg.hashsalt": "flo", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
