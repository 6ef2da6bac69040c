"""The library beside a caller whose flags change how Eigen allocates."""

from workspace import EIGEN, LIBRARY, ROOT, Workspace

# Unoptimized, it gives the linker its own copy of every inline function that it shares with the library.
PROGRAM = """
#include <flo/flo.hpp>
int main(int, char** arguments) {
  flo::io::Mesh mesh = flo::io::read(arguments[1]);
  const flo::io::Mesh before = mesh;
  mesh.positions = flo::fair(mesh.positions, mesh.triangles).positions;
  flo::io::write("fair.stl", mesh);
  flo::RenderOptions look;
  look.color = "curvature";
  look.size = {64, 32};
  flo::render(before, flo::io::read("fair.stl"), look).write("fair.png");
  const flo::FileJob job{flo::SphereOptions()};
  return static_cast<int>(flo::exit_of(flo::run_batch(job, {arguments[1], "fair.stl"}, {"out"}).files));
}
"""


class Boundary(Workspace):
    def test_a_caller_with_wider_alignment_runs(self):
        flags = ["-std=c++17", "-fopenmp", "-DFLO_LINKED", "-DEIGEN_MAX_ALIGN_BYTES=64"]
        source = self.write("main.cpp", PROGRAM)
        self.call("g++", *flags, f"-I{ROOT}/include", f"-I{EIGEN}", source, *LIBRARY)
        self.call("./a.out", ROOT / "demo/data/spot.obj")
        self.assertTrue((self.folder / "out/fair.stl").exists())
