"""Run a model over sets of images, a batch at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import torch
from numpy.typing import NDArray

from noisescope.engine.errors import InputError
from noisescope.engine.images import ImageSet, Preprocessing
from noisescope.engine.ood.networks.device import choose_device, describe
from noisescope.engine.ood.networks.features import logits_and_features
from noisescope.engine.ood.networks.loading import load_network
from noisescope.engine.ood.networks.network import Network
from noisescope.engine.ood.outputs import Outputs, Skipped
from noisescope.engine.ood.request import Request
from noisescope.engine.phrases import counted, first_line, quoted
from noisescope.engine.progress import Progress

# On a CPU, larger batches are no faster, and they delay Cancel.
_BATCH_PIXELS_CPU, _BATCH_PIXELS_GPU = 8 * 224**2, 64 * 224**2

Pixels = NDArray[np.uint8]
Rows = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Run:
    device: str
    preprocessing: Preprocessing
    outputs: tuple[Outputs, ...]
    skipped: tuple[Skipped, ...]
    warnings: tuple[str, ...]


def run_model(request: Request, sets: Sequence[ImageSet], progress: Progress) -> Run:
    device = choose_device(request.device)
    network = load_network(request, device, progress)
    preprocessing = request.adjust(network.preprocessing)
    runner = _Runner(network, preprocessing, device, sum(map(len, sets)), progress)
    runner.refuse_training_mode()
    outputs = tuple(runner.outputs(images) for images in sets)
    warnings = [
        f"{quoted(one.name)} and {quoted(other.name)} hold "
        f"{counted(len(shared), 'identical image')}, which distorts these figures."
        for one, other in combinations(sets, 2)
        if (shared := runner.contents[one] & runner.contents[other])
    ]
    if not (network.preprocessing_is_stated or (request.mean and request.std)):
        warnings.append(
            f"The model does not say how to prepare images, so {preprocessing} was assumed. "
            "If it was trained otherwise, these figures are wrong."
        )
    return Run(describe(device), preprocessing, outputs, tuple(runner.skipped), tuple(warnings))


class _Runner:
    def __init__(
        self,
        network: Network,
        preprocessing: Preprocessing,
        device: torch.device,
        total: int,
        progress: Progress,
    ) -> None:
        self._network, self._preprocessing, self._device = network, preprocessing, device
        self._done, self._total, self._progress = 0, total, progress
        budget = _BATCH_PIXELS_CPU if device.type == "cpu" else _BATCH_PIXELS_GPU
        fitting = min(256, max(2, budget // (preprocessing.height * preprocessing.width)))
        self._batch_size = network.batch_size or fitting
        self._mean, self._std = (
            torch.tensor(each).reshape(1, -1, 1, 1).to(device)
            for each in (preprocessing.mean, preprocessing.std)
        )
        self.skipped: list[Skipped] = []
        self.contents: dict[ImageSet, set[int]] = defaultdict(set)  # Hashes of the pixels.

    def refuse_training_mode(self) -> None:
        """A model traced in training mode ignores eval(), and can score a false AUROC of 0.99."""
        shape = self._preprocessing.height, self._preprocessing.width, self._preprocessing.channels
        noise = np.random.default_rng(0).integers(256, size=shape, dtype=np.uint8)
        company = (np.zeros_like(noise), np.full_like(noise, 255))
        one, other = (self._forward([noise, each][: self._batch_size])[0][0] for each in company)
        if np.abs(one - other).max() > 1e-2 * max(1, np.abs(one).max()):
            raise InputError(
                "The model's answer for an image depends on the other images in the batch, or on "
                "chance. It was probably saved in training mode: call eval() before saving it."
            )

    def outputs(self, images: ImageSet) -> Outputs:
        kept, logits, features = [], [], []
        for batch in self._batches(images):
            kept += list(batch)
            self.contents[images].update(hash(pixels.tobytes()) for pixels in batch.values())
            batch_logits, batch_features = self._forward(list(batch.values()))
            logits.append(batch_logits)
            features.append(batch_features)
        if not kept:
            raise InputError(
                f"None of the images in {images.name} could be read. {self.skipped[-1].reason}"
            )
        found = [each for each in features if each is not None]
        stacked = np.concatenate(found) if len(found) == len(features) else None
        labels = None if images.labels is None else images.labels[kept]
        return _as_outputs(np.concatenate(logits), stacked, labels)

    def _batches(self, images: ImageSet) -> Iterator[dict[int, Pixels]]:
        """The next batch is decoded while the model works on this one."""
        size = self._batch_size
        with ThreadPoolExecutor(1) as decoder:
            coming = decoder.submit(self._decode, images, 0)
            for start in range(0, len(images), size):
                self._progress.report(
                    f"Running the model on {images.name}", self._done / self._total
                )
                batch = coming.result()
                coming = decoder.submit(self._decode, images, start + size)
                self._done += min(size, len(images) - start)
                if batch:
                    yield batch

    def _decode(self, images: ImageSet, start: int) -> dict[int, Pixels]:
        batch = {}
        for index in range(start, min(start + self._batch_size, len(images))):
            self._progress.check()
            try:
                picture = images.picture(index, self._preprocessing.least_side)
                batch[index] = self._preprocessing.pixels(picture)
            except InputError as error:
                self.skipped.append(Skipped(images.files[index], str(error)))
        return batch

    def _forward(self, pixels: list[Pixels]) -> tuple[Rows, Rows | None]:
        padding = pixels[-1:] * ((self._network.batch_size or 0) - len(pixels))
        batch = torch.from_numpy(np.stack(pixels + padding)).to(self._device).permute(0, 3, 1, 2)
        batch = ((batch.float() / 255 - self._mean) / self._std).contiguous()
        try:
            logits, features = logits_and_features(self._network.module, batch)
        except InputError:
            raise
        except torch.OutOfMemoryError as error:
            raise InputError(f"{describe(self._device)} ran out of memory. Try the CPU.") from error
        except Exception as error:  # A user's model may raise anything.
            cause = str(error).strip().splitlines()[-1:] or [first_line(error)]
            raise InputError(
                f"The model failed on images of {self._preprocessing}. Check the size and the "
                f"channels. ({cause[0][:200]})"
            ) from error
        count = len(pixels)
        return logits.cpu().numpy()[:count], None if features is None else features.cpu().numpy()[
            :count
        ]


def _as_outputs(logits: Rows, features: Rows | None, labels: NDArray[np.int64] | None) -> Outputs:
    """Bring one-logit models, and those that only give probabilities, to rows of logits."""
    if np.isnan(logits).any() or np.isinf(logits).any():
        raise InputError(
            "The model's output is not a finite number. Check its weights, mean and std."
        )
    normalised = False
    if features is None and logits.min() >= 0 and logits.max() <= 1:
        chances = np.hstack([1 - logits, logits]) if logits.shape[1] == 1 else logits
        if np.allclose(chances.sum(axis=1), 1, atol=1e-3):
            logits = np.log(np.maximum(chances, 1e-38))
    if logits.shape[1] == 1:
        logits = np.hstack([-logits / 2, logits / 2])
    elif features is None:
        normalised = np.allclose(np.logaddexp.reduce(logits, axis=1), 0, atol=1e-3)
    return Outputs(logits, features, labels, normalised)
