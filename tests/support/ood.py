import numpy as np
from PIL import Image

from noisescope.resources import OOD_EXAMPLE

# pytorch-ood's names, and its settings for the two reference files.
PEERS = {
    "msp": "MSP",
    "maxlogit": "MaxLogit",
    "energy": "Energy",
    "gen": "GEN",
    "odin": "ODIN",
    "mahalanobis": "Mahalanobis",
    "relative-mahalanobis": "RMD",
    "knn": "KNN",
    "vim": "ViM",
    "react": "ReAct",
    "ash": "ASH_S",
    "scale": "SCALE",
}
_PLAIN = {
    "gen.clamp": 1e-7,
    "mahalanobis.shrinkage": "none",
    "relative-mahalanobis.shrinkage": "none",
}
SETTINGS = {
    "fmnist_cnn": _PLAIN | {"gen.top": 10, "knn.k": 50, "vim.directions": 32},
    "resnet18_photos": _PLAIN | {"gen.top": 100, "knn.k": 10, "vim.directions": 256},
}

# The network of the reference file fmnist_cnn.safetensors.
REFERENCE_NET = """
from torch import nn

PREPROCESSING = {"size": 28, "channels": 1, "mean": 0.2860, "std": 0.3530}

class Net(nn.Module):
    def __init__(self, num_classes):
        super().__init__()
        def block(i, o):
            return nn.Conv2d(i, o, 3, padding=1, bias=False), nn.BatchNorm2d(o), nn.ReLU()
        self.body = nn.Sequential(*block(1, 16), nn.MaxPool2d(2), *block(16, 32), nn.MaxPool2d(2), *block(32, 64))
        self.fc = nn.Linear(64, num_classes)

    def forward(self, x):
        return self.fc(self.body(x).mean((2, 3)))
"""


def figures(evaluation):
    return {result.detector.key: result.auroc for result in evaluation.results}


def scores(evaluation):
    return np.array([np.append(r.familiar, r.unfamiliar) for r in evaluation.results])


def split_in_two(source, folder):
    """The test and the training images of a reference set, as files of their own."""
    paths = folder / f"{source.stem}-test.npz", folder / f"{source.stem}-train.npz"
    with np.load(source) as arrays:
        for path, prefix in zip(paths, ("", "train_"), strict=True):
            np.savez(path, x=arrays[f"{prefix}x"], y=arrays[f"{prefix}y"])
    return paths


def small_sets(folder):
    """The first few hundred images of the lessons' sets."""
    counts = {"garments": 300, "training-garments": 400, "letters": 200, "digits": 100}
    for name, count in counts.items():
        with np.load(OOD_EXAMPLE / f"{name}.npz") as arrays:
            np.savez(folder / name, **{key: each[:count] for key, each in arrays.items()})
    return {name: folder / f"{name}.npz" for name in counts}


def write_example(folder, name, rows, prefix=""):
    """Some images of one of the example's sets, as PNG files."""
    folder.mkdir(parents=True, exist_ok=True)
    pixels = np.load(OOD_EXAMPLE / f"{name}.npz")["x"]
    for row in rows:
        Image.fromarray(pixels[row]).save(folder / f"{prefix}{row}.png")
    return folder


def good_and_new(root):
    """120 garments; and 60 others with 6 patterns, which are plainly strays, and a broken file."""
    good = write_example(root / "good", "garments", range(120))
    new = write_example(root / "new", "garments", range(120, 180))
    write_example(new / "odd", "patterns", range(6), "stray")
    (new / "broken.jpg").write_text("not an image")
    return good, new


def write_images(folder, source, count):
    arrays = dict(np.load(source))
    for index in range(count):
        row = index % len(arrays["x"])
        place = folder / str(arrays["y"][row] if "y" in arrays else 0)
        place.mkdir(parents=True, exist_ok=True)
        pixels = arrays["x"][row].copy()
        pixels[0, 0] = index // len(arrays["x"])  # So that no two are the same.
        Image.fromarray(pixels).save(place / f"{index}.png")
    return folder
