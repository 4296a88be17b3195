"""Tags a folder or a Parquet list of photos on a Ray cluster. Needs `pip install 'tagwright[ray]'`."""

import hashlib
import math
import os
import pickle
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from .. import SPACE, Description, Tagger, _native
from .._types import StrPath

try:
    import pyarrow as pa
    import pyarrow.parquet as pq

    from ._output import SCHEMA, Output
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"{error}. Install it with: pip install 'tagwright[ray]'", name=error.name) from None

__all__ = ["Summary", "tag_photos"]

# Many blocks a worker keep all busy to the end. A worker that dies loses one block's work.
_BLOCKS_A_WORKER = 128
_PHOTOS_A_BLOCK = range(16, 1025)


@dataclass(frozen=True)
class Summary:
    """How many photos a run tagged, could not read, and found done already."""

    tagged: int
    failed: int
    skipped: int


def tag_photos(
    source: StrPath,
    output: StrPath,
    tagger: Tagger | None = None,
    *,
    workers: int | None = None,
    top: int | None = None,
    min_confidence: float | None = None,
    retry_failed: bool = False,
    save_every: float = 30.0,
    address: str | None = None,
) -> Summary:
    """Adds a row to the Parquet folder `output` for each photo of `source` that it lacks or that has changed.

    `source` is a folder of photos, or Parquet with a `path` column. Each of `workers` actors, by default one for each
    core of the cluster, gets a copy of `tagger`. Rows are saved every `save_every` seconds. The cluster is the one that
    Ray is connected to, or that at `address` or `RAY_ADDRESS`, or else a private one on this machine.
    """
    if workers is not None and workers < 1:
        raise ValueError("workers must be at least 1")
    tagger = tagger or Tagger()
    # Wrong options fail here, not in every actor.
    tagger.describe([], top=top, min_confidence=min_confidence)
    photos, stored = _stamped(_list_photos(Path(source).absolute())), pickle.dumps(tagger, protocol=4)
    recipe = f"{SPACE}; tagger {hashlib.sha256(stored).hexdigest()[:16]}; top {top}; min_confidence {min_confidence}"

    with Output(Path(output), recipe) as folder:
        waiting = folder.make_way_for(photos, retry_failed)
        failed, due = 0, time.monotonic() + save_every
        if len(waiting):
            with _cluster(address or os.environ.get("RAY_ADDRESS")):
                for rows in _tag_on_actors(waiting, workers, (stored, top, min_confidence)):
                    folder.add(rows)
                    failed += len(rows) - rows["error"].null_count
                    if time.monotonic() >= due:
                        folder.save()
                        due = time.monotonic() + save_every
    return Summary(tagged=len(waiting) - failed, failed=failed, skipped=len(photos) - len(waiting))


def _list_photos(source: Path) -> pa.Table:
    """Each photo once: its `path` as text and, where that cannot spell it, the bytes of its name as `file`."""
    if stat.S_ISDIR(source.stat().st_mode) and (names := list(map(os.fsencode, _native.walk(source)))):
        texts = [name.decode(errors="backslashreplace") for name in names]
        files = [None if text.encode() == name else name for text, name in zip(texts, names, strict=True)]
        return pa.table({"path": pa.array(texts, pa.large_string()), "file": pa.array(files, pa.binary())})

    if "path" not in pq.ParquetDataset(source).schema.names:
        raise ValueError(f"{source} is neither a folder of photos nor Parquet with a column named path")
    listed = pq.read_table(source, columns=["path"])["path"]
    if listed.null_count:
        raise ValueError(f"{listed.null_count} rows of {source} have no path")
    whole = (
        pa.array([os.path.join(source.parent, str(path)) for path in chunk.to_pylist()], pa.large_string())
        for chunk in listed.chunks
    )
    paths = pa.chunked_array(list(whole), pa.large_string()).unique()
    return pa.table({"path": paths, "file": pa.nulls(len(paths), pa.binary())})


def _files(photos: pa.Table) -> list[str]:
    names = zip(photos["file"].to_pylist(), photos["path"].to_pylist(), strict=True)
    return [os.fsdecode(file) if file else str(path) for file, path in names]


def _stamped(photos: pa.Table) -> pa.Table:
    """Stamps are taken before any photo is read, so that the next run sees a change during this one."""
    return photos.append_column("stamp", pa.array(_native.stamps(_files(photos)), pa.int64()))


@contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    """Connects to Ray for a while, unless the caller has."""
    is_connected = "ray" in sys.modules and sys.modules["ray"].is_initialized()
    if is_connected:
        yield
        return
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    if address is None:
        # Despite its name, this keeps Ray to loopback on Linux too. Ray reads it when it is first imported.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray

    if address is None and ray.util.get_node_ip_address() not in ("127.0.0.1", "::1"):  # type: ignore[no-untyped-call]
        raise RuntimeError("Ray is imported already, and would listen on the network. Call ray.init() yourself first")
    ray.init(address or "local", include_dashboard=False)
    try:
        yield
    finally:
        ray.shutdown()


def _tag_on_actors(photos: pa.Table, workers: int | None, arguments: tuple[Any, ...]) -> Iterator[Any]:
    """Ray Data redoes the blocks of an actor that dies, and delivers each block once."""
    import ray.data

    cores = int(ray.cluster_resources().get("CPU", 0))
    size = len(photos) // ((workers or cores or 1) * _BLOCKS_A_WORKER)
    blocks = math.ceil(len(photos) / min(max(size, _PHOTOS_A_BLOCK[0]), _PHOTOS_A_BLOCK[-1]))
    most = min(workers or cores or 1, blocks)
    # A cluster that has fewer cores starts with those, and may grow.
    pool = ray.data.ActorPoolStrategy(min_size=1, initial_size=max(1, min(most, cores)), max_size=most)
    tagged = ray.data.from_arrow(photos, override_num_blocks=blocks).map_batches(
        _Actor, fn_constructor_args=arguments, batch_format="pyarrow", batch_size=None, compute=pool, num_cpus=1
    )
    yield from tagged.iter_batches(batch_size=None, batch_format="pyarrow", prefetch_batches=0)


class _Actor:
    """Loads the tagger once, and tags on one core."""

    def __init__(self, tagger: bytes, top: int | None, min_confidence: float | None) -> None:
        self.tagger: Tagger = pickle.loads(tagger)
        self.top, self.min_confidence = top, min_confidence

    def __call__(self, photos: pa.Table) -> pa.Table:
        found = self.tagger.describe(
            _files(photos), top=self.top, min_confidence=self.min_confidence, threads=1, return_exceptions=True
        )
        listed = photos.select(["path", "stamp"]).to_pylist()
        rows = [photo | _columns(outcome) for photo, outcome in zip(listed, found, strict=True)]
        return pa.Table.from_pylist(rows, SCHEMA)


def _columns(outcome: Description | Exception) -> dict[str, Any]:
    if isinstance(outcome, Exception):
        return {"error": str(outcome)}
    return {"id": outcome.id, "tags": list(map(asdict, outcome.tags)), "embedding": outcome.embedding}
