"""Measures `--method learned` beside its baselines, on MIRFLICKR's manifests.

    cargo build --release --bins --examples
    pip install numpy scikit-learn matplotlib
    python bench/learned.py MIRFLICKR [EXPERIMENT...]

MIRFLICKR has topics-train.csv, topics-dev.csv, usertags-train.csv and usertags-dev.csv. The baselines get the
whole-photo vectors of `tagwright embed`, centred, which are kept in target/learned.
"""

import argparse
import csv
import json
import resource
import subprocess
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from quality import TAGWRIGHT, mean_average_precision, run
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

ROOT = Path(__file__).parent.parent
WORK = ROOT / "target/learned"
MODEL = WORK / "model"
Row = dict[str, str]


@cache
def rows(name: str) -> list[Row]:
    found = csv.DictReader((DATA / f"{name}.csv").read_text().splitlines())
    return [row | {"path": str(DATA / row["path"])} for row in found if row["tags"]]


def tags(row: Row) -> list[str]:
    return [tag for tag in row["tags"].split(";") if tag]


def names(photos: list[Row]) -> list[str]:
    return sorted({tag for row in photos for tag in tags(row)})


def truth(photos: list[Row], columns: list[str]) -> np.ndarray:
    return np.array([[name in own for name in columns] for own in map(set, map(tags, photos))])


def draw(photos: list[Row], count: int, seed: int) -> list[Row]:
    return [photos[index] for index in np.random.default_rng(seed).permutation(len(photos))[:count]]


def manifest(name: str, photos: list[Row]) -> Path:
    with (WORK / name).open("w") as file:
        writer = csv.DictWriter(file, list(photos[0]))
        writer.writeheader()
        writer.writerows(photos)
    return WORK / name


def train(photos: list[Row], *options: str) -> float:
    """Returns the seconds that it took."""
    command: list[str | Path] = [TAGWRIGHT, "train", manifest("train.csv", photos), "--output", MODEL, *options]
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def figures(photos: list[Row], *options: str | Path) -> dict[str, float]:
    scores = run("evaluate", manifest("test.csv", photos), *options)[0]["method"]
    return {name: round(found["value"], 4) for name, found in scores.items() if isinstance(found, dict)}


def confidences(photos: list[Row], columns: list[str], *options: str) -> np.ndarray:
    figures(photos, "--model", MODEL, "--min-confidence", "0", "--predictions", WORK / "predictions", *options)
    lines = map(json.loads, (WORK / "predictions").read_text().splitlines())
    tables = [{tag["tag"]: tag["confidence"] for tag in line["tags"]} for line in lines]
    return np.array([[table[name] for name in columns] for table in tables])


@cache
def all_vectors() -> dict[str, np.ndarray]:
    paths = sorted({row["path"] for name in KINDS for part in ("train", "dev") for row in rows(f"{name}-{part}")})
    if not (WORK / "vectors.npy").exists():
        np.save(WORK / "vectors.npy", np.float32([answer["embedding"] for answer in run("embed", *paths)]))  # type: ignore[arg-type]
    found = np.load(WORK / "vectors.npy")
    return dict(zip(paths, found - found.mean(axis=0), strict=True))


def vectors(photos: list[Row]) -> np.ndarray:
    return np.array([all_vectors()[row["path"]] for row in photos])


def plain(photos: list[Row], labels: np.ndarray, test: list[Row], cost: float = 10) -> np.ndarray:
    """The scores of one logistic regression for each column. A column without examples scores nothing."""
    known, new = vectors(photos), vectors(test)
    fits = (LogisticRegression(C=cost, max_iter=200).fit(known, own) if own.any() else None for own in labels.T)
    return np.array([fit.decision_function(new) if fit else np.zeros(len(new)) for fit in fits]).T


def main_table() -> None:
    for kind in KINDS:
        train(rows(f"{kind}-train"))
        for title, options in [("learned", ["--model", str(MODEL)]), ("no training", [])]:
            print(kind, title, figures(rows(f"{kind}-dev"), *options))
            if kind == "usertags":
                print("completion", title, figures(rows("usertags-dev"), "--completion", *options))


def baselines() -> None:
    for kind in KINDS:
        photos, test = rows(f"{kind}-train"), rows(f"{kind}-dev")
        scores, fits = plain(photos, truth(photos, names(photos)), test), truth(test, names(photos))
        hits = np.take_along_axis(fits, np.argsort(-scores), axis=1)
        found = [(hits.any(axis=1) / (hits.argmax(axis=1) + 1)), hits[:, :5].any(axis=1), hits[:, :5]]
        means = [each.mean() for each in found] + [mean_average_precision(fits, scores)]
        print(kind, "plain classifier: MRR, S@5, P@5 and mAP", np.round(means, 4))
    train(rows("usertags-train"), "--method", "cooccurrence")
    print("completion by co-occurrence", figures(rows("usertags-dev"), "--model", MODEL))


def ablation() -> None:
    for signal in ("regions", "neighbours", "companions", "kin", "meaning"):
        for kind in KINDS if signal in ("regions", "neighbours") else ["usertags"]:
            train(rows(f"{kind}-train"), "--set", f"signals.{signal}=false")
            options = [] if signal in ("regions", "neighbours") else ["--completion"]
            print("without", signal, kind, *options, figures(rows(f"{kind}-dev"), "--model", MODEL, *options))
    for options in ([], ["--set", "signals.meaning=false"]):
        train(draw(rows("usertags-train"), 500, 0), *options)
        print("500 photos", *options, figures(rows("usertags-dev"), "--model", MODEL, "--completion"))


def curve() -> None:
    from matplotlib import pyplot

    test, columns = rows("topics-dev"), names(rows("topics-dev"))
    sizes, means = [30, 100, 500, 2000, len(rows("topics-train"))], []
    for size in sizes:
        found = []
        for seed in range(5 if size <= 500 else 1):
            photos = draw(rows("topics-train"), size, seed)
            train(photos)
            baseline = mean_average_precision(truth(test, columns), plain(photos, truth(photos, columns), test))
            found.append((figures(test, "--model", MODEL)["map"], baseline))
        means.append(np.mean(found, axis=0))
        print(size, "photos: mAP of learned and of a plain classifier", means[-1].round(4))
    _, axes = pyplot.subplots(figsize=(6, 3.5), layout="constrained")
    axes.semilogx(sizes, means, marker="o", label=["learned", "plain classifier"])
    axes.axhline(figures(test)["map"], color="grey", linestyle=":", label="no training")
    axes.set(xlabel="training photos", ylabel="mAP over 24 topics")
    axes.legend()
    pyplot.savefig(ROOT / "docs/learning-curve.png", dpi=110)


def meaningless() -> None:
    """Each topic in turn is taken off a library, and put back on a few photos under a name that says nothing."""
    test, words = rows("topics-dev"), ["Bella", "zq17", "client: Acme", "blorp"]
    for count in (3, 10):
        found = []
        for seed, topic in enumerate(names(test)):
            shuffled, word = draw(rows("topics-train"), 10**9, seed), words[seed % len(words)]
            chosen = [row for row in shuffled if topic in tags(row)][:count]
            library = chosen + [row for row in shuffled if row not in chosen and tags(row) != [topic]][: 1000 - count]
            lists = ([tag for tag in tags(row) if tag != topic] + [word] * (row in chosen) for row in library)
            train([row | {"tags": ";".join(own)} for row, own in zip(library, lists, strict=True)])
            labels = np.arange(1000)[:, np.newaxis] < count
            new, known = (each / np.linalg.norm(each, axis=1)[:, None] for each in (vectors(test), vectors(chosen)))
            scores = [confidences(test, [word]), *(plain(library, labels, test, cost) for cost in (1, 10))]
            scores += [pool(new @ known.T, axis=1, keepdims=True) for pool in (np.max, np.mean)]
            found.append([mean_average_precision(truth(test, [topic]), each) for each in scores])
        print(count, "examples: learned; plain, C=1 and 10; nearest and mean neighbour", np.mean(found, 0).round(4))


def calibration() -> None:
    test, columns = rows("topics-dev"), names(rows("topics-dev"))

    def error(found: np.ndarray, fits: np.ndarray) -> str:
        bins = np.minimum(found[found >= 0.1] * 10, 9).astype(int)
        gaps = np.bincount(bins, (found - fits)[found >= 0.1])
        return f"{np.abs(gaps).sum() / len(bins):.4f}; {fits[found >= 0.5].mean():.3f} fit of those at 0.5 or more"

    train(rows("topics-train"))
    for speed in ("balanced", "fast"):
        print("calibration error at", speed, error(confidences(test, columns, "--speed", speed), truth(test, columns)))
    # Photographers type few of the tags that fit, but the topics say which do.
    train(rows("usertags-train"))
    shared = sorted(set(columns) & set(names(rows("usertags-train"))))
    print("user tags that are topics too", shared, error(confidences(test, shared), truth(test, shared)))


def sparse() -> None:
    random = np.random.default_rng(0)
    kept = [[tag for tag in tags(row) if random.random() < 0.3] for row in rows("topics-train")]
    for count in (len(kept), 500):
        train([row | {"tags": ";".join(own)} for row, own in zip(rows("topics-train")[:count], kept, strict=False)])
        print(count, "photos, 70% of topics removed", figures(rows("topics-dev"), "--model", MODEL))
    print("no training", figures(rows("topics-dev")))


def circumstances() -> None:
    """Synthetic: ten users make sixty trips. A planted tag is the trip's name, its region's, or its user's motto."""
    photos = draw(rows("topics-train"), 4000, 0)
    for is_planted in (True, False):
        random, library = np.random.default_rng(0), []
        for row in photos:
            trip = int(random.integers(60))
            taken = datetime(2015, 1, 1) + timedelta(days=47 * trip + 4 * random.random())
            place = np.array([trip % 12 * 5 - 10, trip % 12 * 9]) + random.normal(0, 0.1, 2)
            planted = [f"trip {trip}", f"region {trip % 12}", f"motto {trip % 10}"] if is_planted else []
            own = tags(row) + [tag for tag in planted if random.random() < 0.7]
            extras = {"user": f"user {trip % 10}", "time": f"{taken:%F %T}", "tags": ";".join(own)}
            library.append(row | extras | {"latitude": str(place[0]), "longitude": str(place[1])})
        for count in (3000, 200):
            for is_used in ("true", "false"):
                train(library[:count], "--set", f"signals.circumstances={is_used}")
                print(f"{is_planted=} {count=} {is_used=}", figures(library[3000:], "--model", MODEL))


def repeated(count: int) -> list[Row]:
    """The photos with user tags again and again, as other users'."""
    photos = rows("usertags-train")
    return [photos[index % len(photos)] | {"user": str(index % 101)} for index in range(count)]


def speed() -> None:
    """scikit-learn fits every twentieth tag, on all cores."""
    photos = repeated(15_000)
    seconds, columns = train(photos, "--set", "allow_sensitive=true"), names(photos)
    known, labels = vectors(photos), truth(photos, columns[::20])
    began = time.perf_counter()
    OneVsRestClassifier(LogisticRegression(C=10, max_iter=200), n_jobs=-1).fit(known, labels)
    theirs = (time.perf_counter() - began) * len(columns) / labels.shape[1]
    print(f"{len(columns)} tags: {seconds:.1f} s; scikit-learn {theirs:.0f} s; {theirs / seconds:.1f} x")
    subprocess.run([TAGWRIGHT.with_name("examples") / "rank", MODEL, photos[0]["path"], "sky,blue,nikon"], check=True)


def growth() -> None:
    for count in (15_000, 150_000):
        seconds = train(repeated(count), "--set", "allow_sensitive=true")
        print(f"{count} photos: {seconds:.1f} s, {resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10} MiB")


KINDS = ["topics", "usertags"]
EXPERIMENTS: list[Callable[[], Any]] = [
    main_table,
    baselines,
    ablation,
    curve,
    meaningless,
    calibration,
    sparse,
    circumstances,
    speed,
    growth,
]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("mirflickr", type=Path)
    parser.add_argument("experiments", nargs="*", help=", ".join(each.__name__ for each in EXPERIMENTS))
    arguments = parser.parse_args()
    DATA: Path = arguments.mirflickr.resolve()
    WORK.mkdir(exist_ok=True)
    for experiment in EXPERIMENTS:
        if experiment.__name__ in arguments.experiments or not arguments.experiments:
            experiment()
