"""flo's energies as differentiable functions of JAX's arrays. They work under jit and vmap.

energies = flo.jax.Energies(V, F)
gradient = jax.grad(lambda x: energies(x).bending)(x)
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import jax
import numpy as np
from jax.experimental.buffer_callback import buffer_callback
from jax.extend.core import Primitive
from jax.interpreters import ad, batching, mlir

from . import _core
from ._energies import Evaluator, Terms
from ._errors import OptionError

__all__ = ["Energies"]

_DLPACK_CUDA = 2


def _primitive(method: str, gives_rows: bool) -> Any:
    """One of the evaluator's methods, whose first array is the positions.

    It gives rows like those, or four numbers.
    """
    primitive = Primitive(f"flo{method}")

    def shape_for(x: Any) -> tuple[int, ...]:
        return tuple(x.shape) if gives_rows else (*x.shape[:-2], 4)

    def call(*arrays: jax.Array, energies: Energies) -> jax.Array:
        return energies._call_back(getattr(energies, method), shape_for(arrays[0]), *arrays)

    def batched(axis: Any, arrays: list[jax.Array], dimensions: list[int | None], energies: Energies) -> Any:
        if all(dimension is None for dimension in dimensions):
            return primitive.bind(*arrays, energies=energies), None
        in_front = map(partial(batching.bdim_at_front, size=axis.size), arrays, dimensions)
        return primitive.bind(*in_front, energies=energies), 0

    primitive.def_impl(lambda *arrays, energies: energies._compiled(primitive, *arrays))
    primitive.def_abstract_eval(lambda x, *_, energies: jax.core.ShapedArray(shape_for(x), x.dtype))
    mlir.register_lowering(primitive, mlir.lower_fun(call, multiple_results=False))
    batching.fancy_primitive_batchers[primitive] = batched
    return primitive


# Each is linear in all its arrays but the positions, so their derivatives and transposes are among these
# four.
_VALUES = _primitive("_values_into", gives_rows=False)
_SLOPES = _primitive("_slopes_into", gives_rows=False)
_GRADIENT = _primitive("_gradients_into", gives_rows=True)
_PRODUCT = _primitive("_products_into", gives_rows=True)


def _curvatures(x: jax.Array, first: jax.Array, second: jax.Array, energies: Energies) -> jax.Array:
    """Each term's Hessian between two directions."""
    units = [jax.numpy.broadcast_to(unit, (*x.shape[:-2], 4)) for unit in jax.numpy.eye(4, dtype=x.dtype)]
    products = [_PRODUCT.bind(x, unit, first, energies=energies) for unit in units]
    return jax.numpy.stack([(product * second).sum((-2, -1)) for product in products], -1)


def _no_third_derivative(*arrays: jax.Array, energies: Energies) -> Any:
    raise OptionError("flo.jax has no third derivatives")


def _transposed_product(given: Any, x: jax.Array, weights: Any, move: Any, energies: Energies) -> list[Any]:
    if ad.is_undefined_primal(weights):
        return [None, _curvatures(x, move, ad.instantiate_zeros(given), energies), None]
    return [None, None, _PRODUCT.bind(x, weights, ad.instantiate_zeros(given), energies=energies)]


def _transposed_as(other: Any) -> Callable[..., list[Any]]:
    return lambda given, x, _, energies: [None, other.bind(x, ad.instantiate_zeros(given), energies=energies)]


ad.defjvp(_VALUES, lambda dx, x, **own: _SLOPES.bind(x, dx, **own))
ad.defjvp(
    _SLOPES,
    lambda dx, x, move, **own: _curvatures(x, dx, move, **own),
    lambda change, x, _, **own: _SLOPES.bind(x, change, **own),
)
ad.defjvp(
    _GRADIENT,
    lambda dx, x, weights, **own: _PRODUCT.bind(x, weights, dx, **own),
    lambda change, x, _, **own: _GRADIENT.bind(x, change, **own),
)
ad.defjvp(
    _PRODUCT,
    _no_third_derivative,
    lambda change, x, _, move, **own: _PRODUCT.bind(x, change, move, **own),
    lambda change, x, weights, _, **own: _PRODUCT.bind(x, weights, change, **own),
)
ad.primitive_transposes[_SLOPES] = _transposed_as(_GRADIENT)
ad.primitive_transposes[_GRADIENT] = _transposed_as(_SLOPES)
ad.primitive_transposes[_PRODUCT] = _transposed_product


class Energies(Evaluator):
    """As flo.Energies. For arrays on a GPU, give V on that GPU, or name the device."""

    def __call__(self, positions: jax.Array) -> Terms:
        """The terms have first and second derivatives, in both modes.

        Asking for third ones is an OptionError.
        """
        x = jax.numpy.asarray(positions)
        self._layout(x.shape, x.dtype)
        return Terms(*jax.numpy.moveaxis(_VALUES.bind(x, energies=self), -1, 0))

    def precondition(self, gradient: jax.Array, length: float = 1.0) -> jax.Array:
        """`length` is a plain number, and cannot be traced."""
        forces = jax.numpy.asarray(gradient)
        self._layout(forces.shape, forces.dtype)
        return self._smoothed(forces, length)

    # Both are compiled once and kept, since JAX would compile each new callback again.
    @cached_property
    def _compiled(self) -> Any:
        return jax.jit(lambda primitive, *arrays: primitive.bind(*arrays, energies=self), static_argnums=0)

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
