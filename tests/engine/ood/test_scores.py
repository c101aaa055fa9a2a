import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import covariance, metrics

from noisescope.engine.ood import Result
from noisescope.engine.ood.detectors import DETECTORS, energy, softmax_doubt
from noisescope.engine.ood.gaussians import Gaussians, ledoit_wolf
from noisescope.engine.ood.outputs import Outputs


def result(familiar, unfamiliar):
    return Result.of(
        "set", DETECTORS["msp"], np.array(familiar, float), np.array(unfamiliar, float)
    )


def test_both_fpr95_conventions(data):
    cases = json.loads((data / "ood" / "reference" / "fpr95_conventions.json").read_text())
    del cases["note"]
    for case in cases.values():
        found = result(case["id"], case["ood"])
        expected = case["auroc"], case["exact_ood_positive"], case["exact_id_positive"]
        assert (found.auroc, found.fpr95, found.fpr95_id_positive) == pytest.approx(expected)


@given(*[st.lists(st.integers(0, 8), min_size=1, max_size=40)] * 2)
def test_metrics_equal_scikit_learns_with_ties(familiar, unfamiliar):
    truth, scores = [0] * len(familiar) + [1] * len(unfamiliar), familiar + unfamiliar
    fpr, tpr, _ = metrics.roc_curve(truth, scores, drop_intermediate=False)
    found = result(familiar, unfamiliar)
    assert found.auroc == pytest.approx(metrics.roc_auc_score(truth, scores))
    assert found.fpr95 == pytest.approx(fpr[np.argmax(tpr >= 0.95)])


@pytest.mark.parametrize(
    ("key", "peer", "tolerance"),
    [("msp", "MSP", 1e-4), ("energy", "Energy", 1e-4), ("mahalanobis", "Mahalanobis", 0.02)],
)
def test_detectors_agree_with_pytorch_ood(data, key, peer, tolerance):
    """pytorch-ood does not shrink the covariance, so Mahalanobis is only close here."""
    known = np.load(data / "ood" / "reference" / "fmnist_cnn.npz")
    fit = Outputs(
        known["fit_features"] @ known["W"].T + known["b"],
        known["fit_features"],
        known["fit_labels"],
    )
    scorer = DETECTORS[key].prepare(fit)
    familiar, unfamiliar = (
        scorer.score(Outputs(known[f"logits_{s}"], known[f"features_{s}"])) for s in ("id", "mnist")
    )
    assert result(familiar, unfamiliar).auroc == pytest.approx(
        known[f"metric_{peer}_mnist"][0], abs=tolerance
    )


def test_mahalanobis_equals_scikit_learns():
    rng = np.random.default_rng(0)
    labels = np.arange(40) % 2
    features, new = (
        rng.normal(size=(40, 30)) * rng.lognormal(size=30) + 5 * labels[:, None],
        rng.normal(size=(9, 30)),
    )
    means = np.array([features[labels == label].mean(axis=0) for label in (0, 1)])
    peer = covariance.LedoitWolf(assume_centered=True).fit(features - means[labels])
    assert ledoit_wolf(features - means[labels]) == pytest.approx(peer.covariance_)
    expected = np.min([peer.mahalanobis(new - mean) for mean in means], axis=0)
    assert Gaussians.fit(features, labels).distance(new) == pytest.approx(expected)


def test_one_image_per_class_falls_back_to_one_gaussian(data):
    known = np.load(data / "ood" / "reference" / "resnet18_photos.npz")
    scorer = DETECTORS["mahalanobis"].prepare(
        Outputs(known["fit_features"] @ known["W"].T + known["b"], known["fit_features"])
    )
    scores = (
        scorer.score(Outputs(known[f"logits_{s}"], known[f"features_{s}"])) for s in ("id", "dtd")
    )
    assert "one Gaussian" in scorer.note
    assert result(*scores).auroc == pytest.approx(0.73, abs=0.02)


@pytest.mark.parametrize("score", [softmax_doubt, energy])
def test_extreme_logits_stay_finite_and_ordered(score):
    scores = score(Outputs(np.array([[200, 0], [100, 0], [99, 0], [1, 0]], np.float32)))
    assert np.isfinite(scores).all()
    assert (np.diff(scores) > 0).all()
