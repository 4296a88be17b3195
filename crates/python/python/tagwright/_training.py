"""Learning from tagged photos, and scoring what was learned."""

import functools
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from . import _native
from ._native import Model
from ._tagging import listed, loaded
from ._types import Labels, Method, Speed, StrPath

# A path, a data frame, an Arrow table, a mapping of columns, or rows.
Source: TypeAlias = Any
Settings: TypeAlias = Mapping[str, str | float | bool | Iterable[float]]


def train(
    source: Source,
    method: Method = "learned",
    *,
    settings: Settings | None = None,
    seed: int = 0,
    update: Model | StrPath | None = None,
    block: str | Iterable[str] = (),
    words: StrPath | None = None,
    labels: Labels | None = None,
    speed: Speed = "balanced",
    threads: int | None = None,
) -> Model:
    """Learns from a folder of keyworded photos, MIRFLICKR, a CSV manifest, or a table of paths and tags.

    `update` adds the photos to a `learned` model instead. Photos that cannot be read are logged and left out.
    """
    if update is not None and (method != "learned" or settings or words):
        raise ValueError("update keeps the model's method and settings")
    training = _native.Training(method, _changes(settings), seed, words)
    return _native.train(_source(source), labels, loaded(update) or training, listed(block), speed, threads)


def evaluate(
    source: Source,
    model: Model | StrPath | None = None,
    *,
    method: Method | None = None,
    settings: Settings | None = None,
    words: StrPath | None = None,
    test_share: float = _native.TEST_SHARE,
    seed: int = 0,
    completion: bool = False,
    top: int | None = None,
    min_confidence: float | None = None,
    labels: Labels | None = None,
    speed: Speed = "balanced",
    threads: int | None = None,
) -> dict[str, Any]:
    """Scores a `model` on all of `source`, a `method` on a seeded part of it, or else its tags with no training.

    Gives the object that `tagwright evaluate --format jsonl` prints.
    """
    if method is not None and model is not None:
        raise ValueError("give a model or a method, not both")
    if method is None and (settings or words):
        raise ValueError("settings and words need a method")
    entrant = loaded(model) if method is None else _native.Training(method, _changes(settings), seed, words)
    request = _native.Request(top, min_confidence, [], [], None, False)
    protocol = (request, completion, seed, test_share)
    figures: dict[str, Any] = json.loads(_native.evaluate(_source(source), labels, entrant, protocol, speed, threads))
    return figures


def _changes(settings: Settings | None) -> list[tuple[str, str]]:
    def text(value: object) -> str:
        return ",".join(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else str(value)

    return [(name, text(value)) for name, value in (settings or {}).items()]


def _source(source: Source) -> "str | list[_native._Row]":
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    columns = functools.cache(lambda titles: _native.columns(list(map(str, titles))))
    return [_row(row, columns(tuple(row))) for row in _rows(source)]


def _rows(table: Any) -> Iterator[Mapping[str, Any]]:
    if hasattr(table, "to_pylist"):
        table = table.to_pylist()
    elif hasattr(table, "columns"):
        table = {name: table[name] for name in table.columns}
    if isinstance(table, Mapping):
        return (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
    return (row if isinstance(row, Mapping) else dict(zip(("path", "tags"), row, strict=True)) for row in table)


def _row(row: Mapping[str, Any], titles: list[str | None]) -> "_native._Row":
    cells: list[Any] = [row[title] if title else None for title in titles]
    path, tags, user, time, latitude, longitude, rejected = cells
    path = "" if _is_missing(path) else os.fsdecode(path)
    return path, _tags(tags), _tags(rejected), _text(user), _text(time), _text(latitude), _text(longitude)


def _tags(cell: Any) -> list[str]:
    """A list, or text with `;` between tags as in a manifest."""
    if isinstance(cell, Iterable) and not isinstance(cell, str):
        return list(map(_text, cell))
    return _text(cell).split(";")


def _text(cell: object) -> str:
    return "" if _is_missing(cell) else str(cell)


def _is_missing(cell: object) -> bool:
    """None, NaN, or pandas' NA and NaT."""
    return cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>", "NaT"))
