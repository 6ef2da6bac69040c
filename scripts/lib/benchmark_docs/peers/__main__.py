"""Usage: python3 -m benchmark_docs.peers DOCS JSON DATA FLO

Writes the README's table of peers. JSON has the baselines' benchmarks.
"""

import sys
import tempfile
from pathlib import Path

from ..markdown import table, write_sections
from ..results import Results
from . import brains, meshes
from .contest import Contest


def speed_up(contest: Contest) -> str:
    gain = contest.peer_seconds / contest.own_seconds
    return f"{gain:.0f}×" if gain >= 9.95 else f"{gain:#.2g}×"


def main(docs: Path, baselines: Path, data: Path, tool: Path) -> None:
    results = Results([baselines])
    with tempfile.TemporaryDirectory() as folder:
        contests = [
            *meshes.solvers(results),
            meshes.minimize(),
            meshes.lawson(),
            meshes.remesh(data, "armadillo.obj"),
            meshes.remesh(data, "bunny.off"),
            meshes.denoise(data),
            meshes.fair(),
            meshes.flatten(data),
            meshes.crossings(results, data),
            *brains.contests(data, Path(folder), str(tool)),
        ]
    rows = [[c.job, c.peer, c.result, speed_up(c)] for c in contests]
    write_sections(
        docs.parent / "README.md", {"peers": table(["Job", "Peer", "Result", "Speed-up"], rows, 3)}
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
