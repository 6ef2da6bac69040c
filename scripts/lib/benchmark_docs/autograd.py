"""Usage: python3 -m benchmark_docs.autograd DOCS

Times the bending energy and its gradient on a GPU, by flo and by PyTorch's autograd.
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import flo.torch
import torch

from .markdown import figure, table, write_sections
from .shapes import quartered

Loss = Callable[[torch.Tensor], torch.Tensor]
WithGradient = Callable[[torch.Tensor], tuple[torch.Tensor, torch.Tensor]]


def by_autograd(loss: Loss) -> WithGradient:
    def with_gradient(x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        energy = loss(x)
        return energy, torch.autograd.grad(energy, x)[0]

    return with_gradient


def plain_bending(F: torch.Tensor) -> WithGradient:
    """With index_select, since the gradient of x[F] would sort the indices, which is slower."""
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


def autograd_table(spot: Path) -> str:
    mesh = flo.read(spot)
    V, F = mesh.positions, mesh.triangles.astype(int)
    for _ in range(4):
        V, F = quartered(V, F)
    faces = torch.tensor(F, device="cuda")
    x = torch.tensor(V, device="cuda", dtype=torch.float32, requires_grad=True)
    methods = {
        "flo": partial(direct_bending, x, faces),
        "flo, within autograd": partial(own_bending, x, faces),
        "Autograd alone": partial(plain_bending, faces),
    }
    # The first runs load the kernels, which takes memory too.
    found = {name: measure(make, x) for name, make in [*methods.items()] * 2}
    energies = [energy for _, _, energy in found.values()]
    if max(energies) > 1.001 * min(energies):
        raise ArithmeticError(f"the energies differ: {energies}")
    rows = [[name, figure(time), figure(megabytes)] for name, (time, megabytes, _) in found.items()]
    return table(["Method", "Milliseconds", "Megabytes"], rows)


if __name__ == "__main__":
    docs = Path(sys.argv[1])
    write_sections(docs / "performance.md", {"autograd": autograd_table(docs.parent / "demo/data/spot.obj")})
