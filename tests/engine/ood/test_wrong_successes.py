"""Runs that would succeed and be wrong: another order of classes, saturation, changed code."""

import json
from dataclasses import replace

import mpmath
import numpy as np
import pytest
import torch
from sklearn.metrics import roc_auc_score

from noisescope.engine.errors import InputError
from noisescope.engine.ood import Request, evaluate, load_detector
from noisescope.engine.ood.data.outputs import Outputs
from noisescope.engine.ood.detectors import DETECTORS
from noisescope.engine.ood.evaluation.threshold import Threshold
from noisescope.engine.ood.screening.saved_detector import SavedDetector
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.ood.training.train import train
from support.ood import small_sets

ORDER = [3, 0, 5, 1, 2, 4]


@pytest.fixture
def shuffled(folders, net, tmp_path):
    """The example's network, with no names, and its outputs in another order."""
    with torch.no_grad():
        for each in (net[-1].weight, net[-1].bias):
            each.copy_(each[ORDER])
    torch.save(net, tmp_path / "net.pt")
    return replace(folders, model=str(tmp_path / "net.pt"), trust=True, detectors=("msp",))


def test_the_order_of_classes_is_inferred_shown_and_can_be_set(folders, shuffled):
    found, right = (
        evaluate(shuffled),
        evaluate(replace(folders, detectors=("msp",))).classes.accuracy,
    )
    assert (found.classes.accuracy, found.classes.names) == (right, tuple(map(str, ORDER)))
    assert any("in order, “3”, “0”, “5”" in note for note in found.notes)
    assert evaluate(replace(shuffled, class_order=found.classes.names)).classes.accuracy == right
    wrong = evaluate(replace(shuffled, class_order=tuple("012345")))
    assert "order of the classes" in wrong.warnings[-1]
    with pytest.raises(InputError, match="name each of the folders"):
        evaluate(replace(shuffled, class_order=tuple("abcdef")))


def test_outlier_exposure_keeps_the_accuracy_of_such_a_model(shuffled, tmp_path):
    request = replace(shuffled, unfamiliar=())
    trained = train(
        TrainingSettings("outlier-exposure", request, small_sets(tmp_path)["letters"], epochs=8)
    )
    assert trained.accuracy > trained.accuracy_before - 0.05 > 0.7
    assert any("own answers, its outputs are “3”" in note for note in trained.notes)


@pytest.mark.parametrize("labels", [np.arange(20) % 10, np.arange(6) % 2, np.arange(300) // 280])
def test_no_order_is_found_in_noise(tmp_path, labels):
    for seed in range(10):
        logits = np.random.default_rng(seed).normal(size=(2, len(labels), labels.max() + 1))
        np.savez(tmp_path / "o.npz", logits_id=logits[0], labels_id=labels, logits_other=logits[1])
        found = evaluate(Request(str(tmp_path / "o.npz"), detectors=("msp",)))
        assert found.classes.how != "by its own answers"


def exactly(key, row):
    """With as many digits as it takes."""
    ratios = [mpmath.exp(mpmath.mpf(each) - max(row)) for each in sorted(row)[:-1]]
    rest = mpmath.fsum(ratios)
    chances, top = [each / (1 + rest) for each in ratios], 1 / (1 + rest)
    if key == "entropy":
        return top * mpmath.log1p(rest) - mpmath.fsum(p * mpmath.log(p) for p in chances)
    if key == "gen":
        return (
            mpmath.fsum([(top * top * rest) ** 0.1, *((p * (1 - p)) ** 0.1 for p in chances)]) / 4
        )
    return rest * top


@pytest.mark.parametrize("key", ["msp", "entropy", "gen"])
@pytest.mark.parametrize("scale", [1, 900, 30_000])
def test_huge_logits_keep_their_order(key, scale):
    logits = np.random.default_rng(0).normal(size=(200, 4)) / 3
    logits[:, 0] += np.repeat([2, 1.2], 100)
    outputs, truth = Outputs(scale * logits), np.arange(200) >= 100
    exact = [float(mpmath.log(exactly(key, row))) for row in outputs.logits.tolist()]
    scores = DETECTORS[key].fitted(outputs).score(outputs)
    assert roc_auc_score(truth, scores) == pytest.approx(roc_auc_score(truth, exact), abs=1e-3)
    assert scores[scores < 0] == pytest.approx(np.array(exact)[scores < 0])


def test_no_detector_saturates_on_a_model_with_huge_logits(folders, net, tmp_path):
    with torch.no_grad():
        for each in (net[-1].weight, net[-1].bias):
            each *= 1e6
    torch.save(net, tmp_path / "net.pt")
    keys = tuple(key for key in DETECTORS if key != "patches")
    request = replace(folders, model=str(tmp_path / "net.pt"), trust=True, detectors=keys)
    found = evaluate(request)
    assert [r.key for r in found.results if len(np.unique(r.unfamiliar)) < 120] == []
    still = evaluate(replace(request, detectors=("odin",), settings={"odin.epsilon": 0}))
    # ODIN's step raises the confidence only if its gradient has not vanished.
    (odin,) = (each for each in found.results if each.key == "odin")
    assert np.mean(odin.unfamiliar < still.best.unfamiliar) > 0.95


@pytest.mark.parametrize(
    ("threshold", "flags"), [(0.0, [1, 1, 1]), (5e-324, [0, 1, 1]), (0.1, [0, 0, 1])]
)
def test_a_threshold_of_version_1_keeps_its_meaning(tmp_path, threshold, flags):
    source = {"model": "outputs.npz", "architecture": None, "arguments": {}, "variant": None}
    header = {
        "version": 1,
        "detector": "msp",
        "threshold": threshold,
        "state": {},
        "source": source,
    }
    header |= {"preprocessing": None, "classes": [], "weights": None, "fingerprint": ""}
    np.savez(tmp_path / "d.npz", noisescope_detector=json.dumps(header))
    saved = load_detector(tmp_path / "d.npz")
    assert (saved.score([[900, 0], [700, 0], [1, 0]]) >= saved.threshold).tolist() == flags


def test_a_saved_detector_refuses_a_change_in_a_file_that_its_model_imports(
    folders, net, write, tmp_path
):
    write("GAIN = 1\n", "parts/gain.py")
    code = "from parts.gain import GAIN\nfrom noisescope.engine.ood.torch_backend.small_net import SmallNet\n"
    code += "class Net(SmallNet):\n def __init__(self): super().__init__(1, 6)\n"
    code += " def forward(self, x): return super().forward(x * GAIN)\n"
    torch.save(net.state_dict(), tmp_path / "net.pt")
    found = evaluate(
        replace(folders, model=str(write(code, "net.py")), trust=True, detectors=("knn",))
    )
    SavedDetector.of(found, Threshold.passing(found.best)).save(tmp_path / "d.npz")
    image = [found.familiar.file(0)]
    write("print('unrelated')\n", "notes.py")
    (verdict,) = load_detector(tmp_path / "d.npz").check(image, trust=True)
    assert verdict.score == pytest.approx(found.best.familiar[0], rel=1e-4)
    write("GAIN = 2\n", "parts/gain.py")
    with pytest.raises(InputError, match="file that it imports has changed"):
        load_detector(tmp_path / "d.npz").check(image, trust=True)
