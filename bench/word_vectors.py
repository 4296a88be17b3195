"""Times loading word vectors and finding ten neighbours, beside gensim, and checks that each reads the other's files.

    pip install gensim
    cargo build --release -p tagwright-tagger --example words
    python bench/word_vectors.py [--words N] [bin] [bin.gz] [txt] [txt.gz]

The vectors are random, with 300 dimensions. Files are read from the page cache. A search's time is the median of 20.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np
from gensim.models import KeyedVectors

EXAMPLE = Path(__file__).parent.parent / "target/release/examples/words"


def print_row(vectors: KeyedVectors, original: Path, ending: str) -> None:
    path, queries = original.with_name(f"ours.{ending}"), vectors.index_to_key[:20]
    subprocess.check_call([EXAMPLE, "convert", original, path])
    our_load, *lines = subprocess.check_output([EXAMPLE, "nearest", path, *queries], text=True).splitlines()
    start = time.perf_counter()
    theirs = KeyedVectors.load_word2vec_format(path, binary=ending.startswith("bin"))
    their_load, their_times = time.perf_counter() - start, []
    assert theirs.index_to_key == vectors.index_to_key and np.array_equal(theirs.vectors, vectors.vectors)
    for query, line in zip(queries, lines, strict=True):
        start = time.perf_counter()
        nearest = theirs.most_similar(query, topn=10)
        their_times.append(time.perf_counter() - start)
        assert set(line.split()[1:]) == {word for word, _ in nearest}
    ours = f"{float(our_load):.2f} | {median(float(line.split()[0]) for line in lines) * 1e3:.1f}"
    print(f"| {ending} | {ours} | {their_load:.2f} | {median(their_times) * 1e3:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("endings", nargs="*", default=["bin", "bin.gz"])
    parser.add_argument("--words", type=int, default=300_000)
    arguments = parser.parse_args()
    vectors = KeyedVectors(300)
    values = np.random.default_rng(1).standard_normal((arguments.words, 300), np.float32) / 17
    vectors.add_vectors([f"wörd{row}" for row in range(arguments.words)], values)
    print("| File | Load, s | Ten neighbours, ms | gensim: load, s | Ten neighbours, ms |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        original = Path(scratch) / "gensim.bin"
        vectors.save_word2vec_format(original, binary=True)
        for ending in arguments.endings:
            print_row(vectors, original, ending)


if __name__ == "__main__":
    main()
