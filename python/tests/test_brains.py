"""Brain files and jobs, judged by nibabel, Connectome Workbench and the independent scorer."""

import base64
import gzip
import json
import zlib

import flo
import nibabel
import numpy as np
import pytest
from nibabel import freesurfer, gifti
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation
from shapes import ball, folds, hill

GEOMETRY = {
    "head": np.array([2, 0, 20]),
    "valid": "1  # volume info valid",
    "filename": "../mri/filled.mgz",
    "volume": np.array([256, 256, 200]),
    "voxelsize": np.array([1, 1, 1.25]),
    "xras": np.array([-1.0, 0, 0]),
    "yras": np.array([0, 0, -1.0]),
    "zras": np.array([0, 1.0, 0]),
    "cras": np.array([-0.5, 29.25, -48.5]),
}


def test_volume_geometry_survives_both_formats(tmp_path):
    V, F = ball(100)
    freesurfer.write_geometry(tmp_path / "lh.white", 50 * V, F, volume_info=GEOMETRY)
    flo.write(tmp_path / "white.surf.gii.gz", flo.read(tmp_path / "lh.white"))
    image = nibabel.load(tmp_path / "white.surf.gii.gz")
    assert image.darrays[0].meta["AnatomicalStructurePrimary"] == "CortexLeft"
    assert float(image.darrays[0].meta["VolGeomC_A"]) == 29.25
    flo.write(tmp_path / "lh.again", flo.read(tmp_path / "white.surf.gii.gz"))
    positions, triangles, geometry = freesurfer.read_geometry(tmp_path / "lh.again", read_metadata=True)
    assert_array_equal(positions, (50 * V).astype(np.float32))
    assert_array_equal(triangles, F)
    for key, value in GEOMETRY.items():
        assert_array_equal(geometry[key], value)


def test_a_gifti_surface_says_how_it_lies_in_the_scanner(tmp_path):
    V, F = ball(100)
    oblique = {**GEOMETRY, "xras": [-0.8, 0.6, 0], "zras": [0.6, 0.8, 0]}
    freesurfer.write_geometry(tmp_path / "lh.white", V, F, volume_info=oblique)
    volume = freesurfer.mghformat.MGHHeader()
    volume.set_data_shape(oblique["volume"])
    volume["delta"], volume["Pxyz_c"] = oblique["voxelsize"], oblique["cras"]
    volume["Mdc"] = [oblique[axis] for axis in ("xras", "yras", "zras")]
    to_scanner = volume.get_vox2ras() @ np.linalg.inv(volume.get_vox2ras_tkr())

    def space_of(name):
        flo.write(tmp_path / "a.surf.gii", flo.read(tmp_path / name))
        system = nibabel.load(tmp_path / "a.surf.gii").darrays[0].coordsys
        return system.dataspace, system.xformspace, system.xform

    assert space_of("lh.white")[:2] == (0, 1)
    assert_allclose(space_of("lh.white")[2], to_scanner, atol=1e-4)
    centred, real = b"\0\0\0\2\0\0\0\0\0\0\0\x14", b"\0\0\0\2\0\0\0\1\0\0\0\x14"
    (tmp_path / "lh.real").write_bytes((tmp_path / "lh.white").read_bytes().replace(centred, real))
    assert space_of("lh.real")[:2] == (1, 0)
    assert_allclose(space_of("lh.real")[2] @ to_scanner, np.eye(4), atol=1e-4)
    flo.write(tmp_path / "lh.again", flo.read(tmp_path / "a.surf.gii"))
    assert real in (tmp_path / "lh.again").read_bytes()


def test_resampling_keeps_the_space_and_takes_the_hemisphere_from_the_spheres(tool, tmp_path):
    V, F = ball(100)
    flo.write(tmp_path / "sub-1_hemi-R_sphere.surf.gii", flo.Mesh(V, F))
    system = gifti.GiftiCoordSystem(3, 4, np.diag([1.0, 2, 3, 1]))
    arrays = [
        gifti.GiftiDataArray(np.float32(V), "pointset", coordsys=system),
        gifti.GiftiDataArray(np.int32(F), "triangle"),
    ]
    nibabel.save(gifti.GiftiImage(darrays=arrays), tmp_path / "white.surf.gii")
    spheres = ["--from", "sub-1_hemi-R_sphere.surf.gii", "--to", "sub-1_hemi-R_sphere.surf.gii", "--json"]
    assert json.loads(tool("resample", "white.surf.gii", "out.surf.gii", *spheres))["warnings"] == []
    points = nibabel.load(tmp_path / "out.surf.gii").darrays[0]
    assert (points.coordsys.dataspace, points.coordsys.xformspace) == (3, 4)
    assert_array_equal(points.coordsys.xform, system.xform)
    assert points.meta["AnatomicalStructurePrimary"] == "CortexRight"
    flo.write_data(tmp_path / "lh.depth", V[:, 0])
    (warning,) = json.loads(tool("resample", "lh.depth", "out.shape.gii", *spheres))["warnings"]
    assert "hemispheres disagree" in warning


def test_masked_values_are_missing(tmp_path):
    V, F = ball(100)
    masked = np.ma.masked_array(V[:, 0], V[:, 2] > 0.5)
    assert_allclose(flo.resample(masked, (V, F), (V, F)), masked.filled(np.nan), atol=1e-6)
    flo.write_data(tmp_path / "a.csv", masked)
    assert_array_equal(flo.read_data(tmp_path / "a.csv"), masked.filled(np.nan))


@pytest.mark.parametrize("encoding", ["ASCII", "B64BIN", "B64GZ"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_gifti_reads_as_in_nibabel(tmp_path, encoding, order):
    values = np.arange(60, dtype=np.float32).reshape(20, 3) / 4
    array = gifti.GiftiDataArray(values, encoding=encoding, ordering=order, meta={"Name": "a < b & é"})
    (tmp_path / "a.func.gii.gz").write_bytes(gzip.compress(gifti.GiftiImage(darrays=[array]).to_bytes()))
    data = flo.read_data(tmp_path / "a.func.gii.gz")
    assert_array_equal(data, nibabel.load(tmp_path / "a.func.gii.gz").darrays[0].data)
    flo.write_data(tmp_path / "b.func.gii", data)
    names = [array.meta.get("Name") for array in nibabel.load(tmp_path / "b.func.gii").darrays]
    assert names == ["a < b & é", None, None]


@pytest.mark.parametrize("words", ["1 2 3 4 5 6", "1 2 3\n4 5 6", "1\n2\n3\n4\n5\n6"])
def test_gifti_text_may_go_column_by_column(tmp_path, words):
    (tmp_path / "a.func.gii").write_text(
        '<GIFTI><DataArray DataType="NIFTI_TYPE_FLOAT32" ArrayIndexingOrder="ColumnMajorOrder" '
        f'Dimensionality="2" Dim0="3" Dim1="2" Encoding="ASCII"><Data>{words}</Data></DataArray></GIFTI>'
    )
    assert_array_equal(flo.read_data(tmp_path / "a.func.gii"), [[1, 4], [2, 5], [3, 6]])


@pytest.mark.parametrize(("endian", "kind"), [("LITTLE", "<f4"), ("BIG", ">f4")])
@pytest.mark.parametrize("encoding", ["ASCII", "B64BIN", "B64GZ", "EXTBIN"])
def test_gifti_may_have_the_names_that_nibabel_once_wrote(tmp_path, encoding, endian, kind):
    raw = np.array([1, 2.5, -3], kind).tobytes()
    (tmp_path / "a.dat").write_bytes(raw)
    packed = base64.b64encode(zlib.compress(raw) if encoding == "B64GZ" else raw).decode()
    words = {"ASCII": "1 2.5 -3", "EXTBIN": ""}.get(encoding, packed)
    (tmp_path / "a.func.gii").write_text(
        '<GIFTI><DataArray DataType="NIFTI_TYPE_FLOAT32" Dimensionality="1" Dim0="3" '
        f'ExternalFileName="a.dat" Encoding="GIFTI_ENCODING_{encoding}" Endian="GIFTI_ENDIAN_{endian}">'
        f"<Data>{words}</Data></DataArray></GIFTI>"
    )
    assert_array_equal(flo.read_data(tmp_path / "a.func.gii"), [1, 2.5, -3])


@pytest.mark.parametrize("scale", [1, 2])
@pytest.mark.parametrize("change", [("LittleEndian", "GIFTI_ENDIAN_LITTLE"), ("_INT32", "_UINT32")])
def test_workbench_reads_a_surface_that_came_outside_the_standard(workbench, tmp_path, change, scale):
    old = tmp_path / "old.surf.gii"
    flo.write(old, flo.Mesh(*ball()))
    old.write_text(old.read_text().replace(*change))
    mesh = flo.read(old)
    mesh.positions = scale * mesh.positions
    flo.write(tmp_path / "new.surf.gii", mesh)
    assert "Number of Triangles: 596" in workbench("-surface-information", "new.surf.gii")


def test_nibabel_reads_values_and_labels(tmp_path):
    values = np.linspace(-1, 1, 30, dtype=np.float32)
    for name in ("lh.sulc", "a.mgz", "a.shape.gii"):
        flo.write_data(tmp_path / name, values)
    assert_array_equal(freesurfer.read_morph_data(tmp_path / "lh.sulc"), values)
    assert_array_equal(nibabel.load(tmp_path / "a.mgz").get_fdata().ravel(), values)
    assert_array_equal(nibabel.load(tmp_path / "a.shape.gii").agg_data(), values)
    # An annotation tells regions apart by colour, and these two have the same.
    table = {40: flo.Label("front", (1, 0, 0)), 7: flo.Label("<back>", (1, 0, 0))}
    labels = flo.VertexData(np.array([7, 40, -1] * 10), table)
    flo.write_data(tmp_path / "lh.a.annot", labels)
    index, _, names = freesurfer.read_annot(tmp_path / "lh.a.annot")
    assert list(index[:3]) == [7, 40, -1]
    assert [names[i] if i >= 0 else None for i in index[:3]] == [b"<back>", b"front", None]
    flo.write_data(tmp_path / "a.label.gii", labels)
    assert nibabel.load(tmp_path / "a.label.gii").labeltable.get_labels_as_dict()[7] == "<back>"


def test_the_sample_gifti_files_read_as_in_nibabel(brains):
    for path in sorted((brains / "gifti").glob("*.gii")):
        arrays = nibabel.load(path).darrays
        is_surface = arrays[0].intent == nibabel.nifti1.intent_codes["pointset"]
        if is_surface and arrays[1].data.max() >= len(arrays[0].data):
            with pytest.raises(flo.InputError, match="out of range"):
                flo.read(path)
        elif is_surface:
            assert_array_equal(flo.read(path).positions, arrays[0].data)
            assert_array_equal(flo.read(path).triangles, arrays[1].data.reshape(-1, 3))
        else:
            expected = np.column_stack([array.data for array in arrays]).squeeze()
            assert_array_equal(flo.read_data(path), expected)


@pytest.mark.parametrize(("sizes", "method"), [((500, 4000), "BARYCENTRIC"), ((8000, 300), "ADAP_BARY_AREA")])
def test_resampling_agrees_with_workbench(tool, workbench, tmp_path, sizes, method):
    (A, FA), (B, FB) = map(ball, sizes)
    flo.write(tmp_path / "lh.a.surf.gii", flo.Mesh(100 * A, FA))
    flo.write(tmp_path / "lh.b.surf.gii", flo.Mesh(Rotation.from_rotvec([1, 2, 3]).apply(100 * B), FB))
    noise = np.random.default_rng(1).normal(size=len(A))
    flo.write_data(tmp_path / "lh.a.func.gii", np.column_stack([folds(A), noise]))
    regions = {key: flo.Label(f"region {key}") for key in range(1, 5)}
    flo.write_data(
        tmp_path / "lh.a.label.gii", flo.VertexData(1 + np.digitize(folds(A), [-1, 0, 1]), regions)
    )
    spheres = ["lh.a.surf.gii", "lh.b.surf.gii"]
    areas = ["-area-surfs", *spheres] if method != "BARYCENTRIC" else []
    results = []
    for kind, command in (("func", "-metric-resample"), ("label", "-label-resample")):
        tool("resample", f"lh.a.{kind}.gii", f"own.{kind}.gii", "--from", spheres[0], "--to", spheres[1])
        workbench(command, f"lh.a.{kind}.gii", *spheres, method, f"theirs.{kind}.gii", *areas)
        assert "CortexLeft" in workbench("-file-information", f"own.{kind}.gii")
        results.append([flo.read_data(tmp_path / f"{who}.{kind}.gii").values for who in ("own", "theirs")])
    # The values have a spread of 1, and the two programs weigh areas a little differently.
    assert_allclose(*results[0], atol=0.03)
    assert np.mean(np.equal(*results[1])) > 0.99


def test_register_undoes_a_rotation_and_resample_carries_along_it():
    V, F = ball(1500)
    turned = Rotation.from_rotvec([2, -1, 0.5]).apply(V)
    sphere, report = flo.register(turned, F, (V, F), features=[(folds(V), 3 * folds(V) + 1)])
    assert report.figures["correlation_1"] > 0.99
    assert np.linalg.norm(sphere - V, axis=1).max() < 0.02
    assert_allclose(flo.resample(V, (sphere, F), (V, F)), V, atol=0.02)
    met = flo.register(turned, F, flo.Mesh(V, F), landmarks={i: V[i] for i in (3, 700, 1100)}).positions
    assert np.linalg.norm(met - V, axis=1).max() < 0.02


def test_register_and_resample_take_masks_surfaces_and_sums():
    V, F = ball(800)
    white, is_in = (1 - 0.09 * folds(V))[:, None] * V, V[:, 2] < 0.8
    features = [(np.where(is_in, folds(V), np.nan), folds(V))]
    sphere = flo.register(np.roll(white, 1, 1), F, (V, F), features=features, mask=is_in, to_surface=white)[0]
    assert np.linalg.norm(sphere - V, axis=1)[is_in].mean() < 0.05
    shared = flo.resample(np.ones(len(V)), (sphere, F), ball(300), mask=is_in, sum=True)
    assert np.nansum(shared) == pytest.approx(is_in.sum())


def test_flatten_gives_texture_coordinates():
    V, F = hill()
    positions, report = flo.flatten(V, F, uv=True)
    assert_array_equal(positions, V)
    uv = report.arrays["corner", "uv"]
    assert uv.shape == (len(F), 3, 2) and uv.min() == 0 and uv.max() == pytest.approx(1)
