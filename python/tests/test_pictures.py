import copy
import io

import flo
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from shapes import blob

Image = pytest.importorskip("PIL.Image")


def test_the_array_the_file_the_notebook_and_the_tool_agree(tool, checkout, spot, tmp_path):
    picture = flo.render(spot, tmp_path / "own.png", color="curvature", size=(300, 200), view=(135, 15))
    words = ["--color", "curvature", "--size", "300x200", "--view", "135,15"]
    tool("render", checkout / "demo/data/spot.obj", "tools.png", *words)
    assert picture.pixels.shape == (200, 300, 3) and picture.legend.low == -picture.legend.high
    assert len(np.unique(picture.pixels.reshape(-1, 3), axis=0)) > 100
    for source in (tmp_path / "own.png", tmp_path / "tools.png", io.BytesIO(picture._repr_png_())):
        assert_array_equal(np.asarray(Image.open(source)), np.asarray(picture))


def test_pixels_outlive_their_picture():
    pixels = flo.render(flo.Mesh(*blob()), size=(64, 64), transparent=True).pixels
    flo.render(flo.Mesh(*blob()), size=(64, 64))
    assert (pixels[0, 0, 3], pixels[32, 32, 3]) == (0, 255)


def test_a_stretched_copy_shows_its_distortion(spot):
    after = copy.copy(spot)
    after.positions = spot.positions * [1, 2, 1]
    legend = flo.render(after, before=spot, color="distortion", size=(64, 32)).legend
    assert f"{flo.compare(spot.positions, after.positions, spot.triangles).distortion:.4}" in legend.title


def test_texture_coordinates_that_were_set_are_drawn(tmp_path):
    Image.fromarray(np.uint8([[[255, 0, 0], [0, 0, 255]]])).save(tmp_path / "two.png")
    mesh = flo.Mesh(*blob())
    mesh.corner_arrays["uv"] = np.full((len(mesh.triangles), 3, 2), 0.75)
    red, _, blue = flo.render(mesh, texture=tmp_path / "two.png", size=(32, 32)).pixels[16, 16]
    assert red < 50 and blue > 150


def test_bad_arguments_are_named():
    V, F = blob()
    for options, message in [({"size": 5}, "size"), ({"view": "above"}, "above"), ({"up": "x"}, "y or z")]:
        with pytest.raises(flo.OptionError, match=message):
            flo.render(flo.Mesh(V, F), **options)
    for mesh, message in [(V, "flo.Mesh"), (flo.Mesh(V, F + 1), "300"), (flo.Mesh(V * np.nan, F), "finite")]:
        with pytest.raises(flo.InputError, match=message):
            flo.render(mesh)
