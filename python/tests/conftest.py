import os
import shutil
import subprocess
from pathlib import Path

import flo
import hypothesis
import pytest

hypothesis.settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).resolve().parents[2]


@pytest.fixture
def spot(checkout):
    return flo.read(checkout / "demo/data/spot.obj")


@pytest.fixture
def tool(tmp_path):
    """Runs the command-line tool in the test's folder, and returns what it prints."""
    path = shutil.which(os.environ.get("FLO_TOOL", "flo"))
    if path is None:
        pytest.skip("FLO_TOOL does not name the tool")
    return lambda *words: subprocess.check_output([path, *words], cwd=tmp_path)


@pytest.fixture
def brains():
    if not os.environ.get("FLO_TEST_DATA"):
        pytest.skip("FLO_TEST_DATA is not set")
    return Path(os.environ["FLO_TEST_DATA"], "brains")


@pytest.fixture
def workbench(tmp_path):
    if shutil.which("wb_command") is None:
        pytest.skip("wb_command is not installed")
    return lambda *words: subprocess.check_output(["wb_command", *words], cwd=tmp_path, text=True)
