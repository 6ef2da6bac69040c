"""Fits a sphere mesh to noisy points, with bending as the regularizer: python fit_sphere.py

It prints how far the points are from the sphere and from the fit. Their noise is 0.02.
"""

import argparse

import flo
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

Floats = NDArray[np.float64]
BENDING = 0.002


def sphere(count: int) -> tuple[Floats, NDArray[np.int32]]:
    height, turn = np.linspace(-1, 1, 2 * count + 1)[1::2], np.pi * (3 - 5**0.5) * np.arange(count)
    V = np.c_[np.sqrt(1 - height**2) * np.cos(turn), np.sqrt(1 - height**2) * np.sin(turn), height]
    F = ConvexHull(V).simplices
    return V, np.where(np.linalg.det(V[F])[:, None] > 0, F, F[:, ::-1])


def noisy_points(count: int) -> Floats:
    random = np.random.default_rng(0)
    points = random.normal(size=(count, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    points *= 1 + 0.2 * np.sin(3 * points[:, :1]) * np.cos(2 * points[:, 1:2])
    return np.asarray(points * [1.3, 1, 0.8] + random.normal(0, 0.02, points.shape))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=4000)
    parser.add_argument("--out", default="fitted.obj")
    arguments = parser.parse_args()
    V, F = sphere(arguments.vertices)
    problem = flo.Problem(V, F)
    problem.add(flo.terms.Points(noisy_points(5 * len(V))))
    problem.add(flo.terms.Helfrich(), weight=BENDING)
    before = problem.terms()["points"].value
    positions, report = problem.solve()
    flo.write(arguments.out, flo.Mesh(positions, F))
    # The term has the squared distances in both directions.
    print(f"The distance fell from {(before / 2) ** 0.5:.3f} to {(report.figures['points'] / 2) ** 0.5:.3f}")


if __name__ == "__main__":
    main()
