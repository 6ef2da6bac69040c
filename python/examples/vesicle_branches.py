"""Draws the energy of vesicles against their reduced volume: python vesicle_branches.py branches.png

Seifert, Berndl and Lipowsky (1991) found the prolate lowest down to 0.65, the oblate to 0.59, and
then the stomatocyte.
"""

import argparse

import flo
import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Mesh = tuple[Floats, NDArray[np.int64]]


def revolved(radius: Floats, height: Floats, around: int) -> Mesh:
    """Turns a profile from pole to pole about the z axis. Its rings are spaced for even triangles."""
    lengths = np.hypot(np.diff(radius), np.diff(height))
    spacing = np.maximum(radius[1:] + radius[:-1], 0.1 * radius.max()) * np.pi / around
    rings = np.r_[0, np.cumsum(lengths / spacing)]
    places = np.linspace(0, rings[-1], round(rings[-1]))[1:-1]
    r, z = np.interp(places, rings, radius)[:, None], np.interp(places, rings, height)[:, None]
    turn = 2 * np.pi * (np.arange(around) + np.arange(len(r))[:, None] / 2) / around
    sides = np.stack(np.broadcast_arrays(r * np.cos(turn), r * np.sin(turn), z), -1).reshape(-1, 3)
    own = np.arange(len(sides)).reshape(-1, around)
    beside, pole = np.roll(own, -1, 1), np.full((1, around), len(sides))
    strips = [(own[:-1], beside[:-1], own[1:]), (beside[:-1], beside[1:], own[1:])]
    caps = [(beside[:1], own[:1], pole), (own[-1:], beside[-1:], pole + 1)]
    F = np.concatenate([np.stack(corners, -1).reshape(-1, 3) for corners in strips + caps])
    return np.r_[sides, [[0, 0, height[0]], [0, 0, height[-1]]]], F


def spheroid(height: float, around: int) -> Mesh:
    angle = np.linspace(0, np.pi, 2000)
    return revolved(np.sin(angle), -height * np.cos(angle), around)


def cup(around: int, inner: float = 0.6, opening: float = 0.25) -> Mesh:
    """A sphere within a sphere, joined by a round lip."""
    angle, lip = np.linspace(0, np.pi - opening, 2000), (1 - inner) / 2
    lip_angle, reach = np.linspace(0, np.pi, 500)[1:-1], 1 - lip
    end = np.pi - opening - np.arcsin(lip / reach)
    angle *= end / angle[-1]
    # As complex numbers, radius + i height.
    circle = -1j * np.exp(1j * angle)
    profile = np.r_[circle, circle[-1] * (reach + lip * np.exp(1j * lip_angle)), inner * circle[::-1]]
    return revolved(profile.real, profile.imag, around)


def branch(start: Mesh, volumes: Floats) -> Floats:
    return np.array(
        [flo.minimize(*start, volume=volume).report.figures["helfrich_energy"] for volume in volumes]
    )


def crossing(volumes: Floats, falling: Floats, other: Floats) -> float:
    """The volume at which the steeper of two branches meets the other."""
    return float(np.interp(0, other - falling, volumes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture")
    parser.add_argument("--around", type=int, default=40, help="the vertices in each ring of a mesh")
    parser.add_argument("--step", type=float, default=0.02, help="from one reduced volume to the next")
    arguments = parser.parse_args()
    around, volumes = arguments.around, np.arange(0.55, 0.705, arguments.step)
    low = volumes[volumes < 0.635]
    prolate, oblate = branch(spheroid(5, around), volumes), branch(spheroid(0.35, around), volumes)
    stomatocyte = branch(cup(around), low)
    print(f"prolate meets oblate at {crossing(volumes, prolate, oblate):.3f}")
    print(f"oblate meets stomatocyte at {crossing(low, oblate[: len(low)], stomatocyte):.3f}")

    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.add_subplot(xlabel="Reduced volume", ylabel="Bending energy, as a multiple of a sphere's")
    for name, energies in {"Prolate": prolate, "Oblate": oblate, "Stomatocyte": stomatocyte}.items():
        axes.plot(volumes[: len(energies)], energies, marker=".", label=name)
    axes.vlines([0.65, 0.59], *axes.get_ylim(), "grey", "dotted", label="Crossings of Seifert and others")
    axes.legend()
    figure.savefig(arguments.picture)


if __name__ == "__main__":
    main()
