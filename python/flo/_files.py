"""OBJ, OFF, PLY, STL and glTF files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, MutableMapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, Floats, mesh_arrays, on_host
from ._errors import InputError, warn
from ._named_arrays import ELEMENTS, Element, array_from, fields_of
from ._options import whole

FilePath: TypeAlias = str | os.PathLike[str]


@dataclass(eq=False)
class Mesh:
    """A triangle mesh that remembers its file, so that it can be written back with only positions changed.

    Copies share that memory, and a pickle holds it. Once the triangles or the number of vertices change, the
    file no longer applies, and the mesh is just its two arrays and the named ones that were set.

    Attributes:
        positions: n x 3; float64 from `read`, but any array that a job takes may be put here.
        triangles: m x 3 vertex indices; from `read`, int32, with k - 2 rows for each face of k corners.
    """

    positions: Any
    triangles: Any
    _file: _core.Mesh | None = field(default=None, repr=False, kw_only=True)
    # None where an array was removed. It is replaced and never changed, so copies may share it.
    _changes: dict[tuple[int, bytes], _core.ArrayFields | None] = field(
        default_factory=dict, repr=False, kw_only=True
    )

    @property
    def vertex_arrays(self) -> NamedArrays:
        """Each is n or n x k. "color" is RGB or RGBA, from 0 to 1 or as integers to 255."""
        return NamedArrays(self, "vertex")

    @property
    def face_arrays(self) -> NamedArrays:
        """Likewise, with a row for each stored face. A new one may have a row for each triangle."""
        return NamedArrays(self, "face")

    @property
    def corner_arrays(self) -> NamedArrays:
        """Each is m x 3 or m x 3 x k. "uv" is the texture coordinates."""
        return NamedArrays(self, "corner")

    def __setstate__(self, state: dict[str, Any]) -> None:
        # Earlier releases pickled a mesh without named arrays.
        vars(self).update({"_changes": {}, **state})

    def faces_of_triangles(self) -> NDArray[np.int32]:
        """For each triangle, the stored face that it was cut from."""
        return with_file(self).faces_of_triangles()

    def texture_coordinates(self) -> Floats | None:
        """m x 3 x 2, with (0, 0) at a corner that has none; or None if the file has none."""
        corners = with_file(self).texture_coordinates()
        return corners.reshape(-1, 3, 2) if corners.size else None

    def vertex_property(self, name: str) -> Floats | None:
        """A vertex array of one column, or any scalar PLY property, as float64. It may hold NaN."""
        return with_file(self).vertex_property(name)

    def face_property(self, name: str) -> Floats | None:
        """The same for each stored face; see `faces_of_triangles`."""
        return with_file(self).face_property(name)


class NamedArrays(MutableMapping[str, NDArray[Any]]):
    """A mesh's arrays on one kind of element. They come out read-only: to change one, assign a new one."""

    def __init__(self, mesh: Mesh, element: Element) -> None:
        self._mesh, self._element = mesh, element
        self._number = ELEMENTS.index(element)

    def __iter__(self) -> Iterator[str]:
        return map(os.fsdecode, with_file(self._mesh).array_names(self._number))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return name in list(iter(self))

    def __getitem__(self, name: str) -> NDArray[Any]:
        fields = with_file(self._mesh).array(self._number, os.fsencode(name)) if name in self else None
        if fields is None:
            raise KeyError(name)
        values = array_from(fields)
        values.flags.writeable = False
        return values

    def __setitem__(self, name: str, array: Array) -> None:
        fields = fields_of(self._element, name, array)
        with_file(self._mesh).set_array(self._number, os.fsencode(name), *fields[2:])
        self._change(name, fields)

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self._change(name, None)

    def __repr__(self) -> str:
        return f"<{self._element} arrays {list(self)}>"

    def _change(self, name: str, fields: _core.ArrayFields | None) -> None:
        self._mesh._changes = {**self._mesh._changes, (self._number, os.fsencode(name)): fields}


def with_file(mesh: Mesh, misfits: list[str] | None = None) -> _core.Mesh:
    """Leaves out the arrays that no longer fit, and says so in `misfits`."""
    arrays = mesh_arrays(on_host(mesh.positions, "positions"), on_host(mesh.triangles, "triangles"))
    whole_mesh = _core.with_arrays(arrays, mesh._file)
    for key, fields in mesh._changes.items():
        try:
            if fields is None:
                whole_mesh.remove_array(*key)
            else:
                whole_mesh.set_array(*key, *fields[2:])
        except InputError as error:
            if misfits is not None:
                misfits.append(str(error))
    return whole_mesh


def checked_path(path: FilePath) -> FilePath:
    if b"\0" in os.fsencode(path):
        raise InputError(f"{os.fspath(path)!r}: a file name cannot hold a null character")
    return path


def whole_folders(folders: FilePath | Iterable[FilePath]) -> list[str]:
    given = [folders] if isinstance(folders, (str, os.PathLike)) else folders
    return [str(Path.cwd() / checked_path(folder)) for folder in given]


def read(path: FilePath, *, threads: int = 0, allowed_folders: FilePath | Iterable[FilePath] = ()) -> Mesh:
    """Reads OBJ, OFF, PLY, STL, glTF, GIFTI or FreeSurfer. An InputError names the file, place and cause.

    Args:
        allowed_folders: Where the model's materials, images and buffers may lie, beside its own folder.
    """
    positions, triangles, file, warnings = _core.read(
        checked_path(path), whole(threads, "threads"), whole_folders(allowed_folders)
    )
    warn(warnings)
    return Mesh(positions, triangles, _file=file)


def write(path: FilePath, mesh: Mesh, *, threads: int = 0) -> None:
    """Writes OBJ, OFF, PLY, STL or glTF, by the extension. The file is replaced whole or not at all.

    In the format that the mesh was read from, only positions, normals and the arrays that were set change.
    Another format gets what it can hold, with a warning of what is left out.
    For bare arrays, pass `Mesh(V, F)`.
    """
    misfits: list[str] = []
    written = with_file(mesh, misfits).write(checked_path(path), whole(threads, "threads"))
    warn([*(f"{os.fspath(path)}: left out, since {misfit}" for misfit in misfits), *written])
