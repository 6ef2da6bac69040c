"""Meshes for the benchmarks and the pictures."""

from __future__ import annotations

import itertools

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

Mesh = tuple[NDArray[np.float64], NDArray[np.int64]]


def quartered(V: NDArray[np.float64], F: NDArray[np.int64]) -> Mesh:
    ends = np.sort([F, np.roll(F, -1, 1)], axis=0)
    edges, numbers = np.unique(ends[0] * len(V) + ends[1], return_inverse=True)
    middles = len(V) + numbers.reshape(F.shape)
    corners = np.stack([F, middles, np.roll(middles, 1, 1)], -1).reshape(-1, 3)
    return np.r_[V, (V[edges // len(V)] + V[edges % len(V)]) / 2], np.r_[corners, middles]


def oblate(level: int) -> Mesh:
    """A flattened icosphere with 10 * 4^level + 2 vertices."""
    signs = itertools.product((-1, 1), (-1, 1), range(3))
    V = np.array([np.roll([0, a, b * (1 + 5**0.5) / 2], axis) for a, b, axis in signs])
    F = np.int64(1) * ConvexHull(V).simplices
    F = np.where(np.linalg.det(V[F])[:, None] > 0, F, F[:, ::-1])
    for _ in range(level):
        V, F = quartered(V, F)
        V /= np.linalg.norm(V, axis=1, keepdims=True)
    return V * [1, 1, 0.35], F


def slab() -> Mesh:
    """A slab of 5 by 3 cubes with two holes."""
    cubes = {(x, y, 0) for x in range(5) for y in range(3)} - {(1, 1, 0), (3, 1, 0)}
    triangles = []
    for cube, axis, side in itertools.product(sorted(cubes), range(3), (-1, 1)):
        out, u, v = np.roll(np.eye(3, dtype=int), -axis, 0) * [[side], [side], [1]]
        if tuple(cube + out) not in cubes:
            centre = 2 * np.array(cube) + out
            ring = [centre + u + v, centre - u + v, centre - u - v, centre + u - v]
            triangles += [[centre, ring[k - 1], ring[k]] for k in range(4)]
    points, numbers = np.unique(np.reshape(triangles, (-1, 3)), axis=0, return_inverse=True)
    return quartered(*quartered(*quartered(points.astype(float), numbers.reshape(-1, 3))))
