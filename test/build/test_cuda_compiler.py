"""cuda_compiler.pri, copied alone into a qmake project that knows nothing of flo."""

import os
import re
import shutil
from pathlib import Path

from workspace import NVCC, QMAKE, QMAKE5, ROOT, Workspace, needs_nvcc, needs_qmake5

PROJECT = """
CONFIG -= qt
TARGET = outside
SOURCES = main.cpp
CUDA_SOURCES = first/kernel.cu second/kernel.cu
include(cuda_compiler.pri)
cuda: DEFINES += HAVE_CUDA
INCLUDEPATH += headers
"""

MAIN = """
#include <cstdio>
int first();
int second();
int main() {
#ifdef HAVE_CUDA
  std::printf("%d %d", first(), second());
#else
  std::printf("host");
#endif
}
"""

# The include is one that qmake's own scanner cannot follow.
FIRST = """
#define HEADER <answer.hpp>
#include HEADER
__global__ void kernel() {}
int first() {
  kernel<<<1, 1>>>();
  return ANSWER;
}
"""

SECOND = """
#ifndef OTHER
#define OTHER 0
#endif
int second() { return OTHER; }
"""


class OutsideProject(Workspace):
    def setUp(self):
        super().setUp()
        self.write("source/outside.pro", PROJECT)
        self.write("source/main.cpp", MAIN)
        self.write("source/first/kernel.cu", FIRST)
        self.write("source/second/kernel.cu", SECOND)
        self.write("source/headers/answer.hpp", "#define ANSWER 1\n")
        shutil.copy(ROOT / "cuda_compiler.pri", self.folder / "source")

    def configure(self, *variables, qmake=QMAKE, succeeds=True):
        return self.call(qmake, "source/outside.pro", *variables, succeeds=succeeds)

    def make(self):
        return self.call("make", "--jobs=2")

    def planned_nvcc_commands(self):
        commands = [line for line in self.call("make", "--dry-run").splitlines() if "/nvcc " in line]
        self.assertEqual(len(commands), 2)
        return commands

    def hide_nvcc(self):
        """Leaves on PATH only what qmake and the host compiler need."""
        tools = self.folder / "tools"
        tools.mkdir()
        for path in map(Path, reversed(self.environment["PATH"].split(os.pathsep))):
            for pattern in ("g++*", "gcc*", "as", "ld", "make", "sh", "rm", "mkdir"):
                for tool in path.glob(pattern):
                    (tools / tool.name).unlink(missing_ok=True)
                    (tools / tool.name).symlink_to(tool)
        self.environment["PATH"] = str(tools)
        self.environment.pop("CUDA_PATH", None)

    def pretend_gpus(self, script):
        folder = self.write_script("driver/nvidia-smi", script).parent
        self.environment["PATH"] = f"{folder}{os.pathsep}{self.environment['PATH']}"

    def targets(self, *variables):
        self.configure(*variables)
        return set(re.findall(r",code=(\w+)", self.planned_nvcc_commands()[0]))


class WithoutCuda(OutsideProject):
    def assert_host_only(self, output, reason):
        self.assertRegex(output, f"host only: .*{reason}")
        self.make()
        self.assertEqual(self.call("./outside"), "host")

    def test_no_cuda_builds_for_the_host_and_says_so(self):
        self.assert_host_only(self.configure("CONFIG+=no_cuda"), "no_cuda")

    def test_absent_nvcc_builds_for_the_host_and_says_so(self):
        self.hide_nvcc()
        self.assert_host_only(self.configure(), "nvcc")


@needs_nvcc
class WithCuda(OutsideProject):
    def assert_rebuilds_what_changed(self, qmake):
        self.configure("CUDA_ARCH=80", qmake=qmake)
        self.make()
        self.assertEqual(self.call("./outside"), "1 0")
        self.assertNotRegex(self.call("readelf", "--dynamic", "outside"), r"NEEDED.*libcuda")
        self.assertNotIn("nvcc", self.make())

        self.write("source/headers/answer.hpp", "#define ANSWER 2\n")
        self.assertNotIn("second/kernel.cu", self.make())
        self.assertEqual(self.call("./outside"), "2 0")

        self.configure("CUDA_ARCH=80", "DEFINES+=OTHER=3", qmake=qmake)
        self.make()
        self.assertEqual(self.call("./outside"), "2 3")

    def test_changed_header_or_flag_rebuilds(self):
        self.assert_rebuilds_what_changed(QMAKE)

    @needs_qmake5
    def test_changed_header_or_flag_rebuilds_under_qmake5(self):
        self.assert_rebuilds_what_changed(QMAKE5)

    def test_pg_reaches_the_host_compiler_but_not_nvcc(self):
        log = self.folder / "nvcc.log"
        self.write_script("toolkit/bin/nvcc", f'echo "$@" >>"{log}"\nexec "{NVCC}" "$@"')
        self.configure(
            f"CUDA_PATH={self.folder}/toolkit",
            "CUDA_ARCH=80",
            "QMAKE_CXXFLAGS+=-pg -Wpedantic -DOTHER=4",
            "QMAKE_CXXFLAGS_RELEASE+=-pg",
            "QMAKE_LFLAGS+=-pg",
        )
        self.assertRegex(self.make(), r" -pg .*main\.cpp")
        self.assertEqual(self.call("./outside"), "1 4")
        self.assertIn("kernel.cu", log.read_text())
        self.assertNotRegex(log.read_text(), r"(?<!\w)-pg\b|--profile|-Wpedantic")

    def test_pg_is_taken_out_of_cuda_flags_in_every_form(self):
        forms = {
            "-pg": "",
            "--profile": "",
            "-pg -pg": "",
            "-Xcompiler -pg": "",
            "-Xcompiler=-pg": "",
            "--compiler-options -pg,-pg": "",
            "-Xcompiler -pg,-g": "-Xcompiler -g ",
            "-Xcompiler=-g,-pg,-O1": "-Xcompiler=-g,-O1 ",
            "-I/opt/lib-pg": "-I/opt/lib-pg ",
        }
        for given, kept in forms.items():
            self.configure(f"CUDA_FLAGS=-DBEFORE {given} -DAFTER")
            self.assertIn(f"-DBEFORE {kept}-DAFTER", self.planned_nvcc_commands()[0])

    def test_cuda_path_finds_an_nvcc_that_is_not_on_path(self):
        toolkit = self.write_script("toolkit/bin/nvcc", f'PATH="{os.environ["PATH"]}" exec "{NVCC}" "$@"')
        self.hide_nvcc()
        self.environment["CUDA_PATH"] = str(toolkit.parents[1])
        self.configure()
        self.assertTrue(self.planned_nvcc_commands()[0].startswith(f"{toolkit} "))

    def write_future_compiler(self):
        return self.write_script("future/g++", 'exec g++ -U__GNUC__ -D__GNUC__=99 "$@"')

    def test_rejected_host_compiler_gets_one_line_that_says_what_to_set(self):
        compiler = self.write_future_compiler()
        output = self.configure(f"CUDA_HOST_CXX={compiler}", succeeds=False)
        lines = [line for line in output.splitlines() if not line.startswith("Info:")]
        self.assertEqual(len(lines), 1, output)
        self.assertIn(f"rejects the host compiler {compiler}: set CUDA_HOST_CXX", lines[0])

    def test_default_host_compiler_is_one_that_nvcc_accepts(self):
        self.environment.pop("CUDA_HOST_CXX", None)
        self.configure(f"QMAKE_CXX={self.write_future_compiler()}")
        self.assertRegex(self.planned_nvcc_commands()[0], r"-ccbin g\+\+")

    def test_chosen_architectures_get_machine_code_and_ptx(self):
        self.assertEqual(self.targets("CUDA_ARCH=sm_75 8.0"), {"sm_75", "compute_75", "sm_80", "compute_80"})

    def test_unknown_architecture_says_what_to_set(self):
        self.assertIn("set CUDA_ARCH", self.configure("CUDA_ARCH=12", succeeds=False))

    def test_nothing_older_than_the_minimum_is_built(self):
        self.pretend_gpus("echo 7.5")
        self.assertEqual(self.targets("CUDA_MIN_ARCH=80"), {"compute_80", "sm_90", "compute_90"})
        self.assertIn("set CUDA_ARCH", self.configure("CUDA_MIN_ARCH=80", "CUDA_ARCH=75", succeeds=False))

    def test_default_is_the_gpu_at_hand(self):
        self.pretend_gpus("echo 7.5; echo 7.5")
        self.assertEqual(self.targets(), {"sm_75", "compute_75"})

    def test_default_without_a_known_gpu_runs_on_the_oldest(self):
        oldest = self.call(NVCC, "--list-gpu-arch").split()[0]
        for script in ("echo 'NVIDIA-SMI has failed'; exit 9", "echo 99.0"):
            self.pretend_gpus(script)
            self.assertIn(oldest, self.targets())
