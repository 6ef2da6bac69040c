"""Whole studies, on made-up brains, on fsaverage5 and on a real hemisphere."""

import csv
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import flo
import numpy as np
import pytest
from nibabel import freesurfer
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation
from shapes import states, study


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    (flo.write if isinstance(content, flo.Mesh) else flo.write_data)(path, content)


def rows_of(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def fsaverage5(tmp_path):
    """Reads the files that nilearn ships. They also make a template, with the HCP's names and sign."""
    data = Path(pytest.importorskip("nilearn").__file__).parent / "datasets/data/fsaverage5"

    def read(name):
        is_surface = name.startswith(("white", "pial", "sphere"))
        path = data / f"{name}.gii.gz"
        return flo.read(path) if is_surface else flo.read_data(path).values

    for name, own in (("sphere", "sphere"), ("white", "white"), ("white", "midthickness")):
        put(tmp_path / f"fs_LR/S1200.L.{own}.10k_fs_LR.surf.gii", read(f"{name}_left"))
    put(tmp_path / "fs_LR/L.refsulc.10k_fs_LR.shape.gii", -read("sulc_left"))
    halves = flo.VertexData(1 + np.digitize(read("sphere_left").positions[:, 1], [0]), {})
    put(tmp_path / "fs_LR/S1200.L.halves.10k_fs_LR.label.gii", halves)
    return read


@pytest.mark.parametrize("seed", [1, 2])
def test_the_templates_own_surface_comes_home_from_a_large_warp(fsaverage5, tmp_path, seed):
    white, random = fsaverage5("white_left"), np.random.default_rng(seed)
    waves, phases, moves = (
        random.normal(size=(3, 12)) / 35,
        random.uniform(0, 7, 12),
        random.normal(size=(12, 3)),
    )
    V = white.positions
    for _ in range(4):
        V = V + 0.6 * np.sin(V @ waves + phases) @ moves
    assert np.linalg.norm(V - white.positions, axis=1).max() > 12
    V = Rotation.random(random_state=seed).apply(1.1 * V)
    put(tmp_path / "one/T1w/Native/one.L.white.native.surf.gii", flo.Mesh(V, white.triangles))
    (file,) = flo.cortex([tmp_path / "one"], tmp_path / "fs_LR", tmp_path / "out").files
    assert file.state == "done"
    misses = np.linalg.norm(flo.read(file.output).positions - fsaverage5("sphere_left").positions, axis=1)
    # Sulci are some 25 apart on this sphere.
    assert misses.mean() < 25 / 4 and np.percentile(misses, 95) < 25 / 2


def test_surfaces_that_are_not_what_they_seem_are_doubtful(fsaverage5, tmp_path):
    for subject, name in (("pial", "pial_left"), ("swapped", "white_right")):
        mesh = fsaverage5(name)
        put(tmp_path / subject / "surf/lh.white", flo.Mesh(mesh.positions, mesh.triangles))
    with pytest.warns(flo.FloWarning):
        flo.cortex([tmp_path / "pial", tmp_path / "swapped"], tmp_path / "fs_LR", tmp_path / "out")
    pial, swapped = rows_of(tmp_path / "out/study.csv")
    assert pial["status"] == swapped["status"] == "doubtful"
    assert "pial surface" in pial["reason"] and "mirror image" in swapped["reason"]


def test_the_guide_runs_from_an_fmriprep_folder(fsaverage5, workbench, tool, checkout, tmp_path, monkeypatch):
    white, thickness = fsaverage5("white_left"), fsaverage5("thick_left")
    people = "participant_id\tage\n"
    for number, (age, factor) in enumerate([(20, 1.1), (40, 1.02), (60, 0.9)]):
        start = f"derivatives/sub-{number}/anat/sub-{number}_hemi-L"
        put(tmp_path / f"{start}_white.surf.gii", flo.Mesh(white.positions, white.triangles[number:]))
        put(tmp_path / f"{start}_thickness.shape.gii", factor * thickness)
        (tmp_path / f"derivatives/sub-{number}.html").touch()
        people += f"sub-{number}\t{age}\n"
    (tmp_path / "derivatives/participants.tsv").write_text(people)
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```\w+\n(.*?)```", (checkout / "docs/cortex.md").read_text(), re.DOTALL)
    words = subprocess.check_output(["bash", "-c", f"echo {blocks[0]}"], text=True).split()
    tool(*words[1:])
    subprocess.run(["bash", "-ec", blocks[1]], check=True)
    exec(blocks[2], {})
    assert np.nanmedian(flo.read_data("lh.age.shape.gii")) < -5

    assert [row["mended"][:9] for row in rows_of(tmp_path / "registered/study.csv")] == [
        "",
        "patched 1",
        "patched 1",
    ]
    regions = [row for row in rows_of(tmp_path / "registered/regions.csv") if row["subject"] == "sub-0"]
    area = flo.operators.masses(white.positions, white.triangles).sum()
    assert sum(float(row["area"]) for row in regions) == pytest.approx(area, rel=1e-4)
    assert_allclose(
        [float(row["thickness"]) for row in regions], 1.1 * thickness[thickness != 0].mean(), rtol=0.15
    )
    written = list(tmp_path.glob("registered/sub-1/*/*.gii"))
    assert {"lh.sphere.reg.surf.gii", "lh.halves.label.gii"} < {path.name for path in written}
    for path in written:
        assert "CortexLeft" in workbench("-file-information", path)


def test_a_study_resumes_and_a_bad_subject_fails_alone(tool, tmp_path):
    template, subjects = study(tmp_path, ["anna", "=bo"])
    (subjects[1] / "surf/lh.white").write_bytes((subjects[1] / "surf/lh.white").read_bytes()[:500])
    with pytest.warns(flo.FloWarning, match="cut short"):
        assert states(flo.cortex(subjects, template, tmp_path / "out")) == ["done", "failed"]
    rows = list(csv.DictReader((tmp_path / "out/study.csv").open()))
    assert [(row["subject"], row["status"]) for row in rows] == [("'=bo", "failed"), ("anna", "good")]
    again = json.loads(tool("cortex", "anna", "--template", template, "--out", "out", "--json"))
    assert again["counts"]["skipped"] == 1
    (tmp_path / "out/anna/label/lh.aparc.annot").unlink()
    assert states(flo.cortex(subjects[:1], template, tmp_path / "out")) == ["done"]


def test_a_real_cortex_meets_the_template(brains, tmp_path):
    (tmp_path / "one/surf").mkdir(parents=True)
    shutil.copy(brains / "subject1/surf/lh.white", tmp_path / "one/surf")
    assert states(flo.cortex([tmp_path / "one"], brains / "fsaverage", tmp_path / "out")) == ["done"]
    scorer, surf = brains.parent / "reference/score_brain.py", tmp_path / "out/one/surf"
    words = [brains / "subject1", surf / "lh.sphere.reg", brains / "fsaverage", "--json"]
    score = json.loads(subprocess.check_output([sys.executable, scorer, *words]))
    assert score["dice"] >= 0.88 and score["r_sulc"] >= 0.84 and score["flipped_f32"] == 0
    assert score["white.area"] <= 0.42 and score["white.angle"] <= 1.8
    depths = [freesurfer.read_morph_data(folder / "lh.sulc") for folder in (surf, brains / "subject1/surf")]
    assert np.corrcoef(*depths)[0, 1] >= 0.95
