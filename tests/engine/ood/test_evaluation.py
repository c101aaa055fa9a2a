"""From folders to results, warnings and saved files."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from noisescope.engine.errors import InputError
from noisescope.engine.ood import Request, evaluate, load_detector
from noisescope.engine.ood.data.labels import read_labels
from noisescope.engine.ood.data.outputs import Outputs
from noisescope.engine.ood.data.request import example_request
from noisescope.engine.ood.detectors import DETECTORS, KNOWN
from noisescope.engine.ood.detectors.detector import Detector, Fitted
from noisescope.engine.ood.evaluation.pictures import Pairs
from noisescope.engine.ood.evaluation.threshold import Threshold
from noisescope.engine.ood.lessons import lessons
from noisescope.engine.ood.reports.workbook import export_tables
from noisescope.engine.ood.screening.saved_detector import SavedDetector
from noisescope.engine.tables import read_table
from support.ood import figures

GARMENTS = ("T-shirt", "Trousers", "Pullover", "Dress", "Coat", "Shirt")


def test_the_example():
    evaluation = evaluate(example_request())
    assert len(evaluation.results) == 15
    assert figures(evaluation)["mahalanobis"] > 0.97 > figures(evaluation)["msp"] > 0.6
    assert evaluation.notes[0] == "Scored 1,000 familiar and 1,000 unfamiliar images."
    assert evaluation.warnings == ()


def test_the_lessons_show_what_they_say():
    scenes = [scene for each in lessons().values() for scene in each.steps.values()]
    (request,) = {id(each.request): each.request for each in scenes if not each.training}.values()
    evaluation = evaluate(request)
    results = {(r.ood_set, r.detector.key): r for r in evaluation.results}
    for name, sure in (("patterns", 0.99), ("shoes-and-bags", 0.95)):
        missed = Threshold.passing(results[name, "msp"]).missed
        assert evaluation.unfamiliar[name].confidence[missed[:5]].min() > sure
    msp = results["shoes-and-bags", "msp"]
    assert (msp.roc.fpr_at(0.5).value, msp.fpr95) == pytest.approx((0.2, 0.5), abs=0.02)
    assert Pairs.drawn(msp, 20_000).right.mean() == pytest.approx(msp.auroc, abs=0.01)
    for key, far_is_easier in (("mahalanobis", True), ("knn", True), ("msp", False)):
        assert (
            results["patterns", key].auroc > results["shoes-and-bags", key].auroc
        ) == far_is_easier


def test_assumed_preprocessing_is_pointed_out(folders, net, tmp_path):
    torch.save(net, tmp_path / "model.pt")
    request = Request(str(tmp_path / "model.pt"), folders.familiar, folders.unfamiliar, trust=True)
    assert (
        "28×28 grey, cut to the centre, mean 0.449, std 0.226 was assumed"
        in evaluate(request).warnings[0]
    )
    with pytest.raises(InputError, match="Check the size and the channels"):
        evaluate(replace(request, channels=3))


def test_no_scored_image_is_fitted_on(folders, tmp_path):
    shutil.copytree(folders.familiar, tmp_path / "fit")
    requests = (
        folders,
        replace(folders, detectors=("msp",)),
        replace(folders, fit=tmp_path / "fit"),
    )
    held, plain, copied = map(evaluate, requests)
    assert [len(each.familiar.rows) for each in (held, plain, copied)] == [60, 120, 120]
    assert {len(scores) for scores in held.familiar.scores.values()} == {60}
    assert "are left to fit on" in copied.obstacles["knn"]
    shutil.copytree(folders.familiar, tmp_path / "fit" / "again")
    twice = evaluate(replace(folders, familiar=tmp_path / "fit", settings={"knn.k": 1}))
    assert twice.familiar.scores["knn"].min() > 1e-3


def test_a_damaged_image_is_skipped_and_listed(folders, tmp_path):
    shutil.copytree(folders.unfamiliar[0], tmp_path / "set")
    (tmp_path / "set" / "3.png").write_bytes((tmp_path / "set" / "3.png").read_bytes()[:60])
    (tmp_path / "set" / "a.heic").touch()
    evaluation = evaluate(replace(folders, unfamiliar=(tmp_path / "set", *folders.unfamiliar)))
    assert [Path(each.file).name for each in evaluation.skipped] == ["3.png", "a.heic"]
    assert "hold 119 identical images" in evaluation.warnings[0]
    one, other = (
        {
            Path(scored.file(n)).name: score
            for n, score in enumerate(scored.scores["msp"])
            if scored.file(n)[-6:] != "/3.png"
        }
        for scored in evaluation.unfamiliar.values()
    )
    assert one == pytest.approx(other, abs=1e-5)


def test_sets_that_differ_in_size_and_format_are_pointed_out(folders, tmp_path):
    for number, file in enumerate(folders.familiar.rglob("*.png")):
        Image.open(file).resize((64, 64)).save(tmp_path / f"{number}.jpg")
    warning = evaluate(replace(folders, unfamiliar=(tmp_path,))).warnings[0]
    assert "size (about 28 pixels against 64) and format (PNG against JPEG)" in warning


def test_swapped_folders_are_explained_and_never_flipped(folders):
    swapped = replace(
        folders, familiar=folders.unfamiliar[0], unfamiliar=(folders.familiar,), detectors=("msp",)
    )
    evaluation = evaluate(swapped)
    assert evaluation.best.auroc < 0.3
    assert "not swapped" in evaluation.warnings[0]


def test_accuracy_is_shown_only_where_folders_map_to_outputs(folders, net, tmp_path, write):
    known = evaluate(folders).classes.accuracy
    for number, name in enumerate(GARMENTS):
        shutil.copytree(
            folders.familiar / str(number), tmp_path / "named" / name.lower().replace("-", "_")
        )
        shutil.copytree(folders.familiar / str(number), tmp_path / "other" / "abcdef"[number])
    torch.save(net, tmp_path / "nameless.pt")
    nameless = replace(folders, model=str(tmp_path / "nameless.pt"), trust=True)
    labels = write("\n".join(GARMENTS), "labels.txt")
    for request, folder, accuracy, first in (
        (folders, "named", known, "T-shirt"),
        (folders, "other", known, "T-shirt"),  # Matched by the model's own answers.
        (nameless, "other", known, "a"),
        (replace(nameless, labels=labels), "named", known, "T-shirt"),
    ):
        classes = evaluate(replace(request, familiar=tmp_path / folder)).classes
        assert (classes.accuracy, classes.names[0]) == (accuracy, first)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffcat\r\ndög\r\n\r\n",
        "1 dög\n0 cat",
        "cat 0\ndög 1",
        "{0: 'cat',\n 1: 'dög'}",
        "id,name\n1,cat\n2,dög",
        '["cat", "dög"]',
        '{"1": "dög", "0": "cat"}',
        '{"dög": 1, "cat": 0}',
        '{"id2label": {"0": "cat", "1": "dög"}}',
    ],
)
def test_labels_files(write, text):
    assert read_labels(write(text, "labels.txt")) == ("cat", "dög")


@pytest.mark.parametrize("text", ["name;id;seen\ndög;1;yes\ncat;0;no", "0,cat\n1,dög", "cat\ndög"])
def test_labels_in_a_table(write, text):
    assert read_labels(write(text, "labels.csv")) == ("cat", "dög")


def test_numbers_that_are_part_of_a_name_stay(write):
    for names in (("1 euro", "2 euro", "3 euro"), ("grade 0", "grade 1")):
        assert read_labels(write("\n".join(names), "labels.txt")) == names


def test_bad_requests_are_explained(folders, write, tmp_path):
    torch.save([1, 2], tmp_path / "list.pt")
    torch.save({"odd": torch.ones(2, 2)}, tmp_path / "odd.pt")
    causes = {
        "both familiar and unfamiliar": {"unfamiliar": (folders.familiar / "0",)},
        "flatter the detector": {"fit": folders.familiar},
        "no detector “odd”": {"detectors": ("odd",)},
        "no setting “knn.n”": {"settings": {"knn.n": 1}},
        "knn.k must be auto or a number from 1": {"settings": {"knn.k": "nan"}},
        "not found": {"model": "folder/gone.pt"},
        "not a PyTorch model": {"model": str(write("hello", "text.pt"))},
        "~net.pt was not found": {"model": "~net.pt"},
        "damaged": {"model": str(write(b"", "empty.pt"))},
        "neither a model nor": {"model": str(tmp_path / "list.pt")},
        "Give the Python file": {"model": str(tmp_path / "odd.pt")},
        "not a timm or transformers model": {"model": str(tmp_path)},
        "std must be above 0": {"std": (0.0,)},
        "Divide them by 255": {"mean": (123.0,)},
        "has 2 names, but the model has 6": {"labels": write("a\nb", "labels.txt")},
    }
    for cause, change in causes.items():
        with pytest.raises(InputError, match=cause):
            evaluate(replace(folders, **change))


def test_outputs_exported_as_a_file_for_each_set(tmp_path):
    rng = np.random.default_rng(0)
    logits = rng.normal(0, [[[4]], [[1]]], (2, 50, 3))
    for name, rows in (
        ("in", logits[0]),
        ("out", logits[1]),
        ("wide", np.ones((5, 4))),
        ("nan", np.full((5, 3), np.nan)),
        ("soft", np.full((5, 3), 1 / 3)),
        ("copy", logits[0, :7]),
    ):
        np.savez(tmp_path / name, logits=rows)
    request = Request(str(tmp_path / "in.npz"), None, (tmp_path / "out.npz",))
    evaluation = evaluate(request)
    assert evaluation.unfamiliar["out"].scores["maxlogit"] == pytest.approx(-logits[1].max(axis=1))
    assert "no features" in evaluation.obstacles["knn"]
    assert (
        "7 identical" in evaluate(replace(request, unfamiliar=(tmp_path / "copy.npz",))).warnings[0]
    )
    for name, cause in (
        ("wide.npz", "same model"),
        ("nan.npz", "finite"),
        ("soft.npz", "softmax"),
        ("in.npz", "one role"),
        ("dogs", "no logits"),
    ):
        with pytest.raises(InputError, match=cause):
            evaluate(replace(request, unfamiliar=(tmp_path / name,)))


def test_every_saved_detector_gives_the_same_scores_to_the_same_images(folders, tmp_path):
    evaluation = evaluate(
        replace(folders, detectors=tuple(DETECTORS), settings={"mahalanobis.features": "layers"})
    )
    (scored,) = evaluation.unfamiliar.values()
    for result in evaluation.results:
        threshold = Threshold.passing(result)
        SavedDetector.of(evaluation, threshold).save(tmp_path / "saved.npz")
        verdicts = load_detector(tmp_path / "saved.npz").check(map(scored.file, range(120)))
        assert [each.score for each in verdicts] == pytest.approx(result.unfamiliar)
        assert sum(not each.unfamiliar for each in verdicts) == len(threshold.missed)
    assert verdicts[0].predicted == GARMENTS[scored.predicted[0]]


def test_a_saved_detector_keeps_no_trust_and_knows_its_model(folders, net, tmp_path):
    torch.save(net, tmp_path / "model.pt")
    evaluation = evaluate(
        replace(folders, model=str(tmp_path / "model.pt"), trust=True, detectors=("energy",))
    )
    SavedDetector.of(evaluation, Threshold.passing(evaluation.best)).save(tmp_path / "saved.npz")
    saved, files = load_detector(tmp_path / "saved.npz"), [evaluation.familiar.file(0)]
    with pytest.raises(InputError, match="trust"):
        saved.check(files)
    with pytest.raises(InputError, match="not the model"):
        saved.check(files, folders.model)
    assert saved.check(files, trust=True)[0].score == evaluation.best.familiar[0]
    assert saved.score([0, 0]) == pytest.approx(-np.log(2))
    with pytest.raises(InputError, match="not a saved detector"):
        load_detector(example_request().familiar)


def test_a_saved_detector_finds_its_python_file_from_another_folder(
    folders, net, write, tmp_path, monkeypatch
):
    code = "from noisescope.engine.ood.torch_backend.small_net import SmallNet\n"
    monkeypatch.chdir(write(code + "def made(): return SmallNet(1, 6)", "code/net.py").parent)
    torch.save(net.state_dict(), "last.pt")
    model = {"model": "last.pt", "architecture": "net.py:made", "trust": True}
    evaluation = evaluate(replace(folders, **model, detectors=("msp",)))
    SavedDetector.of(evaluation, Threshold.passing(evaluation.best)).save(tmp_path / "saved.npz")
    monkeypatch.chdir(tmp_path)
    (verdict,) = load_detector("saved.npz").check([evaluation.familiar.file(0)], trust=True)
    assert verdict.score == pytest.approx(evaluation.best.familiar[0], rel=1e-4)


def test_outputs_computed_elsewhere_are_scored_rightly_or_refused():
    def saved(fitted):
        return SavedDetector(fitted, 0, None, (), Request(""), "", None)

    assert saved(Fitted(KNOWN["likelihood"], {})).score([[0.7]]) == pytest.approx([0.7])
    logits, features, layer = np.random.default_rng(0).normal(size=(3, 40, 2))
    fit = Outputs(logits, features, layers=(layer,))
    by_layers = KNOWN["mahalanobis"].fitted(fit, {"mahalanobis.features": "layers"})
    with pytest.raises(InputError, match="cannot score"):
        saved(by_layers).score(logits, features)


def test_a_new_detector_needs_only_its_definition(folders, tmp_path, monkeypatch):
    new = Detector(
        "spread",
        "Spread",
        "How far the logits' spread lies from the usual.",
        lambda state, outputs: np.abs(outputs.logits.std(axis=1) - state["usual"]).astype(float),
        lambda settings, fit: {"usual": fit.logits.std(axis=1).mean()},
    )
    monkeypatch.setitem(KNOWN, new.key, new)
    evaluation = evaluate(replace(folders, detectors=("spread",)))
    assert len(evaluation.best.familiar) == 60  # The other half was learned from.
    SavedDetector.of(evaluation, Threshold.passing(evaluation.best)).save(tmp_path / "saved.npz")
    (verdict,) = load_detector(tmp_path / "saved.npz").check([evaluation.familiar.file(0)])
    assert verdict.score == pytest.approx(evaluation.best.familiar[0], abs=1e-5)


def test_a_detector_saved_as_version_1_still_opens():
    saved = load_detector(Path(__file__).with_name("detector-v1.npz"))
    assert (saved.threshold, saved.classes, saved.preprocessing.width) == (1.5, ("a", "b"), 28)
    assert saved.score([[0, 0]], [[0, 3]]) == pytest.approx([np.sqrt(2)])


def test_exported_tables(folders, tmp_path):
    evaluation = evaluate(folders)
    for sheet, file in (("Scores", "scores.csv"), ("Metrics", "metrics.xlsx")):
        export_tables(evaluation, sheet, tmp_path / file)
    scores, metrics = read_table(tmp_path / "scores.csv"), read_table(tmp_path / "metrics.xlsx")
    assert scores.text("KNN").cast(float).to_list()[:60] == list(evaluation.familiar.scores["knn"])
    assert metrics.text("AUROC").cast(float).to_list() == pytest.approx(
        [*figures(evaluation).values()]
    )
