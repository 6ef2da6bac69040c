"""make install, and programs outside the checkout that use the installed copy after it has been moved."""

import re
import shlex
import shutil

from workspace import BUILD_DIR, QMAKE, QMAKE5, ROOT, Workspace, needs_qmake5

VERSION = re.search(r'version = "(.*)"', (ROOT / "include/flo/version.hpp").read_text())[1]

# A whole job would take long to compile from the headers, and would show no more of the package.
HEADER_ONLY = """
#include <cstdio>
#include <flo/version.hpp>
#include <flo/inspect.hpp>
#ifdef FLO_LINKED
#error
#endif
int main() {
  const flo::Positions V = flo::Positions::Identity(3, 3);
  flo::Triangles F(1, 3);
  F << 0, 1, 2;
  std::printf("%s has %d loop", flo::version, int(flo::inspect(V, F).boundary_loops));
}
"""
HEADER_ONLY_SAYS = f"{VERSION} has 1 loop"

LINKED = """
#include <cstdio>
#include <flo/devices.hpp>
#include <flo/flow.hpp>
#ifndef FLO_LINKED
#error
#endif
int main() {
  const double V[] = {2, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1};
  const flo::Index F[] = {0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4, 2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5};
  flo::Flow flow(flo::MeshView{{V, 6}, {F, 8}});
  flow.step();
  std::printf("%d vertices on %s", flow.report().vertices, flo::devices().front().name.c_str());
}
"""
LINKED_SAYS = "6 vertices on host"


class Consumer(Workspace):
    """Builds programs against self.prefix in each of the supported ways."""

    def install(self, build_dir):
        self.call("make", "-C", build_dir, "install", "PREFIX=/opt/flo", f"INSTALL_ROOT={self.folder}/stage")
        self.prefix = self.folder / "moved here"
        (self.folder / "stage/opt/flo").rename(self.prefix)

    def by_pkg_config(self, package, source):
        self.environment["PKG_CONFIG_PATH"] = str(self.prefix / "lib/pkgconfig")
        flags = shlex.split(self.call("pkg-config", "--cflags", "--libs", f"{package} = {VERSION}"))
        self.call("g++", "-std=c++17", self.write("main.cpp", source), *flags, "-o", "program")
        return self.call("./program")

    def by_qmake(self, source, settings=""):
        self.write("user/main.cpp", source)
        project = (
            f'CONFIG -= qt\nSOURCES = main.cpp\n{settings}\ninclude("{self.prefix}/share/flo/flo.pri")\n'
        )
        self.write("user/user.pro", project)
        self.call(QMAKE, "QMAKE_CXXFLAGS_RELEASE=-O0", cwd=self.folder / "user")
        self.call("make", "-C", "user")
        return self.call("user/user")

    def configure(self, lines, succeeds=True):
        self.write("user/CMakeLists.txt", f"cmake_minimum_required(VERSION 3.16)\nproject(user CXX)\n{lines}")
        return self.call(
            "cmake", "-Suser", "-Buser/b", f"-DCMAKE_PREFIX_PATH={self.prefix}", succeeds=succeeds
        )

    def by_cmake(self, **source_by_target):
        lines = f"find_package(flo {VERSION} REQUIRED)\nset(CMAKE_CXX_STANDARD 11)\n"
        for name, source in source_by_target.items():
            self.write(f"user/{name}.cpp", source)
            lines += f"add_executable({name} {name}.cpp)\ntarget_link_libraries({name} flo::{name})\n"
        self.configure(lines)
        self.call("cmake", "--build", "user/b")
        return [self.call(f"user/b/{name}") for name in source_by_target]


class Installed(Consumer):
    def setUp(self):
        super().setUp()
        self.install(BUILD_DIR)

    def test_tool_runs_and_no_package_file_names_a_folder_of_this_machine(self):
        self.assertIn(VERSION, self.call(self.prefix / "bin/flo", "--version"))
        self.assertTrue((self.prefix / "share/flo/cuda_compiler.pri").exists())
        for folder in ("lib/pkgconfig", "lib/cmake/flo", "share/flo"):
            for path in (self.prefix / folder).iterdir():
                for place in (f"{ROOT}/", str(BUILD_DIR), "/opt/flo", "/usr/local/cuda"):
                    self.assertNotIn(place, path.read_text(), path)

    def test_plain_compiler(self):
        eigen = self.environment.get("EIGEN_PATH", "/usr/include/eigen3")
        source = self.write("main.cpp", HEADER_ONLY)
        self.call("g++", "-std=c++17", f"-I{self.prefix}/include", f"-I{eigen}", source, "-o", "program")
        self.assertEqual(self.call("./program"), HEADER_ONLY_SAYS)

    def test_pkg_config(self):
        self.assertEqual(self.by_pkg_config("flo", LINKED), LINKED_SAYS)

    def test_an_outside_program_adds_a_term_of_its_own(self):
        source = (ROOT / "demo/examples/linked_gravity.cpp").read_text()
        self.assertNotIn("detail", source)
        (self.folder / "demo").symlink_to(ROOT / "demo")
        self.assertIn("converged on", self.by_pkg_config("flo", source))

    def test_qmake(self):
        self.assertEqual(self.by_qmake(LINKED), LINKED_SAYS)

    def test_cmake(self):
        self.assertEqual(self.by_cmake(host=HEADER_ONLY, cuda=LINKED), [HEADER_ONLY_SAYS, LINKED_SAYS])


class Checkout(Consumer):
    def test_cmake_takes_the_headers_by_fetch_content_or_as_a_subdirectory(self):
        self.prefix = self.folder / "nothing"
        self.write("user/main.cpp", HEADER_ONLY)
        program = "add_executable(main main.cpp)\ntarget_link_libraries(main flo::host)\n"
        self.configure(f'add_subdirectory("{ROOT}" flo)\n{program}')
        fetch = f'FetchContent_Declare(flo SOURCE_DIR "{ROOT}")\nFetchContent_MakeAvailable(flo)'
        self.configure(f"include(FetchContent)\n{fetch}\n{program}")
        self.call("cmake", "--build", "user/b")
        self.assertEqual(self.call("user/b/main"), HEADER_ONLY_SAYS)


class HostOnly(Consumer):
    """The same rules on a project of a few lines, since a second real build would take minutes."""

    CALLER = "int answer();\nint main() { return answer() - 42; }\n"
    UNLINKED = "#include <flo/version.hpp>\n#ifndef FLO_LINKED\nint main() {}\n#endif\n"

    def setUp(self):
        super().setUp()
        for folder in ("qmake", "scripts", "package"):
            shutil.copytree(ROOT / folder, self.folder / folder)
        patterns = (
            ".qmake.conf",
            "*.pr[io]",
            "src/*.pro",
            "demo/cli/*.pro",
            "LICENSE",
            "include/*/version.hpp",
        )
        for pattern in patterns:
            for path in ROOT.glob(pattern):
                self.write(path.relative_to(ROOT), path.read_text())
        self.write("src/answer/answer.cpp", "int answer() { return 42; }\n")
        self.write("demo/cli/main.cpp", self.CALLER)
        self.prefix = self.folder / "a prefix"

    def test_every_way_in_works_without_cuda(self):
        self.write("a prefix/lib/flo/libcudart_static.a", "left by a CUDA build")
        self.call("scripts/install", "PREFIX=a prefix", "CONFIG+=no_cuda")
        self.call(self.prefix / "bin/flo")
        self.by_pkg_config("flo", self.CALLER)
        self.by_pkg_config("flo-host", self.UNLINKED)
        self.by_qmake(self.UNLINKED, "CONFIG += flo_header_only")
        self.by_cmake(cuda=self.CALLER)
        refusal = self.configure("find_package(flo REQUIRED COMPONENTS cuda)", succeeds=False)
        self.assertRegex(refusal, r"no\s+component\s+'cuda'")
        for versions in ("0.0.1", f"0.0.1...{VERSION}"):
            self.configure(f"find_package(flo {versions} REQUIRED)")
        for versions in ("99", f"0.0.1...<{VERSION}"):
            self.assertIn(
                "compatible", self.configure(f"find_package(flo {versions} REQUIRED)", succeeds=False)
            )

    def assert_installs_at_qmakes_prefix_and_uninstalls(self, qmake):
        build = self.folder / "build"
        build.mkdir()
        self.environment["PREFIX"] = str(self.folder / "another program's")
        self.call(qmake, "../flo.pro", "CONFIG+=no_cuda", f"PREFIX={self.prefix}", cwd=build)
        log = self.call("make", "-j2", "install", cwd=build)
        self.assertLess(log.index("lib/package install"), log.index("Makefile.library install"), "they race")
        self.call(self.prefix / "bin/flo")
        self.call("make", "install", f"PREFIX={self.folder}/LICENSE", cwd=build, succeeds=False)
        self.call("make", "uninstall", f"PREFIX={self.folder}", cwd=build, succeeds=False)
        other = self.write("a prefix/lib/libother.a", "")
        self.call("make", "uninstall", cwd=build)
        self.assertEqual([path for path in self.prefix.rglob("*") if path.is_file()], [other])

    def test_make_installs_and_uninstalls(self):
        self.assert_installs_at_qmakes_prefix_and_uninstalls(QMAKE)

    @needs_qmake5
    def test_make_installs_and_uninstalls_under_qmake5(self):
        self.assert_installs_at_qmakes_prefix_and_uninstalls(QMAKE5)
