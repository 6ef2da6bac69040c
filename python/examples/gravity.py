"""A heavy vesicle sags on a floor. Run it from the top of the checkout."""

import flo
import numpy as np

mesh = flo.read("demo/data/spot.obj")
F = mesh.triangles


def gravity(x: np.ndarray) -> tuple[float, np.ndarray]:
    """The integral of the height over the inside."""
    heights = x[F, 1] + x[F, 1].sum(1, keepdims=True)
    normals = np.cross(x[F[:, 1]] - x[F[:, 0]], x[F[:, 2]] - x[F[:, 0]]) / 24
    gradient = np.zeros_like(x)
    np.add.at(gradient, F, heights[..., None] * normals[:, None])
    return np.vdot(gradient, x) / 4, gradient


def floor(x: np.ndarray) -> tuple[float, np.ndarray]:
    sunk = np.minimum(x + 1, 0) * [0, 1, 0]
    return np.vdot(sunk, sunk), 2 * sunk


problem = flo.Problem(mesh.positions, F)
problem.add(flo.terms.Helfrich())
problem.add(gravity, weight=3)
problem.add(floor, weight=2)
problem.hold(flo.constraints.Volume(reduced=0.85))
mesh.positions, report = problem.solve()
flo.write("heavy_vesicle.obj", mesh)
