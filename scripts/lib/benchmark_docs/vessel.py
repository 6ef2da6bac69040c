"""Usage: python3 -m benchmark_docs.vessel DOCS FLO

Smooths the marching-cubes surfaces of thin tubes with flo and with VTK, and writes the table of quality.md.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from vtkmodules.util.numpy_support import numpy_to_vtk, vtk_to_numpy
from vtkmodules.vtkCommonDataModel import vtkImageData
from vtkmodules.vtkFiltersCore import vtkMarchingCubes, vtkMassProperties, vtkWindowedSincPolyDataFilter
from vtkmodules.vtkIOPLY import vtkPLYReader, vtkPLYWriter

from .markdown import table, write_sections

WIDTHS = (3, 5, 9)
# VTK's default, and the stronger ones that segmentation programs set.
PASS_BANDS = (0.1, 0.01, 0.001)


def output_of(step: Any) -> Any:
    step.Update()
    return step.GetOutput()


def centre_line(spacing: float) -> Any:
    heights = np.arange(10, 89.751, spacing)
    return np.c_[20 + 8 * np.sin(heights / 15), 20 + 6 * np.cos(heights / 20), heights]


def vessel(width: int, magnification: int = 1) -> Any:
    """A winding tube in a binary volume, so its surface is a staircase."""
    step = 1 / magnification
    z, y, x = np.ogrid[:100:step, :40:step, :40:step]
    inside = np.zeros((z.size, y.size, x.size), bool)
    for centre in centre_line(0.25):
        inside |= (x - centre[0]) ** 2 + (y - centre[1]) ** 2 + (z - centre[2]) ** 2 <= (width / 2) ** 2
    volume = vtkImageData()
    volume.SetDimensions(inside.shape[::-1])
    volume.GetPointData().SetScalars(numpy_to_vtk(inside.ravel().astype(np.float32), deep=True))
    cubes = vtkMarchingCubes()
    cubes.SetInputData(volume)
    cubes.SetValue(0, 0.5)
    cubes.ComputeNormalsOff()
    return output_of(cubes)


def arrays_of(surface: Any) -> tuple[Any, Any]:
    corners = vtk_to_numpy(surface.GetPolys().GetConnectivityArray())
    return vtk_to_numpy(surface.GetPoints().GetData()).copy(), corners.reshape(-1, 3).copy()


def windowed_sinc(surface: Any, pass_band: float, iterations: int = 20) -> Any:
    sinc = vtkWindowedSincPolyDataFilter()
    sinc.SetInputData(surface)
    sinc.SetPassBand(pass_band)
    sinc.SetNumberOfIterations(iterations)
    sinc.NormalizeCoordinatesOn()
    return output_of(sinc)


def faired(surface: Any, flo: str, radius: float) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/vessel.ply"
        writer, reader = vtkPLYWriter(), vtkPLYReader()
        writer.SetInputData(surface)
        writer.SetFileName(path)
        writer.Write()
        subprocess.run([flo, "fair", path, path, "--radius", str(radius), "--quiet"], check=True)
        reader.SetFileName(path)
        return output_of(reader)


def volume_of(surface: Any) -> float:
    mass = vtkMassProperties()
    mass.SetInputData(surface)
    return float(mass.GetVolume())


def vessel_table(flo: str) -> str:
    rows = []
    for width in WIDTHS:
        surface = vessel(width)
        results = [faired(surface, flo, 1), *(windowed_sinc(surface, band) for band in PASS_BANDS)]
        rows.append([str(width), *(f"{volume_of(result) / volume_of(surface):.1%}" for result in results)])
    return table(
        ["Width in voxels", "`fair`", *(f"VTK, {band}" for band in PASS_BANDS)], rows, text_columns=0
    )


if __name__ == "__main__":
    write_sections(Path(sys.argv[1]) / "quality.md", {"vessel": vessel_table(sys.argv[2])})
