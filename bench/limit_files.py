"""The limits of photos and their metadata, read and written. For `limits.py`."""

import struct
from collections.abc import Iterator
from pathlib import Path

from limit_inputs import MIB, encoded, heif, jpeg, levels, numbered, patched, png, tiff, with_xmp, xmp, zeros
from limit_lab import CAT, SCAN, Preparation, Trial, command, counting, first, put

INSPECT = command("inspect p/a.jpg --format jsonl")
FRAMES = Path(__file__).parent.parent / "crates/photo/tests/pictures/frames"


def photos() -> Iterator[Trial]:
    def refused(what: str, limit: str, tried: str, content: bytes, length: int = 0, cause: str = "") -> Trial:
        expected = "Exit 1: " + (cause or r"too large: .*limit is \d+")
        return Trial(what, limit, tried, expected, command("embed p/a.jpg"), (put("p/a.jpg", content, length),))

    yield refused("File", "8 GB", "A byte more", CAT, 8 * 10**9 + 1)
    large_jpeg = patched(jpeg(16, 16), b"\xff\xc0", 5, struct.pack(">HH", 25_000, 40_001))
    yield refused("Pixels", "1,000 megapixels", "A JPEG of 40,001 × 25,000", large_jpeg)
    yield refused("", "", "A PNG of that size", png(40_001, 25_000, 1))
    yield refused("", "", "A TIFF of 31,623²", tiff(31_623))
    yield refused("A side", "250,000 pixels", "A PNG of 250,001 × 1", png(250_001, 1, 1))

    def claiming(kind: str, landmark: bytes, offset: int, layout: str, side: int) -> bytes:
        return patched(encoded(kind), landmark, offset, struct.pack(layout, side) * 2)

    yield refused("Memory to decode one picture", "1,200 MB", "A JPEG file of 601 MB", CAT, 601 * 10**6)
    yield refused("", "", "An interlaced PNG of 301 megapixels", png(17_350, 17_350, 1, True))
    gif = patched(claiming("GIF", b"GIF", 6, "<H", 15_530), b",\0\0\0\0", 5, struct.pack("<H", 15_530) * 2)
    yield refused("", "", "A GIF of 241 megapixels", gif)
    yield refused("", "", "A WebP of 151 megapixels", claiming("WEBP", b"\x9d\1*", 3, "<H", 12_290))
    yield refused("", "", "An AVIF of 121 megapixels", claiming("AVIF", b"ispe", 8, ">L", 11_000))
    for limit, tried, name in [
        (("", ""), "A JPEG XL of 64 × 64 with a frame of 144 megapixels", "huge-frame"),
        (("", ""), "A JPEG XL of 64 megapixels in four layers", "huge-layers"),
        (("Layers of a JPEG XL", "1,000 megapixels"), "1,001 small ones", "endless-layers"),
    ]:
        yield refused(*limit, tried, (FRAMES / f"{name}.jxl").read_bytes())
    yield refused("Channels of a TIFF", "64", "65", tiff(16, 65), 256 + 65 * 16**2, "too large: 65 channels.*64")
    half = jpeg(4096, 4096)[:48_000]
    yield refused("The missing part of a JPEG", "Less than half", "51%", half, cause="cut off: .*missing")


def large_photos() -> Iterator[Trial]:
    def read(what: str, limit: str, tried: str, content: bytes, copies: int, options: str, length: int = 0) -> Trial:
        files = tuple(put(f"large/{copy}.jpg", content, length) for copy in range(copies))
        attempt = counting(f"embed large --format jsonl --threads 4 {options}", '"embedding"', "read")
        return Trial(what, limit, tried, f"Exit 0: ^{copies} read", attempt, files, most_seconds=60)

    shared, exact = ("Memory that all threads' decoders share", "256 MB"), "--speed exact"
    yield read(*shared, "Four JPEGs of 650 megapixels", jpeg(50_000, 13_000), 4, "")
    yield read("", "", "The same, progressive", jpeg(50_000, 13_000, True), 4, "")
    yield read("", "", "Four progressive JPEGs of 120 megapixels, `exact`", jpeg(12_000, 10_000, True), 4, exact)
    yield read(
        "Memory to decode one picture", "1,200 MB", "A JPEG of 650 megapixels, `exact`", jpeg(50_000, 13_000), 1, exact
    )
    yield read("", "", "The same, progressive", jpeg(50_000, 13_000, True), 1, exact)
    yield read("", "", "A PNG of 400 megapixels", png(20_000, 20_000, 20_000), 1, "")
    yield read("", "", "A TIFF of 400 megapixels in one strip", tiff(20_000), 1, "", 256 + 3 * 20_000**2)


def metadata() -> Iterator[Trial]:
    def named(what: str, limit: str, tried: str, cause: str, file: Preparation) -> Trial:
        return Trial(what, limit, tried, f"Exit 0: exceeds the limit of {cause}", INSPECT, (file,))

    def sidecar(text: str, length: int = 0) -> Preparation:
        return put("p/a.xmp", text, length)

    def packed(*lengths: int) -> Preparation:
        return put("p/a.jpg", png(16, 16, 16, texts=[b"XML:com.adobe.xmp\0\0" + zeros(size) for size in lengths]))

    block = "A sidecar or a block of metadata, also when unpacked"
    yield named(block, "128 MiB", "A sidecar a byte longer", "128 MiB", sidecar(xmp(), 128 * MIB + 1))
    yield named("", "", "Such a block, packed in a PNG", "128 MiB", packed(128 * MIB + 1))
    long = (sidecar(f"<!--{' ' * 10**8}-->" + xmp("kiwi")),)
    yield Trial("", "", "A sidecar of 100 MB, which is within it", r'Exit 0: "keywords":\["kiwi"\]', INSPECT, long)
    yield named(
        "All metadata in one file",
        "384 MiB",
        "Three blocks of 128 MiB",
        "384 MiB of metadata",
        packed(*[128 * MIB] * 3),
    )
    exif = b"II*\0" + struct.pack("<LHHHLLL", 8, 1, 0x010E, 2, 65_537, 26, 0) + b"~" * 65_537
    photo = (put("p/a.jpg", encoded("PNG", exif=exif)),)
    kept = counting("inspect p/a.jpg --format jsonl", "~", "bytes are kept")
    yield Trial("One EXIF value", "64 KiB", "A caption a byte longer", "Exit 0: ^65,536 bytes are kept", kept, photo)
    table = put("p/a.jpg", heif(262_145))
    entries = "Exit 1: exceeds the limit of 262144 HEIF table entries"
    yield Trial("Entries in a HEIF's tables", "262,144", "One more", entries, INSPECT, (table,))
    nested = xmp(more="<dc:a>" * 255 + "</dc:a>" * 255)
    yield named("XML nesting", "256 levels", "257", "256 levels of XML nesting", sidecar(nested))
    names = xmp(more="<dc:a " + " ".join(f'xmlns:{name}="{name}"' for name in numbered(510)) + "/>")
    yield named("XML namespaces in force", "512", "513", '512[^"]*', sidecar(names))
    yield named("Keywords in one field", "10,000", "10,001", "10000 values in a field", sidecar(xmp(*numbered(10_001))))
    yield named("One keyword", "2,000 bytes", "2,001", "2000 bytes", sidecar(xmp("a" * 2001)))
    yield named("", "32 levels", "33", "32 levels", sidecar(xmp(levels(33), field="lr:hierarchicalSubject")))

    def unexpanded(what: str, limit: str, tried: str, entities: str) -> Trial:
        files = (put("p/secret.txt", "secret"), sidecar(f"<!DOCTYPE x [{entities}]>" + xmp("&e40;")))
        return Trial(what, limit, tried, r'Exit 0: "keywords":\[\]', INSPECT, files)

    doubling = "".join(f'<!ENTITY e{level + 1} "&e{level};&e{level};">' for level in range(40))
    yield unexpanded("XML entities", "None is expanded", "One that doubles 40 times", '<!ENTITY e0 "a">' + doubling)
    yield unexpanded("", "", "One that names a file", '<!ENTITY e40 SYSTEM "p/secret.txt">')


def writing() -> Iterator[Trial]:
    def refused(what: str, limit: str, tried: str, cause: str, file: Preparation, options: str = "") -> Trial:
        before = (file, SCAN, first("accept p/a.jpg cat"))
        return Trial(what, limit, tried, f"Exit 1: {cause}", command(f"write {options}"), before)

    nodes = put("p/a.xmp", xmp(more="<dc:a/>" * 10**6))
    yield refused("Elements and attributes of a sidecar", "1,000,000", "A few more", "exceeds .*attributes", nodes)
    full = put("p/a.xmp", xmp(*numbered(10_000)))
    yield refused("Keywords in one field", "10,000", "Adding one more", "exceeds .*field", full)
    packet = put("p/a.jpg", with_xmp(CAT, 65_504))
    yield refused("XMP in a JPEG", "64 KB", "Adding to a full packet", "its XMP would exceed 64 KB", packet, "--embed")
    large = put("p/a.jpg", CAT, 512 * MIB + 1)
    yield refused("A JPEG to embed in", "512 MiB", "A byte more", "exceeds .*512 MiB", large, "--embed")
