"""Gives Tagwright huge and impossible files under a 2 GB memory cap, and checks what becomes of each. Linux only.

    cargo build --release -p tagwright
    python bench/limits.py

The files are made in a temporary folder; the largest are sparse. A wrong outcome makes the exit status 1.
"""

import io
import os
import resource
import struct
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

TAGWRIGHT = Path(__file__).parent.parent / "target/release/tagwright"
CAP = 2_000_000_000
READ = '"embedding"'
REFUSED = "too large"
RDF = b'<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:dc="http://purl.org/dc/elements/1.1/">'


@dataclass
class Case:
    title: str
    content: bytes
    # Each line of the output must have this.
    expected: str
    command: tuple[str, ...] = ("embed",)
    copies: int = 1
    # Zeros fill the file up to this length.
    length: int = 0
    is_sidecar: bool = False


def encoded(kind: str, size: tuple[int, int] = (16, 16), **options: object) -> bytes:
    file = io.BytesIO()
    Image.new("RGB", size, "teal").save(file, kind, **options)
    return file.getvalue()


def patched(content: bytes, landmark: bytes, offset: int, patch: bytes) -> bytes:
    start = content.index(landmark) + offset
    return content[:start] + patch + content[start + len(patch) :]


def jpeg(width: int, height: int, is_progressive: bool = False) -> bytes:
    """All grey: each table has the one code 0, which stands for "no change" and "end of block"."""

    def segment(marker: int, body: bytes) -> bytes:
        return struct.pack(">BBH", 0xFF, marker, 2 + len(body)) + body

    frame = struct.pack(">BHHB", 8, height, width, 3) + b"\1\x22\0\2\x11\0\3\x11\0"
    tables = b"".join(place + b"\1" + bytes(16) for place in [b"\0", b"\x10"])
    scan = b"\3\1\0\2\0\3\0" + (b"\0\0\0" if is_progressive else b"\0\x3f\0")
    headers = [(0xDB, b"\0" + b"\1" * 64), (0xC2 if is_progressive else 0xC0, frame), (0xC4, tables), (0xDA, scan)]
    bits = -(-width // 16) * -(-height // 16) * (6 if is_progressive else 12)
    return b"\xff\xd8" + b"".join(segment(*header) for header in headers) + bytes(-(-bits // 8)) + b"\xff\xd9"


def png(side: int, rows: int, is_interlaced: bool = False) -> bytes:
    def chunk(body: bytes) -> bytes:
        return struct.pack(">L", len(body) - 4) + body + struct.pack(">L", zlib.crc32(body))

    packer = zlib.compressobj(1)
    data = b"".join(packer.compress(bytes(1 + side)) for _ in range(rows)) + packer.flush()
    header = struct.pack(">LL5B", side, side, 8, 0, 0, 0, is_interlaced)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + data) + chunk(b"IEND")


def tiff(side: int) -> bytes:
    """The header of one uncompressed RGB strip."""
    tags = {256: side, 257: side, 258: 8, 259: 1, 262: 2, 273: 256, 277: 3, 278: side, 279: 3 * side**2 % 2**32}
    entries = b"".join(struct.pack("<HHLL", tag, 4, 1, value) for tag, value in tags.items())
    return b"II*\0" + struct.pack("<LH", 8, len(tags)) + entries + bytes(4)


def pictures() -> Iterator[Case]:
    exact = ("embed", "--speed", "exact", "--threads", "4")
    for kind, is_progressive in [("baseline", False), ("progressive", True)]:
        panorama = jpeg(50_000, 13_000, is_progressive)
        yield Case(f"Four {kind} JPEGs of 650 megapixels", panorama, READ, ("embed", "--threads", "4"), copies=4)
        yield Case(f"A {kind} JPEG of 650 megapixels, `exact`", panorama, READ, exact)
    yield Case("Four progressive JPEGs of 120 megapixels, `exact`", jpeg(12_000, 10_000, True), READ, exact, copies=4)
    yield Case("A PNG of 400 megapixels", png(20_000, 20_000), READ)
    yield Case("A TIFF of 400 megapixels in one strip", tiff(20_000), READ, length=256 + 3 * 20_000**2)
    yield Case("A JPEG that claims 4,225 megapixels", patched(jpeg(16, 16), b"\xff\xc0", 5, b"\xfd\xe8" * 2), REFUSED)
    yield Case("A PNG that claims 10,000 megapixels", png(100_000, 1), REFUSED)
    yield Case("An interlaced PNG that claims 900 megapixels", png(30_000, 1, True), REFUSED)
    yield Case("A TIFF that claims 10,000 megapixels", tiff(100_000), REFUSED)
    yield Case("A GIF that claims 4,225 megapixels", patched(encoded("GIF"), b"GIF", 6, b"\xe8\xfd" * 2), REFUSED)
    yield Case("A WebP that claims 268 megapixels", patched(encoded("WEBP"), b"\x9d\1*", 3, b"\xff\x3f" * 2), REFUSED)
    yield Case("An AVIF that claims 604 megapixels", patched(encoded("AVIF"), b"ispe", 8, b"\0\0\x60\0" * 2), REFUSED)
    yield Case("A JPEG file of 9 GB", encoded("JPEG"), REFUSED, length=9 * 10**9)


def sidecars(secret: Path) -> Iterator[Case]:
    def subject(text: bytes) -> bytes:
        return RDF + b"<rdf:Description><dc:subject>" + text + b"</dc:subject></rdf:Description></rdf:RDF>"

    doubling = b"".join(b'<!ENTITY e%d "&e%d;&e%d;">' % (level + 1, level, level) for level in range(40))
    external = b'<!ENTITY e40 SYSTEM "%s">' % secret.as_uri().encode()
    for title, content, expected, length in [
        ("of 100 MB", b"<!--" + b" " * 10**8 + b"-->" + subject(b"kiwi"), '"keywords":["kiwi"]', 0),
        ("of 3 GB", subject(b"kiwi"), "exceeds the limit", 3 * 10**9),
        ("nested a million deep", RDF + b"<a>" * 10**6, "exceeds the limit", 0),
        ("whose entities double 40 times", b"<!DOCTYPE x [%s]>" % doubling + subject(b"&e40;"), '"keywords":[]', 0),
        ("whose entity names a file", b"<!DOCTYPE x [%s]>" % external + subject(b"&e40;"), '"keywords":[]', 0),
    ]:
        yield Case(f"A sidecar {title}", content, expected, ("inspect",), length=length, is_sidecar=True)


def passes(case: Case, folder: Path) -> bool:
    photos = [folder / f"{copy}.jpg" for copy in range(case.copies)]
    for photo in photos:
        photo.write_bytes(encoded("JPEG"))
        file = photo.with_suffix(".xmp") if case.is_sidecar else photo
        file.write_bytes(case.content)
        os.truncate(file, case.length or len(case.content))
    # Through `time`, because a child's own peak starts at its parent's size.
    command = ["/usr/bin/time", "--format=%M", str(TAGWRIGHT), *case.command, "--format", "jsonl", *map(str, photos)]
    start = time.perf_counter()
    run = subprocess.run(command, capture_output=True, text=True, check=False, preexec_fn=cap_memory)
    seconds, megabytes = time.perf_counter() - start, int(run.stderr.split()[-1]) * 1024 / 1e6
    is_right = [case.expected in line for line in run.stdout.splitlines()] == [True] * case.copies
    outcome = "as expected" if is_right else f"WRONG: {run.stdout[:300]!r} {run.stderr[:300]!r}"
    print(f"| {case.title} | {seconds:.2f} | {megabytes:.0f} | {outcome} |", flush=True)
    return is_right


def cap_memory() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP))


def main() -> None:
    print("| File | Seconds | Peak MB | Outcome |\n|---|--:|--:|---|")
    with tempfile.TemporaryDirectory() as scratch:
        secret = Path(scratch, "secret.txt")
        secret.write_text("secret")
        outcomes = [passes(case, Path(tempfile.mkdtemp(dir=scratch))) for case in [*pictures(), *sidecars(secret)]]
    sys.exit(not all(outcomes))


if __name__ == "__main__":
    main()
