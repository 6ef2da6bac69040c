"""Pictures of meshes, with no display or GPU."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array
from ._errors import InputError, OptionError, warn
from ._files import FilePath, Mesh, checked_path, with_file
from ._options import real, whole
from ._vertex_data import VertexData, to_core


class Legend(NamedTuple):
    title: str
    low: float
    high: float


class Picture:
    """What `render` returns. A notebook shows it, and NumPy takes it for its `pixels`."""

    def __init__(self, drawn: _core.Picture) -> None:
        self._drawn = drawn

    @property
    def pixels(self) -> NDArray[np.uint8]:
        """Read-only, and height x width x 3; with `transparent`, x 4."""
        return self._drawn.pixels()

    @property
    def legend(self) -> Legend | None:
        """The colour scale, if there is one."""
        fields = self._drawn.legend()
        return None if fields is None else Legend(*fields)

    def write(self, path: FilePath) -> None:
        """As a PNG file, whole or not at all."""
        warn(self._drawn.write(checked_path(path)))

    def _repr_png_(self) -> bytes:
        return self._drawn.png()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return self.pixels.astype(dtype or np.uint8, copy=bool(copy))

    def __repr__(self) -> str:
        return f"<flo.Picture of {self.pixels.shape[1]} x {self.pixels.shape[0]}>"


def _pair(value: Any, name: str) -> tuple[Any, Any]:
    try:
        first, second = value
    except (TypeError, ValueError):
        raise OptionError(f"{name} must be two numbers, not {value!r}") from None
    return first, second


def _drawable(mesh: object, name: str) -> _core.Mesh:
    if not isinstance(mesh, Mesh):
        raise InputError(f"{name} must be a Mesh, not {type(mesh).__name__}; for arrays, give flo.Mesh(V, F)")
    return with_file(mesh)


def render(
    mesh: Mesh,
    path: FilePath | None = None,
    *,
    before: Mesh | None = None,
    color: str | None = None,
    texture: FilePath | None = None,
    values: VertexData | Array | None = None,
    size: tuple[int, int] | None = None,
    view: str | tuple[float, float] | None = None,
    up: str = "y",
    limit: float | None = None,
    bare: bool = False,
    transparent: bool = False,
    threads: int = 0,
) -> Picture:
    """Draws a mesh as `flo render` does, and with a `path` also writes the picture as a PNG file.

    Args:
        before: The original of the mesh, drawn on its left.
        color: "shaded", "distortion" (with `before`), "curvature", "checker", "texture" or "intersections".
        texture: An image in place of those that the mesh's file names.
        values: Values or labels to colour the vertices by.
        size: Width and height, each from 16 to 8192.
        view: "front", "back", "left", "right", "top", "bottom", or degrees to the right and up.
        up: The axis that points up, "y" or "z".
        limit: The top of the colour scale.
        bare: Leaves out the captions and the legend.
        transparent: Leaves out the white background.
    """
    if view is not None and not isinstance(view, str):
        view = ",".join(repr(real(angle, "view")) for angle in _pair(view, "view"))
    options = _core.RenderOptions(
        "" if color is None else str(color),
        None if texture is None else checked_path(texture),
        None if size is None else [whole(side, "size") for side in _pair(size, "size")],
        view,
        str(up),
        None if limit is None else real(limit, "limit"),
        bool(bare),
        bool(transparent),
        whole(threads, "threads"),
        None if values is None else to_core(values),
    )
    original = None if before is None else _drawable(before, "before")
    drawn = _core.render(original, _drawable(mesh, "mesh"), options)
    warn(drawn.warnings())
    picture = Picture(drawn)
    if path is not None:
        picture.write(path)
    return picture
