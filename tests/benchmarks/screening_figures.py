"""Screening: its false-alarm rate, what it finds, and what it costs. Arguments choose parts."""

import os
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from benchmarks.measuring import DATA, in_new_process, seconds
from PIL import Image
from sklearn.metrics import roc_auc_score

from noisescope.engine.ood import Request, screen
from noisescope.engine.ood.data.outputs import Outputs
from noisescope.engine.ood.data.request import BACKBONE, example_request
from noisescope.engine.ood.detectors import DETECTORS
from noisescope.engine.ood.screening.calibration import Calibration
from noisescope.engine.ood.screening.fitting import cross_fitted, usual_settings
from noisescope.engine.ood.screening.sources import opened
from noisescope.engine.progress import UNWATCHED
from support.defects import peak_is_on, surface, write_defects
from support.ood import write_images

RESNET = "timm/resnet18.a1_in1k"


def rates(root):
    """On the reference network's outputs. The true rate is that of 3,000 other images."""
    known = np.load(DATA / "ood" / "reference" / "fmnist_cnn.npz")
    features, rng = known["fit_features"], np.random.default_rng(0)
    every = Outputs(features @ known["W"].T + known["b"], features)
    for key, count, rate in (
        *(("knn", 20, 0.05), ("knn", 60, 0.05), ("knn", 300, 0.05), ("knn", 300, 0.01)),
        *(("mahalanobis", 60, 0.05), ("energy", 60, 0.05)),
    ):
        detector, found = DETECTORS[key], []
        for _ in range(1000):
            rows, settings = rng.permutation(len(every)), usual_settings(count, is_alone=False)
            fitted, held = cross_fitted(
                detector, every.take(rows[:count]), settings, None, UNWATCHED
            )
            calibration = Calibration(held, is_cross_fitted=detector.needs_fit)
            threshold, scores = calibration.threshold(rate), fitted.score(every.take(rows[-3000:]))
            true, said = np.mean(scores >= threshold), calibration.rate_at(threshold)
            found.append(
                (true, said.low <= true <= said.high, calibration.has_drifted(scores[:200]))
            )
        true, holds, drift = np.mean(found, axis=0)
        print(
            f"{key}, {count} familiar, {rate:.0%}: {true:.2%} flagged, held {holds:.1%}, drift {drift:.1%}"
        )


def _link(folder, files):
    folder.mkdir(parents=True)
    for file in files:
        (folder / file.name).symlink_to(file)
    return folder


def cifar(root):
    """The backbone runs once, and its embeddings are then screened class by class."""
    known = np.load(DATA / "ood" / "cifar10.npz")
    train, test = (
        np.concatenate([np.flatnonzero(known[key] == label)[:count] for label in range(10)])
        for key, count in (("train_y", 60), ("y", 50))
    )
    np.savez(root / "all.npz", x=np.concatenate([known["train_x"][train], known["x"][test]]))
    labels = np.append(known["train_y"][train], known["y"][test])
    with opened(Request(BACKBONE), [root / "all.npz"], UNWATCHED) as source:
        features = source.passes.see(source.sets[0]).outputs.features
    is_test, rng = np.arange(len(labels)) >= len(train), np.random.default_rng(0)

    def area(familiar, rows, label, key="knn"):
        np.savez(root / "e.npz", embeddings_good=features[familiar], embeddings_new=features[rows])
        good = Path("good") if len(familiar) else None
        found = screen(Request(str(root / "e.npz"), good, detectors=(key,)), "new")
        return roc_auc_score(labels[rows][found.images.rows] != label, found.scores)

    for key in ("knn", "mahalanobis"):
        own = (np.flatnonzero(~is_test & (labels == label)) for label in range(10))
        areas = [area(rows, np.flatnonzero(is_test), label, key) for label, rows in enumerate(own)]
        print(f"One class against the rest, {key}: {np.mean(areas):.3f}, least {min(areas):.3f}")
    areas = [
        area(train[:0], np.append(np.flatnonzero(labels == label), strays), label)
        for label in range(10)
        for strays in (rng.choice(np.flatnonzero(labels != label), 6, False) for _ in range(10))
    ]
    print(f"6 strays among 110 of a class: {np.mean(areas):.3f}")


def _crop(image, rng):
    left, top = rng.integers(76, size=2)
    pixels = np.asarray(image.crop((left, top, left + 224, top + 224))) * rng.uniform(0.92, 1.08)
    return Image.fromarray((pixels + rng.normal(0, 3, pixels.shape)).clip(0, 255).astype(np.uint8))


def defects(root):
    """24 familiar images, and 12 sound and 16 flawed ones, of each surface."""
    drawn = {kind: partial(surface, kind) for kind in ("cloth", "wood")}
    firsts = {
        each.name: min(each.iterdir()) for each in sorted((DATA / "ood" / "textures").iterdir())
    }
    photos = {
        n: partial(_crop, Image.open(f).convert("RGB").resize((300, 300)))
        for n, f in firsts.items()
    }
    for group, makers in (("Drawn surfaces", drawn), ("Photographed textures", photos)):
        masks = {
            name: write_defects(root / name, make, 24, 12, 16) for name, make in makers.items()
        }
        for model in (BACKBONE, RESNET):
            figures = []
            for name, flaws in masks.items():
                found = screen(
                    Request(model, root / name / "good", detectors=("patches",)),
                    root / name / "new",
                )
                names = [*map(found.name, range(len(found)))]
                hits = [
                    peak_is_on(h, flaws[n])
                    for h, n in zip(found.heat, names, strict=True)
                    if n in flaws
                ]
                figures.append(
                    (roc_auc_score([n in flaws for n in names], found.scores), np.mean(hits))
                )
            (area, hits), least = np.mean(figures, axis=0), min(figures)[0]
            print(
                f"{group}, {model}: AUROC {area:.3f} (least {least:.3f}), peak {hits:.0%}",
                flush=True,
            )


def speed(root):
    """The best of three, with both models loaded and an empty cache."""
    import torch
    from torch.utils.data import DataLoader
    from transformers import AutoImageProcessor, AutoModel

    from noisescope.engine.ood.torch_backend.device import CPU, choose_device

    device = choose_device("auto")
    count, size = 300, 8 if device == CPU else 64
    files = sorted((DATA / "ood" / "photos").iterdir())[:count]
    good, new = _link(root / "good", files[:32]), _link(root / "new", files[32:])
    model, prepare = (
        AutoModel.from_pretrained(BACKBONE).to(device),
        AutoImageProcessor.from_pretrained(BACKBONE),
    )

    def pixels(some):
        return prepare([Image.open(each).convert("RGB") for each in some], return_tensors="pt")

    def bare():
        with torch.inference_mode():
            for batch in DataLoader(files, size, collate_fn=pixels):
                model(**batch.to(device)).pooler_output.cpu()

    def ours():
        os.environ["NOISESCOPE_CACHE"] = tempfile.mkdtemp(dir=root)
        screen(Request(BACKBONE, good), new)

    def spent(work):
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    screen(Request(BACKBONE, cache=False), _link(root / "few", files[:8]))
    own, plain = np.min([(spent(ours), spent(bare)) for _ in range(3)], axis=0)
    print(f"{count} photos on {device}: {own:.1f} s, bare loop {plain:.1f} s, {own / plain:.2f}×")


def neighbours(root):
    for width in (512, 64):
        rng = np.random.default_rng(0)
        bank, queries = (rng.random((count, width), np.float32) for count in (50_000, 5120))
        fitted = DETECTORS["knn"].fitted(Outputs(None, bank))
        ours = seconds(partial(fitted.score, Outputs(None, queries)))
        bare = seconds(lambda b=bank, q=queries: [(each @ b.T).shape for each in np.split(q, 10)])
        print(
            f"5,120 against 50,000 rows of {width}: {ours:.2f} s, product {bare:.2f} s, {ours / bare:.2f}×"
        )


def memory(root):
    example = example_request()
    many = write_images(root / "many", example.familiar, 100_000)
    setup = "from pathlib import Path; import torch; from noisescope.engine import ood"
    for name, familiar in (
        ("with 2,000 familiar", f"Path({str(example.familiar)!r})"),
        ("alone", None),
    ):
        work = f"ood.screen(ood.Request({example.model!r}, {familiar}), {str(many)!r}, watch=len)"
        print("100,000 images, {}: {:.0f} s, {:.0f} MB".format(name, *in_new_process(setup, work)))


def main():
    for part in (rates, cifar, defects, speed, neighbours, memory):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as folder:
                os.environ["NOISESCOPE_CACHE"] = str(Path(folder, "cache"))
                part(Path(folder))
