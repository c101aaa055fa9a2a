"""The methods that train: Fashion-MNIST as familiar, and MNIST as unfamiliar."""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from benchmarks.measuring import DATA

from noisescope.engine.ood import Request
from noisescope.engine.ood.training.one_class import benchmark
from noisescope.engine.ood.training.recipe import Recipe
from noisescope.engine.ood.training.train import train
from noisescope.engine.ood.training.trial import try_out
from support.ood import REFERENCE_NET, split_in_two

SEEDS = range(int(os.environ.get("NOISESCOPE_TEST_SEEDS", "3")))


def report(name, recipe, floor=""):
    aurocs, before, changes, times = [], [], [], []
    for seed in SEEDS:
        start = time.perf_counter()
        trained = train(replace(recipe, seed=seed))
        times.append(time.perf_counter() - start)
        trial = try_out(trained)
        aurocs += [r.auroc for r in trial.after.results if r.detector.key == "msp" or r.method]
        before += [result.auroc for result in trial.before]
        if trained.accuracy is not None:
            changes.append(100 * (trained.accuracy - (trained.accuracy_before or 0)))
    print(
        f"{name}: AUROC {np.round(before[:1], 3)} → {np.round(aurocs, 3)} {floor}, accuracy "
        f"{np.round(changes, 1)}, {min(times):.0f} s",
        flush=True,
    )
    return trained


def main():
    folder = Path(tempfile.mkdtemp())
    test, fit = split_in_two(DATA / "ood" / "fashion_mnist.npz", folder)
    plain = Request("", test, (DATA / "ood" / "mnist.npz",), fit, cache=False)
    (folder / "net.py").write_text(REFERENCE_NET)
    weights = DATA / "ood" / "reference" / "fmnist_cnn.safetensors"
    models = {
        "our classifier": replace(
            plain, model=str(report("Classifier", Recipe("classifier", plain)).path)
        ),
        "the reference network": replace(
            plain, model=str(folder / "net.py"), weights=weights, trust=True
        ),
    }
    for name, request in models.items():
        exposure = Recipe("outlier-exposure", request, DATA / "ood" / "notmnist.npz")
        report(f"Outlier Exposure on {name}", exposure, "(floor 0.93, at −2 points at worst)")
        report(f"Generated outliers on {name}", Recipe("generated-outliers", request))
    report("Self-supervised", Recipe("self-supervised", plain), "(floor 0.92)")
    report("Gaussian VAE", Recipe("likelihood", plain), "(floor 0.95)")
    report("Bernoulli VAE", Recipe("likelihood", plain, likelihood="bernoulli"), "(under 0.5)")
    for name in ("fashion_mnist", "cifar10"):
        test, fit = split_in_two(DATA / "ood" / f"{name}.npz", folder)
        start = time.perf_counter()
        found = benchmark(Recipe("one-class", Request("", test, (), fit, cache=False)))
        print(f"One class, {name}: {found.sentence} {time.perf_counter() - start:.0f} s")
