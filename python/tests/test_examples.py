import re
import runpy
import shutil
import sys

import flo
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import ball, study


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


def test_a_group_average_is_the_mean_of_its_subjects(run_example, tmp_path):
    template, subjects = study(tmp_path, ["a", "b"])
    run_example("group_thickness.py", template, tmp_path / "out", *subjects)
    assert_allclose(flo.read_data(tmp_path / "out/lh.mean.shape.gii"), 2.5, rtol=1e-6)


def test_the_vesicles_branches_cross_where_seifert_found(run_example, tmp_path, capsys):
    pytest.importorskip("matplotlib")
    run_example("vesicle_branches.py", tmp_path / "branches.png", "--around", 32, "--step", 0.035)
    crossings = [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()]
    assert_allclose(crossings, [0.65, 0.59], atol=0.01)
    assert (tmp_path / "branches.png").stat().st_size > 5000


def test_a_sphere_is_fitted_to_within_the_noise_of_the_points(run_example, capsys, tmp_path):
    run_example("fit_sphere.py", "--vertices", 2000, "--out", tmp_path / "fit.obj")
    before, after = (float(word) for word in capsys.readouterr().out.split()[-3::2])
    assert before > 0.1 and 0.015 < after < 0.025
    assert flo.read(tmp_path / "fit.obj").positions.shape == (2000, 3)


def test_a_heavy_vesicle_sags_onto_the_floor(run_example, checkout, tmp_path, monkeypatch):
    (tmp_path / "demo").symlink_to(checkout / "demo")
    monkeypatch.chdir(tmp_path)
    run_example("gravity.py")
    x = flo.read("heavy_vesicle.obj").positions
    width, height, depth = np.ptp(x, axis=0)
    assert x[:, 1].min() == pytest.approx(-1, abs=0.02) and height < 0.6 * min(width, depth)


def test_the_gradient_guides_loop_lowers_the_energy_of_a_sharp_shape(checkout):
    V, F = ball(1500)
    V = V / np.abs(V).max(axis=1, keepdims=True)
    V[::100] *= 1.6
    loop = re.findall(r"```python\n(.*?)```", (checkout / "docs/gradients.md").read_text(), re.DOTALL)[-1]
    names = {"flo": flo, "V": V, "F": F}
    exec(loop, names)
    assert flo.Energies(V, F)(names["x"]).bending < 0.7 * flo.Energies(V, F)(V).bending


def test_charts_from_xatlas_get_less_distortion(checkout, tmp_path, monkeypatch):
    pytest.importorskip("xatlas")
    shutil.copy(checkout / "demo/data/spot.obj", tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {"flo": flo}
    exec(re.findall(r"```python\n(.*?)```", (checkout / "docs/flatten.md").read_text(), re.DOTALL)[0], names)
    V, F = names["scan"].positions[names["vertices"]], names["faces"].astype(np.int32)
    corners = np.arange(F.size).reshape(-1, 3)

    def distortion(uvs):
        flat = np.c_[uvs.reshape(-1, 2), np.zeros(F.size)]
        return flo.compare(V[F.ravel()], flat, corners).distortion

    assert distortion(flo.flatten(V, F, uv=True).report.arrays["corner", "uv"]) < distortion(names["uvs"][F])


def test_the_guides_snippets_run(checkout, tmp_path, monkeypatch):
    shutil.copy(checkout / "demo/data/spot.obj", tmp_path)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo").symlink_to(checkout / "demo")
    text = "".join(
        (checkout / page).read_text()
        for page in ("README.md", "docs/energies.md", "docs/python.md", "docs/gradients.md")
    )
    snippets = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    names = {}
    for snippet in snippets:
        if "import torch" not in snippet or (flo.devices()[1].usable and "torch" in sys.modules):
            exec(snippet, names)
    assert (tmp_path / "sphere.obj").exists()
