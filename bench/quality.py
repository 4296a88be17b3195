"""Scores `tagwright tag` against labelled photos, at each speed, with no training.

    cargo build --release
    pip install numpy
    python bench/quality.py MANIFEST [--vocabulary FILE]

MANIFEST has the columns `path` and `tags`. With a vocabulary, the labels must be complete; the
figures are mAP, its difference from the first speed's with a 95% paired bootstrap interval, and
precision and recall at confidence 0.5. Without one, the figure is how often the top five built-in
tags hold one of the photo's own, in lower case and without spaces.
"""

import argparse
import csv
import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np

TAGWRIGHT = Path(__file__).parent.parent / "target/release/tagwright"
RESAMPLES = 500


def run(*arguments: str | Path) -> list[Any]:
    answer = subprocess.run([TAGWRIGHT, *arguments, "--format", "jsonl"], check=True, stdout=subprocess.PIPE)
    return [json.loads(line) for line in answer.stdout.splitlines()]


def mean_average_precision(truth: np.ndarray, confidences: np.ndarray) -> float:
    """Over the tags that some photo has."""
    hits = np.take_along_axis(truth, np.argsort(-confidences, axis=0), axis=0)[:, truth.any(axis=0)]
    precisions = hits.cumsum(axis=0) / np.arange(1, len(hits) + 1)[:, np.newaxis]
    return float(((precisions * hits).sum(axis=0) / hits.sum(axis=0)).mean())


def with_vocabulary(photos: list[Path], labels: list[list[str]], vocabulary: Path, speeds: list[str]) -> None:
    names = vocabulary.read_text().splitlines()
    truth = np.array([[name in own for name in names] for own in labels])
    draws = np.random.default_rng(0).integers(len(photos), size=(RESAMPLES, len(photos)))
    first = None
    for speed in speeds:
        answers = run("tag", *photos, "--speed", speed, "--vocabulary", vocabulary, "--min-confidence", "0")
        tables = [{tag["tag"]: tag["confidence"] for tag in answer["tags"]} for answer in answers]
        confidences = np.array([[table[name] for name in names] for table in tables])
        vectors = np.array([answer["embedding"] for answer in run("embed", *photos, "--speed", speed)])
        resampled = np.array([mean_average_precision(truth[draw], confidences[draw]) for draw in draws])
        first = first or (resampled, vectors)
        low, high = np.percentile(resampled - first[0], [2.5, 97.5])
        likely = confidences >= 0.5
        print(
            f"{speed:8} mAP {mean_average_precision(truth, confidences):.4f} (difference {low:+.4f} to {high:+.4f}),"
            f" precision {truth[likely].mean():.3f}, recall {likely[truth].mean():.3f},"
            f" mean cosine {(vectors * first[1]).sum(axis=1).mean():.4f}"
        )


def with_built_in(photos: list[Path], labels: list[list[str]], speeds: list[str]) -> None:
    for speed in speeds:
        for title, options in [("top five", ["--top", "5", "--min-confidence", "0"]), ("default list", [])]:
            answers = run("tag", *photos, "--speed", speed, *options)
            lists = [{tag["tag"].lower().replace(" ", "") for tag in answer["tags"]} for answer in answers]
            hits = np.mean([not tags.isdisjoint(own) for tags, own in zip(lists, labels, strict=True)])
            print(f"{speed:8} {title}: a hit for {hits:.1%} of photos, {np.mean(list(map(len, lists))):.1f} tags each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--vocabulary", type=Path)
    parser.add_argument("--speeds", nargs="+", default=["exact", "balanced", "fast"])
    arguments = parser.parse_args()
    rows = list(csv.DictReader(arguments.manifest.read_text().splitlines()))
    photos = [arguments.manifest.parent / row["path"] for row in rows]
    labels = [row["tags"].split(";") for row in rows]
    if arguments.vocabulary:
        with_vocabulary(photos, labels, arguments.vocabulary, arguments.speeds)
    else:
        with_built_in(photos, labels, arguments.speeds)


if __name__ == "__main__":
    main()
