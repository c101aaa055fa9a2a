"""Densities, their corrections and generated outliers. Whole runs are in the benchmarks."""

import io
import itertools
import math
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.optimize import minimize
from scipy.stats import logistic
from torch import nn

from noisescope.engine.errors import InputError
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood import Request, evaluate, load_detector, screen
from noisescope.engine.ood.torch_backend.densities.autoregressive import PixelCnn
from noisescope.engine.ood.torch_backend.densities.flow import Flow
from noisescope.engine.ood.torch_backend.densities.vae import VaeWithRegret
from noisescope.engine.ood.torch_backend.loading import saved
from noisescope.engine.ood.torch_backend.loading.checkpoints import read_safetensors
from noisescope.engine.ood.torch_backend.network import Network
from noisescope.engine.ood.torch_backend.tracing import trace
from noisescope.engine.ood.torch_backend.training import loop
from noisescope.engine.ood.torch_backend.training.generating import InFeatureSpace
from noisescope.engine.ood.torch_backend.training.learner import TrainingContext
from noisescope.engine.ood.torch_backend.training.spoiling import spoiled
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.ood.training.train import train
from noisescope.engine.ood.training.trial import try_out
from noisescope.engine.progress import UNWATCHED
from noisescope.engine.workspace.records import RECORDS
from noisescope.resources import OOD_EXAMPLE
from support.ood import small_sets

OF_A_DENSITY = ["input-complexity", "likelihood-ratio", "typicality"]
CORRECTIONS = {"flow": OF_A_DENSITY, "autoregressive": OF_A_DENSITY, "energy-model": ["typicality"]}


def shaped(height, width, channels):
    return Preprocessing(height, width, channels, (0.0,), (1.0,))


def untrained(kind, *shape):
    """In double precision, and far from the identity."""
    torch.manual_seed(0)
    model = kind(shaped(*shape)).double().requires_grad_(False)
    for each in model.parameters():
        each += 0.05 * torch.randn_like(each)
    return model


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    sets = small_sets(folder := tmp_path_factory.mktemp("generative"))
    np.savez(
        folder / "noise", x=np.random.default_rng(0).integers(256, size=(40, 12, 12), dtype="u1")
    )
    unfamiliar = sets["digits"], folder / "noise.npz"
    return Request("", sets["garments"], unfamiliar, sets["training-garments"], size=12)


@pytest.fixture(scope="module", params=CORRECTIONS)
def trial(request, plain):
    epochs = 3 if request.param == "energy-model" else 6
    return try_out(train(TrainingSettings(request.param, plain, epochs=epochs)))


def test_the_flows_density_sums_to_one():
    """Over two pixels, so that an odd side is padded. The grid is even in the pixels' logits."""
    logits = torch.linspace(-24, 24, 49, dtype=torch.float64)
    points = torch.cartesian_prod(logits, logits).sigmoid()
    areas = (points * (1 - points)).prod(1)
    densities = untrained(Flow, 1, 2, 1).log_density(points.reshape(-1, 1, 1, 2)).exp()
    assert (densities * areas).sum() == pytest.approx(1, abs=2e-3)


@pytest.mark.parametrize("shape", [(4, 4, 1), (3, 5, 3)])
def test_the_flow_inverts_and_its_bits_follow_from_its_jacobian(shape):
    flow = untrained(Flow, *shape)
    image = torch.randint(256, (1, *flow.shape)).double() / 255
    point = (255 * image + 0.5) / 256
    code = flow.encoded(point)[0]
    assert torch.allclose(flow.drawn(code), point, atol=1e-10)
    jacobian = torch.autograd.functional.jacobian(lambda x: flow.encoded(x)[0], point)
    volume = jacobian.reshape(count := point.numel(), count).slogdet().logabsdet
    log_mass = (
        torch.distributions.Normal(0, 1).log_prob(code).sum() + volume - count * math.log(256)
    )
    bits = flow(image, torch.full_like(image, 0.5))
    assert bits.item() == pytest.approx(-log_mass.item() / count / math.log(2))


@pytest.mark.parametrize("shape", [(1, 2, 1), (2, 1, 1)])
def test_the_autoregressive_masses_sum_to_one(shape):
    model, levels = untrained(PixelCnn, *shape), torch.arange(256).double() / 255
    every = torch.cartesian_prod(levels, levels).reshape(-1, *model.shape)
    assert (2 ** (-2 * model(every))).sum() == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("channels", [1, 3])
def test_no_value_sees_itself_or_a_later_one(channels):
    model = untrained(PixelCnn, 4, 5, channels)
    image = torch.rand(1, 4, 5, channels, dtype=torch.float64)
    slopes = torch.autograd.functional.jacobian(
        lambda x: model.mixtures(x.permute(0, 3, 1, 2)).square().sum((0, 1)), image
    )
    sees = slopes.reshape(image.numel(), -1) != 0
    assert not sees.triu().any()
    assert sees[-1, -2]
    assert sees[-1, -1 - 5 * channels]


def test_each_drawn_value_is_its_quantile_given_those_before_it():
    model = untrained(PixelCnn, 5, 9, 3)
    chances = torch.rand(2, 2, 5, 9, 3, dtype=torch.float64)
    images = model.drawn(chances)
    log_weights, means, log_sharpness = model.mixtures(images).numpy()
    for place in itertools.product(*map(range, chances.shape[1:])):
        which, where = chances[:, *place].tolist()
        own = np.exp(log_weights[:, *place]).cumsum().searchsorted(which), *place
        value = logistic.ppf(where, means[own], np.exp(-log_sharpness[own])).clip(-1, 1)
        assert 255 * images.permute(0, 2, 3, 1)[place] == pytest.approx(round(127.5 * (value + 1)))


def test_regret_is_most_of_what_another_optimiser_gains():
    torch.manual_seed(0)
    vae = VaeWithRegret(shaped(8, 8, 1), "gaussian").double().requires_grad_(False)
    image = torch.rand(1, 1, 8, 8, dtype=torch.float64)

    def nats(numbers):
        posterior = torch.tensor(numbers[None], requires_grad=True)
        (loss := 64 * vae.loss(image, vae.draws[::2], posterior)).backward()
        return loss.item(), posterior.grad[0].numpy()

    start = vae.encoder(image)[0].numpy()
    gain = nats(start)[0] - minimize(nats, start, jac=True).fun
    assert 0.8 * gain < vae.regret(image).item() < 1.05 * gain


def test_each_model_scores_by_its_name_and_by_each_correction(trial):
    method = trial.trained.settings.method
    found = evaluate(replace(trial.trained.request, detectors=None))
    on_noise = {r.detector.key: r.auroc for r in found.results if r.ood_set == "noise"}
    assert [*on_noise] == [method, *CORRECTIONS[method]]
    assert on_noise[method] > 0.95
    assert f" with {CORRECTIONS[method][0].split('-')[-1]} has" in trial.outcome("digits")
    assert len(trial.detections("digits")) == len(on_noise)
    with pytest.raises(InputError, match="Likelihood regret cannot be used: it needs a VAE"):
        evaluate(replace(trial.trained.request, detectors=("regret",)))
    with pytest.raises(InputError, match="trained by that method"):
        evaluate(replace(trial.trained.request, detectors=("likelihood",)))


def test_the_corrections_are_what_they_are_called(trial, plain):
    weights, metadata = read_safetensors(trial.trained.path)
    network = saved.restore(weights, metadata[saved.METADATA_KEY], "model")
    model, how = network.module.requires_grad_(False), network.description.preprocessing
    training, noise = (
        np.stack([how.pixels(Image.fromarray(each)) for each in np.load(path)["x"]])
        for path in (plain.fit, plain.unfamiliar[1])
    )
    unit = TrainingContext(how, torch.device("cpu"), 0).unit
    own, scores = model.density(unit(noise)), trial.after.unfamiliar["noise"].scores
    typical = model.density(unit(training)).mean()
    assert scores["typicality"] == pytest.approx((own - typical).abs().numpy(), abs=1e-3)
    if "input-complexity" in scores:
        Image.fromarray(noise[0, ..., 0]).save(file := io.BytesIO(), "WEBP", lossless=True)
        bits = 8 * len(file.getvalue()) / 144
        assert scores["input-complexity"][0] == pytest.approx(own[0].item() - bits, abs=1e-3)
        background = model.background(unit(noise))
        assert scores["likelihood-ratio"] == pytest.approx((own - background).numpy(), abs=1e-3)
        assert background.mean() < own.mean() - 0.5  # Only it has seen values at random.


def test_each_model_screens_with_a_correction_and_is_saved_as_a_detector(trial, plain, tmp_path):
    method, digits = trial.trained.settings.method, plain.unfamiliar[0]
    request = Request(str(trial.trained.path), plain.familiar)
    found = screen(request, digits)
    assert found.detector.key == CORRECTIONS[method][0]
    assert (found.familiar, found.applicable) == (None, (method, *CORRECTIONS[method]))
    alone = screen(replace(request, familiar=None, detectors=(method,)), digits)
    evaluated = np.sort(trial.after.unfamiliar["digits"].scores[method])
    assert alone.scores[::-1] == pytest.approx(evaluated, abs=1e-4)
    found.saved_detector().save(tmp_path / "detector.npz")
    Image.fromarray(np.load(digits)["x"][0]).save(tmp_path / "one.png")
    (verdict,) = load_detector(tmp_path / "detector.npz").check([tmp_path / "one.png"])
    wanted = trial.after.unfamiliar["digits"].scores[found.detector.key][0]
    assert verdict.score == pytest.approx(wanted, abs=1e-3)


@pytest.mark.parametrize("method", CORRECTIONS)
@pytest.mark.parametrize("rate", [10, 1e9])
def test_a_run_that_diverges_says_so_and_saves_nothing(plain, method, rate, monkeypatch, tmp_path):
    monkeypatch.setenv("NOISESCOPE_CACHE", str(tmp_path))
    request = replace(plain, unfamiliar=(), fit=None, size=8)
    with pytest.raises(InputError, match=r"diverged.*Nothing was saved"):
        train(TrainingSettings(method, request, epochs=2, rate=rate))
    assert not [*tmp_path.rglob("*.safetensors")]


@pytest.mark.parametrize("method", [*CORRECTIONS, "generated-outliers"])
def test_looking_at_samples_does_not_change_the_model(plain, method, monkeypatch):
    """In colour and at odd sides, too."""
    request = replace(plain, unfamiliar=(), fit=None, size=(9, 11), channels=3, cache=False)
    if method == "generated-outliers":
        example = str(OOD_EXAMPLE / "garment-net.safetensors")
        request = replace(request, model=example, channels=None)
    monkeypatch.setattr(loop, "_SHARE_FOR_LOOKS", math.inf)
    contents = set()
    for seconds in (0, math.inf):
        monkeypatch.setattr(loop, "_SECONDS_BETWEEN_LOOKS", seconds)
        contents.add(train(TrainingSettings(method, request, epochs=1)).path.read_bytes())
    assert len(contents) == 1


def test_a_vae_of_the_first_release_has_a_regret(plain):
    file = Path(__file__).parents[2] / "releases" / "1" / "likelihood.safetensors"
    raw, regret = evaluate(Request(str(file), plain.familiar, plain.unfamiliar[:1])).results
    assert (raw.detector.key, regret.detector.key) == ("likelihood", "likelihood-regret")
    assert regret.unfamiliar.min() > 0


@pytest.mark.parametrize("shape", [(1, 1, 8, 8), (9, 3, 11, 17)])
def test_no_spoiled_image_is_a_familiar_one(shape):
    context, images = TrainingContext(shaped(8, 8, 1), torch.device("cpu"), 0), torch.rand(shape)
    for _ in range(20):
        outliers = spoiled(images, context)
        assert outliers.shape == shape
        assert 0 <= outliers.min() <= outliers.max() <= 1
        assert (outliers[:, None] - images).abs().mean((2, 3, 4)).min() > 0.03


def test_spoiled_images_help_with_outliers_that_were_never_seen(plain):
    model = str(OOD_EXAMPLE / "garment-net.safetensors")
    request = replace(plain, model=model, size=None, unfamiliar=plain.unfamiliar[:1], batch_size=16)
    trial = try_out(train(TrainingSettings("generated-outliers", request, epochs=4, rate=2e-3)))
    assert trial.outcome("digits").startswith("Spoiled images helped on digits")


def test_outliers_in_feature_space_differ_from_the_first_hidden_layer_on():
    how, pixels = shaped(8, 8, 1), np.arange(256, dtype=np.uint8).reshape(4, 8, 8, 1)
    context = TrainingContext(how, torch.device("cpu"), 0)
    net = nn.Sequential(nn.Flatten(), nn.Linear(64, 9), nn.ReLU(), nn.Linear(9, 3))
    copy, images = trace(Network(net), how, UNWATCHED), context.unit(pixels)
    changed = copy(images, (copy.hidden_features[0], lambda features: features.flip(1)))
    assert torch.allclose(changed, net[3](net[:3](images).flip(1)), atol=1e-6)
    linear = trace(Network(net[:2]), how, UNWATCHED)
    with pytest.raises(InputError, match="need a model with a hidden layer"):
        InFeatureSpace(context, linear, np.arange(4), 0.5)


def test_generated_outliers_in_an_older_workspace_were_a_gans():
    old = {"is": "training.settings", "version": 1, "method": "generated-outliers"}
    assert RECORDS[TrainingSettings].up_to_date(old)["outliers"] == "gan"
