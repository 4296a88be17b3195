"""Tags for photos, and for other tags."""

import os
from collections.abc import Iterable
from typing import Any, Literal, TypedDict, Unpack, overload

import numpy as np

from . import _native, _photos
from ._native import Model
from ._types import Description, File, Photo, Speed, StrPath, Suggestion


def listed(tags: str | Iterable[str]) -> list[str]:
    """A lone string is one tag, not its letters."""
    return [tags] if isinstance(tags, str) else list(tags)


def loaded(model: Model | StrPath | None) -> Model | None:
    """The model, or the one in this file."""
    return model if model is None or isinstance(model, Model) else Model.load(model)


class Options(TypedDict, total=False):
    """What may be said besides `top`."""

    min_confidence: float | None
    given: str | Iterable[str]
    block: str | Iterable[str]
    user: str | None
    explain: bool
    threads: int | None


def _request(
    top: int | None,
    min_confidence: float | None = None,
    given: str | Iterable[str] = (),
    block: str | Iterable[str] = (),
    user: str | None = None,
    explain: bool = False,
    threads: int | None = None,
) -> tuple[_native.Request, int | None]:
    return _native.Request(top, min_confidence, listed(given), listed(block), user, explain), threads


class Tagger:
    """Suggests tags for photos. Threads may share it, and it can be pickled.

    The tags are the built-in ones, or those of a trained `model`, or only those of a `vocabulary`: a file, or tags with
    `|` between their levels. `fill` adds built-in tags to either. Weights are downloaded on first use.
    """

    def __init__(
        self,
        model: Model | StrPath | None = None,
        vocabulary: StrPath | Iterable[str] | None = None,
        speed: Speed = "balanced",
        *,
        fill: bool = False,
    ) -> None:
        entries = None
        if isinstance(vocabulary, str | os.PathLike):
            entries = _native.read_vocabulary(vocabulary)
        elif vocabulary is not None:
            entries = [(tag, [], None, False) for tag in vocabulary]
        self.__setstate__((loaded(model), entries, speed, fill))

    def __getstate__(self) -> tuple[Any, ...]:
        """The model and the vocabulary themselves, since their files may not be where the copy goes."""
        return self._state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._state, self._native = state, _native.Tagger(*state)

    # A string is a path, though it can be iterated like a batch.
    @overload
    def tag(  # type: ignore[overload-overlap]
        self, photo: Photo, top: int | None = None, **options: Unpack[Options]
    ) -> list[Suggestion]: ...
    @overload
    def tag(
        self,
        photo: Iterable[Photo],
        top: int | None = None,
        *,
        return_exceptions: Literal[False] = False,
        **options: Unpack[Options],
    ) -> list[list[Suggestion]]: ...
    @overload
    def tag(
        self, photo: Iterable[Photo], top: int | None = None, *, return_exceptions: bool, **options: Unpack[Options]
    ) -> list[list[Suggestion] | Exception]: ...
    def tag(
        self, photo: Any, top: int | None = None, *, return_exceptions: bool = False, **options: Unpack[Options]
    ) -> Any:
        """The tags of a photo, best first, or such a list for each photo of a batch.

        At most `top` tags, by default ten, of at least `min_confidence`, by default 0.5. At 0 the list is the plain
        ranking. `given` tags inform the answer and are left out of it, as are those under `block`. With
        `return_exceptions`, a photo that cannot be read has its exception in its place, and the rest go on.
        """
        found = self._native.tag(_photos.each(photo), *_request(top, **options), return_exceptions)
        lists = [tags if isinstance(tags, Exception) else _suggestions(tags) for tags in found]
        return lists[0] if _photos.is_single(photo) else lists

    @overload
    def describe(
        self,
        photos: Iterable[File],
        top: int | None = None,
        *,
        return_exceptions: Literal[False] = False,
        **options: Unpack[Options],
    ) -> list[Description]: ...
    @overload
    def describe(
        self, photos: Iterable[File], top: int | None = None, *, return_exceptions: bool, **options: Unpack[Options]
    ) -> list[Description | Exception]: ...
    def describe(
        self,
        photos: Iterable[File],
        top: int | None = None,
        *,
        return_exceptions: bool = False,
        **options: Unpack[Options],
    ) -> Any:
        """Like `tag` for a batch of paths or bytes, with each photo's id and vector from the same pass."""

        def describe(id: str, tags: "list[_native._Tag]", vector: bytes | None) -> Description:
            return Description(id, _suggestions(tags), None if vector is None else np.frombuffer(vector, np.float32))

        found = self._native.describe(_photos.each(photos), *_request(top, **options), return_exceptions)
        return [one if isinstance(one, Exception) else describe(*one) for one in found]


def related(
    tags: str | Iterable[str],
    model: Model | StrPath | None = None,
    *,
    top: int | None = None,
    min_confidence: float | None = None,
    explain: bool = False,
) -> list[Suggestion]:
    """Tags that go with these: a model's, or else the built-in ones that are nearest in meaning."""
    request, _ = _request(top, min_confidence, given=tags, explain=explain)
    return _suggestions(_native.related(request, loaded(model)))


def _suggestions(tags: "list[_native._Tag]") -> list[Suggestion]:
    return [Suggestion(levels[-1], confidence, levels, reasons) for levels, confidence, reasons in tags]
