"""Compares what Tagwright reads from a folder of real files with what exiftool reads.

    cargo build --release -p tagwright -p tagwright-photo --bins --examples
    python bench/agreement.py FOLDER [--sheet SHEET.png]

FOLDER/expected.json has an object for each file: upright `width` and `height`, `date_time_original`, `gps`,
`keywords`, `hierarchical` and `digikam_tags_list`. Each photo must also decode. Each sidecar is put beside a
blank photo, under both of its usual names. Every difference is listed, and makes the exit status 1.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from PIL import Image, ImageDraw

Record = dict[str, Any]

RELEASE = Path(__file__).parent.parent / "target/release"
SIDE = 224
LABEL_HEIGHT = 14
COLUMNS = 10
DEGREES_TOLERANCE = 1e-5


def inspect(paths: list[Path]) -> list[Record]:
    command = [str(RELEASE / "tagwright"), "inspect", "--format", "jsonl", *map(str, paths)]
    return [json.loads(line) for line in subprocess.run(command, capture_output=True, check=False).stdout.splitlines()]


def decode(paths: list[Path], scratch: Path) -> list[Image.Image | str]:
    """Each file as the encoder sees it, or why it failed."""
    command = [str(RELEASE / "examples/decode"), "reduced", "1", str(scratch), *map(str, paths)]
    outcomes = [line.split("\t")[0] for line in subprocess.check_output(command, text=True).splitlines()]
    pictures = [scratch / f"{index}.ppm" for index in range(len(paths))]
    return [Image.open(file) if file.exists() else cause for file, cause in zip(pictures, outcomes, strict=True)]


def folded(texts: Iterable[object]) -> set[str]:
    return {unicodedata.normalize("NFC", str(text)).strip().casefold() for text in texts}


def differences(ours: Record, theirs: Record) -> Iterator[str]:
    if "error" in ours:
        yield ours["error"]
        return
    size, expected_size = ((record["width"], record["height"]) for record in (ours, theirs))
    if theirs["type"] != "XMP" and size != expected_size:
        yield f"size {size}, not {expected_size}"

    # exiftool's list has only the flat fields.
    paths = folded([*theirs["hierarchical"], *(path.replace("/", "|") for path in theirs["digikam_tags_list"])])
    names = folded(theirs["keywords"]) | {path.rsplit("|", 1)[-1] for path in paths}
    if missing := names - folded(ours["keywords"]):
        yield f"lacks the keywords {sorted(missing)}"
    if extra := folded(ours["keywords"]) - names:
        yield f"has also the keywords {sorted(extra)}"
    if missing := paths - folded(map("|".join, ours["hierarchy"])):
        yield f"lacks the paths {sorted(missing)}"

    # A time from another field, such as IPTC's, is no difference.
    time, expected_time = (re.findall(r"\d+", text or "")[:6] for text in (ours["time"], theirs["date_time_original"]))
    if expected_time and time != expected_time:
        yield f"time {ours['time']}, not {theirs['date_time_original']}"
    position = [ours["gps"]["latitude"], ours["gps"]["longitude"]] if ours["gps"] else []
    expected = [theirs["gps"]["lat"], theirs["gps"]["lon"]] if theirs["gps"] else []
    if len(position) != len(expected) or any(
        abs(a - b) > DEGREES_TOLERANCE for a, b in zip(position, expected, strict=True)
    ):
        yield f"position {position}, not {expected}"


def beside_a_photo(sidecar: Path, scratch: Path) -> list[Record]:
    photos = []
    for photo, name in [("own.jpg", "own.jpg.xmp"), ("shared.jpg", "shared.xmp")]:
        Image.new("RGB", (8, 8)).save(scratch / photo)
        shutil.copyfile(sidecar, scratch / name)
        photos.append(scratch / photo)
    return inspect(photos)


def contact_sheet(pictures: dict[str, Image.Image]) -> Image.Image:
    rows = -(-len(pictures) // COLUMNS)
    sheet = Image.new("RGB", (COLUMNS * SIDE, rows * (SIDE + LABEL_HEIGHT)))
    for index, (name, picture) in enumerate(pictures.items()):
        left, top = index % COLUMNS * SIDE, index // COLUMNS * (SIDE + LABEL_HEIGHT)
        sheet.paste(picture, (left, top))
        ImageDraw.Draw(sheet).text((left + 2, top + SIDE), Path(name).name[:40])
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sheet", type=Path, help="where to save the photos as the encoder sees them")
    arguments = parser.parse_args()
    expected: dict[str, Record] = json.loads((arguments.folder / "expected.json").read_bytes())
    photos = [name for name in expected if expected[name]["type"] != "XMP"]
    sidecars = [name for name in expected if name not in photos]
    paths = [arguments.folder / name for name in photos]

    found: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as scratch:
        pictures = dict(zip(photos, decode(paths, Path(scratch)), strict=True))
        for (name, picture), record in zip(pictures.items(), inspect(paths), strict=True):
            failure = [picture] if isinstance(picture, str) else []
            found[name] = [*failure, *differences(record, expected[name])]
        for name in sidecars:
            own, shared = beside_a_photo(arguments.folder / name, Path(scratch))
            found[name] = sorted({*differences(own, expected[name]), *differences(shared, expected[name])})
        decoded = {name: picture for name, picture in pictures.items() if not isinstance(picture, str)}
        if arguments.sheet:
            contact_sheet(decoded).save(arguments.sheet)

    for name, lines in found.items():
        for line in lines:
            print(f"{name}: {line}")
    print(f"{len(decoded)} of {len(photos)} photos decode")
    for kind, names in [("photos", photos), ("sidecars", sidecars)]:
        print(f"{sum(not found[name] for name in names)} of {len(names)} {kind} agree in everything")
    sys.exit(any(found.values()))


if __name__ == "__main__":
    main()
