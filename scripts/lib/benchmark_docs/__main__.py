"""Usage: python3 -m benchmark_docs DOCS JSON..."""

import sys
from pathlib import Path

from . import performance, quality
from .markdown import with_sections
from .plot import save_plot
from .results import ResultError, Results


def write_docs(docs: Path, results: Results) -> None:
    sections = {
        docs / "performance.md": performance.sections(results),
        docs.parent / "README.md": {"headlines": performance.headlines(results)},
        docs / "quality.md": quality.sections(results),
    }
    pages = {path: with_sections(path.read_text("utf-8"), parts) for path, parts in sections.items()}
    save_plot(results, docs / "images" / "time_against_size.svg")
    for path, page in pages.items():
        path.write_text(page, "utf-8")
        print(f"Wrote {path}")


if __name__ == "__main__":
    try:
        write_docs(Path(sys.argv[1]), Results([Path(name) for name in sys.argv[2:]]))
    except (OSError, ResultError) as error:
        sys.exit(f"benchmark: {error}")
