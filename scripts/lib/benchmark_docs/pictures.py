"""Usage: python3 -m benchmark_docs.pictures DOCS [SUBJECT TEMPLATE]

Draws the jobs' pictures. Those of a brain need a subject's folder and a template.
"""

from __future__ import annotations

import contextlib
import runpy
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

import flo
import numpy as np

from .shapes import oblate, quartered, slab
from .vessel import arrays_of, vessel

STYLE: dict[str, Any] = {"size": (800, 380), "bare": True, "transparent": True}


def draw(path: Path, V: Any, F: Any, after: Any, **style: Any) -> None:
    flo.render(flo.Mesh(after, F), path, before=flo.Mesh(V, F), **STYLE | style)


def draw_gravity(images: Path, checkout: Path) -> None:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("demo").symlink_to(checkout / "demo")
        heavy = runpy.run_path(str(checkout / "python/examples/gravity.py"))["mesh"]
    start = flo.read(checkout / "demo/data/spot.obj").positions
    draw(images / "gravity.png", start, heavy.triangles, heavy.positions, view=(90, 5))


def draw_spot(images: Path, data: Path) -> None:
    spot = flo.read(data / "spot.obj")
    V, F = spot.positions, spot.triangles
    results = {
        "spot": flo.flow(V, F, steps=2, tau=0.45),
        "sphere": flo.sphere(V, F, area=1),
        "spin": flo.spin(V, F, 3 * np.exp(-16 * ((V - [0, 0.25, 0.55]) ** 2).sum(1))),
    }
    for name, result in results.items():
        moved = flo.read(data / "spot.obj")
        moved.positions = result.positions
        style: dict[str, Any] = STYLE | {"view": (110 if name == "spin" else 140, 15)}
        flo.render(moved, images / f"{name}.png", before=spot, texture=data / "spot_texture.png", **style)
    V, F = quartered(V, F.astype(np.int64))
    used, corners = np.unique(F[V[F].mean(1)[:, 0] > 0], return_inverse=True)
    side, F = V[used][:, ::-1] * [-1, 1, 1], corners.reshape(-1, 3)
    draw(
        images / "flatten.png", side, F, flo.flatten(side, F, area=1).positions, color="checker", view="front"
    )


def draw_shapes(images: Path) -> None:
    V, F = slab()
    V = V + np.random.default_rng(0).normal(0, 0.04, (len(V), 1)) * flo.operators.normals(V, F)
    draw(images / "denoise.png", V, F, flo.denoise(V, F).positions, view=(30, 25))
    V, F = arrays_of(vessel(9))
    draw(images / "fair.png", V, F, flo.fair(V, F, radius=1.5).positions, view=(60, 30))
    V, F = oblate(4)
    draw(images / "minimize.png", V, F, flo.minimize(V, F, volume=0.65).positions, up="z", view=(0, 35))


def draw_membranes(images: Path) -> None:
    V, F = oblate(4)
    ball = V / np.linalg.norm(V / [1, 1, 0.35], axis=1, keepdims=True) / [1, 1, 0.35]
    low, high = ball[:, 0].argmin(), ball[:, 0].argmax()
    targets = {int(low): (-1.9, 0, 0), int(high): (3.3, 0, 0)}
    tether = flo.minimize(ball * [1.9, 1, 1], F, volume=0.9, targets=targets, remesh=True)
    bud = flo.minimize(ball, F, curvature=5.0 * (ball[:, 0] > 0.9), remesh=True)
    pair = flo.Mesh(
        np.r_[tether.positions, 1.2 * bud.positions + [5.5, 0, 0]],
        np.r_[tether.triangles, bud.triangles + len(tether.positions)],
    )
    style: dict[str, Any] = STYLE | {"size": (800, 300), "view": "front"}
    flo.render(pair, images / "tether.png", **style)


def draw_brain(images: Path, subject: Path, template: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        (file,) = flo.cortex([subject], template, folder, hemi="lh").files
        surf = file.output.parent
        shutil.copyfile(surf.parent / "stats/lh.registration.png", images / "registration.png")
        style: dict[str, Any] = STYLE | {"values": flo.read_data(surf / "lh.sulc"), "up": "z", "view": "left"}
        flo.render(
            flo.read(surf / "lh.inflated"), images / "inflate.png", before=flo.read(file.input), **style
        )


if __name__ == "__main__":
    docs, *brain = map(Path, sys.argv[1:])
    draw_spot(docs / "images", docs.parent / "demo/data")
    draw_shapes(docs / "images")
    draw_membranes(docs / "images")
    draw_gravity(docs / "images", docs.resolve().parent)
    if brain:
        draw_brain(docs / "images", *brain)
