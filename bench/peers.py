"""Photos a second, from file to vector, of three Python stacks. Prints one JSON object.

    pip install torch transformers onnx onnxruntime openvino pillow

stock  SigLIP 2 B/16, ONNX Runtime in f32, full Pillow decode
small  ViT-B/32 (a quarter of the arithmetic; random weights), otherwise as stock
tuned  SigLIP 2 B/16, OpenVINO at its default precision, Pillow decode at reduced size

Each has one single-threaded worker a core. Loading and the first photos are not timed.
"""

import argparse
import json
import os
import queue
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile

WORKERS = len(os.sched_getaffinity(0))
GRAPHS = Path(__file__).parent.parent / "target/peers"
Network = Callable[[np.ndarray], object]


def graph(small: bool) -> Path:
    file = GRAPHS / ("b32.onnx" if small else "b16.onnx")
    if not file.exists():
        import torch
        from transformers import CLIPVisionConfig, CLIPVisionModel, SiglipVisionModel

        eager = {"attn_implementation": "eager"}
        if small:
            model = CLIPVisionModel(CLIPVisionConfig(**eager))
        else:
            model = SiglipVisionModel.from_pretrained("google/siglip2-base-patch16-224", **eager)
        GRAPHS.mkdir(parents=True, exist_ok=True)
        example = (torch.zeros(1, 3, 224, 224),)
        torch.onnx.export(model.eval(), example, file, input_names=["pixels"], dynamo=False, opset_version=20)
    return file


def onnx_runtime(file: Path) -> Network:
    from onnxruntime import InferenceSession, SessionOptions

    one_thread = SessionOptions()
    one_thread.intra_op_num_threads = 1
    session = InferenceSession(file, one_thread)
    return lambda pixels: session.run(None, {"pixels": pixels})


def openvino(file: Path) -> Network:
    from openvino import compile_model

    model = compile_model(file, "CPU", {"PERFORMANCE_HINT": "THROUGHPUT", "NUM_STREAMS": WORKERS})
    idle = queue.SimpleQueue()  # type: ignore[var-annotated]
    for _ in range(WORKERS):
        idle.put(model.create_infer_request())

    def infer(pixels: np.ndarray) -> None:
        request = idle.get()
        request.start_async(pixels)
        request.wait()
        idle.put(request)

    return infer


def rate(stack: str, photos: list[Path]) -> float:
    network = (openvino if stack == "tuned" else onnx_runtime)(graph(small=stack == "small"))

    def encode(photo: Path) -> None:
        with Image.open(photo) as picture:
            if stack == "tuned":
                picture.draft("RGB", (224, 224))
            rgb = np.array(picture.convert("RGB").resize((224, 224), Image.Resampling.BILINEAR), np.float32)
        network(np.moveaxis(rgb / 127.5 - 1, 2, 0)[np.newaxis].copy())

    with ThreadPoolExecutor(WORKERS) as workers:
        list(workers.map(encode, photos[: 2 * WORKERS]))
        began = time.perf_counter()
        return len(list(workers.map(encode, photos))) / (time.perf_counter() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=120)
    arguments = parser.parse_args()
    ImageFile.LOAD_TRUNCATED_IMAGES = True
    files = sorted(arguments.folder.rglob("*.[jJ][pP]*[gG]"))
    photos = [files[index % len(files)] for index in range(arguments.count)]
    print(json.dumps({stack: round(rate(stack, photos), 2) for stack in ("stock", "small", "tuned")}))


if __name__ == "__main__":
    main()
