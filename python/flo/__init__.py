"""Change the curvature of a triangle mesh while keeping its angles.

    mesh = flo.read("spot.obj")
    mesh.positions, report = flo.sphere(mesh.positions, mesh.triangles)
    flo.write("sphere.obj", mesh)

V is n x 3 positions and F is m x 3 vertex indices from 0, as NumPy arrays of any real type and order, or as
DLPack arrays on a CUDA GPU. Positions come back as float64, in the memory that V is in.
"""

from . import _core, constraints, operators, terms
from ._batch import batch
from ._cortex import cortex
from ._devices import Device, devices, release_cached_memory
from ._energies import Energies, Terms
from ._errors import DeviceError, Error, FloWarning, InputError, OptionError, OutOfMemoryError
from ._figures import Comparison, Defect, MeshInfo, WeldedInfo, compare, inspect
from ._files import Mesh, read, write
from ._function import Stiffness
from ._jobs import denoise, fair, flatten, flow, inflate, minimize, sphere, spin
from ._lists import run_list
from ._maps import register, resample
from ._pictures import Picture, render
from ._problem import ConstraintReading, Modes, Problem, TermReading, check_gradient
from ._remeshing import fill, remesh
from ._report import Origins, Report, Result
from ._stepping import CustomFlow, Flow
from ._summary import DeviceTotal, FileResult, Summary
from ._vertex_data import Label, VertexData, read_data, write_data

__version__ = _core.version

__all__ = [
    "Comparison",
    "ConstraintReading",
    "CustomFlow",
    "Defect",
    "Device",
    "DeviceError",
    "DeviceTotal",
    "Energies",
    "Error",
    "FileResult",
    "FloWarning",
    "Flow",
    "InputError",
    "Label",
    "Mesh",
    "MeshInfo",
    "Modes",
    "OptionError",
    "Origins",
    "OutOfMemoryError",
    "Picture",
    "Problem",
    "Report",
    "Result",
    "Stiffness",
    "Summary",
    "TermReading",
    "Terms",
    "VertexData",
    "WeldedInfo",
    "batch",
    "check_gradient",
    "compare",
    "constraints",
    "cortex",
    "denoise",
    "devices",
    "fair",
    "fill",
    "flatten",
    "flow",
    "inflate",
    "inspect",
    "minimize",
    "operators",
    "read",
    "read_data",
    "register",
    "release_cached_memory",
    "remesh",
    "render",
    "resample",
    "run_list",
    "sphere",
    "spin",
    "terms",
    "write",
    "write_data",
]
