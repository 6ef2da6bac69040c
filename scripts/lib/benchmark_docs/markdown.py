"""Tables, and their places in a page."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from .results import ResultError


def figure(value: float | None) -> str:
    """Three significant digits, but every digit of a whole number; blank if it was not measured."""
    if value is None:
        return ""
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"


def table(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int = 1) -> str:
    if not rows:
        return "Not measured."
    rule = "|" + "---|" * text_columns + "--:|" * (len(header) - text_columns)
    head, *body = ("| " + " | ".join(row) + " |" for row in [header, *rows])
    return "\n".join([head, rule, *body])


def with_sections(page: str, sections: Mapping[str, str]) -> str:
    """Replaces what lies between each section's `<!-- begin NAME -->` and the next `<!-- end -->`."""
    for name, text in sections.items():
        place = re.search(f"<!-- begin {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)
        if place is None:
            raise ResultError(f"the manual has lost its marker <!-- begin {name} -->")
        page = f"{page[: place.start(1)]}\n{text}\n\n{page[place.end(1) :]}"
    return page


def write_sections(path: Path, sections: Mapping[str, str]) -> None:
    path.write_text(with_sections(path.read_text("utf-8"), sections), "utf-8")
    print(f"Wrote {path}")
