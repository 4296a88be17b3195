"""Learning from tagged photos, and scoring what was learned."""

import functools
import json
import operator
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias, get_args

from . import _native
from ._native import Model
from ._tagging import listed, loaded
from ._types import Labels, Method, Speed, StrPath

# A path, a data frame, an Arrow table, a mapping of columns, or rows.
Source: TypeAlias = Any
Settings: TypeAlias = Mapping[str, str | float | bool | Iterable[float] | None]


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
    if update is not None and (method != "learned" or settings or seed or words):
        raise ValueError("update keeps the model's method, settings and seed")
    training = _native.Training(method, _changes(settings), _seed(seed), words)
    return _native.train(_source(source), labels, loaded(update) or training, listed(block), speed, threads)


def evaluate(
    source: Source,
    model: Model | StrPath | None = None,
    *,
    method: Method | None = None,
    settings: Settings | None = None,
    words: StrPath | None = None,
    test_share: float | None = None,
    seed: int = 0,
    completion: bool = False,
    predictions: bool = False,
    top: int | None = None,
    min_confidence: float | None = None,
    labels: Labels | None = None,
    speed: Speed = "balanced",
    threads: int | None = None,
) -> dict[str, Any]:
    """Scores a `model` on all of `source`, a `method` on a seeded part of it, or else its tags with no training.

    Gives the object that `tagwright evaluate --format jsonl` prints. With `predictions`, its "predictions" lists
    each test photo's. A method is tested on a `test_share` of 0.3 unless another is given.
    """
    if method is not None and model is not None:
        raise ValueError("give a model or a method, not both")
    if method is None and (settings or words or test_share is not None):
        raise ValueError("settings, words and test_share need a method. Without one, all the photos are scored")
    if model in get_args(Method) and not os.path.isfile(str(model)):
        raise ValueError(f'{model} is a method, not a model file. Write method="{model}"')
    seed, share = _seed(seed), _native.TEST_SHARE if test_share is None else test_share
    entrant = loaded(model) if method is None else _native.Training(method, _changes(settings), seed, words)
    request = _native.Request(top, min_confidence, [], [], None, False)

    def scored(file: Path | None) -> dict[str, Any]:
        protocol = (request, completion, seed, share, file)
        return dict(json.loads(_native.evaluate(_source(source), labels, entrant, protocol, speed, threads)))

    if not predictions:
        return scored(None)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "predictions.jsonl")
        return scored(file) | {"predictions": list(map(json.loads, file.read_bytes().splitlines()))}


def _seed(seed: int) -> int:
    if not (hasattr(seed, "__index__") and 0 <= operator.index(seed) < 2**64):
        raise ValueError(f"seed must be a whole number from 0 to 2**64 - 1, not {seed!r}")
    return seed


def _changes(settings: Settings | None) -> list[tuple[str, str]]:
    def text(value: object) -> str:
        return ",".join(map(str, value)) if isinstance(value, Iterable) and not isinstance(value, str) else str(value)

    return [(name, text(value)) for name, value in (settings or {}).items()]


def _source(source: Source) -> "str | list[_native._Row]":
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    columns = functools.cache(lambda titles: _native.columns(list(map(str, titles))))
    rows = [_row(row, columns(tuple(row))) for row in _rows(source)]
    paths = [row[0] for row in rows if row[0]]
    if paths and not os.path.isabs(paths[0]) and not any(map(os.path.exists, paths)):
        raise FileNotFoundError(f"no photo of the table, such as {paths[0]}, is in the working folder {os.getcwd()}")
    return rows


def _rows(table: Any) -> Iterator[Mapping[str, Any]]:
    if hasattr(table, "to_pylist"):
        table = table.to_pylist()
    elif hasattr(table, "columns"):
        table = {name: table[name] for name in table.columns}
    if isinstance(table, Mapping):
        return (dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True))
    return map(_by_title, table)


def _by_title(row: Any) -> Mapping[str, Any]:
    if isinstance(row, Mapping):
        return row
    cells = tuple(row) if isinstance(row, Iterable) and not isinstance(row, str | bytes) else ()
    titles = ("path", "tags") if len(cells) == 2 else getattr(row, "_fields", None)
    if not titles:
        raise TypeError(f"a row is a mapping, a named tuple, or a file's path and its tags, not {row!r:.80}")
    return dict(zip(titles, cells, strict=True))


def _row(row: Mapping[str, Any], titles: list[str | None]) -> "_native._Row":
    cells: list[Any] = [row[title] if title else None for title in titles]
    path, tags, user, time, latitude, longitude, rejected = cells
    return _path(path), _tags(tags), _tags(rejected), _text(user), _text(time), _text(latitude), _text(longitude)


def _path(cell: Any) -> str:
    if isinstance(cell, str | os.PathLike) or (isinstance(cell, bytes) and b"\0" not in cell):
        return os.fsdecode(cell)
    if not _is_missing(cell):
        raise TypeError(f"training and evaluation need files. Give each photo's path, not {type(cell).__name__}")
    return ""


def _tags(cell: Any) -> str:
    """As a manifest would have them."""
    if isinstance(cell, Iterable) and not isinstance(cell, str):
        return json.dumps(list(map(_text, cell)), ensure_ascii=False)
    return _text(cell)


def _text(cell: object) -> str:
    return "" if _is_missing(cell) else str(cell)


def _is_missing(cell: object) -> bool:
    """None, NaN, or pandas' NA and NaT."""
    return cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>", "NaT"))
