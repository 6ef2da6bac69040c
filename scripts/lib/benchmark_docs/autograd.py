"""Times the bending energy and its gradient on a GPU, by flo and by PyTorch's autograd."""

from __future__ import annotations

import time
from collections.abc import Callable
from statistics import median

import flo.torch
import torch

from .markdown import figure, ratio, table
from .membrane_shapes import quartered

Loss = Callable[[torch.Tensor], torch.Tensor]


def plain_bending(F: torch.Tensor) -> Loss:
    corners = F.reshape(-1)

    def bending(x: torch.Tensor) -> torch.Tensor:
        points = x.index_select(0, corners).view(-1, 3, 3)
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

    return bending


def outside_torch() -> int:
    free, total = torch.cuda.mem_get_info()
    return int(total - free - torch.cuda.memory_reserved())


def measure(make_loss: Callable[[], Loss], x: torch.Tensor) -> tuple[float, float, float]:
    """Milliseconds, peak megabytes beside the positions and triangles, and the energy."""
    flo.release_cached_memory()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated() + outside_torch()
    loss, times = make_loss(), []
    for _ in range(21):
        start = time.perf_counter()
        energy = loss(x)
        torch.autograd.grad(energy, x)
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
    return (
        1e3 * median(times),
        (torch.cuda.max_memory_allocated() + outside_torch() - before) / 1e6,
        energy.item(),
    )


def autograd_table(spot: str) -> str:
    mesh = flo.read(spot)
    V, F = mesh.positions, mesh.triangles.astype(int)
    for _ in range(4):
        V, F = quartered(V, F)
    faces, rows = torch.tensor(F, device="cuda"), []
    for dtype in (torch.float32, torch.float64):
        x = torch.tensor(V, device="cuda", dtype=dtype, requires_grad=True)

        def own_bending(x: torch.Tensor = x) -> Loss:
            energies = flo.torch.Energies(x, faces)
            return lambda positions: energies(positions).bending

        # The first runs load the kernels, which takes memory too.
        own, plain, own, plain = (
            measure(make, x) for make in [own_bending, lambda: plain_bending(faces)] * 2
        )
        if abs(own[2] / plain[2] - 1) > 1e-3:
            raise ArithmeticError(f"the energies differ: {own[2]} and {plain[2]}")
        cells = [figure(plain[0]), figure(own[0]), ratio(plain[0], own[0]), figure(plain[1]), figure(own[1])]
        rows.append([str(dtype).rpartition(".")[2], figure(len(V)), *cells])
    return table(["Type", "Vertices", "Autograd", "flo", "Speed-up", "Autograd, MB", "flo, MB"], rows)
