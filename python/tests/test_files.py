import copy
import os
import pickle

import flo
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shapes import blob

PLY = """ply
format ascii 1.0
comment kept
element vertex 5
property float x
property float y
property float z
property float thickness
element face 2
property list uchar int vertex_indices
property int label
end_header
0 0 0 1.5
1 0 0 2.5
1 1 0 3.5
0 1 0 4.5
2 0 0 5.5
4 0 1 2 3 7
3 1 4 2 9
"""


@pytest.fixture
def labelled(tmp_path):
    (tmp_path / "labelled.ply").write_text(PLY)
    return flo.read(tmp_path / "labelled.ply")


def test_a_file_written_back_keeps_all_but_positions(checkout, tmp_path):
    source = checkout / "demo/data/spot_quadrangulated.obj"
    mesh = copy.deepcopy(flo.read(source))
    mesh.positions = 2 * mesh.positions.astype(np.float32)
    flo.write(tmp_path / "out.obj", mesh)

    def rest(path):
        return [line for line in path.read_text().splitlines() if not line.startswith("v ")]

    assert rest(tmp_path / "out.obj") == rest(source)
    assert_array_equal(flo.read(str(tmp_path / "out.obj")).positions, mesh.positions)


@pytest.mark.parametrize("extension", ["obj", "off", "ply", "stl", "vtk", "vtp"])
def test_bare_arrays_come_back(tmp_path, extension):
    V, F = blob()
    flo.write(tmp_path / f"blob.{extension}", flo.Mesh(np.asfortranarray(V), F.astype(np.int64)))
    mesh = flo.read(tmp_path / f"blob.{extension}")
    assert_allclose(mesh.positions[mesh.triangles], V[F], atol=1e-6)


def test_what_the_file_holds_can_be_read(labelled, spot):
    assert labelled.vertex_property("thickness").tolist() == [1.5, 2.5, 3.5, 4.5, 5.5]
    assert labelled.face_property("label")[labelled.faces_of_triangles()].tolist() == [7, 7, 9]
    assert labelled.vertex_property("absent") is None and labelled.texture_coordinates() is None
    assert spot.texture_coordinates().shape == (5856, 3, 2)


def test_changed_triangles_leave_the_file_behind_with_a_warning(labelled, tmp_path):
    labelled.triangles = labelled.triangles[:, ::-1]
    with pytest.warns(flo.FloWarning, match="no longer match .*labelled.ply"):
        flo.write(tmp_path / "out.ply", labelled)
    assert_array_equal(flo.read(tmp_path / "out.ply").triangles, labelled.triangles)


def test_a_failed_write_leaves_the_old_file(labelled, tmp_path):
    labelled.positions[3, 0] = np.inf
    with pytest.raises(flo.InputError, match="labelled.ply.*vertex 3 is not finite"):
        flo.write(tmp_path / "labelled.ply", labelled)
    assert [path.read_text() for path in tmp_path.iterdir()] == [PLY]


def test_errors_name_the_file_and_line(tmp_path):
    (tmp_path / "bad.obj").write_text("v 0 0 0\nv 1 x 0\n")
    with pytest.raises(flo.InputError, match="bad.obj.*2"):
        flo.read(tmp_path / "bad.obj")
    with pytest.raises(flo.InputError, match="null character"):
        flo.read("a.obj\0.obj")


def test_a_path_need_not_be_utf8(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.off")
    with pytest.raises(flo.InputError, match="caf\ufffd.off"):
        flo.read(path)
    flo.write(path, flo.Mesh(*blob()))
    assert path.exists() and len(flo.read(path).positions) == 300


def test_named_arrays_are_read_set_and_written(labelled, tmp_path):
    assert list(labelled.vertex_arrays) == ["thickness"] and labelled.face_arrays["label"].dtype == np.int64
    untouched = copy.copy(labelled)
    labelled.vertex_arrays["velocity"] = labelled.positions / 3
    labelled.face_arrays["is_quad"] = [True, False]
    labelled.corner_arrays["owner"] = labelled.triangles
    del labelled.vertex_arrays["thickness"]
    flo.write(tmp_path / "out.ply", labelled)
    mesh = flo.read(tmp_path / "out.ply")
    assert list(mesh.vertex_arrays) == ["velocity"] and list(untouched.vertex_arrays) == ["thickness"]
    assert_array_equal(mesh.vertex_arrays["velocity"], labelled.positions / 3)
    assert_array_equal(mesh.corner_arrays["owner"], labelled.triangles)
    assert mesh.face_arrays["is_quad"].tolist() == [1, 0]
    with pytest.warns(
        flo.FloWarning, match='OFF cannot hold the arrays "velocity", "label", "is_quad", "owner"'
    ):
        flo.write(tmp_path / "out.off", mesh)


@pytest.mark.parametrize("extension", ["obj", "ply"])
def test_trimesh_reads_the_colours_that_were_set(tmp_path, extension):
    trimesh = pytest.importorskip("trimesh")
    mesh, colors = flo.Mesh(*blob()), np.arange(900).reshape(300, 3) % 256
    mesh.vertex_arrays["color"] = colors
    flo.write(tmp_path / f"out.{extension}", mesh)
    assert_array_equal(
        trimesh.load(tmp_path / f"out.{extension}", process=False).visual.vertex_colors[:, :3], colors
    )


def test_an_array_that_does_not_fit_is_refused_or_named(labelled, tmp_path):
    for values, message in [
        (np.zeros(4), "needs 5 rows"),
        (np.zeros((5, 0)), "needs 5 rows"),
        (3.0, "shape"),
    ]:
        with pytest.raises(flo.InputError, match=message):
            labelled.vertex_arrays["depth"] = values
    with pytest.raises(KeyError):
        del labelled.vertex_arrays["depth"]
    mesh = flo.Mesh(*blob())
    mesh.vertex_arrays["depth"] = np.zeros(300)
    mesh.positions, mesh.triangles = blob(200)
    with pytest.warns(flo.FloWarning, match='left out, since the vertex array "depth" needs 200 rows'):
        flo.write(tmp_path / "out.ply", mesh)


def test_a_pickled_mesh_keeps_its_file_and_arrays(labelled, tmp_path):
    labelled.positions *= 2
    labelled.vertex_arrays["depth"] = np.arange(5.0)
    pickled = pickle.dumps(labelled)
    (tmp_path / "labelled.ply").unlink()
    flo.write(tmp_path / "original.ply", labelled)
    flo.write(tmp_path / "copy.ply", pickle.loads(pickled))
    assert "comment kept" in (tmp_path / "copy.ply").read_text()
    assert (tmp_path / "copy.ply").read_text() == (tmp_path / "original.ply").read_text()


def test_a_pickle_holds_the_buffers_of_a_gltf(spot, tmp_path):
    trimesh = pytest.importorskip("trimesh")
    trimesh.Trimesh(spot.positions, spot.triangles, process=False).export(tmp_path / "a.gltf")
    pickled = pickle.dumps(flo.read(tmp_path / "a.gltf"))
    buffers = list(tmp_path.glob("*.bin"))
    assert buffers
    for buffer in buffers:
        buffer.unlink()
    mesh = pickle.loads(pickled)
    mesh.positions = 2 * mesh.positions
    flo.write(tmp_path / "b.glb", mesh)
    written = trimesh.load_mesh(tmp_path / "b.glb", process=False)
    assert_array_equal(written.vertices, 2 * np.float32(spot.positions))
