import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import flo
import pytest
from numpy.testing import assert_array_equal
from shapes import blob


@pytest.mark.parametrize("call", ["flow", "Flow", "step", "compare", "laplacian", "read", "write"])
def test_other_threads_run_during_work(call, tmp_path):
    V, F = blob(3000)
    path, flow = tmp_path / "blob.obj", flo.Flow(V, F, tau=0.01)
    flo.write(path, flo.Mesh(V, F))
    work = {
        "flow": lambda: flo.flow(V, F, steps=1, threads=1),
        "Flow": lambda: flo.Flow(V, F, threads=1),
        "step": flow.step,
        "compare": lambda: flo.compare(V, V, F),
        "laplacian": lambda: flo.operators.cotangent_laplacian(V, F),
        "read": lambda: flo.read(path),
        "write": lambda: flo.write(path, flo.Mesh(V, F)),
    }[call]
    work()
    gate = threading.Event()
    other = threading.Thread(target=gate.wait)
    other.start()
    interval = sys.getswitchinterval()
    # Now the other thread can end only if this one gives up the GIL by itself.
    sys.setswitchinterval(1000)
    try:
        gate.set()
        for _ in range(50):
            work()
            if other not in threading.enumerate():
                break
        assert other not in threading.enumerate()
    finally:
        sys.setswitchinterval(interval)


def test_jobs_on_separate_threads_do_not_disturb_each_other():
    meshes = [blob(400, bumps) for bumps in range(1, 7)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda mesh: flo.flow(*mesh, steps=3, device="host", threads=1), meshes))
    for mesh, result in zip(meshes, together):
        assert_array_equal(result.positions, flo.flow(*mesh, steps=3, device="host", threads=1).positions)


def test_threads_that_share_a_flow_take_turns():
    flow = flo.Flow(*blob(), tau=0.05, device="host", threads=1)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: flow.step(), range(6)))
    assert_array_equal(
        flow.positions(), flo.flow(*blob(), tau=0.05, steps=6, device="host", threads=1).positions
    )


LONG_JOB = """
import signal, flo, shapes
signal.signal(signal.SIGINT, signal.default_int_handler)
mesh = shapes.blob(20000, 9)
def announce(report):
    if report.steps == 1:
        print("starting", flush=True)
try:
    flo.flow(*mesh, tau=0.001, device="host", threads=1, progress=announce)
except KeyboardInterrupt:
    print("interrupted", flo.flow(*shapes.blob(), steps=1).report.steps)
"""


def test_ctrl_c_ends_a_long_job_and_leaves_the_package_usable():
    command = [sys.executable, "-B", "-c", LONG_JOB]
    with subprocess.Popen(command, cwd=Path(__file__).parent, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "starting\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=600)[0] == "interrupted 1\n"
        finally:
            child.kill()


FORKED_POOL = """
import multiprocessing, sys, flo
def energy(mesh):
    return flo.flow(mesh.positions, mesh.triangles, threads=2).report.energy
mesh = flo.read(sys.argv[1], threads=2)
with multiprocessing.get_context("fork").Pool(2) as pool:
    print(pool.map_async(energy, [mesh, mesh]).get(timeout=60) == [energy(mesh)] * 2)
"""


def test_a_forked_pool_runs_jobs_after_its_parent_has_read(checkout):
    command = [sys.executable, "-B", "-c", FORKED_POOL, checkout / "demo/data/spot.obj"]
    assert subprocess.check_output(command, text=True) == "True\n"
