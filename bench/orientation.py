"""Embeds one scene that is stored in each of the eight EXIF orientations, and prints the lowest cosines.

    cargo build --release -p tagwright
    python bench/orientation.py Landscape_?.jpg

The files of github.com/recurser/exif-orientation-examples each show their own digit, which the model reads. So
they are also compared with copies that Pillow has turned, and with that digit covered where it is stored.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageOps

TAGWRIGHT = Path(__file__).parent.parent / "target/release/tagwright"
# Half the side of a central square that hides the digit, as a share of the shorter side.
COVER = 0.09


def embed(files: list[Path], speed: str) -> NDArray[np.float64]:
    command = [str(TAGWRIGHT), "embed", "--speed", speed, "--format", "jsonl", *map(str, files)]
    return np.array([json.loads(line)["embedding"] for line in subprocess.check_output(command).splitlines()])


def save_covered(image: Image.Image, path: Path) -> None:
    x, y, half = image.width / 2, image.height / 2, COVER * min(image.size)
    ImageDraw.Draw(image).rectangle((x - half, y - half, x + half, y + half), "grey")
    image.save(path, exif=image.getexif(), quality=95)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    files: list[Path] = parser.parse_args().files
    with tempfile.TemporaryDirectory() as scratch:
        turned, covered = ([Path(scratch, f"{file.stem}.{suffix}") for file in files] for suffix in ["tif", "jpg"])
        for file, turned_file, covered_file in zip(files, turned, covered, strict=True):
            ImageOps.exif_transpose(Image.open(file)).save(turned_file)
            save_covered(Image.open(file), covered_file)
        print("| Speed | As they are | Turned by Pillow | Digit covered | Each to Pillow's |\n|---|--:|--:|--:|--:|")
        for speed in ["exact", "balanced"]:
            ours, pillows, _ = sets = [embed(paths, speed) for paths in [files, turned, covered]]
            cosines = [*(vectors @ vectors.T for vectors in sets), (ours * pillows).sum(axis=1)]
            print(f"| {speed} |", *(f"{each.min():.3f} |" for each in cosines))


if __name__ == "__main__":
    main()
