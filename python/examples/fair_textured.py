"""Fairs a scan, and keeps its textures and all else: python fair_textured.py scan.glb fair.glb --radius 2"""

import argparse

import flo

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("input")
parser.add_argument("output")
parser.add_argument("--radius", type=float, default=1.0, help="the size of detail to remove, in edge lengths")
arguments = parser.parse_args()

# The mesh remembers its file, so only the positions, and what follows from them, are written anew.
mesh = flo.read(arguments.input)
mesh.positions, report = flo.fair(mesh.positions, mesh.triangles, radius=arguments.radius)
flo.write(arguments.output, mesh)
print(f"energy {report.energy_before:.2f} -> {report.energy:.2f}, distortion {report.distortion:.3f}")
