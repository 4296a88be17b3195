"""Times fitting PCA, the mixture and the SVMs beside scikit-learn, both on all cores, and compares how well they fit.

    pip install pillow numpy scipy scikit-learn
    cargo build --release -p tagwright-vision --example gist -p tagwright-learn --example fit
    python bench/fit.py MANIFEST.csv

Each step gets the same single-precision input on both sides: GIST vectors of the manifest's photos, their
projections, their Fisher vectors. A time is the best of --repeats.
"""

import argparse
import csv
import json
import time
from collections.abc import Callable
from pathlib import Path
from subprocess import check_output
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import sparse
from scipy.special import logsumexp
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, normalize
from sklearn.svm import LinearSVC

EXAMPLES = Path(__file__).parent.parent / "target/release/examples"
COST = 0.05
Array = NDArray[Any]


def gists(photos: list[Path]) -> Array:
    pixels = b"".join(Image.open(photo).convert("RGB").resize((128, 128)).tobytes() for photo in photos)
    _, *lines = check_output([EXAMPLES / "gist", "128"], input=pixels).splitlines()
    return np.array([json.loads(line) for line in lines], np.float32)


def ours(repeats: int, step: str, data: Array, truth: Array | None = None) -> tuple[float, dict[str, Array]]:
    sizes, marks = ([], b"") if truth is None else ([truth.shape[1]], truth.astype(np.uint8).tobytes())
    command = [str(EXAMPLES / "fit"), step, *map(str, [repeats, *data.shape, *sizes])]
    run = json.loads(check_output(command, input=data.astype("<f4").tobytes() + marks))
    model = {name: np.reshape(array["data"], array["dim"]) for name, array in run["model"].items()}
    return min(run["seconds"]), model


def theirs(repeats: int, fit: Callable[[], object]) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        fit()
        times.append(time.perf_counter() - start)
    # The linear algebra library's threads spin for a while after their work.
    time.sleep(0.3)
    return min(times)


def likelihood(data: Array, weights: Array, means: Array, variances: Array) -> float:
    squares = (data[:, None] - means) ** 2 / variances + np.log(2 * np.pi * variances)
    return float(logsumexp(np.log(weights) - squares.sum(axis=2) / 2, axis=1).mean())


def fisher_vectors(data: Array, mixture: GaussianMixture) -> Array:
    posteriors, roots = mixture.predict_proba(data), np.sqrt(mixture.weights_)
    z = (data[:, None] - mixture.means_) / np.sqrt(mixture.covariances_)
    entries = np.dstack([z, (z * z - 1) / 2**0.5]) * (posteriors * (posteriors > 1e-3) / roots)[..., None]
    vectors = np.hstack([(posteriors - mixture.weights_) / roots, entries.reshape(len(data), -1)])
    return np.asarray(normalize(vectors), np.float32)


def objective(data: Array, truth: Array, weights: Array, biases: Array) -> float:
    losses = np.maximum(0, 1 - (2 * truth - 1) * (data @ weights + biases)) ** 2
    return float(((weights**2).sum() + (biases**2).sum()) / 2 + COST * losses.sum())


def print_row(step: str, our_time: float, their_time: float, quality: str) -> None:
    print(f"| {step} | {our_time:.3f} | {their_time:.3f} | {their_time / our_time:.1f} | {quality} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("manifest", type=Path)
    parser.add_argument("--features", type=Path, help="a .npy file in which to keep the GIST vectors")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    repeats, kept = arguments.repeats, arguments.features

    rows = list(csv.DictReader(arguments.manifest.read_text().splitlines()))
    truth = MultiLabelBinarizer().fit_transform(filter(None, row["tags"].split(";")) for row in rows)
    photos = [arguments.manifest.parent / row["path"] for row in rows]
    features = np.load(kept) if kept and kept.exists() else gists(photos)
    if kept:
        np.save(kept, features)
    print("| Step | Tagwright, s | scikit-learn, s | Times as fast | Fit, ours and theirs |\n|---|--:|--:|--:|---|")

    pca = PCA(45)
    (pca_time, model), their_pca = ours(repeats, "pca", features), theirs(repeats, lambda: pca.fit(features))
    print_row(
        "PCA", pca_time, their_pca, f"variance {model['shares'].sum():.5f}, {pca.explained_variance_ratio_.sum():.5f}"
    )

    projected, mixture = pca.transform(features), GaussianMixture(18, covariance_type="diag", random_state=0)
    (gmm_time, model), their_gmm = ours(repeats, "gmm", projected), theirs(repeats, lambda: mixture.fit(projected))
    print_row(
        "GMM", gmm_time, their_gmm, f"likelihood {likelihood(projected, **model):.2f}, {mixture.score(projected):.2f}"
    )

    # Scikit-learn is given its quickest way: sparse input, the dual solver, our tolerance, a tag on each core.
    # Its tolerance spans errors of both signs, so it is twice our number.
    vectors = fisher_vectors(projected, mixture)
    svms, thin = OneVsRestClassifier(LinearSVC(C=COST, dual=True, tol=2e-2), n_jobs=-1), sparse.csr_array(vectors)
    (svm_time, model), their_svm = ours(repeats, "svm", vectors, truth), theirs(repeats, lambda: svms.fit(thin, truth))
    weights, biases = (
        np.array([getattr(svm, part)[0] for svm in svms.estimators_]).T for part in ("coef_", "intercept_")
    )
    objectives = objective(vectors, truth, **model), objective(vectors, truth, weights, biases)
    print_row("SVMs", svm_time, their_svm, f"objective {objectives[0]:.2f}, {objectives[1]:.2f}")
    print_row("All three", pca_time + gmm_time + svm_time, their_pca + their_gmm + their_svm, "")


if __name__ == "__main__":
    main()
