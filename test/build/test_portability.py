"""Other compilers than the main build's. "scripts/install-dependencies compilers" brings them."""

import os
import re
import shutil
import unittest
from pathlib import Path

from workspace import EIGEN, QMAKE, ROOT, Workspace

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "flo"
GCC_10 = shutil.which("g++-10") or shutil.which(str(CACHE / "gcc-10/bin/x86_64-conda-linux-gnu-g++"))
CUDA_12 = CACHE / "cuda-12.0"
MINGW = shutil.which("x86_64-w64-mingw32-g++-posix")
HAS_LIBCXX = shutil.which("clang++") and any(Path("/usr/lib").glob("llvm-*/include/c++/v1/charconv"))

FLAGS = ("-std=c++17", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include", "-isystem", EIGEN)
EXAMPLE = ROOT / "demo/examples/flow.cpp"
ONE_JOB = """
#include "flo/device/cuda_backend.cuh"
#include "shared_stages.hpp"
#include "flo/detail/denoise/job.hpp"
#include "flo/detail/engine/start.hpp"
FLO_SHARED_STAGES(extern, CudaBackend)
FLO_COMPILE_JOB(CudaBackend, DenoiseOptions)
"""


def sources(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    return [path for path in paths if path.suffix in (".hpp", ".cpp", ".inl", ".cu", ".cuh")]


class OtherCompilers(Workspace):
    def check_library(self, *compiler):
        """All of it but the jobs, which the example covers, as one unit."""
        paths = sorted((ROOT / "src").rglob("*.cpp"))
        unit = self.write("unit.cpp", "".join(f'#include "{path}"\n' for path in paths))
        self.call(*compiler, *FLAGS, "-DFLO_LINKED", f"-I{ROOT}/src", "-fsyntax-only", unit)

    def run_example(self, *compiler):
        self.call(*compiler, *FLAGS, EXAMPLE, "-o", "example")
        (self.folder / "demo").symlink_to(ROOT / "demo")
        self.assertRegex(self.call("./example"), r"energy 10\.61\d* -> 0\.99")

    @unittest.skipUnless(HAS_LIBCXX, "needs clang and libc++")
    def test_libcxx_without_openmp_as_on_a_mac(self):
        self.run_example("clang++", "-stdlib=libc++")
        self.check_library("clang++", "-stdlib=libc++")

    @unittest.skipUnless(GCC_10, "needs GCC 10")
    def test_gcc_10(self):
        self.call(GCC_10, *FLAGS, "-fopenmp", "-fsyntax-only", EXAMPLE)

    @unittest.skipUnless(MINGW, "needs MinGW")
    def test_windows_headers(self):
        self.check_library(MINGW, "-fopenmp")

    @unittest.skipUnless((CUDA_12 / "bin/nvcc").exists(), "needs CUDA 12.0")
    def test_cuda_12_with_no_gpu_in_sight(self):
        driver = self.write_script("driver/nvidia-smi", "exit 9").parent
        self.environment["PATH"] = f"{driver}{os.pathsep}{self.environment['PATH']}"
        found = self.call(QMAKE, "-recursive", ROOT / "flo.pro", f"CUDA_PATH={CUDA_12}")
        self.assertIn("machine code for 90, PTX for 60 90", found)
        # These include <cuda/atomic>, Thrust and the driver's interface, and the job launches a solver.
        self.write("src/job.cu", ONE_JOB)
        make = ("make", "--jobs=2", "--directory=src", "--file=Makefile.library")
        rule = "--eval=job.o: job.cu ; $(cuda_command) -c job.cu"
        self.call(*make, rule, "job.o", "cuda-library/units-flo-runtime.cu.o")


class Sources(unittest.TestCase):
    def assert_none_has(self, pattern, paths, ignored=""):
        self.assertGreater(len(paths), 10)
        texts = {path: re.sub(ignored, "", path.read_text()) for path in paths}
        self.assertEqual([str(path) for path, text in texts.items() if re.search(pattern, text)], [])

    def test_front_ends_use_only_the_public_interface(self):
        self.assert_none_has(r'(?<!CLI::)\bdetail::|/detail/|#include "\.\./', sources("demo", "python/src"))

    def test_gccs_built_ins_are_guarded_or_in_the_linux_dispatch(self):
        paths = [
            path for path in sources("include", "src", "python/src") if path.name != "instruction_sets.hpp"
        ]
        built_ins = r"__builtin_|__atomic_|__attribute__|__int128|__restrict__|\bM_PI\b"
        guarded = r"#if(def | defined\()__GNUC__.*\n([^#\n].*\n|#define .*\n)*#else"
        self.assert_none_has(built_ins, paths, ignored=guarded)
