"""A folder of Parquet files that one process adds to. A file appears only once it is whole."""

import os
import uuid
from pathlib import Path
from typing import Any

import filelock
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

_TAG = pa.struct({"tag": pa.string(), "confidence": pa.float32(), "hierarchy": pa.list_(pa.string())})
SCHEMA = pa.schema(
    {
        "path": pa.large_string(),
        "id": pa.string(),
        "tags": pa.list_(_TAG),
        "embedding": pa.list_(pa.float32()),
        "error": pa.string(),
        "stamp": pa.int64(),
    }
)
_RECIPE = b"tagwright"
_MOST_UNSAVED_ROWS = 50_000


class Output:
    """Holds the folder's lock while it is open, and saves what is unsaved when it is closed."""

    def __init__(self, folder: Path, recipe: str) -> None:
        """`recipe` names all that decides a row. Rows of another recipe are never mixed in."""
        self.folder, self.recipe = folder, recipe.encode()
        self.unsaved: list[pa.Table] = []
        self.unsaved_rows = 0
        # Readers of Parquet pass over names that start with a dot.
        self.lock = filelock.FileLock(folder / ".lock", blocking=False)

    def __enter__(self) -> "Output":
        self.folder.mkdir(parents=True, exist_ok=True)
        for part in self._parts():
            found = (pq.read_schema(part).metadata or {}).get(_RECIPE)
            if found != self.recipe:
                cause = f"was made with other options ({found.decode()})" if found else "is not Tagwright's"
                raise ValueError(f"{part} {cause}. Choose another output folder")
        try:
            self.lock.acquire()
        except filelock.Timeout:
            raise BlockingIOError(f"another job is writing to {self.folder}. Wait for it to end") from None
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self.save()
        finally:
            self.lock.release()

    def make_way_for(self, photos: pa.Table, retry_failed: bool) -> pa.Table:
        """Removes the rows of those `photos` that have changed, or are to be retried. Gives all that then lack a row.

        Rows go before their successors come, so that no photo has two, whenever the job dies.
        """
        parts = {part: pq.read_table(part, columns=["path", "error", "stamp"], schema=SCHEMA) for part in self._parts()}
        if not parts:
            return photos
        rows = pa.concat_tables(parts.values())
        places = pc.index_in(rows["path"], photos["path"])
        now = photos["stamp"].take(places)
        # A photo that is out of reach has no stamp, and keeps its row.
        outdated: Any = pc.coalesce(pc.not_equal(rows["stamp"], now), now.is_valid())
        if retry_failed:
            outdated = pc.or_(outdated, pc.and_(rows["error"].is_valid(), places.is_valid()))
        kept, start = pc.invert(outdated), 0
        for part, own in parts.items():
            self._keep(part, kept.slice(start, len(own)))
            start += len(own)
        return photos.filter(pc.invert(pc.is_in(photos["path"], rows["path"].filter(kept))))

    def add(self, rows: pa.Table) -> None:
        """Keeps rows for the next save."""
        self.unsaved.append(rows)
        self.unsaved_rows += len(rows)
        if self.unsaved_rows >= _MOST_UNSAVED_ROWS:
            self.save()

    def save(self) -> None:
        """Writes the unsaved rows as one more file."""
        # Forgotten first, so that a Ctrl-C in the middle cannot have them saved twice.
        unsaved, self.unsaved, self.unsaved_rows = self.unsaved, [], 0
        if unsaved:
            self._write(pa.concat_tables(unsaved), self.folder / f"part-{uuid.uuid4().hex}.parquet")

    def _parts(self) -> list[Path]:
        return sorted(self.folder.glob("*.parquet"))

    def _keep(self, part: Path, mask: Any) -> None:
        if not pc.any(mask).as_py():
            part.unlink()
        elif not pc.all(mask).as_py():
            self._write(pq.read_table(part, schema=SCHEMA).filter(mask), part)

    def _write(self, rows: pa.Table, part: Path) -> None:
        draft = self.folder / ".draft"
        with draft.open("wb") as file:
            pq.write_table(rows.replace_schema_metadata({_RECIPE: self.recipe}), file, use_dictionary=False)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(part)
