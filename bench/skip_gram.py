"""Trains word vectors beside gensim, with the same settings and all cores.

    pip install gensim
    cargo build --release -p tagwright-tagger --example words
    python bench/skip_gram.py CORPUS [--seeds N]

Seconds are from the whole corpus's file to the vectors. For quality, both train again without every tenth line. Each
word of such a line then names its ten nearest words, and scores the share of the line's other words that are among
them. That recall is averaged over all uses, and over words, which gives rare ones equal weight.
"""

import argparse
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import mean

from gensim.models import KeyedVectors, Word2Vec

EXAMPLE = Path(__file__).parent.parent / "target/release/examples/words"
SETTINGS = {"vector_size": 300, "window": 8, "epochs": 30, "min_count": 3, "alpha": 0.05, "negative": 5, "sample": 1e-3}


def train_ours(corpus: Path, seed: int) -> tuple[float, KeyedVectors]:
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch) / "vectors.bin"
        seconds = float(subprocess.check_output([EXAMPLE, "train", corpus, str(seed), output]))
        return seconds, KeyedVectors.load_word2vec_format(output, binary=True)


def train_gensim(corpus: Path, seed: int) -> tuple[float, KeyedVectors]:
    start = time.perf_counter()
    sentences = [line.split() for line in corpus.read_text("utf-8").splitlines()]
    model = Word2Vec(sentences, sg=1, workers=os.cpu_count(), seed=seed, **SETTINGS)
    return time.perf_counter() - start, model.wv


def recalls(vectors: KeyedVectors, lines: list[str]) -> tuple[float, float]:
    """By use, and by word."""
    nearest: dict[str, set[str]] = {}
    scores = defaultdict(list)
    for line in lines:
        words = {word for word in line.split() if word in vectors}
        for word in words if len(words) > 1 else ():
            if word not in nearest:
                nearest[word] = {other for other, _ in vectors.most_similar(word, topn=10)}
            scores[word].append(len(nearest[word] & words) / (len(words) - 1))
    return mean(score for uses in scores.values() for score in uses), mean(map(mean, scores.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path, help="lower-case words, one photo's tags a line")
    parser.add_argument("--seeds", type=int, default=1, help="how many runs to average")
    arguments = parser.parse_args()
    lines, seeds = arguments.corpus.read_text("utf-8").splitlines(keepends=True), range(arguments.seeds)
    print("| Trainer | Seconds | Recall at 10, by use | By word |\n|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        training = Path(scratch) / "training.txt"
        training.write_text("".join(line for number, line in enumerate(lines) if number % 10), "utf-8")
        times = []
        for name, train in [("Tagwright", train_ours), ("gensim", train_gensim)]:
            times.append(mean(train(arguments.corpus, seed)[0] for seed in seeds))
            by_use, by_word = zip(*(recalls(train(training, seed)[1], lines[::10]) for seed in seeds), strict=True)
            print(f"| {name} | {times[-1]:.2f} | {mean(by_use):.4f} | {mean(by_word):.4f} |", flush=True)
    print(f"\n{times[1] / times[0]:.1f} times as fast")


if __name__ == "__main__":
    main()
