"""Energies and their gradients, for NumPy, and the base of flo.torch and flo.jax."""

from __future__ import annotations

import math
import threading
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._arrays import Array, mesh_arrays, on_host
from ._errors import InputError, OptionError
from ._options import placement, real


class Terms(NamedTuple):
    """Each has the shape of the batch, which for one mesh is that of a number.

    Attributes:
        bending: The `energy` of `compare`, which is 1 for a round sphere.
        distortion: That of `compare`, from the reference: 1 is conformal.
        volume: Negative if the faces look inwards. For an open mesh it is that of the cone from the origin.
    """

    bending: Any
    distortion: Any
    area: Any
    volume: Any


class Evaluator:
    """Works on the addresses of packed arrays."""

    def __init__(
        self, V: Array, F: Array, *, device: str = "auto", threads: int = 0, memory_limit: int = 0
    ) -> None:
        mesh = mesh_arrays(V, F)
        self._vertices = mesh.vertex_count
        self._core = _core.Energies(mesh, placement(device, threads, memory_limit))
        self._lock = threading.Lock()
        # A copy is made from arrays on the host, so it must be told of the GPU.
        self._options: dict[str, Any] = {
            "device": device if mesh.cuda_device < 0 else self.device,
            "threads": threads,
            "memory_limit": memory_limit,
        }

    def __reduce__(self) -> tuple[Any, ...]:
        with self._lock:
            return partial(type(self), **self._options), self._core.mesh()

    @property
    def device(self) -> str:
        return self._core.device

    def _layout(self, shape: Sequence[int], dtype: object, gpu: int = -1) -> tuple[int, bool, int]:
        kind = str(dtype).rpartition(".")[2]
        if kind not in ("float32", "float64"):
            raise InputError(f"the array must be float32 or float64, not {kind}")
        if tuple(shape[-2:]) != (self._vertices, 3):
            raise InputError(f"the array's shape must end in ({self._vertices}, 3), but is {tuple(shape)}")
        return math.prod(shape[:-2]), kind == "float32", gpu

    def _values_into(
        self, layout: tuple[int, bool, int], positions: int, values: int, of_bending: int = 0
    ) -> None:
        """Can give the gradient of the bending too."""
        with self._lock:
            self._core.evaluate(layout, positions, values, 0, of_bending, 0, 0)

    def _gradients_into(
        self, layout: tuple[int, bool, int], positions: int, weights: int, gradients: int
    ) -> None:
        with self._lock:
            self._core.evaluate(layout, positions, 0, weights, gradients, 0, 0)

    def _slopes_into(
        self, layout: tuple[int, bool, int], positions: int, velocities: int, slopes: int
    ) -> None:
        with self._lock:
            self._core.evaluate(layout, positions, slopes, 0, 0, velocities, 0)

    def _products_into(
        self,
        layout: tuple[int, bool, int],
        positions: int,
        weights: int,
        velocities: int,
        products: int,
        weight_rates: int = 0,
        slopes: int = 0,
    ) -> None:
        """The rates of the gradient and of the values, as the positions and the weights change."""
        with self._lock:
            self._core.evaluate(layout, positions, slopes, weights, products, velocities, weight_rates)

    def _moves_into(self, layout: tuple[int, bool, int], gradients: int, length: float, moves: int) -> None:
        with self._lock:
            self._core.precondition(layout, gradients, real(length, "length"), moves)


def _packed(array: Array, name: str) -> NDArray[Any]:
    values = on_host(array, name)
    return np.ascontiguousarray(values, np.float32 if values.dtype == np.float32 else np.float64)


def _weights(x: NDArray[Any], *given: float) -> NDArray[Any]:
    weights = np.empty((*x.shape[:-2], 4), x.dtype)
    weights[...] = [real(weight, "a weight") for weight in given]
    if not np.isfinite(weights).all():
        raise OptionError("the weights must be finite")
    return weights


class Energies(Evaluator):
    """The bending energy, distortion, area and volume of one set of triangles, at any positions.

    V is the reference for the distortion and the preconditioner. The methods take n x 3 arrays, or batches of
    them with more dimensions in front. Their results are float32 if the argument is, and otherwise float64.
    """

    def __call__(self, positions: Array) -> Terms:
        x = _packed(positions, "positions")
        values = np.empty((*x.shape[:-2], 4), x.dtype)
        self._values_into(self._layout(x.shape, x.dtype), x.ctypes.data, values.ctypes.data)
        return Terms(*np.moveaxis(values, -1, 0))

    def gradient(
        self,
        positions: Array,
        *,
        bending: float = 0,
        distortion: float = 0,
        area: float = 0,
        volume: float = 0,
    ) -> NDArray[Any]:
        """The gradient of the sum of the terms with these weights."""
        x = _packed(positions, "positions")
        weights = _weights(x, bending, distortion, area, volume)
        gradient = np.empty_like(x)
        self._gradients_into(
            self._layout(x.shape, x.dtype), x.ctypes.data, weights.ctypes.data, gradient.ctypes.data
        )
        return gradient

    def hessian_product(
        self,
        positions: Array,
        direction: Array,
        *,
        bending: float = 0,
        distortion: float = 0,
        area: float = 0,
        volume: float = 0,
    ) -> NDArray[Any]:
        """The Hessian of the sum of the terms with these weights, times a direction."""
        x = _packed(positions, "positions")
        move = np.ascontiguousarray(on_host(direction, "the direction"), x.dtype)
        if move.shape != x.shape:
            raise InputError(f"the direction has shape {move.shape}, but the positions have {x.shape}")
        weights, product = _weights(x, bending, distortion, area, volume), np.empty_like(x)
        self._products_into(
            self._layout(x.shape, x.dtype), *(array.ctypes.data for array in (x, weights, move, product))
        )
        return product

    def precondition(self, gradient: Array, length: float = 1.0) -> NDArray[Any]:
        """Smooths a gradient into a move, which is about a Newton step for a bending weight of 1.

        Args:
            length: Longer waves are all treated alike. 1 is the radius of the sphere of the same area.
        """
        forces = _packed(gradient, "the gradient")
        moves = np.empty_like(forces)
        self._moves_into(
            self._layout(forces.shape, forces.dtype), forces.ctypes.data, length, moves.ctypes.data
        )
        return moves
