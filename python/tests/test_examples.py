import re
import runpy
import shutil
import sys

import flo
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import blob


@pytest.fixture
def run_example(checkout, monkeypatch):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(checkout / "python/examples" / name), run_name="__main__")

    return run


def test_fairing_a_textured_glb_smooths_it_and_keeps_its_texture(run_example, checkout, spot, tmp_path):
    trimesh = pytest.importorskip("trimesh")
    image = pytest.importorskip("PIL.Image").open(checkout / "demo/data/spot_texture.png")
    scan = trimesh.load_mesh(checkout / "demo/data/spot.obj", process=False)
    scan.visual = trimesh.visual.TextureVisuals(uv=scan.visual.uv, image=image)
    scan.export(tmp_path / "scan.glb")
    run_example("fair_textured.py", tmp_path / "scan.glb", tmp_path / "fair.glb", "--radius", 1)
    fair = trimesh.load_mesh(tmp_path / "fair.glb", process=False)
    assert_array_equal(fair.faces, scan.faces)
    assert_allclose(fair.visual.uv, scan.visual.uv, atol=1e-6)
    assert_array_equal(fair.visual.material.baseColorTexture.convert("RGB"), image.convert("RGB"))
    after = np.empty_like(spot.positions)
    after[spot.triangles] = fair.vertices[fair.faces]
    assert_array_equal(after[spot.triangles], fair.vertices[fair.faces], "the seams have come apart")
    figures = flo.compare(spot.positions, after, spot.triangles)
    assert figures.energy < 0.8 * figures.energy_before and figures.moved_in_edges < 1


def assert_maps_to_sphere(V, F, sphere, triangles):
    assert_array_equal(triangles, F)
    assert_allclose(np.linalg.norm(sphere, axis=1), 100, rtol=1e-6)
    figures = flo.compare(V, sphere, F)
    assert figures.facing_centre == 0 and figures.distortion < 1.1


def test_a_freesurfer_cortex_maps_to_the_sphere(run_example, tmp_path):
    freesurfer = pytest.importorskip("nibabel.freesurfer")
    V, F = blob(2000, 6)
    freesurfer.write_geometry(tmp_path / "lh.pial", 60 * V, F)
    run_example("cortex_to_sphere.py", tmp_path / "lh.pial", tmp_path / "lh.sphere")
    assert_maps_to_sphere(V, F, *freesurfer.read_geometry(tmp_path / "lh.sphere"))


def test_a_gifti_cortex_maps_to_the_sphere(run_example, tmp_path):
    gifti = pytest.importorskip("nibabel.gifti")
    V, F = blob(2000, 6)
    points = gifti.GiftiDataArray(
        np.float32(60 * V), "pointset", meta={"AnatomicalStructurePrimary": "CortexLeft"}
    )
    gifti.GiftiImage(darrays=[points, gifti.GiftiDataArray(F, "triangle")]).to_filename(tmp_path / "pial.gii")
    run_example("cortex_to_sphere.py", tmp_path / "pial.gii", tmp_path / "sphere.gii")
    image = gifti.GiftiImage.from_filename(tmp_path / "sphere.gii")
    assert_maps_to_sphere(V, F, *image.agg_data(("pointset", "triangle")))
    assert image.darrays[0].meta["AnatomicalStructurePrimary"] == "CortexLeft"


def test_the_vesicles_branches_cross_where_seifert_found(run_example, tmp_path, capsys):
    pytest.importorskip("matplotlib")
    run_example("vesicle_branches.py", tmp_path / "branches.png", "--around", 32, "--step", 0.035)
    crossings = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert_allclose(crossings, [0.65, 0.59], atol=0.01)
    assert (tmp_path / "branches.png").stat().st_size > 5000


def test_the_preconditioner_fits_a_sphere_in_far_fewer_steps(run_example, capsys):
    run_example("fit_sphere.py", "--vertices", 2000, "--steps", 150)
    assert int(capsys.readouterr().out.split()[-1]) <= 15


def test_the_guides_snippets_run(checkout, tmp_path, monkeypatch):
    shutil.copy(checkout / "demo/data/spot.obj", tmp_path)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo").symlink_to(checkout / "demo")
    text = "".join(
        (checkout / page).read_text() for page in ("README.md", "docs/python.md", "docs/gradients.md")
    )
    snippets = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    names = {}
    for snippet in snippets:
        if "import torch" not in snippet or (flo.devices()[1].usable and "torch" in sys.modules):
            exec(snippet, names)
    assert (tmp_path / "sphere.obj").exists()
