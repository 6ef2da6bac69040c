"""Hands Python's values to a job's table of options, which checks them."""

from __future__ import annotations

import numbers
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from . import _core
from ._arrays import one_per_element
from ._errors import InputError, OptionError
from ._options import real
from ._targets import places

_NONE_IS_DEFAULT = ("area_floor", "hemi", "targets")


class Words(tuple[str, ...]):
    """An option's value as a command line gave it."""


def weighted(features: Iterable[Sequence[Any]]) -> list[tuple[Any, Any, float]]:
    given = list(features)
    if not all(isinstance(feature, (tuple, list)) and len(feature) in (2, 3) for feature in given):
        raise OptionError("each feature must be (own, template) or (own, template, weight)")
    return [(own, wanted, real(rest[0], "a weight") if rest else 1.0) for own, wanted, *rest in given]


def _plain(name: str, value: Any) -> Any:
    if value is None or isinstance(value, Words):
        return value
    if isinstance(value, (bool, np.bool_)):
        return bool(value)
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, (str, bytes, os.PathLike)):
        return os.fsencode(value)
    if name == "targets":
        return np.array([[vertex, *place] for vertex, place in places(value)], float).ravel()
    values = one_per_element(value, name)
    if values.size == 0:
        raise InputError(f"{name} is empty; give one value, or one for each vertex")
    return values


def _plain_items(options: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in options.items():
        if name == "features":
            features = weighted(value)
            yield "feature", [os.fsencode(file) for feature in features for file in feature[:2]]
            yield "weights", np.array([feature[2] for feature in features], float)
        elif value is not None or name not in _NONE_IS_DEFAULT:
            yield name, _plain(name, value)


def plain_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """In the few types that the library takes, all of which can be pickled."""
    return dict(_plain_items(options))


def job_with(
    name: str, placement: _core.Options, held: _core.Held | None, options: Mapping[str, Any]
) -> _core.Job:
    """The options must be plain."""
    job = _core.Job(name, placement, held)
    defaults = job.values()
    for key, value in options.items():
        if isinstance(value, Words):
            job.parse(key, [os.fsencode(word) for word in value])
        elif not (isinstance(value, float) and value == defaults.get(key)):
            job.set(key, value)
    return job


def named_job(name: str, placement: _core.Options, held: _core.Held | None, **options: Any) -> _core.Job:
    return job_with(name, placement, held, plain_options(options))
