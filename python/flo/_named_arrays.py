"""A mesh's or a job's named arrays, between NumPy and the extension."""

from __future__ import annotations

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, on_host
from ._errors import InputError

Element = Literal["vertex", "face", "corner"]
ELEMENTS: tuple[Element, ...] = get_args(Element)


def array_from(fields: _core.ArrayFields) -> NDArray[Any]:
    """One column loses its axis, and corners come in threes."""
    element, _, rows, is_integral = fields
    shape = (-1, 3) if ELEMENTS[element] == "corner" else (-1,)
    values = rows.reshape(shape if rows.shape[1] == 1 else (*shape, rows.shape[1]))
    is_whole = is_integral and bool(np.all((values == np.floor(values)) & (np.abs(values) < 2.0**63)))
    return values.astype(np.int64) if is_whole else values


def fields_of(element: Element, name: str, array: Array) -> _core.ArrayFields:
    if not isinstance(name, str):
        raise InputError(f"the name of an array must be a string, not {name!r}")
    values = on_host(array, name)
    leading = 2 if element == "corner" else 1
    if not leading <= values.ndim <= leading + 1 or (element == "corner" and values.shape[1] != 3):
        wanted = "m x 3" if element == "corner" else "a row for each " + element
        raise InputError(f"{name} needs {wanted}, with or without columns, but has shape {values.shape}")
    if values.dtype.kind in "iu" and values.size and max(int(values.max()), -int(values.min())) > 2**53:
        raise InputError(f"{name} has whole numbers beyond 2^53, which a file would not keep")
    columns = values.shape[leading] if values.ndim > leading else 1
    rows = np.array(values, dtype=np.float64, order="C").reshape(values.size // max(columns, 1), columns)
    return ELEMENTS.index(element), name, rows, values.dtype.kind in "biu"
