"""Values, labels and time series on the vertices of a surface, and their files."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, on_host
from ._errors import InputError, warn
from ._files import FilePath, checked_path
from ._options import whole


class Label(NamedTuple):
    """A region's name, and its red, green, blue and opacity from 0 to 1."""

    name: str
    color: tuple[float, ...] = (0.5, 0.5, 0.5, 1.0)


@dataclass(eq=False)
class VertexData:
    """What `read_data` and `resample` return. NumPy takes it for its `values`.

    Attributes:
        values: One for each vertex, or a row for each. A missing one is NaN, or among labels -1.
        labels: The regions by their keys, if the values are such keys; otherwise None.
        metadata: The file's, with the names that GIFTI uses. `column_metadata` has that of each column.
        points: From a .label file, the x, y, z and value of each vertex, with NaN outside the region.
    """

    values: NDArray[Any]
    labels: dict[int, Label] | None = None
    metadata: dict[str, str] = field(default_factory=dict)
    column_metadata: list[dict[str, str]] = field(default_factory=list)
    points: NDArray[Any] | None = None

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.values).astype(dtype or np.asarray(self.values).dtype, copy=bool(copy))


def to_core(data: VertexData | Array) -> _core.VertexData:
    own = data if isinstance(data, VertexData) else VertexData(on_host(data, "the data"))
    values = on_host(own.values, "the data")
    if values.ndim not in (1, 2):
        raise InputError(f"the data need a value or a row for each vertex, but have shape {values.shape}")
    rows = np.ascontiguousarray(values[:, None] if values.ndim == 1 else values, dtype=np.float64)
    labels = [(int(key), name, (*color, 1.0)[:4]) for key, (name, color) in (own.labels or {}).items()]
    points = np.ascontiguousarray(np.empty((0, 4)) if own.points is None else own.points, dtype=np.float64)
    return _core.VertexData(rows, own.labels is not None, labels, own.metadata, own.column_metadata, points)


def from_core(fields: tuple[Any, ...]) -> VertexData:
    rows, is_labels, labels, metadata, column_metadata, points, warnings = fields
    warn(warnings)
    values = rows[:, 0] if rows.shape[1] == 1 else rows
    if not is_labels:
        return VertexData(values, None, metadata, column_metadata)
    table = {key: Label(name, tuple(color)) for key, name, color in labels}
    keys = np.where(np.isnan(values), -1, values).astype(np.int64)
    return VertexData(keys, table, metadata, column_metadata, points if points.size else None)


def read_data(path: FilePath, *, vertices: int | None = None) -> VertexData:
    """Reads GIFTI, FreeSurfer's values, annotations, labels and MGH, or text with a line for each vertex.

    Args:
        vertices: The surface's count. A file for another is an InputError, and a .label file needs it.
    """
    return from_core(_core.read_data(checked_path(path), whole(vertices or 0, "vertices")))


def write_data(path: FilePath, data: VertexData | Array) -> None:
    """Writes .gii, .annot, .label, .mgh, .mgz, .txt or .csv. A name like lh.curv gets FreeSurfer's form."""
    warn(_core.write_data(checked_path(path), to_core(data)))
