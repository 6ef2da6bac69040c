"""flo's energies as differentiable functions of JAX's arrays. They work under jit and vmap.

energies = flo.jax.Energies(V, F)
gradient = jax.grad(lambda x: energies(x).bending)(x)
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import Any

import jax
import numpy as np
from jax.experimental.buffer_callback import buffer_callback

from . import _core
from ._energies import Evaluator, Terms

__all__ = ["Energies"]

_DLPACK_CUDA = 2


class Energies(Evaluator):
    """As flo.Energies. For arrays on a GPU, give V on that GPU, or name the device."""

    def __call__(self, positions: jax.Array) -> Terms:
        """The terms have first derivatives in reverse mode, as with `jax.grad`."""
        x = jax.numpy.asarray(positions)
        self._layout(x.shape, x.dtype)
        return Terms(*jax.numpy.moveaxis(self._values(x), -1, 0))

    def precondition(self, gradient: jax.Array, length: float = 1.0) -> jax.Array:
        """`length` is a plain number, and cannot be traced."""
        forces = jax.numpy.asarray(gradient)
        self._layout(forces.shape, forces.dtype)
        return self._smoothed(forces, length)

    # Both are compiled once and kept, since JAX would compile each new callback again.
    @cached_property
    def _values(self) -> Any:
        @jax.custom_vjp  # type: ignore[untyped-decorator]
        def values(x: jax.Array) -> jax.Array:
            return self._call_back(self._values_into, (*x.shape[:-2], 4), x)

        values.defvjp(
            lambda x: (values(x), x),
            lambda x, weights: (self._call_back(self._gradients_into, x.shape, x, weights),),
        )
        return jax.jit(values)

    @cached_property
    def _smoothed(self) -> Any:
        def smoothed(forces: jax.Array, length: float) -> jax.Array:
            return self._call_back(
                lambda layout, given, moves: self._moves_into(layout, given, length, moves),
                forces.shape,
                forces,
            )

        return jax.jit(smoothed, static_argnums=1)

    def _call_back(self, work: Callable[..., None], shape: tuple[int, ...], *arrays: jax.Array) -> jax.Array:
        """Has JAX call work(layout, the arrays' addresses, that of a result) on its own buffers."""

        def on_buffers(context: Any, result: Any, *given: Any) -> None:
            kind, gpu = result.__dlpack_device__()
            if kind == _DLPACK_CUDA:
                _core.wait_for_stream(gpu, context.stream)
                addresses = [buffer.__cuda_array_interface__["data"][0] for buffer in (*given, result)]
            else:
                gpu, addresses = -1, [np.asarray(buffer).ctypes.data for buffer in (*given, result)]
            work(self._layout(given[0].shape, given[0].dtype, gpu), *addresses)

        described = jax.ShapeDtypeStruct(shape, arrays[0].dtype)
        return buffer_callback(on_buffers, described, vmap_method="broadcast_all")(*arrays)
