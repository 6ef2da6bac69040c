"""The jobs for brains, on one person's left hemisphere."""

from __future__ import annotations

import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cat_surf
import flo
import numpy as np
from nilearn.datasets import fetch_surf_fsaverage

from .contest import ONE_THREAD, Contest, timed

NOT_CORTEX = {"unknown", "corpuscallosum"}


def arrays(path: Path | str) -> tuple[Any, Any]:
    mesh = flo.read(path)
    return mesh.positions, mesh.triangles


def names(data: flo.VertexData) -> Any:
    labels = data.labels or {}
    return np.array([labels[key].name if key in labels else "unknown" for key in data.values])


def dice(own: flo.VertexData, carried: flo.VertexData, areas: Any) -> float:
    """The mean over the regions, with areas on the white surface."""
    ours, theirs = names(own), names(carried)
    regions = [(ours == name, theirs == name) for name in set(ours) - NOT_CORTEX]
    return float(np.mean([2 * areas[a & b].sum() / (areas[a].sum() + areas[b].sum()) for a, b in regions]))


def spherical_demons(V: Any, F: Any) -> Any:
    """Its finest grid has fsaverage5's 10,242 vertices, so it gets that template, which nilearn ships."""
    template = fetch_surf_fsaverage("fsaverage5")
    sphere = cat_surf.surf_to_sphere(V, F, stop_at=6)
    return cat_surf.spherical_demon(
        (V, F), sphere, arrays(template.white_left), arrays(template.sphere_left)
    )[0]


def resample(subject: Path, registered: Path, sphere: Path, folder: Path, tool: str) -> Contest:
    """Whole commands, on GIFTI files."""
    source, target, values = (str(folder / name) for name in ("a.surf.gii", "b.surf.gii", "a.shape.gii"))
    flo.write(source, flo.read(registered))
    flo.write(target, flo.read(sphere))
    thickness = flo.read_data(subject / "surf/lh.thickness")
    flo.write_data(values, thickness)
    outputs = [str(folder / name) for name in ("own.shape.gii", "peer.shape.gii")]
    own = [tool, "resample", values, outputs[0], "--from", source, "--to", target, "-q", "--device", "host"]
    peer = ["wb_command", "-metric-resample", values, source, target, "ADAP_BARY_AREA", outputs[1]]
    own_seconds, _ = timed(lambda: subprocess.run(own, check=True))
    peer_seconds, _ = timed(lambda: subprocess.run([*peer, "-area-surfs", source, target], check=True))
    agreement = np.corrcoef([flo.read_data(path).values for path in outputs])[0, 1]
    result = f"The results correlate {agreement:.3f}"
    return Contest("`resample`", "Connectome Workbench", own_seconds, peer_seconds, result)


def contests(data: Path, folder: Path, tool: str) -> Iterator[Contest]:
    subject, template = data / "brains/subject1", data / "brains/fsaverage"
    V, F = arrays(subject / "surf/lh.white")
    own_seconds, study = timed(lambda: flo.cortex([subject], template, folder, force=True, **ONE_THREAD))
    peer_seconds, peer = timed(lambda: spherical_demons(V, F))
    registered, sphere = study.files[0].output, next(template.glob("surf/lh.sphere*"))
    own_labels, atlas = (flo.read_data(path / "label/lh.aparc.annot") for path in (subject, template))
    ours, theirs = (
        dice(own_labels, flo.resample(atlas, arrays(sphere), (x, F)), flo.operators.masses(V, F))
        for x in (arrays(registered)[0], peer)
    )
    result = f"Dice {ours:.2f} against {theirs:.2f}"
    yield Contest("`cortex`", "CAT's Spherical Demons", own_seconds, peer_seconds, result)
    yield resample(subject, registered, sphere, folder, tool)
