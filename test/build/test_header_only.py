"""The library as a plain compiler command line sees it, with nothing linked."""

import re

from workspace import BUILD_DIR, EIGEN, ROOT, Workspace

COMPILE = ("g++", "-std=c++17", f"-I{ROOT}/include", f"-I{EIGEN}")

OWN_TERM = """
#include <cstdio>
#include <flo/problem.hpp>
int main() {
  const flo::Positions tent{{1, 0, 0}, {0, 1, 0}, {-1, 0, 0}, {0, -1, 0}, {0, 0, 1}};
  flo::ProblemOptions options;
  options.held.boundary = true;
  flo::Problem film(tent, flo::Triangles{{0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}}, options);
  film.add(flo::terms::over_faces([](const auto& face) { return face.area; }));
  std::printf("%f", film.solve().report.figures.at("own"));
}
"""


class HeaderOnly(Workspace):
    def test_links_from_two_translation_units_without_a_warning(self):
        headers = ["flo/flo.hpp"]
        for folder in ("host", "io"):
            headers += sorted((ROOT / "include/flo" / folder).rglob("*.hpp"))
        includes = "".join(f'#include "{header}"\n' for header in headers)
        self.write("one.cpp", includes + "int other();\nint main() { return other(); }\n")
        qt_keywords = "#define slots\n#define emit\n#define signals public\n"
        self.write("two.cpp", qt_keywords + includes + "int other() { return 0; }\n")
        self.call(*COMPILE, "-Wall", "-Wextra", "-Wpedantic", "-Werror", "one.cpp", "two.cpp", "-o", "both")
        self.call("./both")

    def test_first_example_of_the_readme_runs(self):
        block = re.search(r"^```cpp\n(.*?)^```", (ROOT / "README.md").read_text(), re.DOTALL | re.MULTILINE)
        self.assertIsNotNone(block, "README.md has no C++ example")
        program = self.built_example(block[1])
        if program is None:
            program = self.folder / "readme"
            self.call(*COMPILE, "-O1", self.write("readme.cpp", block[1]), "-o", program)
        # Stands in for the checkout's root, so that what the example writes does not land there.
        (self.folder / "demo").symlink_to(ROOT / "demo")
        (self.folder / "build").mkdir()
        self.call(program)

    def test_a_term_of_ones_own_runs_and_a_misspelt_one_does_not_compile(self):
        self.call(*COMPILE, self.write("own.cpp", OWN_TERM), "-o", "own")
        self.assertAlmostEqual(float(self.call("./own")), 2, delta=1e-3)
        for right, wrong in (("over_faces", "over_face"), ("face.area", "face.aera")):
            source = self.write("wrong.cpp", OWN_TERM.replace(right, wrong))
            output = self.call(*COMPILE, "-DFLO_LINKED", "-fsyntax-only", source, succeeds=False)
            self.assertIn(wrong.rpartition(".")[2], output)

    @staticmethod
    def built_example(text):
        """The header-only example with exactly this source, which need not be compiled again."""
        for source in (ROOT / "demo/examples").glob("*.cpp"):
            program = BUILD_DIR / "bin/examples" / source.stem
            if not source.name.startswith("linked_") and source.read_text() == text and program.exists():
                return program
        return None
