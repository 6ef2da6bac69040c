"""Runs the manual's C++ snippets and flo commands, with Spot standing in for the files that they name."""

import json
import os
import random
import re
import shutil
import signal
import subprocess

from workspace import BUILD_DIR, EIGEN, LIBRARY, ROOT, Workspace

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLO = BUILD_DIR / "bin/flo"
SPOT = ROOT / "demo/data/spot.obj"

PROGRAM = """
#include <flo/flo.hpp>
#include <iostream>
{snippets}
int main() {{
{calls}
}}
"""
GIVEN = """
const flo::io::Mesh given = flo::io::read("spot.obj");
const auto& V = given.positions;
const auto& F = given.triangles;
const Eigen::VectorXd rho = V.col(0);
"""


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


class Manual(Workspace):
    def setUp(self):
        super().setUp()
        (self.folder / "demo").symlink_to(ROOT / "demo")
        shutil.copy(SPOT, self.folder)

    def test_cpp_snippets_run(self):
        snippets = []
        for number, block in enumerate(block for page in PAGES for block in blocks(page, "cpp")):
            body = re.sub(r"^#include.*$", "", block, flags=re.MULTILINE)
            body = body.replace("int main()", "") if "int main()" in body else f"{{ {GIVEN} {{\n{body}\n}} }}"
            snippets.append(f"void snippet_{number}() {body}")
        self.assertGreater(len(snippets), 5)
        calls = "\n".join(f"snippet_{number}();" for number in range(len(snippets)))
        source = self.write("manual.cpp", PROGRAM.format(snippets="\n".join(snippets), calls=calls))
        flags = ["-std=c++17", "-fopenmp", "-DFLO_LINKED", f"-I{ROOT}/include", f"-I{EIGEN}"]
        self.call("g++", *flags, source, *LIBRARY, "-o", "manual")
        self.call("./manual")

    def write_stand_ins(self):
        lines = [line.split() for line in SPOT.read_text().splitlines()]
        points = [words[1:] for words in lines if words[:1] == ["v"]]
        faces = [[int(word.split("/")[0]) - 1 for word in words[1:]] for words in lines if words[:1] == ["f"]]
        ply = [f"ply\nformat ascii 1.0\nelement vertex {len(points)}"]
        ply += [f"property double {name}" for name in ("x", "y", "z", "quality")]
        ply += [f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header"]
        ply += [" ".join([*point, point[0]]) for point in points] + [f"3 {a} {b} {c}" for a, b, c in faces]
        for name in (
            "scan.ply",
            "cortex.ply",
            "scans/a.ply",
            "study/a/surf/pial.ply",
            "study/b/surf/pial.ply",
        ):
            self.write(name, "\n".join(ply) + "\n")
        for name in ("bust.obj", "statue.obj", "scan.obj", "oblate.obj", "tube.obj", "vesicle.obj"):
            shutil.copy(SPOT, self.folder / name)
        for name in ("scan.glb", "vessel.stl", "part.ply", "segmented.vtp"):
            self.call(FLO, "fair", SPOT, name, "--radius", "0")
        self.write("tip.txt", "0 0.4 -0.3 0")
        shutil.copy(ROOT / "demo/data/spot_texture.png", self.folder / "paint.png")
        for name in ("face.txt", "nose.txt"):
            self.write(
                name, "\n".join(str(index) for index, point in enumerate(points) if float(point[1]) > 0.3)
            )
        self.write("coat.txt", "\n".join("2" if float(point[1]) > 0.8 else "0" for point in points))
        self.write("bump.txt", "\n".join(point[0] for point in points))
        self.write("patch.obj", "v 0 0 0\nv 1 0 0\nv 1 1 1\nv 0 1 0\nf 1 2 3\nf 1 3 4\n")

    def write_brains(self):
        for folder in ("derivatives/sub-a/surf", "fs_LR/surf"):
            (self.folder / folder).mkdir(parents=True)
        for name in ("lh.white", "derivatives/sub-a/surf/lh.white"):
            self.call(FLO, "fair", SPOT, name, "--radius", "0")
        for prefix in ("template", "fs_LR/surf/lh"):
            self.call(FLO, "sphere", "lh.white", f"{prefix}.sphere", "--area", "1")
            self.call(FLO, "inflate", "lh.white", f"{prefix}.inflated", "--depth", f"{prefix}.sulc")

    def test_flo_commands_run(self):
        self.write_stand_ins()
        self.write_brains()
        text = "".join(block for page in PAGES for block in blocks(page, "sh")).replace("\\\n", "")
        commands = re.findall(r"^(?:build/bin/)?flo (.*)$", text, re.MULTILINE)
        self.assertGreater(len(commands), 15)
        for command in commands:
            if "--device cuda" not in command:
                with self.subTest(command):
                    # A job may stop short on a stand-in.
                    self.call("sh", "-c", f'"$0" {command} || [ $? = 3 ]', FLO)

    def test_the_guide_makes_a_raw_scan_watertight(self):
        lines = [line.split() for line in SPOT.read_text().splitlines()]
        noise = random.Random(0)
        points = [[float(word) for word in words[1:]] for words in lines if words[:1] == ["v"]]
        faces = [[int(word.split("/")[0]) for word in words[1:]] for words in lines if words[:1] == ["f"]]
        seen = [face for face in faces if all(points[vertex - 1][1] > -0.7 for vertex in face)]
        raw = ["v " + " ".join(str(value + noise.gauss(0, 0.002)) for value in point) for point in points]
        self.write("raw.obj", "\n".join(raw + [f"f {a} {b} {c}" for a, b, c in seen]) + "\n")
        self.call(FLO, "fair", "raw.obj", "scan.ply", "--radius", "0")
        self.assertEqual(json.loads(self.call(FLO, "info", "scan.ply", "--json"))["boundary_loops"], 4)
        for command in "".join(blocks(ROOT / "docs/scan.md", "sh")).splitlines():
            self.call(FLO, *command.split()[1:])
        for name in ("solid.stl", "light.glb"):
            info = json.loads(self.call(FLO, "info", name, "--json"))
            self.assertEqual((info["boundary_loops"], info["self_intersections"], info["genus"]), (0, 0, 0))

    def test_the_shell_loop_stops_at_ctrl_c(self):
        (loop,) = (block for block in blocks(ROOT / "docs/command-line.md", "sh") if "trap" in block)
        self.write_stand_ins()
        shutil.copy(self.folder / "scans/a.ply", self.folder / "scans/b.ply")
        # The real tool, on a flow that lasts, and that says when it has begun.
        slow = f'echo "$2" >>started; exec "{FLO}" "$@" --tau 0.0001 --pin /dev/null'
        self.environment["PATH"] = f"{self.write_script('bin/flo', slow).parent}:{self.environment['PATH']}"
        for shell in ("bash", "sh"):
            with subprocess.Popen(
                [shell, "-c", loop],
                cwd=self.folder,
                env=self.environment,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                start_new_session=True,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            ) as child:
                try:
                    self.assertIn(b"names no vertex", child.stderr.readline())
                    os.killpg(child.pid, signal.SIGINT)
                    self.assertIn(b"interrupted", child.communicate(timeout=60)[1])
                finally:
                    if child.poll() is None:
                        os.killpg(child.pid, signal.SIGKILL)
        self.assertEqual((self.folder / "started").read_text().split(), ["scans/a.ply"] * 2)

    def test_links_lead_somewhere(self):
        for page in PAGES:
            for target, anchor in re.findall(r"\]\(([^):#]*)(?:#([^)]*))?\)", page.read_text()):
                path = page.parent / (target or page.name)
                self.assertTrue(path.exists(), f"{page.name} links to {target}")
                if anchor:
                    titles = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
                    self.assertIn(anchor, [title.lower().replace(" ", "-") for title in titles], page.name)
