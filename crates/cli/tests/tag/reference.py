"""Writes reference.json: what PyTorch makes of the example photos and a few texts.

pip install torch transformers pillow
"""

import json
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel, AutoTokenizer

MODEL = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
TEXTS = ["A cat", "tasse à café", "ロケットの打ち上げ", "long " * 70]
HERE = Path(__file__).parent

model = AutoModel.from_pretrained(MODEL, revision=REVISION)
tokenizer = AutoTokenizer.from_pretrained(MODEL, revision=REVISION)


def unit(output):
    vector = output.pooler_output[0].detach()
    return [round(value, 5) for value in (vector / vector.norm()).tolist()]


def photo(path):
    rgb = np.array(Image.open(path).resize((224, 224), Image.Resampling.BILINEAR), np.float32)
    return unit(model.vision_model(torch.tensor(rgb / 127.5 - 1).permute(2, 0, 1)[None]))


def text(words):
    ids = tokenizer(words.lower(), padding="max_length", max_length=64, truncation=True)["input_ids"]
    return unit(model.text_model(torch.tensor([ids])))


photos = {path.name: photo(path) for path in sorted((HERE.parents[3] / "examples/photos").iterdir())}
reference = {"photos": photos, "texts": {words: text(words) for words in TEXTS}}
(HERE / "reference.json").write_text(json.dumps(reference, separators=(",", ":")) + "\n")
