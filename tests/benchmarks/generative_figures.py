"""Densities, their corrections and generated outliers: the mean of three seeds, and CPU time."""

import resource
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np
from benchmarks import contrastive
from benchmarks.measuring import DATA

from noisescope.engine.ood import Request
from noisescope.engine.ood.training.settings import OUTLIERS, TrainingSettings
from noisescope.engine.ood.training.train import train
from noisescope.engine.ood.training.trial import try_out
from support.ood import REFERENCE_NET, split_in_two

SEEDS = 0, 1, 2
DENSITIES = "flow", "autoregressive", "energy-model"


def report(settings, seeds=SEEDS):
    aurocs, changes, times, models = defaultdict(list), [], [], []
    for seed in seeds:
        start = time.process_time()
        trained = train(replace(settings, seed=seed))
        times.append(time.process_time() - start)
        models.append(str(trained.path))
        trial = try_out(trained)
        for result in (*trial.before, *(trial.after.results if trial.after else ())):
            aurocs[result.detector.label, result.ood_set].append(result.auroc)
        if trained.accuracy is not None:
            changes.append(100 * (trained.accuracy - (trained.accuracy_before or 0)))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{settings.label}: {np.round(times)} CPU-s, at most {peak:.0f} MB so far, accuracy "
        f"{np.round(changes, 1)}",
        *map(trial.bits, trial.after.unfamiliar if trial.after else ()),
    )
    for (label, name), each in sorted(aurocs.items()):
        print(f"  {label} on {name}: {np.mean(each):.3f} {np.round(each, 3)}", flush=True)
    return models, np.mean(times)


def fashion(folder):
    test, fit = split_in_two(DATA / "ood" / "fashion_mnist.npz", folder)
    np.savez(
        folder / "noise", x=np.random.default_rng(0).integers(256, size=(500, 28, 28), dtype="u1")
    )
    sets = DATA / "ood" / "mnist.npz", DATA / "ood" / "notmnist.npz", folder / "noise.npz"
    return Request("", test, sets, fit, cache=False)


def densities(folder):
    """Floors: 0.95 on noise; 0.90 with input complexity, and with the Bernoulli VAE's regret."""
    for method in DENSITIES:
        report(TrainingSettings(method, fashion(folder)))
    for name in ("bernoulli", "gaussian"):
        report(TrainingSettings("likelihood", fashion(folder), likelihood=name))


def outliers(folder):
    """Floor: 0.80 for the best, at 2 points of accuracy. The classifier's time is the yardstick."""
    plain = fashion(folder)
    plain = replace(plain, unfamiliar=plain.unfamiliar[:2])
    (own,), _ = report(TrainingSettings("classifier", replace(plain, unfamiliar=())), SEEDS[:1])
    (folder / "net.py").write_text(REFERENCE_NET)
    weights = DATA / "ood" / "reference" / "fmnist_cnn.safetensors"
    reference = replace(plain, model=str(folder / "net.py"), weights=weights, trust=True)
    for kind in OUTLIERS:
        report(TrainingSettings("generated-outliers", reference, outliers=kind))
    report(TrainingSettings("generated-outliers", replace(plain, model=own)))


def photographs(folder):
    test, fit = split_in_two(DATA / "ood" / "cifar10.npz", folder)
    return Request("", test, (DATA / "ood" / "cifar100.npz",), fit, cache=False)


def cifar(folder):
    for method in (*DENSITIES, "likelihood"):
        report(TrainingSettings(method, photographs(folder)), SEEDS[:1])


def csi(folder):
    for request in (fashion(folder), photographs(folder)):
        _, seconds = report(TrainingSettings("self-supervised", request))
        contrastive.report(request, seconds, SEEDS)


def main():
    if DATA.is_dir():
        with tempfile.TemporaryDirectory() as folder:
            for part in (outliers, densities, cifar, csi):
                part(Path(folder))
