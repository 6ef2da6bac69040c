"""Times Surface Evolver on a closed mesh."""

from __future__ import annotations

import re
import subprocess
import tempfile
from pathlib import Path

import flo
import numpy as np

from ..shapes import Mesh

MOST_SECONDS = 120
# What each round does. Where the triangles stay sound, Newton steps with a line search are the quickest.
NEWTON = "hessian_seek"
GROOMING = "{ u; V; g 5; hessian_seek }"


def data_file(mesh: Mesh, volume: float | None) -> str:
    V, F = mesh
    V = V * np.sqrt(4 * np.pi / flo.inspect(V, F).area)
    edges: dict[tuple[int, int], int] = {}
    faces = []
    for number, corners in enumerate((F + 1).tolist(), 1):
        sides = zip(corners, corners[1:] + corners[:1], strict=True)
        signed = [
            -edges[b, a] if (b, a) in edges else edges.setdefault((a, b), len(edges) + 1) for a, b in sides
        ]
        faces.append(f"{number} {signed[0]} {signed[1]} {signed[2]} tension 0")
    lines = ["quantity bend energy modulus 1/(4*pi) method star_perp_sq_mean_curvature global"]
    if volume:
        lines.append("quantity skin fixed = 4*pi method facet_area global")
    lines += ["vertices", *(f"{number} {x} {y} {z}" for number, (x, y, z) in enumerate(V, 1))]
    lines += ["edges", *(f"{number} {a} {b}" for (a, b), number in edges.items()), "faces", *faces]
    if volume:
        lines += [
            "bodies",
            "1 \\",
            *(f"{face + 1} \\" for face in range(len(F))),
            f"volume {volume * 4 * np.pi / 3}",
        ]
    return "\n".join(lines) + "\n"


def seconds_and_energy(
    mesh: Mesh, volume: float | None, goal: float, recipe: str = NEWTON
) -> tuple[float, float]:
    commands = (
        "quiet on; hessian_quiet on; began := clock; g 5; "
        f"while total_energy > {goal} and clock - began < {MOST_SECONDS} do {recipe}; "
        'quiet off; printf "took %f to %f\\n", clock - began, total_energy\nq\nq\n'
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "start.fe").write_text(data_file(mesh, volume), "ascii")
        printed = subprocess.check_output(
            ["evolver", "start.fe"], input=commands, cwd=folder, text=True, stderr=subprocess.DEVNULL
        )
    ((seconds, energy),) = re.findall(r"took ([\d.]+) to ([\d.]+)", printed)
    return float(seconds), float(energy)
