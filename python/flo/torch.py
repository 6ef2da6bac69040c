"""flo's energies as differentiable functions of PyTorch's tensors.

energies = flo.torch.Energies(V, F)
energies(x).bending.backward()
"""

from __future__ import annotations

from typing import Any, NoReturn

import torch

from ._arrays import Array
from ._energies import Evaluator, Terms
from ._errors import InputError, OptionError

__all__ = ["Energies"]


class _Gradient(torch.autograd.Function):  # type: ignore[misc]
    """Ties a gradient to the positions. Autograd would otherwise take its derivative for 0."""

    @staticmethod
    def forward(context: Any, x: torch.Tensor, gradient: torch.Tensor) -> torch.Tensor:
        return gradient.clone()

    @staticmethod
    def backward(context: Any, *given: Any) -> NoReturn:
        raise OptionError("flo.torch has no second derivatives")

    jvp = backward


class _Function(torch.autograd.Function):  # type: ignore[misc]
    """The gradient of the bending shares most of its work with the value, so the forward pass finds it."""

    @staticmethod
    def forward(context: Any, x: torch.Tensor, energies: Energies) -> Any:
        values, of_bending = energies._values_and_gradient(x)
        context.save_for_backward(x, of_bending)
        context.save_for_forward(x)
        context.set_materialize_grads(False)
        context.energies = energies
        # Copies, since a view that a function returns may not be added to in place.
        return tuple(torch.unbind_copy(values, -1))

    @staticmethod
    def backward(context: Any, *of_terms: torch.Tensor | None) -> tuple[torch.Tensor | None, None]:
        (x, of_bending), energies = context.saved_tensors, context.energies
        given = {term: weight for term, weight in enumerate(of_terms) if weight is not None}
        if not given:
            return None, None
        if torch.is_grad_enabled() or any(map(_has_tangent, (x, *given.values()))):
            parts = [energies._tied_gradient(x, term) * w[..., None, None] for term, w in given.items()]
            return torch.stack(parts).sum(0), None
        if list(given) == [0]:
            return of_bending * given[0][..., None, None], None
        weights = torch.stack([given.get(term, x.new_zeros(x.shape[:-2])) for term in range(4)], -1)
        return energies._gradient(x, weights), None

    @staticmethod
    def jvp(context: Any, tangent: torch.Tensor, _: None) -> tuple[torch.Tensor, ...]:
        x = context.saved_tensors[0]
        return tuple((context.energies._tied_gradient(x, term) * tangent).sum((-2, -1)) for term in range(4))


def _has_tangent(tensor: torch.Tensor) -> bool:
    return torch.autograd.forward_ad.unpack_dual(tensor).tangent is not None


class Energies(Evaluator):
    """As flo.Energies. For tensors on a GPU, give V on that GPU, or name the device."""

    def __init__(
        self, V: Array, F: Array, *, device: str = "auto", threads: int = 0, memory_limit: int = 0
    ) -> None:
        reference = V.detach() if isinstance(V, torch.Tensor) else V
        super().__init__(reference, F, device=device, threads=threads, memory_limit=memory_limit)

    def __call__(self, positions: torch.Tensor) -> Terms:
        """The terms have first derivatives, in both modes. Asking for second ones is an OptionError."""
        x = positions.contiguous()
        if (x.requires_grad and torch.is_grad_enabled()) or _has_tangent(x):
            return Terms(*_Function.apply(x, self))
        values = x.new_empty((*x.shape[:-2], 4))
        self._values_into(self._ready(x), x.data_ptr(), values.data_ptr())
        return Terms(*values.unbind(-1))

    def bending_with_gradient(self, positions: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Outside autograd, whose own bookkeeping takes longer than this does on a GPU."""
        values, gradient = self._values_and_gradient(positions.contiguous())
        return values[..., 0], gradient

    def precondition(self, gradient: torch.Tensor, length: float = 1.0) -> torch.Tensor:
        forces = gradient.detach().contiguous()
        moves = torch.empty_like(forces)
        self._moves_into(self._ready(forces), forces.data_ptr(), length, moves.data_ptr())
        return moves

    def _values_and_gradient(self, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        values, of_bending = x.new_empty((*x.shape[:-2], 4)), torch.empty_like(x)
        self._values_into(self._ready(x), x.data_ptr(), values.data_ptr(), of_bending.data_ptr())
        return values, of_bending

    def _gradient(self, positions: torch.Tensor, weights: torch.Tensor) -> torch.Tensor:
        x, packed = positions.contiguous(), weights.contiguous()
        gradient = x.new_empty(x.shape)
        self._gradients_into(self._ready(x), x.data_ptr(), packed.data_ptr(), gradient.data_ptr())
        return gradient

    def _tied_gradient(self, x: torch.Tensor, term: int) -> torch.Tensor:
        weights = x.new_zeros((*x.shape[:-2], 4))
        weights[..., term] = 1
        return _Gradient.apply(x, self._gradient(x, weights))

    def _ready(self, tensor: torch.Tensor) -> tuple[int, bool, int]:
        """Its layout, once the work that is queued on its stream is done."""
        if torch.jit.is_tracing():
            raise OptionError("torch.jit.trace cannot record flo's energies; call them outside the trace")
        if tensor.is_cuda:
            torch.cuda.current_stream(tensor.device).synchronize()
        elif not tensor.is_cpu:
            raise InputError(f"the tensor is on {tensor.device}, which is neither the host nor CUDA")
        return self._layout(tensor.shape, tensor.dtype, tensor.get_device())
