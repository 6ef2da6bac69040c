import json
import threading

import flo
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from shapes import blob, blobs, save, states, torus


def test_a_batch_writes_what_the_job_would_and_a_bad_file_fails_alone(tmp_path):
    files, heard = [*blobs(tmp_path, 2), save(tmp_path / "torus.obj", torus())], []
    with pytest.warns(flo.FloWarning, match=r"(?s)1 of 3 meshes .*torus.obj: .*genus 1"):
        summary = flo.batch(
            "sphere",
            files,
            tmp_path / "out",
            device="host",
            on_result=lambda file: heard.append((file.input, threading.current_thread())),
        )
    assert states(summary) == ["done", "done", "failed"] and summary.exit_code == 1
    assert set(heard) == {(file, threading.current_thread()) for file in files}
    assert summary.files[1].report.vertices == 301 and summary.devices[0].meshes == 2
    expected = flo.sphere(*blob(), device="host", threads=1).positions
    assert_array_equal(flo.read(tmp_path / "out/0.obj").positions, expected)


def test_the_tool_and_python_skip_each_others_work(tool, tmp_path):
    files = blobs(tmp_path, 2)
    (tmp_path / "pins.txt").write_text("9 4\n")
    flo.batch("flow", files[:1], tmp_path / "out", steps=1, tau=0.5, pins=[4, 9])
    words = ["batch", "flow", "--tau", ".50", "--pin", "pins.txt", "--steps", "1", "--out", "out", "--json"]
    answer = json.loads(tool(*words, "0.obj", "1.obj"))
    assert [file["state"] for file in answer["files"]] == ["skipped", "done"]
    mask = np.isin(np.arange(301), [4, 9])
    assert states(flo.batch("flow", files[1:], tmp_path / "out", steps=1, tau=0.5, pins=mask)) == ["skipped"]


def test_a_mask_fits_only_meshes_of_its_length(tmp_path):
    with pytest.warns(flo.FloWarning, match="the mask has 300 values, but the mesh has 301"):
        summary = flo.batch("fair", blobs(tmp_path, 2), tmp_path / "out", region=blob()[0][:, 2] > 0)
    assert states(summary) == ["done", "failed"]


def test_an_exception_stops_the_batch_and_keeps_what_is_done(tmp_path):
    def interrupt(_):
        raise KeyboardInterrupt

    files, options = blobs(tmp_path, 12, size=2000), {"device": "host", "workers": 1, "threads": 1}
    with pytest.raises(KeyboardInterrupt):
        flo.batch("flow", files, tmp_path / "out", on_result=interrupt, **options)
    counts = flo.batch("flow", files, tmp_path / "out", **options).counts
    assert counts["skipped"] > 0 and counts["done"] > 0 and counts["skipped"] + counts["done"] == 12


@pytest.mark.parametrize(
    ("job", "options", "message"),
    [
        ("spin", {}, "there is no job 'spin'"),
        ("sphere", {"pins": [1]}, "sphere takes no pins"),
        ("flow", {"tau": 2}, "tau"),
        ("flow", {"format": "txt"}, "there is no format 'txt'"),
        ("flow", {"device": "host,gpu"}, "there is no device 'gpu'"),
    ],
)
def test_refusals_come_before_any_work(job, options, message, tmp_path):
    with pytest.raises(flo.OptionError, match=message):
        flo.batch(job, blobs(tmp_path, 1), tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
