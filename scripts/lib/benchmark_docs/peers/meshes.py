"""The jobs for any mesh."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import flo
import igl
import ipctk
import numpy as np
import pymeshlab
from scipy.spatial import KDTree

from ..results import Results
from ..shapes import oblate, slab
from ..vessel import arrays_of, centre_line, vessel, windowed_sinc
from .contest import ONE_THREAD, Contest, timed
from .evolver import GROOMING, seconds_and_energy


def solvers(results: Results) -> Iterator[Contest]:
    flow, direct, sphere, cmcf = (
        results.get(group, "spot", 3, "host:1") for group in ("flow", "cholmod", "sphere", "cmcf")
    )
    seconds = flow["first_step_ms"] / 1e3, direct["real_time"] / 1e3
    agreement = f"The solutions agree to {direct['difference']:.2%}"
    yield Contest("`flow`, first step", "CHOLMOD, one of its solves", *seconds, agreement)
    result = f"Distortion {sphere['distortion']:.3f} against {cmcf['distortion']:.3f}"
    yield Contest("`sphere`", "cMCF", sphere["real_time"] / 1e3, cmcf["real_time"] / 1e3, result)


def crossings(results: Results, data: Path) -> Contest:
    spot = flo.read(data / "meshes/spot.obj")
    V, F = igl.loop(spot.positions, spot.triangles.astype(np.int64), 4)
    mesh = ipctk.CollisionMesh(V, igl.edges(F), F)
    ipctk.set_num_threads(1)
    seconds, is_crossed = timed(lambda: ipctk.has_intersections(mesh, V))
    found = flo.inspect(V, F).self_intersections
    result = f"{found} found, and the peer finds {'some' if is_crossed else 'none'}"
    own = results.get("crossings/spot/4/host:1")["real_time"] / 1e3
    return Contest("Counting crossings", "IPC Toolkit", own, seconds, result)


def area_vectors(V: Any, F: Any) -> Any:
    return np.cross(V[F[:, 1]] - V[F[:, 0]], V[F[:, 2]] - V[F[:, 0]])


def normal_error(true: Any, V: Any, F: Any) -> float:
    """`true` has each face's normal, times its weight."""
    found = area_vectors(V, F)
    angles = np.arctan2(np.linalg.norm(np.cross(true, found), axis=1), (true * found).sum(1))
    return float(np.degrees(np.average(angles, weights=np.linalg.norm(true, axis=1))))


def two_step_smoothing(V: Any, F: Any) -> Any:
    meshes = pymeshlab.MeshSet()
    meshes.add_mesh(pymeshlab.Mesh(V, F))
    meshes.apply_coord_two_steps_smoothing()
    return meshes.current_mesh().vertex_matrix()


def denoise(data: Path) -> Contest:
    mesh = flo.read(data / "meshes/fandisk.obj")
    V, F = mesh.positions, mesh.triangles
    noise = np.random.default_rng(0).normal(0, 0.3 * flo.inspect(V, F).mean_edge_length, (len(V), 1))
    noisy = V + noise * flo.operators.normals(V, F)
    own_seconds, own = timed(lambda: flo.denoise(noisy, F, **ONE_THREAD).positions)
    peer_seconds, peer = timed(lambda: two_step_smoothing(noisy, F))
    ours, theirs = (normal_error(area_vectors(V, F), x, F) for x in (own, peer))
    result = f"Normals {ours:.1f}° off against {theirs:.1f}°"
    return Contest("`denoise`", "MeshLab's two-step smoothing", own_seconds, peer_seconds, result)


def fair() -> Contest:
    """VTK gets its best pass band, and the fewest iterations that make its normals as accurate."""
    magnification = 4
    surface = vessel(9, magnification)
    V, F = arrays_of(surface)
    axis = KDTree(magnification * centre_line(0.01))

    def error(x: Any) -> float:
        centres = x[F].mean(1)
        distances, nearest = axis.query(centres)
        true = (centres - axis.data[nearest]) / distances[:, None]
        return normal_error(true * (true * area_vectors(x, F)).sum(1, keepdims=True), x, F)

    own_seconds, own = timed(lambda: flo.fair(V, F, **ONE_THREAD).positions)
    ours = error(own)
    for iterations in range(20, 201, 10):
        theirs, band = min(
            (error(arrays_of(windowed_sinc(surface, band, iterations))[0]), band)
            for band in (0.03, 0.01, 0.003)
        )
        if theirs <= ours:
            break
    peer_seconds, _ = timed(lambda: windowed_sinc(surface, band, iterations))
    result = f"Normals {ours:.1f}° off against {theirs:.1f}°"
    return Contest("`fair`", "VTK's windowed sinc", own_seconds, peer_seconds, result)


def lscm(V: Any, F: Any) -> Any:
    rim = igl.boundary_loop(F)
    far = rim[np.argmax(np.linalg.norm(V[rim] - V[rim[0]], axis=1))]
    return np.pad(igl.lscm(V, F, np.array([rim[0], far]), np.array([[0.0, 0], [1, 0]]))[0], [(0, 0), (0, 1)])


def flatten(data: Path) -> Contest:
    mesh = flo.read(data / "meshes/demosthenes-low-res.obj")
    V, F = mesh.positions, mesh.triangles.astype(np.int64)
    own_seconds, own = timed(lambda: flo.flatten(V, F, **ONE_THREAD).positions)
    peer_seconds, peer = timed(lambda: lscm(V, F))
    ours, theirs = (flo.compare(V, x, F).distortion for x in (own, peer))
    result = f"Distortion {ours:.3f} against {theirs:.3f}"
    return Contest("`flatten`", "libigl's LSCM", own_seconds, peer_seconds, result)


def minimize() -> Contest:
    """A red blood cell, until its energy is within 0.2% of the least."""
    mesh, volume, goal = oblate(4), 0.65, 1.83

    def is_short(report: flo.Report) -> bool:
        figures = report.figures
        return abs(figures["reduced_volume"] - volume) > 1e-6 or figures["helfrich_energy"] > goal

    own_seconds, own = timed(lambda: flo.minimize(*mesh, volume=volume, progress=is_short, **ONE_THREAD))
    peer_seconds, reached = seconds_and_energy(mesh, volume, goal)
    if is_short(own.report) or reached > goal:
        raise ArithmeticError(f"the goal was missed: Evolver reached {reached}, and flo {own.report}")
    result = f"Both stop at an energy of {goal}"
    return Contest("`minimize`", "Surface Evolver", own_seconds, peer_seconds, result)


def lawson() -> Contest:
    """From a slab with two holes, until the energy is within 1% of that of Lawson's surface."""
    mesh, least = slab(), 1.742
    own_seconds, own = timed(lambda: flo.minimize(*mesh, remesh=True, **ONE_THREAD))
    peer_seconds, reached = seconds_and_energy(mesh, None, 1.01 * least, GROOMING)
    result = (
        f"Energy {own.report.figures['helfrich_energy']:.3f} against {reached:.3f}, where {least} is right"
    )
    return Contest("`minimize --remesh`", "Surface Evolver", own_seconds, peer_seconds, result)


def isotropic_remeshing(V: Any, F: Any, length: float) -> tuple[Any, Any]:
    meshes = pymeshlab.MeshSet()
    meshes.add_mesh(pymeshlab.Mesh(V, F))
    meshes.meshing_isotropic_explicit_remeshing(iterations=10, targetlen=pymeshlab.PureValue(length))
    return meshes.current_mesh().vertex_matrix(), meshes.current_mesh().face_matrix()


def remesh(data: Path, name: str) -> Contest:
    mesh = flo.read(data / "meshes" / name)
    V, F = mesh.positions, mesh.triangles
    length = flo.inspect(V, F).mean_edge_length
    own_seconds, own = timed(lambda: flo.remesh(V, F, **ONE_THREAD))
    peer_seconds, peer = timed(lambda: isotropic_remeshing(V, F, length))
    ours, theirs = (
        np.degrees(igl.internal_angles(x, faces.astype(np.int64)).min())
        for x, faces in ((own.positions, own.triangles), peer)
    )
    result = f"Least angle {ours:.0f}° against {theirs:.0f}°"
    return Contest(
        f"`remesh`, {Path(name).stem}",
        "MeshLab's isotropic remeshing",
        own_seconds,
        peer_seconds,
        result,
    )
