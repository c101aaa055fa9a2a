"""Each detector against its formula in docs/methods.md, written out with scipy and scikit-learn."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax
from scipy.stats import entropy
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from noisescope.engine.ood import Request, evaluate
from noisescope.engine.ood.detectors import ONE_PASS

_random = np.random.default_rng(0)
W, B = _random.normal(size=(4, 10)) / 2, _random.normal(size=4)
LABELS = np.arange(200) % 4
FIT, FAMILIAR = np.abs(2 * W[LABELS] + _random.normal(size=(2, 200, 10)))
OTHER = _random.exponential(size=(90, 10))
SETTINGS = {
    "energy.temperature": 2,
    "gen.top": 3,
    "knn.k": 7,
    "nci.alpha": 0.01,
    "vim.directions": 6,
    "ash.keep": 30,
    "scale.keep": 30,
    "mahalanobis.shrinkage": "none",
    "relative-mahalanobis.shrinkage": "none",
}


def logits(z):
    return z @ W.T + B


def energy(z):
    return -logsumexp(logits(z), axis=1)


def gen(z):
    top = np.sort(softmax(logits(z), axis=1))[:, -3:]
    return np.mean((top * (1 - top)) ** 0.1, axis=1)


def mahalanobis(z, labels=LABELS):
    means = np.array([FIT[labels == label].mean(axis=0) for label in np.unique(labels)])
    precision = np.linalg.inv(np.cov((FIT - means[labels]).T, bias=True))
    return cdist(z, means, "mahalanobis", VI=precision).min(axis=1) ** 2


def vim(z):
    origin = -np.linalg.pinv(W) @ B
    minor = np.linalg.svd(FIT - origin)[2][6:]
    fitted, found = (np.linalg.norm((each - origin) @ minor.T, axis=1) for each in (FIT, z))
    return energy(z) + logits(FIT).max(axis=1).mean() / fitted.mean() * found


def largest(z):
    return z * (z >= np.sort(z)[:, [-3]])


def sharpening(z):
    return np.exp(z.sum(axis=1) / largest(z).sum(axis=1))[:, None]


def fdbd(z):
    def mean_distance(row, scores):
        top = scores.argmax()
        others = np.delete(np.arange(4), top)
        to_boundaries = (scores[top] - scores[others]) / cdist(W[[top]], W[others])[0]
        return to_boundaries.mean() / np.linalg.norm(row - FIT.mean(axis=0))

    return -np.array([*map(mean_distance, z, logits(z))])


def nci(z):
    weights = W[logits(z).argmax(axis=1)]
    cosines = 1 - np.diag(cdist(z - FIT.mean(axis=0), weights, "cosine"))
    return -cosines * np.linalg.norm(weights, axis=1) - 0.01 * np.linalg.norm(z, 1, axis=1)


def nnguide(z):
    guided = (1 - cdist(z, FIT, "cosine")) * -energy(FIT)
    return np.sort(guided)[:, -10:].mean(axis=1) * energy(z)


FORMULAS = {
    "fdbd": fdbd,
    "nci": nci,
    "nnguide": nnguide,
    "msp": lambda z: 1 - softmax(logits(z), axis=1).max(axis=1),
    "maxlogit": lambda z: -logits(z).max(axis=1),
    "energy": lambda z: -2 * logsumexp(logits(z) / 2, axis=1),
    "entropy": lambda z: entropy(softmax(logits(z), axis=1), axis=1),
    "gen": gen,
    "mahalanobis": mahalanobis,
    "relative-mahalanobis": lambda z: mahalanobis(z) - mahalanobis(z, 0 * LABELS),
    "knn": lambda z: NearestNeighbors().fit(normalize(FIT)).kneighbors(normalize(z), 7)[0][:, -1],
    "vim": vim,
    "react": lambda z: energy(np.minimum(z, np.percentile(FIT, 90))),
    "ash": lambda z: energy(largest(z) * sharpening(z)),
    "scale": lambda z: energy(z * sharpening(z)),
}


@pytest.mark.parametrize("key", ONE_PASS)
def test_a_detector_gives_its_formula(tmp_path, key):
    path = tmp_path / "outputs.npz"
    np.savez(
        path,
        W=W,
        b=B,
        features_fit=FIT,
        labels_fit=LABELS,
        features_id=FAMILIAR,
        features_other=OTHER,
    )
    (result,) = evaluate(Request(str(path), detectors=(key,), settings=SETTINGS)).results
    assert_allclose(result.familiar, FORMULAS[key](FAMILIAR), atol=1e-5)
    assert_allclose(result.unfamiliar, FORMULAS[key](OTHER), atol=1e-5)
