"""Each method, run briefly. Whole runs and their floors are in the benchmarks."""

import json
import math
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import save_file
from scipy.stats import norm
from sklearn.metrics import roc_auc_score
from torch import nn

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood import Request, evaluate, load_detector
from noisescope.engine.ood.evaluation.metrics import area_gain
from noisescope.engine.ood.evaluation.threshold import Threshold
from noisescope.engine.ood.experiment import Experiment
from noisescope.engine.ood.screening.saved_detector import SavedDetector
from noisescope.engine.ood.torch_backend.densities.vae import Vae
from noisescope.engine.ood.torch_backend.loading import saved
from noisescope.engine.ood.torch_backend.loading.checkpoints import read_safetensors
from noisescope.engine.ood.torch_backend.network import Network
from noisescope.engine.ood.torch_backend.tracing import trace
from noisescope.engine.ood.torch_backend.training import loop
from noisescope.engine.ood.torch_backend.training.classifying import Exposure
from noisescope.engine.ood.torch_backend.training.generating import Gan, InFeatureSpace, Spoiled
from noisescope.engine.ood.torch_backend.training.learner import TrainingContext
from noisescope.engine.ood.torch_backend.training.likelihoods import Autoregressive, Energy, Flowing
from noisescope.engine.ood.torch_backend.training.unlabelled import SelfSupervised
from noisescope.engine.ood.torch_backend.unsupervised import TransformPredictor, transformed
from noisescope.engine.ood.training.one_class import benchmark
from noisescope.engine.ood.training.settings import TASKS, TrainingSettings
from noisescope.engine.ood.training.time_left import Timed
from noisescope.engine.ood.training.train import train
from noisescope.engine.ood.training.trained import check_target
from noisescope.engine.ood.training.trial import try_out
from noisescope.engine.progress import UNWATCHED, Cancelled, Progress
from noisescope.resources import OOD_EXAMPLE
from support.ood import small_sets


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    return small_sets(tmp_path_factory.mktemp("training"))


@pytest.fixture(scope="module")
def plain(sets):
    return Request("", sets["garments"], (sets["digits"],), sets["training-garments"], size=16)


@pytest.fixture(scope="module")
def example(plain):
    return replace(plain, model=str(OOD_EXAMPLE / "garment-net.safetensors"), size=None)


@pytest.fixture(scope="module")
def classifier(plain):
    return train(TrainingSettings("classifier", replace(plain, fit=None), epochs=16))


def fell(losses):
    return losses[-5:].mean() < 0.85 * losses[:3].mean()


def test_a_classifier_learns_and_opens_with_its_classes_and_preprocessing(
    classifier, sets, tmp_path
):
    assert fell(classifier.history.losses["Classes"])
    assert classifier.accuracy > 0.5
    classifier.save(tmp_path / "net")
    found = evaluate(Request(str(tmp_path / "net"), sets["garments"], (sets["digits"],)))
    assert found.classes.names[:2] == ("T-shirt", "Trousers")
    assert str(found.preprocessing).startswith("16×16 grey")
    assert found.classes.accuracy == classifier.accuracy


def test_poor_accuracy_is_blamed_on_the_preprocessing_only_if_that_has_changed(
    classifier, sets, tmp_path
):
    with np.load(sets["garments"]) as arrays:
        np.savez(tmp_path / "inverted", x=255 - arrays["x"], y=arrays["y"])
    request = replace(classifier.request, familiar=tmp_path / "inverted.npz", detectors=("msp",))
    assert "Train it on more images" in evaluate(request).warnings[0]
    assert "preprocessing is probably wrong" in evaluate(replace(request, std=(2,))).warnings[0]


@pytest.mark.parametrize("size", [None, 20])
def test_no_training_image_is_scored(classifier, sets, tmp_path, size):
    """Also under another name and format, and at another size."""
    digests = read_safetensors(classifier.path)[0]["noisescope.trained_on"]
    assert len(digests) == 150
    request = replace(classifier.request, detectors=("msp",), size=size)
    scored = evaluate(request).familiar.rows
    assert len(scored) == 150
    for row, pixels in enumerate(np.load(sets["garments"])["x"]):
        if row not in scored:
            Image.fromarray(pixels).save(tmp_path / f"{row}.bmp")
    for role in ({"familiar": tmp_path}, {"unfamiliar": (tmp_path,)}):
        with pytest.raises(InputError, match="trained on every image"):
            evaluate(replace(request, **role))


def test_copies_of_test_images_are_not_trained_on(plain, sets, tmp_path):
    x = np.concatenate([np.load(sets[name])["x"][:20] for name in sets])
    np.savez(tmp_path / "mixed", x=x)
    trained = train(
        TrainingSettings("likelihood", replace(plain, fit=tmp_path / "mixed.npz"), epochs=1)
    )
    assert "trained on 40 images" in trained.notes[0]
    assert "40 copies of test images" in trained.notes[1]


def test_outlier_exposure_helps_and_leaves_the_model_alone(example, sets):
    file = Path(example.model)
    content, plain = file.read_bytes(), replace(example, detectors=("msp",), cache=False)
    before = evaluate(plain)
    trial = try_out(
        train(TrainingSettings("outlier-exposure", example, sets["letters"], epochs=3, rate=2e-3))
    )
    assert fell(trial.trained.history.losses["Outliers"])
    assert trial.before[0].auroc == pytest.approx(before.best.auroc, abs=1e-6)
    assert trial.trained.accuracy_before == before.classes.accuracy
    assert trial.trained.accuracy == trial.after.classes.accuracy > 0.75
    assert trial.outcome("digits").startswith("Outlier Exposure helped on digits: MSP's AUROC")
    assert (file.read_bytes(), evaluate(plain).best.auroc) == (content, before.best.auroc)
    with pytest.raises(InputError, match="belongs to the original"):
        trial.trained.save(file)


@pytest.mark.parametrize("shared", ["digits", "garments", "training-garments"])
def test_auxiliary_images_from_another_set_are_refused(example, sets, tmp_path, shared):
    x = np.concatenate([np.load(sets["letters"])["x"][:9], np.load(sets[shared])["x"][:1]])
    np.savez(tmp_path / "aux", x=x)
    with pytest.raises(InputError, match=rf"“{shared}” share 1 image, such as .*aux.npz\[9\]"):
        train(TrainingSettings("outlier-exposure", example, tmp_path / "aux.npz"))


def test_generated_outliers_are_drawn_and_doubted(example):
    histories = []
    request = replace(example, batch_size=8)
    settings = TrainingSettings("generated-outliers", request, epochs=2, outliers="gan")
    history = train(settings, watch=histories.append).history
    assert fell(history.losses["Outliers"])
    # The generator starts at mid-grey, and moves towards the garments' black corners.
    first, last = (each.samples[:, :2, :2].mean() for each in (histories[0], history))
    assert last < 0.7 * first


def test_a_model_with_code_and_no_classes_is_fine_tuned_to_a_file_without_code(
    net, example, sets, tmp_path
):
    torch.save(nn.Sequential(net, nn.Softmax(1)), tmp_path / "net.pt")
    np.savez(tmp_path / "flat", x=np.load(example.fit)["x"][:64])
    request = replace(example, model=str(tmp_path / "net.pt"), fit=tmp_path / "flat.npz")
    request = replace(request, trust=True, size=28, mean=(0.3169,), std=(0.3588,))
    trained = train(
        TrainingSettings("outlier-exposure", request, sets["letters"], epochs=2, rate=1e-6)
    )
    assert "its own earlier answers" in trained.notes[1]
    again, first = (
        evaluate(replace(each, detectors=("knn",))) for each in (trained.request, request)
    )
    assert again.best.auroc == pytest.approx(first.best.auroc, abs=0.01)


@pytest.mark.parametrize("tasks", [TASKS, ("vertical",)])
def test_the_self_supervised_network_recognises_its_transforms(plain, tasks, tmp_path):
    trained = train(TrainingSettings("self-supervised", plain, tasks=tasks, epochs=5))
    assert [*trained.history.losses] == [task.capitalize() for task in tasks]
    assert all(map(fell, trained.history.losses.values()))
    found = evaluate(replace(trained.request, detectors=None))
    assert [(r.detector.key, r.auroc > 0.7) for r in found.results] == [("self-supervised", True)]
    SavedDetector.of(found, Threshold.passing(found.best)).save(tmp_path / "guard.npz")
    Image.fromarray(np.load(plain.unfamiliar[0])["x"][0]).save(tmp_path / "one.png")
    (verdict,) = load_detector(tmp_path / "guard.npz").check([tmp_path / "one.png"])
    assert verdict.score == pytest.approx(found.best.unfamiliar[0], abs=1e-4)


def test_the_transforms_are_balanced_and_move_a_quarter_of_the_side():
    transforms = TransformPredictor(Preprocessing(32, 32), TASKS).transforms()
    assert [np.bincount([p[task] for p in transforms]).tolist() for task in TASKS] == [
        [3] * 4,
        [4] * 3,
        [4] * 3,
    ]
    image = torch.rand(1, 1, 32, 32)
    assert torch.equal(transformed(image, horizontal=0)[..., 8:], image[..., :24])
    assert torch.equal(transformed(image, 1, vertical=2)[0, 0, :24], image[0, 0].rot90()[8:])


@pytest.mark.parametrize("likelihood", ["gaussian", "bernoulli"])
def test_the_vae_loss_is_the_negative_elbo(likelihood):
    laws, vae = torch.distributions, Vae(Preprocessing(8, 8, 1, (0,), (1,)), likelihood)
    images, draws = torch.rand(3, 1, 8, 8), torch.randn(1, 3, 16)
    mean, log_variance = vae.encoder(images).chunk(2, 1)
    posterior = laws.Normal(mean, log_variance.exp().sqrt())
    logits = vae.decoder(mean + posterior.scale * draws[0])
    law = laws.Normal(logits.sigmoid(), vae.log_sigma.exp())
    law = law if likelihood == "gaussian" else laws.Bernoulli(logits=logits, validate_args=False)
    elbo = law.log_prob(images.flatten(1)).sum(1) - laws.kl_divergence(
        posterior, laws.Normal(0, 1)
    ).sum(1)
    assert torch.allclose(64 * vae.loss(images, draws), -elbo, atol=1e-3)


def test_a_bernoulli_vae_finds_unfamiliar_digits_more_likely(plain):
    gaussian, bernoulli = (
        try_out(train(TrainingSettings("likelihood", plain, likelihood=name, epochs=15)))
        for name in ("gaussian", "bernoulli")
    )
    assert fell(bernoulli.trained.history.losses["−ELBO"])
    assert "come out more likely than the familiar" in bernoulli.detection("digits", "bernoulli")
    raw, regret = bernoulli.after.results
    assert min(gaussian.after.results[0].auroc, regret.auroc) > raw.auroc + 0.2
    assert bernoulli.outcome("digits").startswith("Bernoulli VAE with regret has")


def test_the_seed_alone_decides_and_the_result_is_kept(plain, monkeypatch):
    settings = TrainingSettings("self-supervised", replace(plain, cache=False), epochs=1)
    contents = []
    for seed in (1, 1, 2):
        torch.rand(seed + len(contents))
        contents.append(train(replace(settings, seed=seed)).path.read_bytes())
    assert contents[0] == contents[1] != contents[2]
    first = train(settings := replace(settings, request=plain))
    monkeypatch.delattr(loop, "run")
    again = train(settings)
    assert (again.path, again.notes) == (first.path, first.notes)
    assert np.array_equal(again.history.losses["Rotation"], first.history.losses["Rotation"])
    for change in ({"tasks": TASKS[:1]}, {"epochs": 2}, {"request": replace(plain, fit=None)}):
        with pytest.raises(AttributeError, match="run"):
            train(replace(settings, **change))


def test_the_one_class_benchmark(plain):
    found = benchmark(TrainingSettings("one-class", replace(plain, size=8), epochs=8))
    labels = np.load(plain.familiar)["y"]
    assert found.classes == np.load(plain.familiar)["classes"].tolist()
    for key, results in found.results.items():
        assert [len(each.familiar) for each in results] == np.bincount(labels).tolist()
        areas = [
            roc_auc_score(np.arange(len(labels)) >= len(r.familiar), [*r.familiar, *r.unfamiliar])
            for r in results
        ]
        assert found.means[key] == pytest.approx(np.mean(areas))
        assert found.means[key] > 0.55


def test_a_loss_that_is_no_number_stops_with_a_message(plain):
    with pytest.raises(InputError, match="no longer a number"):
        train(TrainingSettings("likelihood", plain, rate=1e6))


def test_cancel_stops_within_a_step(plain):
    fractions = []

    def listen(text, fraction):
        if text.startswith("Training"):
            fractions.append(fraction)
            progress.cancel()

    with pytest.raises(Cancelled):
        train(TrainingSettings("classifier", plain, seed=7), progress := Progress(listen))
    assert fractions == [0]


def test_the_gain_in_auroc_has_an_honest_interval():
    rng, true = (
        np.random.default_rng(0),
        norm.cdf(1.2 / math.sqrt(2.5)) - norm.cdf(1 / math.sqrt(2)),
    )
    covered = 0
    for _ in range(400):
        before = rng.normal(size=80), rng.normal(1, size=60)
        after = before[0] + rng.normal(0, 0.5, 80), before[1] + rng.normal(0.2, 0.5, 60)
        gain = area_gain(before, after)
        covered += gain.low < true < gain.high
    assert 0.92 < covered / 400 < 0.98


def test_the_time_left():
    said, times = [], iter([0, 50, 60])
    timed = Timed(Progress(lambda *report: said.append(report)), lambda: next(times))
    for fraction in (0, 0.1, 0.3):
        timed.report("Training", fraction)
    assert said[1:] == [("Training", 0.1), ("Training, about 35 s left", 0.3)]


def test_what_is_missing_is_named(plain, sets, example):
    for method, changes, message in (
        ("classifier", {"fit": sets["letters"]}, "“letters” has none"),
        ("one-class", {"fit": sets["letters"]}, "“letters” has none"),
        ("likelihood", {"fit": plain.familiar}, "“garments” leaves 0"),
        ("self-supervised", {"size": (16, 20)}, "needs a square size"),
        ("generated-outliers", {}, "needs a model"),
        ("outlier-exposure", {"model": example.model}, "needs a folder of auxiliary"),
        ("generated-outliers", {"model": example.model, "channels": 3}, "Check the size"),
    ):
        run = benchmark if method == "one-class" else train
        with pytest.raises(InputError, match=message):
            run(TrainingSettings(method, replace(plain, **changes)))


@pytest.mark.parametrize("method", ["classifier", "likelihood"])
def test_training_is_placed_on_a_second_device(lazy, example, tmp_path, method):
    arrays = dict(np.load(example.fit))
    np.savez(tmp_path / "few", x=arrays["x"][:12], y=arrays["y"][:12], classes=arrays["classes"])
    request = replace(example, fit=tmp_path / "few.npz", size=12, cache=False)
    there, here = (
        train(TrainingSettings(method, replace(request, device=name), epochs=1))
        for name in (lazy.device, "cpu")
    )
    assert there.device == "LAZY"
    for name, losses in here.history.losses.items():
        assert there.history.losses[name] == pytest.approx(losses, rel=0.05)


def test_the_other_methods_leave_no_tensor_on_the_cpu(net):
    """The lazy device cannot take their gradients. The meta device can, but holds no numbers."""
    bench = TrainingContext(Preprocessing(8, 8, 1, (0,), (1,)), torch.device("meta"), 0)
    copy, pixels = trace(Network(net), bench.how, UNWATCHED), np.zeros((4, 8, 8, 1), np.uint8)
    for learner in (
        Exposure(bench, copy, np.arange(4), 0.5, pixels),
        Gan(bench, copy, np.eye(4, 6), 0.5),
        Spoiled(bench, copy, np.arange(4), 0.5),
        InFeatureSpace(bench, copy, np.arange(4), 0.5),
        SelfSupervised(bench, TASKS),
        *(learner(bench) for learner in (Flowing, Autoregressive, Energy)),
    ):
        for losses, network in zip(
            learner.turns(pixels, torch.arange(4)), learner.rates, strict=True
        ):
            sum(losses.values()).backward(inputs=[*network.parameters()])
            assert all(each.grad.is_meta for each in network.parameters())


class Attending(nn.Module):
    def __init__(self):
        super().__init__()
        self.patches, self.head = nn.Conv2d(3, 8, 4, 4), nn.Linear(8, 3)
        self.layer, self.token = (
            nn.TransformerEncoderLayer(8, 2, 16, batch_first=True),
            nn.Parameter(torch.rand(1, 1, 8)),
        )

    def forward(self, x):
        x = self.patches(x).flatten(2).transpose(1, 2)
        x = torch.cat([self.token.expand(x.size(0), -1, -1), x], 1)
        x[:, 0] += 1
        features = self.layer(x)[:, 0]
        return {"features": features, "logits": self.head(features)}


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::torch.jit.TracerWarning")
@pytest.mark.parametrize("form", ["module", "script", "export"])
def test_a_copy_of_any_form_computes_and_learns_the_same(form):
    model, x = Attending().eval(), torch.rand(5, 3, 8, 8)
    network = {
        "module": lambda: Network(model),
        "script": lambda: Network(torch.jit.trace(model, x, strict=False, check_trace=False)),
        "export": lambda: Network(torch.export.export(model, (x[:2],)).module(), batch_size=2),
    }[form]()
    copy = trace(network, Preprocessing(8, 8), UNWATCHED)
    results = model(x)["logits"], copy(x)
    assert torch.allclose(*results, atol=1e-5)
    norms = [
        math.hypot(
            *(each.norm() for each in torch.autograd.grad((y**2).sum(), [*net.parameters()]))
        )
        for y, net in zip(results, (model, copy), strict=True)
    ]
    assert norms[1] == pytest.approx(norms[0], rel=1e-3)


def test_a_model_in_training_mode_is_not_copied(net):
    with pytest.raises(InputError, match="training mode"):
        trace(Network(net.train()), Preprocessing(8, 8, 1, (0,), (1,)), UNWATCHED)


@pytest.mark.parametrize("operation", ["from_file.default", "save.default", "add.__class__"])
def test_a_model_file_runs_only_arithmetic(plain, tmp_path, operation):
    _, metadata = read_safetensors(OOD_EXAMPLE / "garment-net.safetensors")
    header = json.loads(metadata[saved.METADATA_KEY])
    header |= {"architecture": "program", "steps": [[operation, ["x"], {}]], "batch_size": None}
    save_file({}, tmp_path / "net.safetensors", {saved.METADATA_KEY: json.dumps(header)})
    with pytest.raises(InputError, match="is not allowed"):
        evaluate(replace(plain, model=str(tmp_path / "net.safetensors")))


def test_a_copy_keeps_global_pooling_in_any_layout():
    class Pooled(nn.Module):
        def __init__(self):
            super().__init__()
            self.mix = nn.Linear(3, 4)

        def forward(self, x):
            maps = self.mix(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
            return nn.functional.adaptive_avg_pool2d(maps, 1).flatten(1)

    model, x = Pooled(), torch.rand(5, 3, 8, 8)
    assert torch.allclose(trace(Network(model), Preprocessing(8, 8), UNWATCHED)(x), model(x))


def test_a_model_is_saved_over_no_other_file(classifier, example, tmp_path):
    for name in ("config.json", "net.py", "photo.png", "weights.pt"):
        (tmp_path / name).write_text("{}")
    for model, out in (
        ("config.json", "model.safetensors"),
        ("net.py:Net", "net.safetensors"),
        ("net.py", "photo.png"),
        ("net.py", "weights.pt"),
        ("net.py", "new.npz"),
    ):
        settings = TrainingSettings(
            "generated-outliers", replace(example, model=str(tmp_path / model))
        )
        with pytest.raises(InputError, match=f"{out}.* name"):
            check_target(settings, tmp_path / out)
    for _ in range(2):
        classifier.save(tmp_path / "mine.safetensors")


def test_a_trial_follows_its_images_and_goes_with_its_original(classifier, example, sets, tmp_path):
    model, familiar = shutil.copy(example.model, tmp_path), tmp_path / "familiar.npz"
    arrays = {key: each[:60] for key, each in np.load(example.familiar).items()}
    np.savez(familiar, **arrays)
    request = replace(example, model=model, familiar=familiar, detectors=("msp",))
    settings = TrainingSettings(
        "outlier-exposure", replace(request, fit=None), sets["letters"], epochs=1
    )
    request = settings.request
    experiment = Experiment().renewed(request, UNWATCHED).extended(settings, UNWATCHED, print)
    assert (
        experiment.trials[0].accuracy_before == experiment.trials[0].trained.accuracy_before > 0.7
    )

    np.savez(familiar, **arrays | {"y": (arrays["y"] + 1) % 6})
    assert experiment.renewed(request, UNWATCHED).trials[0].accuracy_before < 0.3
    (why,) = experiment.renewed(replace(request, unfamiliar=(sets["letters"],)), UNWATCHED).dropped
    assert "trained on every image in “letters”" in why
    shutil.copy(classifier.path, model)
    assert not experiment.renewed(request, UNWATCHED).trials
