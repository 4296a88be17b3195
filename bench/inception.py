"""Times the way from a file to Inception-v3's classes beside ONNX Runtime f32, on all cores.

    pip install timm onnx onnxscript onnxruntime
    cargo build --release -p tagwright-tagger --example classify
    python bench/inception.py [--onnx FILE] FOLDER...

Each folder of JPEGs is one row, in photos a second: the best of --repeats, without loading the network. The peer is
Pillow and ONNX Runtime with a photo per core, or with all cores on each photo if that is faster. The last columns
compare our five likeliest classes with the peer's at full decoding. A "reduced" row lets both decode less.
"""

import argparse
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from PIL import Image, ImageFile, ImageOps

SIDE, SCALED_SIDE = 299, 341
EXAMPLE = Path(__file__).parent.parent / "target/release/examples/classify"
CORES = os.cpu_count() or 1


def export(path: Path) -> None:
    import timm
    import torch

    model = torch.nn.Sequential(timm.create_model("inception_v3.tv_in1k", pretrained=True), torch.nn.Softmax(1))
    torch.onnx.export(model.eval(), (torch.zeros(1, 3, SIDE, SIDE),), path, input_names=["pixels"], verbose=False)


def preprocess(path: Path, decoding: str) -> NDArray[np.float32]:
    with Image.open(path) as file:
        if decoding == "reduced":
            file.draft("RGB", (SCALED_SIDE, SCALED_SIDE))
        image = ImageOps.exif_transpose(file).convert("RGB")
    width, height = (SCALED_SIDE * side // min(image.size) for side in image.size)
    left, top = (round((side - SIDE) / 2) for side in (width, height))
    image = image.resize((width, height), Image.Resampling.BICUBIC).crop((left, top, left + SIDE, top + SIDE))
    return np.asarray(image, np.float32).transpose(2, 0, 1)[None] / np.float32(127.5) - np.float32(1)


def run_peer(onnx: Path, files: list[Path], decoding: str, workers: int) -> tuple[float, list[NDArray[np.float32]]]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES // workers
    session = onnxruntime.InferenceSession(onnx, options, ["CPUExecutionProvider"])

    def classify(path: Path) -> NDArray[np.float32]:
        return np.asarray(session.run(None, {"pixels": preprocess(path, decoding)})[0][0])

    with ThreadPoolExecutor(workers) as pool:
        list(pool.map(classify, files[:CORES]))
        start = time.perf_counter()
        probabilities = list(pool.map(classify, files))
        return time.perf_counter() - start, probabilities


def run_ours(files: list[Path], decoding: str) -> tuple[float, list[list[tuple[int, float]]]]:
    *lines, seconds = subprocess.check_output([EXAMPLE, decoding, *files], text=True).splitlines()
    pairs = [[pair.split(":") for pair in line.split()] for line in lines]
    return float(seconds), [[(int(index), float(probability)) for index, probability in photo] for photo in pairs]


def print_rows(onnx: Path, folder: Path, most: int, repeats: int) -> None:
    files = sorted(path for path in folder.iterdir() if path.suffix.lower() in (".jpg", ".jpeg"))[:most]
    _, expected = run_peer(onnx, files, "full", CORES)
    for decoding in ["full", "reduced"]:
        ours = theirs = float("inf")
        for _ in range(repeats):
            seconds, photos = run_ours(files, decoding)
            ours = min(ours, seconds)
            theirs = min(theirs, *(run_peer(onnx, files, decoding, workers)[0] for workers in {1, CORES}))
        both = list(zip(photos, expected, strict=True))
        same = sum(photo[0][0] == peer.argmax() for photo, peer in both)
        worst = max(abs(probability - peer[index]) for photo, peer in both for index, probability in photo)
        speeds = f"{len(files) / ours:.1f} | {len(files) / theirs:.1f} | {theirs / ours:.2f}"
        print(f"| {folder.name}, {decoding} | {speeds} | {same} of {len(files)} | {worst:.4f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--onnx", type=Path, help="where to keep the exported network")
    parser.add_argument("--photos", type=int, default=100, help="the most to take from a folder")
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    ImageFile.LOAD_TRUNCATED_IMAGES = True
    with tempfile.TemporaryDirectory() as scratch:
        onnx = arguments.onnx or Path(scratch) / "inception.onnx"
        if not onnx.exists():
            export(onnx)
        print("| Photos | Tagwright | ONNX Runtime | Times as fast | Same top class | Largest difference |")
        print("|---|--:|--:|--:|--:|--:|")
        for folder in arguments.folders:
            print_rows(onnx, folder, arguments.photos, arguments.repeats)


if __name__ == "__main__":
    main()
