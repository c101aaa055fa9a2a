"""Put images through a model, keeping each row of outputs as it comes, so that a run can resume."""

import hashlib
import io
import math
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.recfunctions import unstructured_to_structured
from numpy.typing import NDArray

from noisescope.engine.arrays import Ints, Mask, Singles
from noisescope.engine.errors import InputError
from noisescope.engine.images import ImageSet, Preprocessing
from noisescope.engine.ood.cache import Cache, key_of
from noisescope.engine.ood.data.batches import Pixels, batches, digests_of
from noisescope.engine.ood.data.description import Behaviour
from noisescope.engine.ood.data.outputs import (
    Outputs,
    PatchBank,
    Perturbation,
    Rows,
    Skipped,
    as_logits,
    finite,
    gives_chances,
    hides_level,
)
from noisescope.engine.ood.data.run import SetOutputs
from noisescope.engine.ood.inference.model import CachedModel
from noisescope.engine.ood.inference.records import AT_ONCE, Records, RecordStore, gathered, joined
from noisescope.engine.phrases import listed
from noisescope.engine.progress import Progress

if TYPE_CHECKING:
    from noisescope.engine.ood.torch_backend.forward import Runner

BANK_IMAGES, BANK_PATCHES = 256, 16_384
_ROW_FORMAT = 2  # Part of every key, so that rows of another layout are never read.
_SECONDS_A_PART = 0.5
_BATCH_WARNING = (
    "The model's answer for an image depends on the other images in the batch, or on chance, so "
    "these figures may be far too good. It was probably saved in training mode: call eval() first."
)


class Passes:
    """`total` is the number of images that will be asked for, for the progress bar.

    Unless `chances` says whether the model gives probabilities, the first set decides that.
    """

    def __init__(
        self,
        model: CachedModel,
        how: Preprocessing,
        total: int,
        progress: Progress,
        chances: bool | None = None,
    ) -> None:
        self._model, self._how, self._progress = model, how, progress
        self._about = model.description  # Which asks for trust, even if nothing need be run.
        self._started: Runner | None = None
        self.chances = chances
        self._normalised: bool | None = None
        self._key = key_of(model.key, how, _ROW_FORMAT, *self._about.scores)
        if self._about.live_digest:  # Its files do not tell all, so it is known by what it does.
            self._behaviour = self._runner.probe()
            digests = self._about.live_digest, self._about.imports_digest, self._behaviour.digest
            self._key = key_of(self._key, *digests)
        else:
            packed = self._kept("behaviour", lambda: self._runner.probe().packed())
            self._behaviour = Behaviour.unpack(packed)
        cache = Cache(None) if self._behaviour.depends_on_batch else model.cache
        self._store = RecordStore(cache, how, lambda: self._runner.batch_size, total, progress)

    @property
    def _runner(self) -> "Runner":
        self._started = self._started or self._model.runner(self._how)
        return self._started

    @property
    def device(self) -> str:
        return self._started.device_name if self._started else self._behaviour.device

    @property
    def is_backbone(self) -> bool:
        return not self._behaviour.widths[0]

    @property
    def notes(self) -> tuple[str, ...]:
        if not self.is_backbone or self._about.output:
            return ()
        return (
            f"The model's {self._behaviour.widths[1]:,} outputs were taken as an embedding, since "
            "no classifying layer gives them. If they are class scores, set its output to logits.",
        )

    @property
    def warnings(self) -> list[str]:
        behaviour, about = self._behaviour, self._about
        found = [_BATCH_WARNING] if behaviour.depends_on_batch else []
        found += about.warnings
        taken = behaviour.widths[0] or behaviour.widths[1]
        if behaviour.rival_widths:
            others = listed([*map(str, behaviour.rival_widths)])
            found.append(
                f"The model has several outputs. The first of width {taken} was taken as the "
                f"{'embedding' if self.is_backbone else 'class scores'}, and not those of width "
                f"{others}. To choose, return a dict with “logits”."
            )
        if not (self.is_backbone or about.output or about.classes or taken % 128):
            found.append(
                f"The model's {taken:,} outputs were taken as class scores. If they are an "
                "embedding, set its output to that."
            )
        return found + self.device_warnings

    @property
    def device_warnings(self) -> list[str]:
        return self._started.warnings if self._started else []

    def see(
        self,
        images: ImageSet,
        perturbation: Perturbation | None = None,
        bank: PatchBank | None = None,
    ) -> SetOutputs:
        """With a perturbation, ODIN's pass follows the first, if the model has gradients."""
        records = gathered(self._first_pass(images, bank), len(images))
        if not len(records[0]):
            raise InputError(f"None of the images in {images.name} could be read. {records[2][0]}")
        return self._outputs(images, records, perturbation, bank)

    def stream(
        self,
        images: ImageSet,
        perturbation: Perturbation | None = None,
        bank: PatchBank | None = None,
    ) -> Iterator[SetOutputs]:
        """The same a part at a time, in any order. A part may have only skipped images."""
        waiting, since = list[Records](), 0.0
        for records in self._first_pass(images, bank):
            waiting.append(records)
            count = sum(len(rows) for rows, _, _ in waiting)
            if time.monotonic() - since > _SECONDS_A_PART or count >= AT_ONCE:
                yield self._outputs(images, joined(waiting), perturbation, bank)
                waiting, since = [], time.monotonic()
        if waiting:
            yield self._outputs(images, joined(waiting), perturbation, bank)

    def patch_bank(self, images: ImageSet) -> PatchBank:
        """A fixed number of patches at random, as many from each image.

        A choice by coverage would depend on each image, which could then not be left out of it.
        """
        rng = np.random.default_rng(0)
        wanted = np.sort(rng.permutation(len(images))[:BANK_IMAGES]).tolist()

        def collect() -> bytes:
            patches, owners, size = list[Singles](), list[int](), self._runner.batch_size
            for number, batch in enumerate(
                batches(images, wanted, self._how, size, self._progress)
            ):
                self._progress.report("Collecting familiar patches", number * size / len(wanted))
                found = self._runner.patches(batch.pixels) if batch.pixels else ()
                for own, (digest, *_) in zip(found, batch.facts, strict=True):
                    every = own.reshape(-1, own.shape[-1])
                    patches.append(rng.permutation(every)[: BANK_PATCHES // len(wanted)])
                    owners += [digest] * len(patches[-1])
            if len(set(owners)) < 2:
                raise InputError(f"{images.name} has too few different images that can be read.")
            content, halves = io.BytesIO(), np.concatenate(patches).astype(np.float16)
            np.savez(content, patches=halves, owners=np.array(owners, np.uint64))
            return content.getvalue()

        name = "bank", BANK_PATCHES, [*map(images.identity, wanted)]
        with np.load(io.BytesIO(self._kept(name, collect))) as arrays:
            return PatchBank(arrays["patches"], arrays["owners"])

    def _kept(self, name: object, make: Callable[[], bytes]) -> bytes:
        if (found := self._model.cache.get(key := key_of(self._key, name))) is None:
            self._model.cache.put([(key, found := make())])
        return found

    def _grid(self, bank: PatchBank | None) -> tuple[int, ...]:
        """The rows and columns of patches."""
        if bank is None:
            return 0, 0
        packed = self._kept("grid", lambda: np.array(self._runner.patch_grid(), "<i8").tobytes())
        return tuple(np.frombuffer(packed, "<i8").tolist())

    def _first_pass(self, images: ImageSet, bank: PatchBank | None) -> Iterator[Records]:
        width = sum(self._behaviour.widths) + math.prod(self._grid(bank))
        digest = bank and hashlib.sha1(bank.patches.tobytes() + bank.owners.tobytes()).digest()

        def rows(pixels: Sequence[Pixels]) -> Singles:
            return self._runner.rows(pixels, self.is_backbone, bank)

        return self._store.records(
            images, width, key_of(self._key, digest), rows, "Running the model"
        )

    def _outputs(
        self,
        images: ImageSet,
        records: Records,
        perturbation: Perturbation | None,
        bank: PatchBank | None,
    ) -> SetOutputs:
        (rows, table, failures), widths = records, self._behaviour.widths
        logits, features, *layers = (
            table["row"][:, start:end] for start, end in pairwise(np.cumsum([0, *widths]))
        )
        # Both are decided once, so that all sets are read alike.
        if self.chances is None and len(rows):
            self.chances = not widths[1] and gives_chances(logits)
        if self._normalised is None and len(rows):
            self._normalised = not widths[1] and hides_level(logits)
        read = finite if self._about.scorer else partial(as_logits, chances=bool(self.chances))
        outputs = Outputs(
            None if self.is_backbone else read(logits),
            finite(features) if widths[1] else None,
            None if images.labels is None else images.labels[rows],
            tuple(layers),
            head=self._behaviour.head,
            normalised=bool(self._normalised),
        )
        if (names := self._about.scores) and not self.is_backbone:
            scores = unstructured_to_structured(logits, names=names)
            outputs = replace(outputs, logits=logits[:, :1], scores=scores)
        if bank is not None:
            distances = table["row"][:, sum(widths) :].reshape(len(rows), *self._grid(bank))
            outputs = replace(outputs, patch_distances=finite(distances))
        if perturbation is not None and len(rows) and self._has_gradients():
            outputs = replace(outputs, perturbed=read(self._perturbed(images, rows, perturbation)))
        skipped = tuple(Skipped(images.files[n], reason) for n, reason in sorted(failures.items()))
        facts = table["facts"].copy()
        known = self._trained_on(images, rows, facts["digest"])
        return SetOutputs(images.name, outputs, rows, images.classes, images, facts, skipped, known)

    def _trained_on(self, images: ImageSet, rows: Ints, digests: NDArray[Any]) -> Mask | None:
        known, own = self._about.trained_on, self._about.preprocessing
        if not known or own is None:
            return None
        if not own.cuts_like(self._how):
            digests = digests_of(images.take(rows), own, self._progress)
        return np.isin(digests, np.array(known, np.uint64))

    def _has_gradients(self) -> bool:
        if self.is_backbone:
            return False
        return bool(self._kept("gradients", lambda: bytes([self._runner.has_gradients()]))[0])

    def _perturbed(self, images: ImageSet, rows: Ints, perturbation: Perturbation) -> Rows:
        def step(pixels: Sequence[Pixels]) -> Singles:
            return self._runner.perturbed(pixels, perturbation)

        width, kind = self._behaviour.widths[0], key_of(self._key, perturbation)
        parts = self._store.records(images.take(rows), width, kind, step, "ODIN’s pass")
        _, table, failures = gathered(parts, len(rows))
        for place, reason in failures.items():
            raise InputError(f"{images.files[rows[place]]} changed during the run. {reason}")
        return np.asarray(table["row"])
