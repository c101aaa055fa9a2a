"""The methods that train: Fashion-MNIST as familiar, and MNIST as unfamiliar."""

import os
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from benchmarks.measuring import DATA, in_new_process

from noisescope.engine.ood import Request
from noisescope.engine.ood.lessons import lessons
from noisescope.engine.ood.training.one_class import benchmark
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.ood.training.train import train
from noisescope.engine.ood.training.trial import try_out
from support.ood import REFERENCE_NET, split_in_two

SEEDS = 0, 1
LESSON = """from noisescope.engine.ood.lessons import lessons
from noisescope.engine.ood.experiment import Experiment
from noisescope.engine.progress import UNWATCHED
scene = next(iter(lessons()[{!r}].steps.values()))
request = None if scene.training.kind.stands_alone else scene.request
experiment = Experiment().renewed(request, UNWATCHED) if request else Experiment()
experiment = experiment.extended(scene.training, UNWATCHED, lambda history: None)
for trial in experiment.trials:
    print(*map(trial.detection, trial.after.unfamiliar), trial.accuracy)"""


def report(name, settings, floor=""):
    aurocs, before, changes, times = [], [], [], []
    for seed in SEEDS:
        start = time.perf_counter()
        trained = train(replace(settings, seed=seed))
        times.append(time.perf_counter() - start)
        trial = try_out(trained)
        aurocs += [r.auroc for r in trial.after.results if r.detector.key == "msp" or r.method]
        before += [result.auroc for result in trial.before]
        if trained.accuracy is not None:
            changes.append(100 * (trained.accuracy - (trained.accuracy_before or 0)))
    print(
        f"{name}: AUROC {np.round(before[:1], 3)} → {np.round(aurocs, 3)} {floor}, accuracy "
        f"{np.round(changes, 1)}, {min(times):.1f} s on {trained.device}",
        flush=True,
    )
    return trained


def main():
    with tempfile.TemporaryDirectory() as folder:
        for key, lesson in lessons().items():
            if next(iter(lesson.steps.values())).training:
                os.environ["NOISESCOPE_CACHE"] = str(Path(folder, key))
                runs = [in_new_process("", LESSON.format(key)) for _ in range(2)]
                print(
                    "Lesson {}: {:.0f} s, {:.0f} MB; again {:.1f} s".format(
                        key, *runs[0], runs[1][0]
                    )
                )
        if DATA.is_dir():
            floors(Path(folder))


def floors(folder):
    test, fit = split_in_two(DATA / "ood" / "fashion_mnist.npz", folder)
    plain = Request("", test, (DATA / "ood" / "mnist.npz",), fit, cache=False)
    (folder / "net.py").write_text(REFERENCE_NET)
    weights = DATA / "ood" / "reference" / "fmnist_cnn.safetensors"
    models = {
        "our classifier": replace(
            plain, model=str(report("Classifier", TrainingSettings("classifier", plain)).path)
        ),
        "the reference network": replace(
            plain, model=str(folder / "net.py"), weights=weights, trust=True
        ),
    }
    for name, request in models.items():
        exposure = TrainingSettings("outlier-exposure", request, DATA / "ood" / "notmnist.npz")
        report(f"Outlier Exposure on {name}", exposure, "(floor 0.93, at −2 points at worst)")
    report(f"Generated outliers on {name}", TrainingSettings("generated-outliers", request))
    report("Self-supervised", TrainingSettings("self-supervised", plain), "(floor 0.92)")
    report("Gaussian VAE", TrainingSettings("likelihood", plain), "(floor 0.95)")
    report(
        "Bernoulli VAE",
        TrainingSettings("likelihood", plain, likelihood="bernoulli"),
        "(under 0.5)",
    )
    for name in ("fashion_mnist", "cifar10"):
        test, fit = split_in_two(DATA / "ood" / f"{name}.npz", folder)
        start = time.perf_counter()
        found = benchmark(TrainingSettings("one-class", Request("", test, (), fit, cache=False)))
        print(f"One class, {name}: {found.sentence} {time.perf_counter() - start:.0f} s")
