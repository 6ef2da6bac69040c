"""Meshes with known properties, as (V, F)."""

import flo
import numpy as np
from scipy.spatial import ConvexHull


def ball(count=300):
    """The unit sphere, facing outwards."""
    z = 1 - (2 * np.arange(count) + 1) / count
    turn = np.pi * (3 - np.sqrt(5)) * np.arange(count)
    V = np.c_[np.sqrt(1 - z * z) * np.cos(turn), np.sqrt(1 - z * z) * np.sin(turn), z]
    F = ConvexHull(V).simplices.astype(np.int32)
    inward = np.linalg.det(V[F]) < 0
    F[inward] = F[inward, ::-1]
    return V, F


def blob(count=300, bumps=3):
    V, F = ball(count)
    return V * (1 + 0.15 * np.sin(bumps * V[:, :1]) * np.cos(bumps * V[:, 1:2])) * [1.4, 1, 0.8], F


def _grid(size, wraps):
    i, j = np.indices((size, size) if wraps else (size - 1, size - 1)).reshape(2, -1)
    a, b, c, d = ((i + di) % size * size + (j + dj) % size for di, dj in ((0, 0), (1, 0), (1, 1), (0, 1)))
    return *np.indices((size, size)).reshape(2, -1), np.r_[np.c_[a, b, c], np.c_[a, c, d]]


def hill(size=12):
    """A bump over the unit square."""
    i, j, F = _grid(size, wraps=False)
    x, y = i / (size - 1), j / (size - 1)
    return np.c_[x, y, 0.2 * (np.sin(np.pi * x) * np.sin(np.pi * y)) ** 2], F


def torus(size=16):
    i, j, F = _grid(size, wraps=True)
    u, v = 2 * np.pi * i / size, 2 * np.pi * j / size
    return np.c_[(2 + np.cos(v)) * np.cos(u), (2 + np.cos(v)) * np.sin(u), np.sin(v)], F


def crowded():
    """A closed tube, whose far end a conformal map shrinks below what float32 resolves."""
    around, along = 8, 100
    ring, k = np.indices((along, around)).reshape(2, -1)
    turn = 2 * np.pi * (k + ring / 2) / around
    V = np.r_[np.c_[np.cos(turn), np.sin(turn), 0.7 * ring], [[0, 0, -0.5], [0, 0, 0.7 * along]]]
    a = (ring * around + k)[:-around]
    b = (ring * around + (k + 1) % around)[:-around]
    last, poles = (along - 1) * around, np.full(around, along * around)
    sides = np.r_[np.c_[a, b, a + around], np.c_[b, b + around, a + around]]
    caps = np.r_[np.c_[b[:around], a[:around], poles], np.c_[last + a[:around], last + b[:around], poles + 1]]
    # Off the axes, where floats are dense.
    return V @ np.linalg.qr([[1, 2, 3], [3, 1, 2], [2, 3, 1]])[0], np.r_[sides, caps]


def save(path, mesh):
    path.parent.mkdir(parents=True, exist_ok=True)
    flo.write(path, flo.Mesh(*mesh))
    return path


def blobs(folder, count, size=300):
    return [save(folder / f"{k}.obj", blob(size + k)) for k in range(count)]


def states(summary):
    return [file.state for file in summary.files]


def folds(V):
    """A smooth function on the unit sphere that has no symmetry."""
    x, y, z = V.T
    return np.sin(4 * x + 1) * np.cos(3 * y - z) + np.sin(5 * z + 2 * x * y) + 0.7 * np.cos(7 * y + 3 * x + 2)


def study(folder, names):
    """A template, and subjects that have its folds, each with a thickness of its number plus 2."""
    V, F = ball(800)
    white = 70 * (1 - 0.09 * folds(V))[:, None] * V
    template, subjects = folder / "atlas", [folder / name for name in names]
    for number, place in enumerate([*subjects, template]):
        (place / "surf").mkdir(parents=True)
        flo.write(place / "surf/lh.white", flo.Mesh(np.roll(white, number + 1, axis=1), F))
        flo.write_data(place / "surf/lh.thickness", np.full(len(V), number + 2))
    flo.write(template / "surf/lh.sphere", flo.Mesh(100 * V, F))
    flo.write_data(template / "surf/lh.sulc", flo.inflate(white, F).report.arrays["vertex", "depth"])
    (template / "label").mkdir()
    flo.write_data(template / "label/lh.aparc.annot", flo.VertexData(np.digitize(V[:, 0], [0]), {}))
    return template, subjects
