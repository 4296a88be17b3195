"""Python's many kinds of photo as the three that Rust takes: a path, a file's content, and RGB pixels."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

Prepared = str | bytes | tuple[int, int, bytes]

_ORIENTATION = 0x0112
_BACKGROUND = 128


def is_single(photos: object) -> bool:
    """Whether this is one photo, and not a batch."""
    if isinstance(photos, np.ndarray):
        return photos.ndim != 4 and photos.dtype.kind not in "OSTU"
    return isinstance(photos, str | os.PathLike | bytes | bytearray | memoryview) or not isinstance(photos, Iterable)


def each(photos: Any) -> Iterator[Prepared]:
    """One photo or a batch, converted only as they are needed."""
    if isinstance(photos, Mapping | io.IOBase) or hasattr(photos, "columns"):
        raise TypeError(f"a {type(photos).__name__} is not a photo or a batch. Give paths, bytes, images or arrays")
    return map(_prepare, [photos] if is_single(photos) else photos)


def _prepare(photo: Any) -> Prepared:
    if isinstance(photo, str | os.PathLike):
        return os.fsdecode(photo)
    if isinstance(photo, bytes | bytearray | memoryview):
        return bytes(photo)
    if isinstance(photo, np.ndarray):
        return _pixels(photo)
    if hasattr(photo, "getbands"):
        return _as_tiff(photo)
    raise TypeError(f"a photo is a path, bytes, a PIL image or a NumPy array, not {type(photo).__name__}")


def _pixels(array: npt.NDArray[Any]) -> Prepared:
    # Floats may run to 1 or to 255, and a guess would give wrong tags without a word.
    if array.dtype != np.uint8:
        raise TypeError(f"pixels must be uint8, from 0 to 255, not {array.dtype}")
    if not (array.ndim == 2 or (array.ndim == 3 and array.shape[2] in (1, 3, 4))):
        raise ValueError(f"pixels must have the shape (height, width) or (height, width, 1, 3 or 4), not {array.shape}")
    array = np.atleast_3d(array)
    height, width, channels = array.shape
    if channels == 4:
        alpha = array[..., 3:].astype(np.uint16)
        array = ((array[..., :3] * alpha + _BACKGROUND * (255 - alpha) + 127) // 255).astype(np.uint8)
    return width, height, np.broadcast_to(array, (height, width, 3)).tobytes()


def _is_8_bit(deep: npt.NDArray[Any]) -> bool:
    """`convert("I")` and `convert("F")` keep 0 to 255, which would look black or white. Resizing overshoots that."""
    return bool(deep.size and deep.mean() > 1 and deep.max() < 512)


def _as_tiff(image: Any) -> bytes:
    """Uncompressed, so that colour profiles, orientation, depth and transparency are dealt with as in any file."""
    image.load()
    orientation, profile = image.getexif().get(_ORIENTATION), image.info.get("icc_profile")
    is_plain = image.mode in ("L", "LA", "RGB", "RGBA", "CMYK") and "transparency" not in image.info
    if image.mode.startswith(("I", "F")) and _is_8_bit(np.asarray(image)):
        image = image.convert("L")
    elif image.mode == "I":
        # How some versions of Pillow open a 16-bit file.
        image = image.convert("I;16")
    elif not is_plain and image.mode != "F" and not image.mode.startswith("I;16"):
        image = image.convert("RGBA")
    tags, file = {_ORIENTATION: orientation} if orientation in range(1, 9) else {}, io.BytesIO()
    image.save(file, "TIFF", compression="raw", icc_profile=profile, tiffinfo=tags)
    return file.getvalue()
