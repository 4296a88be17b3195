"""Times GIST from pixels to vector, beside a NumPy and SciPy version, on one core, and compares their numbers.

    pip install pillow numpy scipy
    cargo build --release -p tagwright-vision --example gist
    python bench/gist.py [--side 128] PHOTO_OR_FOLDER...

Both sides prepare their filters ahead and work in single precision. A time is the best of --repeats.
With --side 256, the demo1.jpg that comes with LMgist has the norm 1.16008.
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import fft

EXAMPLE = Path(__file__).parent.parent / "target/release/examples/gist"
Floats = NDArray[np.float32]


class Gist:
    """The plain way: a Fourier transform there, and one back for each filter."""

    def __init__(self, side: int, scales: int = 4, orientations: int = 8, blocks: int = 4, prefilter: float = 4):
        self.side = side
        self.edges = np.arange(blocks + 1) * side // blocks
        even = side + 10 + side % 2
        cycles = fft.fftfreq(even, 1 / even)[:, None] ** 2 + fft.rfftfreq(even, 1 / even) ** 2
        self.blur = self.single(0.5 ** (cycles / prefilter**2))

        frequencies = fft.fftfreq(side + 64)
        plane = frequencies + 1j * frequencies[:, None]
        radial = [3.5 * (np.abs(plane) * 1.85**scale / 0.3 - 1) ** 2 for scale in range(scales)]
        aside = [
            (np.angle(plane) + np.pi * (1 + turn / orientations)) % (2 * np.pi) - np.pi for turn in range(orientations)
        ]
        angular = [2 * np.pi * (orientations / 8 * angle) ** 2 for angle in aside]
        self.filters = [self.single(np.exp(-scale - turn)) for scale in radial for turn in angular]

    @staticmethod
    def single(gains: NDArray[np.float64]) -> Floats:
        """Without the tiny values that would slow the arithmetic."""
        return np.where(gains < 1e-9, 0, gains).astype(np.float32)

    def blurred(self, plane: Floats) -> Floats:
        return np.asarray(fft.irfft2(fft.rfft2(plane) * self.blur))

    def __call__(self, rgb: NDArray[np.uint8]) -> Floats:
        grey = (rgb[..., 0].astype(np.float32) + rgb[..., 1] + rgb[..., 2]) / 3
        grey -= grey.min()
        light = np.pad(np.log(grey * (255 / max(grey.max(), 1e-6)) + 1), 5, "symmetric")
        light = np.pad(light, (0, self.side % 2), "symmetric")
        detail = light - self.blurred(light)
        even = detail / (0.2 + np.sqrt(np.abs(self.blurred(detail**2))))
        spectrum = fft.fft2(np.pad(even[5 : 5 + self.side, 5 : 5 + self.side], 32, "symmetric"))

        starts, sizes = self.edges[:-1], np.diff(self.edges)
        sums = []
        for gains in self.filters:
            strength = np.abs(fft.ifft2(spectrum * gains, overwrite_x=True)[32:-32, 32:-32])
            sums.append(np.add.reduceat(np.add.reduceat(strength, starts, axis=1), starts, axis=0).T)
        return np.asarray(np.array(sums) / np.outer(sizes, sizes), np.float32).ravel()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("--side", type=int, default=128)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})

    side = arguments.side
    files = [file for path in arguments.paths for file in (sorted(path.iterdir()) if path.is_dir() else [path])]
    pictures = np.array([Image.open(f).convert("RGB").resize((side, side), Image.Resampling.BILINEAR) for f in files])
    gist = Gist(side)
    our_times, their_times = [], []
    for _ in range(arguments.repeats):
        seconds, *lines = subprocess.check_output([EXAMPLE, str(side)], input=pictures.tobytes()).splitlines()
        our_times.append(float(seconds))
        start = time.perf_counter()
        expected = [gist(picture) for picture in pictures]
        their_times.append(time.perf_counter() - start)

    vectors = np.array([json.loads(line) for line in lines])
    ours, theirs = (min(times) * 1e3 / len(files) for times in (our_times, their_times))
    print(f"Tagwright {ours:.2f} ms a photo, NumPy and SciPy {theirs:.2f} ms: {theirs / ours:.1f} times as fast")
    print(f"Largest difference {np.abs(vectors - expected).max():.1e}; first norm {np.linalg.norm(vectors[0]):.5f}")


if __name__ == "__main__":
    main()
