"""Times the way from a file to a 224-pixel input, beside Pillow, on one core.

    pip install pillow pillow-heif imagecodecs tifffile numpy
    cargo build --release -p tagwright-photo --example decode
    python bench/decode.py --from CAMERA.jpg [FILE_OR_FOLDER...]

The photo given with --from is saved in each format at two sizes. Every other argument is one row: a
file, or the mean of a folder's files. A file's time is its best in --repeats rounds, read from the page cache.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import mean
from typing import Any

import imagecodecs
import numpy as np
import pillow_heif
import tifffile
from PIL import Image, ImageFile, ImageOps
from PIL.TiffImagePlugin import PREDICTOR

SIDE = 224
SIZES = [(640, 480), (4000, 3000)]
EXAMPLE = Path(__file__).parent.parent / "target/release/examples/decode"
KINDS: dict[str, dict[str, Any]] = {
    "baseline.jpg": {"quality": 90},
    "progressive.jpg": {"quality": 90, "progressive": True},
    "rgb.png": {},
    "lossy.webp": {"quality": 80},
    "lossless.webp": {"lossless": True, "method": 1, "quality": 20},
    "palette.gif": {},
    "plain.tif": {},
    "lzw.tif": {"compression": "tiff_lzw"},
    "lzw-differenced.tif": {"compression": "tiff_lzw", "tiffinfo": {PREDICTOR: 2}},
    "deflate.tif": {"compression": "tiff_adobe_deflate"},
    "deflate-differenced.tif": {"compression": "tiff_adobe_deflate", "tiffinfo": {PREDICTOR: 2}},
    "lossy.avif": {"quality": 60, "speed": 8},
    "lossy.heic": {"quality": 50, "tile_size": 512, "enc_params": {"preset": "ultrafast"}},
}


def make_samples(photo: Path, folder: Path) -> list[Path]:
    """Saves the photo in each kind and size, unless the folder has it already."""
    samples = []
    for width, height in SIZES:
        image = Image.open(photo).convert("RGB").resize((width, height), Image.Resampling.LANCZOS)
        for kind in [*KINDS, "16-bit.tif", "lossy.jxl"]:
            path = folder / f"{width}x{height}-{kind}"
            samples.append(path)
            if path.exists():
                continue
            if kind in KINDS:
                image.save(path, **KINDS[kind])
            elif kind == "lossy.jxl":
                path.write_bytes(imagecodecs.jpegxl_encode(np.asarray(image), distance=1.5))
            else:
                tifffile.imwrite(path, np.asarray(image).astype(np.uint16) * 257)
    return samples


def pillow_open(path: Path) -> Image.Image:
    """Pillow has no JPEG XL of its own, so libjxl stands in."""
    if path.suffix == ".jxl":
        return Image.fromarray(imagecodecs.jpegxl_decode(path.read_bytes(), numthreads=1))
    return Image.open(path)


def pillow_ms(path: Path) -> float:
    """Pillow's quickest way. Unlike ours, it leaves out colour management and transparency."""
    start = time.perf_counter()
    with pillow_open(path) as image:
        image.draft("RGB", (SIDE, SIDE))
        rgb = image if image.mode == "RGB" else image.convert("RGB")
        ImageOps.exif_transpose(rgb.resize((SIDE, SIDE), Image.Resampling.BILINEAR))
    return (time.perf_counter() - start) * 1e3


def our_ms(path: Path) -> float:
    """The better of two runs, since the first is in a new process."""
    return float(subprocess.check_output([str(EXAMPLE), "reduced", "2", "-", str(path)]).split(b"\t")[0])


def best_ms(path: Path, repeats: int) -> list[float]:
    """Ours and Pillow's. They take turns, so that a busy spell of the machine slows both."""
    rounds = [(our_ms(path), min(pillow_ms(path), pillow_ms(path))) for _ in range(repeats)]
    return [min(times) for times in zip(*rounds, strict=True)]


def print_row(path: Path, repeats: int) -> None:
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    try:
        ours, theirs = map(mean, zip(*(best_ms(file, repeats) for file in files), strict=True))
    except OSError:
        print(f"| {path.name} | {mean(map(our_ms, files)):.1f} | cannot read it | |", flush=True)
    else:
        print(f"| {path.name} | {ours:.1f} | {theirs:.1f} | {theirs / ours:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="*", type=Path)
    parser.add_argument("--from", dest="photo", type=Path, help="a camera photo to make samples of")
    parser.add_argument("--samples", type=Path, help="a folder in which to keep the samples")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()

    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    pillow_heif.register_heif_opener(decode_threads=1)
    ImageFile.LOAD_TRUNCATED_IMAGES = True

    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.samples or Path(scratch)
        samples = make_samples(arguments.photo, folder) if arguments.photo else []
        print("| File | Tagwright, ms | Pillow, ms | Times as fast |\n|---|--:|--:|--:|")
        for path in [*arguments.paths, *samples]:
            print_row(path, arguments.repeats)


if __name__ == "__main__":
    main()
