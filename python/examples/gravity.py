"""A heavy vesicle sags on a floor. Run it from the top of the checkout."""

import flo
import numpy as np


def gravity(x: np.ndarray) -> tuple[float, np.ndarray]:
    height = x[:, 1] + 0.75
    sunk = np.minimum(height, 0)
    return np.mean(height + 500 * sunk**2), np.outer(1 + 1000 * sunk, [0, 1, 0]) / len(x)


mesh = flo.read("demo/data/spot.obj")
problem = flo.Problem(flo.sphere(mesh.positions, mesh.triangles, area=1).positions * 0.7, mesh.triangles)
problem.add(flo.terms.Helfrich())
problem.add(gravity, weight=3)
problem.hold(flo.constraints.Volume(reduced=0.85))
mesh.positions, report = problem.solve()
flo.write("heavy_vesicle.obj", mesh)
