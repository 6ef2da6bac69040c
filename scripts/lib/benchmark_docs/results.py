"""Google Benchmark's JSON, looked up by the benchmarks' names."""

from __future__ import annotations

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import median

Figures = dict[str, float]

RUN_SETTINGS = re.compile(r"/(real_time|manual_time|iterations:\d+)")


class ResultError(Exception):
    """The results cannot go into the manual."""


class Results:
    """Each benchmark's counters and its `real_time` in milliseconds; of repetitions, the medians."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.context: dict[str, str] = {}
        self._figures: dict[str, Figures] = {}
        self._errors: dict[str, str] = {}
        for path in paths:
            self._read(path)
        if self._errors:
            raise ResultError("; ".join(f"{name} failed: {why}" for name, why in self._errors.items()))

    def _read(self, path: Path) -> None:
        try:
            report = json.loads(path.read_text(encoding="utf-8"))
            self.context.update(report["context"])
            runs = [run for run in report["benchmarks"] if run["run_type"] == "iteration"]
        except (ValueError, KeyError, TypeError) as error:
            raise ResultError(f"{path} is not the whole JSON of a benchmark run: {error}") from error
        repetitions = defaultdict(list)
        for run in runs:
            repetitions[RUN_SETTINGS.sub("", run["name"])].append(run)
        for name, group in repetitions.items():
            self._errors.pop(name, None)
            if failures := [run["error_message"] for run in group if run.get("error_occurred")]:
                self._errors[name] = failures[0]
                continue
            keys = [key for key, value in group[0].items() if isinstance(value, (int, float))]
            self._figures[name] = {key: median(run[key] for run in group) for key in keys}

    def get(self, *name: object) -> Figures:
        """Empty if that benchmark did not run."""
        return self._figures.get("/".join(map(str, name)), {})

    def below(self, group: str) -> list[list[str]]:
        """The rest of each name that starts with `group`, in parts."""
        return [name[len(group) + 1 :].split("/") for name in self._figures if name.startswith(group + "/")]

    def device_title(self, device: str) -> str:
        if device == "cuda":
            return "GPU"
        threads = self.context["host"].split()[0] if device == "host:all" else device.split(":")[1]
        return "1 thread" if threads == "1" else f"{threads} threads"
