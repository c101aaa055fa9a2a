"""A small CSI (Tack and others, 2020), to see whether it would earn a place among the methods.

It has the self-supervised method's network, and as many CPU seconds as that took.
"""

import time

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from torch import nn
from torch.nn import functional

from noisescope.engine.ood.torch_backend.small_net import block

WIDTH, BATCH, TEMPERATURE = 128, 16, 0.5


def images_in(path):
    pixels = torch.tensor(np.load(path)["x"]) / 255
    return pixels[:, None] if pixels.ndim == 3 else pixels.permute(0, 3, 1, 2)


def turned(images):
    return torch.cat([images.rot90(turn, (2, 3)) for turn in range(4)])


def viewed(images):
    """A random crop, contrast and brightness."""
    size, (across, down, gain, level) = (
        0.6 + 0.4 * torch.rand(len(images)),
        2 * torch.rand(4, len(images)) - 1,
    )
    rows = [size, 0 * size, across * (1 - size), 0 * size, size, down * (1 - size)]
    grid = functional.affine_grid(torch.stack(rows, 1).view(-1, 2, 3), images.shape, False)
    crops = functional.grid_sample(images, grid, align_corners=False)
    return (crops * (1 + 0.4 * gain.view(-1, 1, 1, 1)) + 0.1 * level.view(-1, 1, 1, 1)).clamp(0, 1)


def trained(images, seconds):
    """Its outputs are an embedding, and then four logits for the turn."""
    network = nn.Sequential(
        *(block(images.shape[1], 16, 2), block(16, 32, 2), block(32, 64, 2), nn.Flatten()),
        *(nn.Linear(64 * 16, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH + 4)),
    )
    adam, start, count = torch.optim.Adam(network.parameters()), time.process_time(), 4 * BATCH
    twins, turns = torch.arange(2 * count).roll(count), torch.arange(2 * count) // BATCH % 4
    while (done := (time.process_time() - start) / seconds) < 1:
        adam.param_groups[0]["lr"] = 3e-3 * min(10 * done + 0.01, (1 + np.cos(np.pi * done)) / 2)
        batch = turned(images[torch.randint(len(images), (BATCH,))])
        codes, logits = network(viewed(torch.cat([batch, batch]))).split(WIDTH, 1)
        codes = functional.normalize(codes)
        likeness = codes @ codes.T / TEMPERATURE - 1e9 * torch.eye(2 * count)
        adam.zero_grad()
        (
            functional.cross_entropy(likeness, twins) + functional.cross_entropy(logits, turns)
        ).backward()
        adam.step()
    return network.eval()


@torch.no_grad()
def scores(network, known, images):
    """For each turn: the nearest cosine times the norm, and the turn's logit, each over its mean."""
    total = 0
    for turn in range(4):
        own, new = (network(each.rot90(turn, (2, 3))) for each in (known, images))
        nearest = (new[:, :WIDTH] @ functional.normalize(own[:, :WIDTH]).T).amax(1)
        total += nearest / own[:, :WIDTH].norm(dim=1).mean()
        total += new[:, WIDTH + turn] / own[:, WIDTH + turn].mean()
    return -total


def report(request, seconds, seeds):
    known, familiar = images_in(request.fit), images_in(request.familiar)
    aurocs = {each.stem: [] for each in request.unfamiliar}
    for seed in seeds:
        torch.manual_seed(seed)
        network = trained(known, seconds)
        usual = scores(network, known, familiar)
        for path in request.unfamiliar:
            other = scores(network, known, images_in(path))
            truth = np.arange(len(usual) + len(other)) >= len(usual)
            aurocs[path.stem].append(roc_auc_score(truth, torch.cat([usual, other])))
    for name, each in aurocs.items():
        print(f"  CSI in {seconds:.0f} CPU-s on {name}: {np.mean(each):.3f} {np.round(each, 3)}")
