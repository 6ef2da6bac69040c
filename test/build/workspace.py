"""A scratch folder in which a test writes a small project and builds it."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD_DIR = Path(os.environ.get("BUILD_DIR", ROOT / "build"))
EIGEN = os.environ.get("EIGEN_PATH", "/usr/include/eigen3")
QMAKE = os.environ.get("QMAKE") or shutil.which("qmake6") or "qmake"
QMAKE5 = shutil.which("/usr/lib/qt5/bin/qmake") or shutil.which("qmake-qt5")
NVCC = shutil.which(os.environ.get("CUDA_PATH", "/nonexistent") + "/bin/nvcc") or shutil.which("nvcc")

LIBRARY = [BUILD_DIR / "lib/libflo.a", "-lz"]
LIBRARY += [f"-L{Path(NVCC).resolve().parents[1]}/lib64", "-lcudart_static", "-ldl", "-lrt"] if NVCC else []

needs_nvcc = unittest.skipUnless(NVCC, "needs nvcc")
needs_qmake5 = unittest.skipUnless(QMAKE5, "needs qmake 5")


class Workspace(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="flo-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.environment = dict(os.environ)
        for name in ("BUILD_DIR", "CUDA_ARCH", "MAKEFLAGS"):
            self.environment.pop(name, None)

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def write_script(self, name, body):
        path = self.write(name, f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)
        return path

    def call(self, *command, cwd=None, succeeds=True):
        """Returns standard output and standard error together."""
        done = subprocess.run(
            command,
            cwd=cwd or self.folder,
            env=self.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.assertEqual(done.returncode == 0, succeeds, f"{command}\n{done.stdout}")
        return done.stdout
