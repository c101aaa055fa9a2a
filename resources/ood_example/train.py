"""Make the built-in example: train a small network on garments, and set test images aside.

apt install dataset-fashion-mnist
.venv/bin/python resources/ood_example/train.py
"""

import gzip
import string
import sys
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.torch_backend import small_net
from noisescope.engine.ood.torch_backend.loading import saved

DATASET = Path("/usr/share/datasets/fashion-mnist")
GARMENTS = {0: "T-shirt", 1: "Trousers", 2: "Pullover", 3: "Dress", 4: "Coat", 6: "Shirt"}
EPOCHS, BATCH = 4, 128
FAMILIAR_IMAGES, UNFAMILIAR_IMAGES, PATTERNS = 2000, 1000, 500
TRAINING_IMAGES, LETTERS, DIGITS = 6000, 2000, 500


def read(folder: Path, split: str) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Images and labels. A garment's label is its place in GARMENTS; anything else is −1."""
    images = gzip.decompress((folder / f"{split}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{split}-labels-idx1-ubyte.gz").read_bytes())
    place = np.full(10, -1)
    place[list(GARMENTS)] = range(len(GARMENTS))
    pixels = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28)
    return pixels, place[np.frombuffer(labels, np.uint8, offset=8)]


def as_input(images: NDArray[np.uint8], preprocessing: Preprocessing) -> torch.Tensor:
    return (torch.tensor(images)[:, None] / 255 - preprocessing.mean[0]) / preprocessing.std[0]


def train(inputs: torch.Tensor, labels: torch.Tensor) -> small_net.SmallNet:
    torch.manual_seed(0)
    model = small_net.SmallNet(1, len(GARMENTS))
    optimiser = torch.optim.AdamW(model.parameters())
    batches = [rows for _ in range(EPOCHS) for rows in torch.randperm(len(inputs)).split(BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 1e-2, total_steps=len(batches))
    for rows in batches:
        optimiser.zero_grad()
        torch.nn.functional.cross_entropy(model(inputs[rows]), labels[rows]).backward()
        optimiser.step()
        schedule.step()
    return model.eval()


def patterns(count: int) -> NDArray[np.uint8]:
    """Stripes, checks and rings: nothing like a garment, or any other photograph."""
    rng, (down, across), made = np.random.default_rng(0), np.mgrid[:28, :28], []
    for number in range(count):
        angle, period, (row, column) = (
            rng.uniform(0, np.pi),
            rng.uniform(4, 12),
            rng.uniform(0, 28, 2),
        )
        along = np.cos(angle) * across + np.sin(angle) * down
        aside = np.cos(angle) * down - np.sin(angle) * across
        rings = np.hypot(down - row, across - column)
        waves = [np.sin(2 * np.pi * each / period) for each in (along, aside, rings)]
        shape = (waves[0], waves[0] * waves[1], waves[2])[number % 3]
        made.append((shape > 0) * rng.integers(100, 256))
    return np.array(made, np.uint8)


def glyphs(
    characters: str, count: int, sizes: tuple[int, int], boldest: float
) -> NDArray[np.uint8]:
    """In Pillow's own font, Aileron (CC0), at random sizes, weights, tilts and greys."""
    rng, made, fine = np.random.default_rng(0), [], 4
    for character in rng.choice(list(characters), count):
        picture = Image.new("L", (28 * fine, 28 * fine))
        font = ImageFont.load_default(fine * int(rng.integers(*sizes)))
        across, down = fine * rng.uniform(12, 16, 2)
        grey, weight = int(rng.integers(140, 256)), round(fine * rng.uniform(0, boldest))
        ImageDraw.Draw(picture).text(
            (across, down), character, grey, font, "mm", stroke_width=weight
        )
        made.append(picture.rotate(rng.uniform(-25, 25)).reduce(fine))
    return np.array(made, np.uint8)


def arrivals(out: Path) -> NDArray[np.uint8]:
    """An unsorted set to screen: garments, with a few shoes, bags and digits among them."""
    counts = {"training-garments": 280, "shoes-and-bags": 16, "digits": 4}
    parts = [np.load(out / f"{name}.npz")["x"][-count:] for name, count in counts.items()]
    return np.random.default_rng(0).permutation(np.concatenate(parts))


def main(folder: Path, out: Path) -> None:
    images, labels = read(folder, "train")
    images, labels = images[labels >= 0], labels[labels >= 0]
    mean, std = (round(float(value) / 255, 4) for value in (images.mean(), images.std()))
    preprocessing = Preprocessing(28, 28, 1, (mean,), (std,), crop=1.0)
    model = train(as_input(images, preprocessing), torch.tensor(labels))
    about = Description(preprocessing, True, classes=tuple(GARMENTS.values()))
    content = saved.pack(model, {"architecture": "small"}, about)
    (out / "garment-net.safetensors").write_bytes(content)
    names, some = np.array(about.classes), slice(TRAINING_IMAGES)
    np.savez_compressed(
        out / "training-garments.npz", x=images[some], y=labels[some], classes=names
    )

    images, labels = read(folder, "t10k")
    familiar = np.flatnonzero(labels >= 0)[:FAMILIAR_IMAGES]
    np.savez_compressed(out / "garments.npz", x=images[familiar], y=labels[familiar], classes=names)
    np.savez_compressed(out / "shoes-and-bags.npz", x=images[labels < 0][:UNFAMILIAR_IMAGES])
    np.savez_compressed(out / "patterns.npz", x=patterns(PATTERNS))
    np.savez_compressed(out / "letters.npz", x=glyphs(string.ascii_letters, LETTERS, (22, 44), 2))
    np.savez_compressed(out / "digits.npz", x=glyphs(string.digits, DIGITS, (20, 28), 0.6))
    np.savez_compressed(out / "arrivals.npz", x=arrivals(out))
    with torch.no_grad():
        predicted = model(as_input(images[familiar], preprocessing)).argmax(1).numpy()
    print(f"Accuracy on the example's garments: {np.mean(predicted == labels[familiar]):.1%}")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else DATASET, Path(__file__).parent)
