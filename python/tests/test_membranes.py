import json

import flo
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from shapes import ball, blobs, hill, states


def test_a_sphere_becomes_a_prolate_at_the_volume_asked_for():
    V, F = ball(1000)
    positions, report = flo.minimize(V, F, volume=0.8)
    assert report.converged and report.figures["reduced_volume"] == pytest.approx(0.8, abs=1e-6)
    assert report.figures["helfrich_energy"] == pytest.approx(1.388, abs=0.01)
    assert flo.minimize(positions, F, volume="keep").report.figures["reduced_volume"] == pytest.approx(0.8)


def test_targets_are_a_dictionary_or_a_pair():
    V, F = hill()
    by_pair = flo.minimize(V, F, targets=([65], [[0.5, 0.5, 0.3]]), clamp=True).positions
    assert_array_equal(by_pair[65], [0.5, 0.5, 0.3])
    assert_array_equal(flo.minimize(V, F, targets={65: (0.5, 0.5, 0.3)}, clamp=True).positions, by_pair)


def test_a_curvature_for_each_vertex_bulges_where_it_is_high():
    V, F = hill(20)
    V[:, 2] = 0
    positions, _ = flo.minimize(V, F, curvature=np.where(V[:, 0] < 0.5, 0.3, -0.3), pin_boundary=True)
    assert positions[V[:, 0] < 0.4, 2].mean() > 0.005 > -0.005 > positions[V[:, 0] > 0.6, 2].mean()


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"volume": "same"}, flo.OptionError),
        ({"volume": 1.5}, flo.OptionError),
        ({"curvature": [1, 2]}, flo.InputError),
        ({"targets": {0.5: (0, 0, 0)}}, flo.InputError),
        ({"targets": {0: (0, 0)}}, flo.InputError),
        ({"targets": {0: (0, 0, np.inf)}}, flo.InputError),
    ],
)
def test_bad_options_are_refused(options, error):
    with pytest.raises(error):
        flo.minimize(*ball(50), **options)


def test_a_batch_shares_its_records_with_the_tool(tmp_path, tool):
    files = blobs(tmp_path / "in", 2)
    assert states(flo.batch("minimize", files, tmp_path / "out", volume=0.9, device="host")) == ["done"] * 2
    printed = tool("batch", "minimize", "--volume", "0.9", "--out", "out", "--json", *map(str, files))
    assert [file["state"] for file in json.loads(printed)["files"]] == ["skipped"] * 2
