"""Fits a sphere mesh to noisy points, with bending as the regularizer: python fit_sphere.py

It descends twice, along the plain gradient and along the preconditioned one, and prints both losses.
"""

import argparse
from collections.abc import Callable

import flo
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, KDTree

Floats = NDArray[np.float64]
BENDING = 0.001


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


def descend(
    loss_and_gradient: Callable[[Floats], tuple[float, Floats]],
    direction_of: Callable[[Floats], Floats],
    x: Floats,
    steps: int,
) -> list[float]:
    """Halves a step until the loss falls, and tries a longer one next time. Returns the losses."""
    (loss, gradient), length, losses = loss_and_gradient(x), 1.0, []
    for _ in range(steps):
        direction, length = direction_of(gradient), 2 * length
        while (trial := loss_and_gradient(x - length * direction))[0] > loss:
            length /= 2
        x, (loss, gradient) = x - length * direction, trial
        losses.append(loss)
    return losses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=4000)
    parser.add_argument("--steps", type=int, default=300)
    arguments = parser.parse_args()
    V, F = sphere(arguments.vertices)
    points = noisy_points(5 * len(V))
    cloud, energies = KDTree(points), flo.Energies(V, F)

    def loss_and_gradient(x: Floats) -> tuple[float, Floats]:
        misses = x - points[cloud.query(x)[1]]
        loss = (misses**2).sum() / len(x) + BENDING * energies(x).bending
        return float(loss), 2 * misses / len(x) + energies.gradient(x, bending=BENDING)

    plain = descend(loss_and_gradient, lambda gradient: gradient, V, arguments.steps)
    smooth = descend(
        loss_and_gradient, lambda gradient: energies.precondition(gradient, 0.2), V, arguments.steps // 10
    )
    print("step  plain     preconditioned")
    for step in (1, 3, 10, 30, 100, 300, 1000):
        if step <= len(plain):
            print(
                f"{step:4}  {plain[step - 1]:.6f} ", f"{smooth[step - 1]:.6f}" if step <= len(smooth) else ""
            )
    ahead = next((step for step, loss in enumerate(smooth, 1) if loss < plain[-1]), None)
    print(f"Preconditioned steps that beat {len(plain)} plain ones: {ahead}")


if __name__ == "__main__":
    main()
