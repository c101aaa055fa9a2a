"""Folders to every one-pass detector, beside a bare forward loop and pytorch-ood."""

import os
import tempfile
import threading
import time
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import timm
import torch
from benchmarks.measuring import DATA, in_new_process, megabytes
from pytorch_ood import detector as peer
from safetensors.torch import load_file
from scipy.stats import norm
from torch.utils.data import DataLoader, Subset
from torchvision import datasets, transforms

from noisescope.engine.ood import Request, Result, evaluate
from noisescope.engine.ood.data.request import example_request
from noisescope.engine.ood.torch_backend.device import CPU, choose_device, describe
from noisescope.engine.ood.torch_backend.loading import load as loading
from noisescope.engine.ood.torch_backend.small_net import SmallNet
from noisescope.engine.progress import Cancelled, Progress
from support.ood import write_images

RESNET = "timm/resnet18.a1_in1k"
DEVICE = choose_device("auto")


def timed(work):
    """Seconds, and this process's peak memory meanwhile, in MB."""
    Path("/proc/self/clear_refs").write_text("5")
    start = time.perf_counter()
    work()
    return time.perf_counter() - start, megabytes("VmHWM")


def small_case(root, count):
    example, model = example_request(), SmallNet(1, 6).eval()
    model.load_state_dict(load_file(example.model))
    model = torch.nn.Sequential(*model).eval()
    familiar = write_images(root / "familiar", example.familiar, count * 2 // 3)
    unfamiliar = write_images(root / "unfamiliar", example.unfamiliar[0], count // 3)
    steps = [transforms.Grayscale(), transforms.ToTensor(), transforms.Normalize(0.3169, 0.3588)]
    request = replace(example, familiar=familiar, unfamiliar=(unfamiliar,))
    return request, model, (model[:5], model[5:7], model[7]), transforms.Compose(steps), 256


def resnet_case(root):
    model, folders = timm.create_model(f"hf-hub:{RESNET}", pretrained=True).eval(), []
    for name in ("photos", "textures"):  # ImageFolder wants a folder for each class.
        folders.append(root / name)
        (root / name).mkdir()
        (root / name / "all").symlink_to(DATA / "ood" / name)
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    parts = model.forward_features, model.global_pool, model.fc
    return (
        Request(RESNET, folders[0], (folders[1],)),
        model,
        parts,
        prepare,
        16 if DEVICE == CPU else 128,
    )


def bare_loop(model, sets, batch):
    with torch.inference_mode():
        for images in sets:
            for pixels, _ in DataLoader(images, batch):
                model(pixels.to(DEVICE)).cpu()


def pytorch_ood(model, parts, sets, batch):
    """Twelve of the same detectors, with the same half held out."""
    maps, pool, last = parts

    def features(x):
        return pool(maps(x))

    def head(z):
        return last(pool(z))

    fit, scored = (Subset(sets[0], range(start, len(sets[0]), 2)) for start in (1, 0))
    plain = [
        kind(model)
        for kind in (peer.MaxSoftmax, peer.MaxLogit, peer.EnergyBased, peer.Entropy, peer.GEN)
    ]
    plain += [peer.ASH(maps, head), peer.SCALE(maps, head)]
    fitted = [
        peer.Mahalanobis(features),
        peer.RMD(features),
        peer.KNN(features, k=10),
        peer.ReAct(maps, head),
    ]
    fitted.append(peer.ViM(features, 32, last.weight, last.bias))
    with torch.no_grad():
        for detector in (*plain, *fitted):
            detector.to(DEVICE)
            if detector in fitted:
                detector.fit(DataLoader(fit, batch))
            for images in (scored, sets[1]):
                for pixels, _ in DataLoader(images, batch):
                    detector(pixels.to(DEVICE)).cpu()


def cancel_delay(request):
    progress, asked, wait = Progress(), [], 3 if DEVICE == CPU else 0.3
    threading.Timer(wait, lambda: (asked.append(time.perf_counter()), progress.cancel())).start()
    with suppress(Cancelled):
        evaluate(replace(request, cache=False), progress)
    return time.perf_counter() - asked[0]


def compare(name, root, case, runs):
    request, model, parts, prepare, batch = case
    sets = [datasets.ImageFolder(each, prepare) for each in (request.familiar, *request.unfamiliar)]
    model.to(DEVICE)
    ours, bare = [], []
    for run in range(runs):
        os.environ["NOISESCOPE_CACHE"] = str(root / f"cache-{name}-{run}")
        loading._last.clear()
        ours.append(timed(lambda: [each.figures for each in evaluate(request).results]))
        bare.append(timed(lambda: bare_loop(model, sets, batch)))
    (ours, our_peak), (bare, bare_peak) = np.median(ours, axis=0), np.median(bare, axis=0)
    again, _ = timed(lambda: [each.figures for each in evaluate(request).results])
    print(f"{name}, {sum(map(len, sets)):,} images: {ours:.1f} s, {our_peak:.0f} MB")
    print(f"  bare loop {bare:.1f} s ({ours / bare:.2f}×), {bare_peak:.0f} MB")
    print(f"  from the cache {again:.2f} s ({ours / again:.0f}× faster)", flush=True)
    theirs, peak = timed(lambda: pytorch_ood(model, parts, sets, batch))
    print(f"  pytorch-ood {theirs:.0f} s ({theirs / ours:.1f}× slower), {peak:.0f} MB", flush=True)


def coverage(count, gap):
    """Scores are Gaussian, so the true figures are known."""
    rng, t = np.random.default_rng(0), np.linspace(-8, 12, 20_001)
    precision = norm.sf(t - gap) / (norm.sf(t - gap) + norm.sf(t))
    truth = {
        "auroc": norm.cdf(gap / np.sqrt(2)),
        "fpr95": norm.sf(gap - norm.ppf(0.95)),
        "aupr": np.trapezoid(precision * norm.pdf(t - gap), t),
    }
    draws = ((rng.normal(0, 1, count), rng.normal(gap, 1, count)) for _ in range(2000))
    found = [Result("", None, *scores).figures for scores in draws]
    return {k: np.mean([f[k].low <= v <= f[k].high for f in found]) for k, v in truth.items()}


def main():
    warnings.simplefilter("ignore")
    print("On", describe(DEVICE))
    for count, gap in ((100, 1), (30, 2)):
        print(
            f"Coverage with {count} a side:",
            *(f"{k} {v:.2%}" for k, v in coverage(count, gap).items()),
        )
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        compare("Small network", root, small_case(root, 6000), 3)
        if DATA.is_dir():
            case = resnet_case(root)
            compare("resnet18", root, case, 1 if DEVICE == CPU else 3)
            print(f"  Cancel took {cancel_delay(case[0]):.2f} s")
        compare("Small network, ten times", root, small_case(root / "ten", 60_000), 1)
        example = example_request()
        many = write_images(root / "many", example.familiar, 98_000), root / "unfamiliar"
        setup = "from pathlib import Path; import torch; from noisescope.engine import ood"
        work = f"ood.evaluate(ood.Request({example.model!r}, Path({str(many[0])!r}), (Path({str(many[1])!r}),)))"
        print("100,000 images: {:.0f} s, {:.0f} MB".format(*in_new_process(setup, work)))
        print(f"  torch alone: {in_new_process(setup, '')[1]:.0f} MB")
