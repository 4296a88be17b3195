from collections.abc import Iterator
from typing import Any, Self, TypeAlias, final

from ._photos import Prepared
from ._types import Labels, Method, Speed, StrPath

__all__ = [
    "DIMENSIONS",
    "SPACE",
    "TEST_SHARE",
    "VERSION",
    "Catalog",
    "Encoder",
    "Model",
    "Request",
    "Tagger",
    "Training",
    "columns",
    "embed_text",
    "evaluate",
    "read_vocabulary",
    "related",
    "run",
    "stamps",
    "train",
    "walk",
]

_Tag: TypeAlias = tuple[list[str], float, list[str]]
_Entry: TypeAlias = tuple[str, list[str], str | None, bool]
_Row: TypeAlias = tuple[str, str, str, str, str, str, str]

DIMENSIONS: int
SPACE: str
TEST_SHARE: float
VERSION: str

@final
class Model:
    """A trained method. It holds no paths, and can be pickled."""

    def __new__(cls, content: bytes) -> Self: ...
    @staticmethod
    def load(path: StrPath) -> Model:
        """Reads a model file."""

    def save(self, path: StrPath) -> None:
        """Writes a model file, which appears only once it is whole."""

    @property
    def method(self) -> Method: ...
    @property
    def settings(self) -> dict[str, Any]:
        """The settings that it was trained with, by name."""

    @property
    def tags(self) -> list[tuple[str, int]]:
        """The tags of its training photos, each with their number, the commonest first."""

    def __getnewargs__(self) -> tuple[bytes]: ...

@final
class Request:
    def __new__(
        cls,
        top: int | None,
        min_confidence: float | None,
        given: list[str],
        block: list[str],
        user: str | None,
        explain: bool,
    ) -> Self: ...

@final
class Tagger:
    def __new__(cls, model: Model | None, entries: list[_Entry] | None, speed: Speed, fill: bool) -> Self: ...
    def tag(
        self, photos: Iterator[Prepared], request: Request, threads: int | None, keep_going: bool
    ) -> list[list[_Tag] | Exception]: ...
    def describe(
        self, photos: Iterator[Prepared], request: Request, threads: int | None, keep_going: bool
    ) -> list[tuple[str, list[_Tag], bytes | None] | Exception]: ...

@final
class Catalog:
    def __new__(cls, path: StrPath | None) -> Self: ...
    def search(
        self,
        words: str | None,
        like: StrPath | None,
        request: Request,
        filter: tuple[str | None, str | None, str | None],
    ) -> list[tuple[str, float]]: ...

@final
class Encoder:
    def __new__(cls, speed: Speed) -> Self: ...
    def embed(self, photos: Iterator[Prepared], threads: int | None) -> bytearray: ...

@final
class Training:
    def __new__(cls, method: Method, changes: list[tuple[str, str]], seed: int, words: StrPath | None) -> Self: ...

def columns(titles: list[str]) -> list[str | None]: ...
def embed_text(texts: list[str], threads: int | None) -> bytearray: ...
def evaluate(
    source: str | list[_Row],
    labels: Labels | None,
    entrant: Model | Training | None,
    protocol: tuple[Request, bool, int, float, StrPath | None],
    speed: Speed,
    threads: int | None,
) -> str: ...
def read_vocabulary(path: StrPath) -> list[_Entry]: ...
def related(request: Request, model: Model | None) -> list[_Tag]: ...
def run(arguments: list[str]) -> int: ...
def stamps(paths: list[str]) -> list[int | None]: ...
def train(
    source: str | list[_Row],
    labels: Labels | None,
    start: Model | Training,
    block: list[str],
    speed: Speed,
    threads: int | None,
) -> Model: ...
def walk(folder: StrPath) -> list[str]: ...
