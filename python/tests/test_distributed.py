import json
import os
import re
import signal
import subprocess
import sys

import flo
import pytest
from numpy.testing import assert_array_equal
from shapes import blob, blobs, crowded, hill, save, states, study, torus

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")

from flo.distributed import batch  # noqa: E402
from flo.distributed.__main__ import main  # noqa: E402


def local_cluster(size):
    return distributed.LocalCluster(
        n_workers=size,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "allowed_failures": 1},
        env={"FLO_DEVICE": "host"},
    )


@pytest.fixture(scope="module")
def client():
    with local_cluster(2) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def test_a_bad_file_fails_alone_and_a_rerun_resumes(client, tmp_path):
    files = [*blobs(tmp_path, 3), save(tmp_path / "torus.obj", torus()), tmp_path / "absent.obj"]
    first = batch("sphere", files, tmp_path / "out", scheduler=client)
    assert states(first) == ["done"] * 3 + ["failed"] * 2 and first.exit_code == 1
    assert "genus 1" in first.files[3].reason and sum(device.vertices for device in first.devices) == 903
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        ".flo-batch",
        "0.obj",
        "1.obj",
        "2.obj",
    ]
    assert_array_equal(
        flo.read(tmp_path / "out/0.obj").positions, flo.sphere(*blob(), device="host", threads=1).positions
    )

    save(files[1], blob(200))
    (tmp_path / "out/2.obj").unlink()
    save(files[3], blob())
    second = batch("sphere", files[:4], tmp_path / "out", scheduler=client)
    assert states(second) == ["skipped", "done", "done", "done"] and second.exit_code == 0


def test_other_options_or_force_redo_a_file(client, tmp_path):
    files = blobs(tmp_path, 1)
    runs = [{}, {"tau": 1.0}, {"force": True}, {"pins": [1]}, {"pins": {1}}, {"pins": [2]}]
    done = [
        batch("flow", files, tmp_path / "out", scheduler=client, steps=1, **run).counts["done"]
        for run in runs
    ]
    assert done == [1, 0, 1, 1, 0, 1]


def test_a_map_that_floats_cannot_hold_stalls_and_is_still_reported(client, tmp_path):
    files = [save(tmp_path / "study/a/tube.obj", crowded()), save(tmp_path / "study/b/tube.obj", blob())]
    options = {"scheduler": client, "relative_to": tmp_path / "study", "format": "stl"}
    first, second = (batch("sphere", files, tmp_path / "out", **options) for _ in range(2))
    assert (states(first), states(second)) == (["stalled", "done"], ["skipped", "skipped"])
    assert second.exit_code == 3 and "single precision" in second.files[0].reason
    assert len(flo.read(tmp_path / "out/a/tube.stl").positions) == len(crowded()[0])


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ("flow --out out a/0.obj b/0.obj", 2, "would both be written to"),
        ("flow --out out a/0.obj a/0.obj", 2, "is named twice"),
        ("flow --out a a/0.obj", 2, "would overwrite the input"),
        ("flow --out out --relative-to b a/0.obj", 2, "is not inside"),
        ("flow --out out --tau 3 a/0.obj", 2, "tau"),
        ("sphere --out out --steps 3 a/0.obj", 2, "sphere has no option steps"),
        ("flow --out out --device gpu a/0.obj", 2, "there is no device 'gpu'"),
        ("flow a/0.obj", 2, "--out"),
        ("flow --out out --pin b/0.obj a/0.obj", 1, "b/0.obj: line"),
        ("flow --out out --device cuda:99 a/0.obj", 4, "cuda:99 is not available"),
    ],
)
def test_refusals_come_before_any_work(words, code, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    blobs(tmp_path / "a", 1), blobs(tmp_path / "b", 1)
    assert main([*words.split(), "--json"]) == code
    assert message in json.loads(capsys.readouterr().out)["error"]
    assert not (tmp_path / "out").exists()


def test_a_study_runs_on_a_cluster_and_is_done_for_the_tool(client, tool, tmp_path):
    template, subjects = study(tmp_path, ["a", "b"])
    words = ["cortex", *map(str, subjects), "--template", str(template), "--out", str(tmp_path / "out")]
    assert main([*words, "--scheduler", client.scheduler.address, "--quiet"]) == 0
    assert (tmp_path / "out/study.csv").read_text().count(",lh,good,") == 2
    assert json.loads(tool(*words, "--json"))["counts"]["skipped"] == 2


def test_the_command_uses_a_scheduler(client, tmp_path, capsys):
    (tmp_path / "pins.txt").write_text("# the top\n65, 6.6e1\n")
    V, F = hill()
    words = ["fair", "--out", tmp_path / "out", "--scheduler", client.scheduler.address, "--pin", "boundary"]
    words = [*map(str, words), "--pin", str(tmp_path / "pins.txt"), str(save(tmp_path / "hill.off", (V, F)))]
    assert main([*words, "--memory-limit", "1kB", "--json"]) == 4
    assert json.loads(capsys.readouterr().out)["files"][0]["state"] == "failed"
    assert main(words) == 0
    assert capsys.readouterr().out.endswith("\n1 done\n")
    expected = flo.fair(V, F, pins=[65, 66], pin_boundary=True, device="host", threads=1).positions
    assert_array_equal(flo.read(tmp_path / "out/hill.off").positions, expected)


def test_the_command_has_the_tools_options(client, tool, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    V, F = blob()
    save(tmp_path / "in.obj", (V, F)), save(tmp_path / "ball.obj", (flo.sphere(V, F).positions, F))
    (tmp_path / "tip.txt").write_text("0 {} {} {}\n".format(*1.02 * V[0]))
    for axis in (0, 1):
        (tmp_path / f"{axis}.txt").write_text("\n".join(map(str, V[:, axis])))
    features = "--weights 1,0.5 --feature 0.txt 0.txt --feature 1.txt 1.txt"
    for words in (
        "minimize --targets tip.txt --area-difference-stiffness 1",
        f"register --to ball.obj {features}",
    ):
        words = [*words.split(), "in.obj", "--json", "--out", words.split()[0]]
        assert main([*words, "--scheduler", client.scheduler.address]) == 0
        assert json.loads(tool("batch", *words))["counts"]["skipped"] == 1
    assert_array_equal(flo.read("minimize/in.obj").positions[0], 1.02 * V[0])


def test_the_host_takes_over_from_a_failed_gpu_unless_one_was_named(client, tmp_path):
    files = blobs(tmp_path, 4)
    client.run(lambda: os.environ.update(FLO_DEVICE="cuda:99"))
    summary = batch("fair", files, tmp_path / "out", scheduler=client)
    client.run(lambda: os.environ.update(FLO_DEVICE="host"))
    assert states(summary) == ["done"] * 4 and {device.name for device in summary.devices} == {"host"}
    assert any("going on with the host" in text for file in summary.files for text in file.warnings)
    assert batch("fair", files, tmp_path / "named", scheduler=client, device="cuda:99").exit_code == 4


def test_the_tool_and_dask_skip_each_others_work(client, tool, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    blobs(tmp_path, 2), (tmp_path / "pins.txt").write_text("1 2 3\n")
    words = ["fair", "--out", "out", "--radius", "0.5", "--pin", "pins.txt", "--json"]
    tool("batch", *words, "0.obj")
    assert main([*words, "--scheduler", client.scheduler.address, "0.obj", "1.obj"]) == 0
    assert [file["state"] for file in json.loads(capsys.readouterr().out)["files"]] == ["skipped", "done"]
    assert json.loads(tool("batch", *words, "0.obj", "1.obj"))["counts"]["skipped"] == 2


def test_the_largest_mesh_goes_to_the_worker_that_has_a_gpu(client, tmp_path):
    files = [*blobs(tmp_path, 4), save(tmp_path / "large.obj", blob(6000))]
    try:
        for address in client.nthreads():
            client.run(lambda: os.environ.update(FLO_DEVICE="host"))
            client.run(lambda: os.environ.update(FLO_DEVICE="cuda:99"), workers=[address])
            name = client.run(lambda dask_worker: str(dask_worker.name))[address]
            assert (
                batch("fair", files, tmp_path / "out", scheduler=client, force=True).files[-1].worker == name
            )
    finally:
        client.run(lambda: os.environ.update(FLO_DEVICE="host"))


def test_an_adaptive_cluster_grows_from_nothing(tmp_path):
    with local_cluster(0) as cluster:
        cluster.adapt(minimum=0, maximum=1, interval="100ms")
        assert states(batch("fair", blobs(tmp_path, 3), tmp_path / "out", scheduler=cluster)) == ["done"] * 3


def test_the_documented_workers_are_not_held_to_a_share_of_the_memory(checkout):
    from distributed.cli.dask_worker import main as worker_command
    from distributed.worker_memory import parse_memory_limit

    commands = re.findall(r"dask worker (.*) &", (checkout / "docs/distributed.md").read_text())
    assert commands
    for command in commands:
        given = worker_command.make_context("dask worker", command.split()).params
        assert (
            parse_memory_limit(given["memory_limit"], given["nthreads"], total_cores=16, logger=None) is None
        )


def test_a_worker_killed_midway_loses_no_mesh(client, tmp_path):
    files, victims = blobs(tmp_path, 10, size=3000), []

    def kill_the_first_to_finish(result):
        if not victims:
            workers = client.run(lambda dask_worker: (str(dask_worker.name), os.getpid()))
            victims.append(dict(workers.values())[result.worker])
            os.kill(victims[0], signal.SIGKILL)
            assert len(list((tmp_path / "out").glob("*.obj"))) < len(files)

    summary = batch("flow", files, tmp_path / "out", scheduler=client, on_result=kill_the_first_to_finish)
    assert states(summary) == ["done"] * 10 and summary.exit_code == 0
    for file in summary.files:
        before, after = flo.read(file.input), flo.read(file.output)
        assert flo.compare(before.positions, after.positions, before.triangles).off_sphere < 0.01
    client.wait_for_workers(2, timeout=60)
    assert victims[0] not in client.run(os.getpid).values()


def test_a_file_that_kills_its_workers_fails_alone(client, tmp_path):
    class Trap(distributed.WorkerPlugin):
        def setup(self, worker):
            run = flo._core.run_task
            flo._core.run_task = lambda job, task, *rest: (
                os._exit(1) if task.input.name == "fatal.obj" else run(job, task, *rest)
            )

    client.register_plugin(Trap())
    files = [save(tmp_path / "fatal.obj", blob(900)), *blobs(tmp_path, 5)]
    summary = batch("fair", files, tmp_path / "out", scheduler=client)
    assert states(summary) == ["failed"] + ["done"] * 5 and summary.exit_code == 4


def test_without_a_scheduler_the_cluster_stays_on_loopback_and_ctrl_c_keeps_what_is_done(tmp_path):
    V, F = blob(3000)
    # The unreferenced vertex makes each mesh announce its end with a warning.
    files = [save(tmp_path / f"{k}.obj", ([*V, [0, 0, 0]], F)) for k in range(40)]
    words = [
        "flow",
        "--out",
        tmp_path / "out",
        "--json",
        "--threads",
        "1",
        "--tau",
        "0.2",
        "--steps",
        "12",
        *files,
    ]
    with subprocess.Popen(
        [sys.executable, "-m", "flo.distributed", "--device", "host", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        assert any("unreferenced" in line for line in child.stderr)
        family = [psutil.Process(child.pid), *psutil.Process(child.pid).children()]
        hosts = {c.laddr.ip for process in family for c in process.net_connections() if c.status == "LISTEN"}
        os.killpg(child.pid, signal.SIGINT)
        output, errors = child.communicate(timeout=60)
    assert hosts == {"127.0.0.1"} and child.returncode == 3, errors
    summary = json.loads(output)
    assert (
        summary["counts"]["done"] > 0
        and summary["counts"]["cancelled"] > 0
        and not summary["counts"]["failed"]
    )
    done = [file["input"] for file in summary["files"] if file["state"] == "done"]
    assert set(states(batch("flow", done, tmp_path / "out", tau=0.2, steps=12))) == {"skipped"}


@pytest.mark.skipif(not flo.devices()[1].usable, reason=flo.devices()[1].reason)
def test_the_local_cluster_uses_the_gpu_and_the_host(tmp_path):
    summary = batch("flow", blobs(tmp_path, 24, size=3000), tmp_path / "out")
    assert summary.exit_code == 0 and {"cuda:0", "host"} <= {device.name for device in summary.devices}
