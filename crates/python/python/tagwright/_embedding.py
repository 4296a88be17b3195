"""Photos and texts as unit vectors of one space, where a dot product says how well they match."""

import functools
from collections.abc import Iterable

import numpy as np

from . import _native, _photos
from ._tagging import listed
from ._types import Photo, Speed, Vectors

_encoder = functools.cache(_native.Encoder)


def embed(photo: Photo | Iterable[Photo], speed: Speed = "balanced", *, threads: int | None = None) -> Vectors:
    """The vector of a photo, or a row for each photo of a batch. The encoder stays loaded."""
    return _array(_encoder(speed).embed(_photos.each(photo), threads), _photos.is_single(photo))


def embed_text(text: str | Iterable[str], *, threads: int | None = None) -> Vectors:
    """The vector of a text in any language, or a row for each text of a batch. The text tower stays loaded."""
    return _array(_native.embed_text(listed(text), threads), isinstance(text, str))


def _array(numbers: bytearray, is_single: bool) -> Vectors:
    flat = np.frombuffer(numbers, np.float32)
    return flat if is_single else flat.reshape(-1, _native.DIMENSIONS)
