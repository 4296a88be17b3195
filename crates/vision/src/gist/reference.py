"""Writes reference.json with the NumPy and SciPy version of GIST.

PYTHONPATH=bench python crates/vision/src/gist/reference.py
"""

import json
from pathlib import Path

import numpy as np
from gist import Gist

cases = []
for side, scales, orientations, blocks, prefilter in [(128, 4, 8, 4, 4), (51, 3, 6, 2, 2.5)]:
    y, x = np.mgrid[:side, :side]
    scene = np.dstack([(x * x + 3 * y * y) // 40 % 256, np.where(2 * x > y + 30, 200, 20), x * y % 97])
    vector = Gist(side, scales, orientations, blocks, prefilter)(scene.astype(np.uint8))
    settings = {"side": side, "scales": scales, "orientations": orientations, "blocks": blocks, "prefilter": prefilter}
    cases.append([settings, [round(float(value), 6) for value in vector]])
Path(__file__).with_suffix(".json").write_text(json.dumps(cases) + "\n")
