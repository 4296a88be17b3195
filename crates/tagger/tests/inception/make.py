"""Makes expected.txt: for a few pictures, the five likeliest classes as timm and PyTorch find them."""

from pathlib import Path

import timm
import torch
from PIL import Image

HERE = Path(__file__).parent
PICTURES = HERE / "../../../photo/tests/pictures"


def main() -> None:
    model = timm.create_model("inception_v3.tv_in1k", pretrained=True).eval()
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    rows = []
    for name in ["noise.png", "panorama-tall.png", "cards/plain.png", "textures/420.jpg"]:
        with torch.no_grad():
            best = model(transform(Image.open(PICTURES / name).convert("RGB"))[None])[0].softmax(0).topk(5)
        pairs = zip(best.indices.tolist(), best.values.tolist(), strict=True)
        rows.append(" ".join([name, *(f"{index}:{probability:.4f}" for index, probability in pairs)]) + "\n")
    (HERE / "expected.txt").write_text("".join(rows))


if __name__ == "__main__":
    main()
