"""Times the bending energy and its gradient on a GPU, by flo and by PyTorch's autograd."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from statistics import median

import flo.torch
import torch

from .markdown import figure, ratio, table
from .membrane_shapes import quartered

Loss = Callable[[torch.Tensor], torch.Tensor]
WithGradient = Callable[[torch.Tensor], tuple[torch.Tensor, torch.Tensor]]


def by_autograd(loss: Loss) -> WithGradient:
    def with_gradient(x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        energy = loss(x)
        return energy, torch.autograd.grad(energy, x)[0]

    return with_gradient


def plain_bending(F: torch.Tensor, is_tuned: bool) -> WithGradient:
    """The gradient of x[F] sorts the indices, and that of index_select does not."""
    corners = F.reshape(-1)

    def bending(x: torch.Tensor) -> torch.Tensor:
        points = x.index_select(0, corners).view(-1, 3, 3) if is_tuned else x[F]
        edges = points.roll(-2, 1) - points.roll(-1, 1)
        vectors = torch.linalg.cross(edges[:, 0], edges[:, 1])[:, None] / 2
        areas = vectors.norm(dim=2, keepdim=True)
        shares = [
            torch.linalg.cross(vectors / areas, edges) / 2,
            vectors.expand(-1, 3, 3),
            areas.expand(-1, 3, 1) / 3,
        ]
        totals = x.new_zeros(len(x), 7).index_add(0, corners, torch.cat(shares, 2).view(-1, 7))
        gradient, normal, mass = totals.split([3, 3, 1], 1)
        height = (gradient * normal).sum(1) / normal.norm(dim=1)
        return (height**2 / mass[:, 0]).sum() / (16 * torch.pi)

    return by_autograd(bending)


def outside_torch() -> int:
    free, total = torch.cuda.mem_get_info()
    return int(total - free - torch.cuda.memory_reserved())


def measure(make: Callable[[], WithGradient], x: torch.Tensor) -> tuple[float, float, float]:
    """Milliseconds, peak megabytes beside the positions and triangles, and the energy."""
    flo.release_cached_memory()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated() + outside_torch()
    with_gradient, times = make(), []
    for _ in range(21):
        start = time.perf_counter()
        energy = with_gradient(x)[0]
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return (
        1e3 * median(times),
        (torch.cuda.max_memory_allocated() + outside_torch() - before) / 1e6,
        energy.item(),
    )


def direct_bending(x: torch.Tensor, F: torch.Tensor) -> WithGradient:
    return flo.torch.Energies(x, F).bending_with_gradient


def own_bending(x: torch.Tensor, F: torch.Tensor) -> WithGradient:
    energies = flo.torch.Energies(x, F)
    return by_autograd(lambda positions: energies(positions).bending)


def autograd_table(spot: str) -> str:
    mesh = flo.read(spot)
    V, F = mesh.positions, mesh.triangles.astype(int)
    for _ in range(4):
        V, F = quartered(V, F)
    faces, rows = torch.tensor(F, device="cuda"), []
    for dtype in (torch.float32, torch.float64):
        x = torch.tensor(V, device="cuda", dtype=dtype, requires_grad=True)
        methods = {
            "flo": partial(direct_bending, x, faces),
            "flo, within autograd": partial(own_bending, x, faces),
            "Autograd, with `x[F]`": partial(plain_bending, faces, False),
            "Autograd, with `index_select`": partial(plain_bending, faces, True),
        }
        # The first runs load the kernels, which takes memory too.
        found = {name: measure(make, x) for name, make in [*methods.items()] * 2}
        own = found["flo"]
        for name, (milliseconds, megabytes, energy) in found.items():
            if abs(energy / own[2] - 1) > 1e-3:
                raise ArithmeticError(f"the energies differ: {own[2]} and {energy}")
            cells = [
                figure(milliseconds),
                ratio(milliseconds, own[0]),
                figure(megabytes),
                ratio(megabytes, own[1]),
            ]
            rows.append([str(dtype).rpartition(".")[2], name, *cells])
    return table(["Type", "Method", "Time", "Against flo", "Megabytes", "Against flo"], rows, text_columns=2)
