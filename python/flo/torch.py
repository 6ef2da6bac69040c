"""flo's energies as differentiable functions of PyTorch's tensors.

energies = flo.torch.Energies(V, F)
energies(x).bending.backward()
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import torch
from torch.autograd import forward_ad

from ._arrays import Array, detached
from ._energies import Evaluator, Terms
from ._errors import InputError, OptionError

__all__ = ["Energies"]


class _Batched(torch.autograd.Function):  # type: ignore[misc]
    """flo takes a batch as further dimensions in front, so that is where vmap's goes."""

    @classmethod
    def vmap(cls, info: Any, dimensions: tuple[int | None, ...], *given: Any) -> tuple[Any, int]:
        def in_front(value: Any, dimension: int | None) -> Any:
            if not isinstance(value, torch.Tensor):
                return value
            return (
                value.expand(info.batch_size, *value.shape)
                if dimension is None
                else value.movedim(dimension, 0)
            )

        return cls.apply(*map(in_front, given, dimensions)), 0

    @staticmethod
    def setup_context(context: Any, given: tuple[Any, ...], results: Any) -> None:
        context.energies, *tensors = given
        context.save_for_backward(*tensors[:2])
        context.save_for_forward(*tensors[:2])


@contextmanager
def _saved_primals(context: Any) -> Iterator[list[torch.Tensor]]:
    """PyTorch turns forward mode off within a `jvp`, so that a forward derivative of that would silently be
    0.
    """
    with forward_ad._set_fwd_grad_enabled(True):
        yield [forward_ad.unpack_dual(tensor).primal for tensor in context.saved_tensors]


class _Final(_Batched):
    """Autograd would otherwise take a derivative that flo does not have for 0."""

    @staticmethod
    def forward(tensor: torch.Tensor) -> torch.Tensor:
        return tensor.clone()

    @staticmethod
    def setup_context(context: Any, given: tuple[Any, ...], results: Any) -> None:
        pass

    @staticmethod
    def backward(context: Any, *given: Any) -> NoReturn:
        raise OptionError("flo.torch has no third derivatives")

    jvp = backward


class _Rates(_Batched):
    """How the gradient and the values change with the positions and the weights.

    It is linear and symmetric.
    """

    @staticmethod
    def forward(energies: Energies, *given: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        x, weights, velocities, weight_rates = (tensor.contiguous() for tensor in given)
        products, slopes = x.new_empty(x.shape), x.new_empty(weights.shape)
        energies._products_into(
            energies._ready(x),
            *(t.data_ptr() for t in (x, weights, velocities, products, weight_rates, slopes)),
        )
        return products, slopes

    @staticmethod
    def backward(context: Any, *given: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        x, weights = context.saved_tensors
        return (
            None,
            torch.zeros_like(x),
            torch.zeros_like(weights),
            *_Rates.apply(context.energies, x, weights, *given),
        )

    @staticmethod
    def jvp(context: Any, *tangents: torch.Tensor) -> Any:
        with _saved_primals(context) as (x, weights):
            return _rates(context.energies, x, weights, *tangents[3:])


def _rates(energies: Energies, x: torch.Tensor, weights: torch.Tensor, *rates: torch.Tensor) -> Any:
    return _Rates.apply(energies, _Final.apply(x), _Final.apply(weights), *rates)


class _Gradient(_Batched):
    @staticmethod
    def forward(energies: Energies, positions: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        x, packed = positions.contiguous(), weights.contiguous()
        gradient = x.new_empty(x.shape)
        energies._gradients_into(energies._ready(x), x.data_ptr(), packed.data_ptr(), gradient.data_ptr())
        return gradient

    @staticmethod
    def backward(context: Any, move: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        x, weights = context.saved_tensors
        return None, *_rates(context.energies, x, weights, move, torch.zeros_like(weights))

    @staticmethod
    def jvp(context: Any, _: None, *tangents: torch.Tensor) -> Any:
        with _saved_primals(context) as (x, weights):
            return _rates(context.energies, x, weights, *tangents)[0]


class _Values(_Batched):
    """The gradient of the bending shares most of its work with the value, so it comes as a last result."""

    @staticmethod
    def forward(energies: Energies, x: torch.Tensor) -> tuple[torch.Tensor, ...]:
        values, of_bending = energies._values_and_gradient(x.contiguous())
        # Copies, since a view that a function returns may not be added to in place.
        return *torch.unbind_copy(values, -1), of_bending

    @staticmethod
    def setup_context(context: Any, given: tuple[Any, ...], results: Any) -> None:
        context.energies, x = given
        context.mark_non_differentiable(results[4])
        context.save_for_backward(x, results[4])
        context.save_for_forward(x, results[4])
        context.set_materialize_grads(False)

    @staticmethod
    def backward(context: Any, *of_terms: torch.Tensor | None) -> tuple[None, torch.Tensor | None]:
        x, of_bending = context.saved_tensors
        given = {term: weight for term, weight in enumerate(of_terms[:4]) if weight is not None}
        if not given:
            return None, None
        if list(given) == [0] and not _is_followed(x):
            return None, of_bending * given[0][..., None, None]
        zero = torch.zeros_like(next(iter(given.values())))
        return None, _Gradient.apply(
            context.energies, x, torch.stack([given.get(term, zero) for term in range(4)], -1)
        )

    @staticmethod
    def jvp(context: Any, of_energies: None, tangent: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        with _saved_primals(context) as (x, _):
            units = torch.eye(4, dtype=x.dtype, device=x.device).expand(*x.shape[:-2], 4, 4).unbind(-2)
            return *(
                (_Gradient.apply(context.energies, x, unit) * tangent).sum((-2, -1)) for unit in units
            ), None


class _Smoothed(_Batched):
    @staticmethod
    def forward(energies: Energies, gradient: torch.Tensor, length: float) -> torch.Tensor:
        forces = gradient.contiguous()
        moves = torch.empty_like(forces)
        energies._moves_into(energies._ready(forces), forces.data_ptr(), length, moves.data_ptr())
        return moves

    @staticmethod
    def setup_context(context: Any, given: tuple[Any, ...], results: Any) -> None:
        pass


def _is_followed(tensor: torch.Tensor) -> bool:
    """By autograd in either mode, or by a transform of torch.func."""
    return bool(
        (tensor.requires_grad and torch.is_grad_enabled())
        or torch._C._functorch.is_functorch_wrapped_tensor(tensor)
        or forward_ad.unpack_dual(tensor).tangent is not None
    )


class Energies(Evaluator):
    """As flo.Energies. For tensors on a GPU, give V on that GPU, or name the device."""

    def __init__(
        self, V: Array, F: Array, *, device: str = "auto", threads: int = 0, memory_limit: int = 0
    ) -> None:
        super().__init__(detached(V), F, device=device, threads=threads, memory_limit=memory_limit)

    def __call__(self, positions: torch.Tensor) -> Terms:
        """The terms have first and second derivatives, in both modes.

        Asking for third ones is an OptionError.
        """
        if _is_followed(positions):
            return Terms(*_Values.apply(self, positions)[:4])
        x = positions.contiguous()
        values = x.new_empty((*x.shape[:-2], 4))
        self._values_into(self._ready(x), x.data_ptr(), values.data_ptr())
        return Terms(*values.unbind(-1))

    def bending_with_gradient(self, positions: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Outside autograd, whose own bookkeeping takes longer than this does on a GPU."""
        values, gradient = self._values_and_gradient(positions.contiguous())
        return values[..., 0], gradient

    def precondition(self, gradient: torch.Tensor, length: float = 1.0) -> torch.Tensor:
        return _Smoothed.apply(self, gradient.detach(), length)

    def _values_and_gradient(self, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        values, of_bending = x.new_empty((*x.shape[:-2], 4)), torch.empty_like(x)
        self._values_into(self._ready(x), x.data_ptr(), values.data_ptr(), of_bending.data_ptr())
        return values, of_bending

    def _ready(self, tensor: torch.Tensor) -> tuple[int, bool, int]:
        """Its layout, once the work that is queued on its stream is done."""
        if torch.jit.is_tracing():
            raise OptionError("torch.jit.trace cannot record flo's energies; call them outside the trace")
        if tensor.is_cuda:
            torch.cuda.current_stream(tensor.device).synchronize()
        elif not tensor.is_cpu:
            raise InputError(f"the tensor is on {tensor.device}, which is neither the host nor CUDA")
        return self._layout(tensor.shape, tensor.dtype, tensor.get_device())
