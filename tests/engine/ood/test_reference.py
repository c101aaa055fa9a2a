"""Against pytorch-ood's answers: scores to 1e-3 of the largest, and AUROC to 1e-4."""

from dataclasses import replace

import numpy as np
import pytest

from noisescope.engine.ood import Request, evaluate
from support.ood import PEERS, REFERENCE_NET, SETTINGS, figures


def compare(evaluation, known, names=None):
    """Gives the detectors that were compared."""
    fitted_on = len(known["fit_features"])
    # pytorch-ood's MSP is −max p, and its covariances are not divided by the number of images.
    units = {"mahalanobis": 1 / (2 * fitted_on), "relative-mahalanobis": 1 / fitted_on}
    results = [result for result in evaluation.results if result.detector.key in PEERS]
    for result in results:
        key, name = result.detector.key, (names or {}).get(result.ood_set, result.ood_set)
        for ours, side in ((result.familiar, "id"), (result.unfamiliar, name)):
            theirs = known[f"score_{PEERS[key]}_{side}"]
            converted = ours * units.get(key, 1) - (key in ("msp", "odin"))
            assert converted == pytest.approx(theirs, abs=1e-3 * float(np.abs(theirs).max())), key
        auroc, fpr95, mirrored, precision_id, precision = known[f"metric_{PEERS[key]}_{name}"]
        found = {name: estimate.value for name, estimate in result.figures.items()}
        assert found["auroc"] == pytest.approx(auroc, abs=1e-4), key
        expected = [fpr95, mirrored, precision, precision_id]
        assert list(found.values())[1:] == pytest.approx(expected, abs=1e-3), key
    return {result.detector.key for result in results}


@pytest.mark.parametrize(
    ("name", "absent"), [("fmnist_cnn", []), ("resnet18_photos", ["relative-mahalanobis"])]
)
def test_from_stored_features(data, name, absent):
    path = data / "ood" / "reference" / f"{name}.npz"
    evaluation = evaluate(Request(str(path), settings=SETTINGS[name]))
    assert compare(evaluation, np.load(path)) == set(PEERS) - {"odin", *absent}


def test_the_small_network_from_its_images(data, write, tmp_path):
    folder, fashion = data / "ood", np.load(data / "ood" / "fashion_mnist.npz")
    np.savez(tmp_path / "fit.npz", x=fashion["train_x"], y=fashion["train_y"])
    request = Request(
        str(write(REFERENCE_NET, "net.py")),
        folder / "fashion_mnist.npz",
        (folder / "mnist.npz",),
        fit=tmp_path / "fit.npz",
        detectors=tuple(PEERS),
        settings=SETTINGS["fmnist_cnn"],
        weights=folder / "reference" / "fmnist_cnn.safetensors",
        trust=True,
    )
    evaluation = evaluate(request)
    assert compare(evaluation, np.load(folder / "reference" / "fmnist_cnn.npz")) == set(PEERS)
    assert evaluation.classes.accuracy == pytest.approx(0.902, abs=1e-3)
    wrong = evaluate(replace(request, detectors=("msp",), mean=(0.0,), std=(1.0,)))
    assert "preprocessing is probably wrong" in wrong.warnings[0]


@pytest.mark.slow
def test_resnet18_from_its_photos(data, resnet18):
    folder = data / "ood"
    request = Request(
        resnet18, folder / "photos", (folder / "textures",), settings=SETTINGS["resnet18_photos"]
    )
    unfitted = ("msp", "maxlogit", "energy", "gen", "ash", "scale")
    evaluation = evaluate(replace(request, detectors=unfitted))
    compare(evaluation, np.load(folder / "reference" / "resnet18_photos.npz"), {"textures": "dtd"})
    assert evaluation.classes.names[evaluation.familiar.predicted[1]].startswith("goldfish")
    assert evaluation.classes.accuracy is None

    few = evaluate(replace(request, settings={}))  # One photo for each class.
    assert any("one Gaussian" in note for note in few.notes)
    assert list(few.obstacles) == ["relative-mahalanobis"]
    assert figures(few)["mahalanobis"] > 0.6
