"""flo's project files and scripts/build, on sources small enough to build in a moment."""

import shutil

from workspace import BUILD_DIR, QMAKE5, ROOT, Workspace, needs_nvcc, needs_qmake5

MAIN = """
#include <cstdio>
int device();
int main() { std::printf("%d", device()); }
"""

DEVICE = """
#define HEADER "answer.hpp"
#include HEADER
int device() {
#if defined(FLO_WITH_CUDA)
  return -1;
#elif defined(OVERRIDE)
  return OVERRIDE;
#else
  return ANSWER;
#endif
}
"""


class Project(Workspace):
    def setUp(self):
        super().setUp()
        for folder in ("qmake", "scripts"):
            shutil.copytree(ROOT / folder, self.folder / folder)
        for pattern in (".qmake.conf", "*.pr[io]", "src/*.pro", "demo/*/*.pro", "test/*.pr[io]"):
            for path in ROOT.glob(pattern):
                self.write(path.relative_to(ROOT), path.read_text())
        self.write("demo/cli/main.cpp", MAIN)
        self.write("src/devices/device.cpp", DEVICE)
        self.write("include/answer.hpp", "#define ANSWER 1\n")

    def build_and_run(self, *variables):
        self.call("scripts/build", "CONFIG+=no_ccache", *variables)
        return self.call("build/bin/flo")

    def assert_rebuilds_what_changed(self):
        self.assertEqual(self.build_and_run("CONFIG+=no_cuda"), "1")
        built = (self.folder / "build/bin/flo").stat().st_mtime_ns
        self.build_and_run("CONFIG+=no_cuda")
        self.assertEqual((self.folder / "build/bin/flo").stat().st_mtime_ns, built)

        self.write("include/answer.hpp", "#define ANSWER 2\n")
        self.assertEqual(self.build_and_run("CONFIG+=no_cuda"), "2")
        self.assertEqual(self.build_and_run("CONFIG+=no_cuda", "DEFINES+=OVERRIDE=3"), "3")

    def test_changed_header_or_flag_rebuilds(self):
        self.assert_rebuilds_what_changed()

    @needs_qmake5
    def test_changed_header_or_flag_rebuilds_under_qmake5(self):
        self.environment["QMAKE"] = QMAKE5
        self.assert_rebuilds_what_changed()

    def test_added_and_removed_sources_are_noticed(self):
        self.build_and_run("CONFIG+=no_cuda")
        greeting = self.write("demo/cli/more.cpp", '#include <cstdio>\nint n = std::printf("hello ");\n')
        self.assertEqual(self.build_and_run("CONFIG+=no_cuda"), "hello 1")
        greeting.unlink()
        self.assertEqual(self.build_and_run("CONFIG+=no_cuda"), "1")

    @needs_nvcc
    def test_turning_cuda_off_rebuilds(self):
        self.assertEqual(self.build_and_run(), "-1")
        self.assertEqual(self.build_and_run("CONFIG+=no_cuda"), "1")

    def test_parts_without_their_packages_are_left_out_with_a_line(self):
        self.write("test/some/some_test.cpp", "")
        output = self.call("scripts/build", "tests", "QMAKE_CXXFLAGS+=-nostdinc", succeeds=False)
        self.assertIn("Leaving out the tests: gtest/gtest.h", output)
        self.assertIn("Leaving out the benchmarks: benchmark/benchmark.h", output)


class BuiltTool(Workspace):
    def test_needs_neither_qt_nor_a_cuda_library(self):
        dynamic_section = self.call("readelf", "--dynamic", BUILD_DIR / "bin/flo")
        self.assertRegex(dynamic_section, r"NEEDED.*libc\.so")
        self.assertNotRegex(dynamic_section, r"NEEDED.*lib(Qt|cuda)")
