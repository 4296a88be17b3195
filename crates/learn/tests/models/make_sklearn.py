"""Writes sklearn.json: small made-up data, and scikit-learn's results on it."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics
from sklearn.calibration import _sigmoid_calibration
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.svm import LinearSVC


def listed(array: NDArray[Any]) -> Any:
    return np.round(array, 6).tolist()


rng = np.random.default_rng(0)

# Wide enough that the leading eigenvectors are found by iteration, and far from the origin.
wide = np.round(rng.normal(size=(40, 12)) * 0.8 ** np.arange(12) @ rng.normal(size=(12, 70)), 2) + 50
pca = PCA(4, svd_solver="full").fit(wide)

# Three overlapping blobs, so that many posteriors are neither 0 nor 1.
means, spreads = np.array([[0, 0, 10], [3.5, 1, 10], [1, 4, 12]]), np.array([[1, 0.5, 1], [0.7, 1.2, 0.6], [1, 1, 0.5]])
blobs = zip(means, spreads, [60, 40, 50], strict=True)
points = np.round(np.vstack([rng.normal(mean, spread, (size, 3)) for mean, spread, size in blobs]), 2)
kmeans = KMeans(3, n_init=10, tol=0, random_state=0).fit(points)
mixture = GaussianMixture(3, covariance_type="diag", tol=1e-12, max_iter=1000, random_state=0).fit(points)
by_centre, by_mean = np.argsort(kmeans.cluster_centers_[:, 0]), np.argsort(mixture.means_[:, 0])

# More tags than are fitted together, and features with zeros.
features = np.round(rng.normal(size=(150, 6)) * (rng.random((150, 6)) < 0.7), 1)
truth = features @ rng.normal(size=(6, 18)) + rng.normal(size=(150, 18)) > 1.5
truth[:, 0] = points[:, 0] > 2
svms = [LinearSVC(C=0.1, tol=1e-10, max_iter=100_000).fit(features, column) for column in truth.T]

# Whole numbers, so that many scores are equal.
scores = np.round(2 * np.array([svm.decision_function(features) for svm in svms]).T).astype(int)
slope, offset = _sigmoid_calibration(scores.ravel().astype(float), truth.ravel())
order = np.argsort(-scores, axis=1, kind="stable")
top_three, tagged = np.argsort(order, axis=1) < 3, truth.any(axis=1)
per_photo = metrics.precision_recall_fscore_support(truth[tagged], top_three[tagged], average="samples")
per_tag = metrics.precision_recall_fscore_support(truth, top_three, zero_division=0)

reference = {
    "wide": listed(wide),
    "pca_shares": listed(pca.explained_variance_ratio_),
    "pca_projected": listed(pca.transform(wide)),
    "points": listed(points),
    "kmeans_centres": listed(kmeans.cluster_centers_[by_centre]),
    "information": listed(np.array([metrics.mutual_info_score(tag, kmeans.labels_) for tag in truth.T]) / np.log(2)),
    "gmm_weights": listed(mixture.weights_[by_mean]),
    "gmm_means": listed(mixture.means_[by_mean]),
    "gmm_variances": listed(mixture.covariances_[by_mean]),
    "gmm_posteriors": listed(mixture.predict_proba(points[::5])[:, by_mean]),
    "features": listed(features),
    "tags": [np.flatnonzero(row).tolist() for row in truth],
    "svm_weights": listed(np.array([svm.coef_[0] for svm in svms]).T),
    "svm_biases": listed(np.array([svm.intercept_[0] for svm in svms])),
    "scores": scores.tolist(),
    "platt_from_minus_two": listed(1 / (1 + np.exp(slope * np.arange(-2, 3) + offset))),
    "average_precisions": listed(metrics.average_precision_score(truth, scores, average=None)),
    "map": [metrics.average_precision_score(truth, scores)],
    "per_photo": listed(np.array(per_photo[:3])),
    "per_tag": listed(np.array(per_tag).T),
}
lines = (f'"{name}":{json.dumps(value, separators=(",", ":"))}' for name, value in reference.items())
Path(__file__).with_name("sklearn.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
