"""The names of a model's outputs, and whether a set's folders are those classes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from noisescope.engine.arrays import Ints, Mask
from noisescope.engine.errors import InputError
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.data.labels import read_labels
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.data.run import SetOutputs
from noisescope.engine.ood.evaluation.splitting import every_nth
from noisescope.engine.phrases import counted, listed

SPLITS = frozenset({"train", "training", "test", "testing", "val", "valid", "validation"})
BY_ANSWERS, _BY_NAME = "by its own answers", "by name"
_SYNSET = re.compile(r"(n\d{8})\s+(.+)")


@dataclass(frozen=True)
class Classes:
    """`accuracy` is None unless the familiar images' folders map to the outputs, as `how` says."""

    names: tuple[str, ...]
    accuracy: float | None = None
    how: str = ""
    outputs: tuple[int, ...] = ()  # The output that each folder maps to.

    @property
    def is_poor(self) -> bool:
        return self.accuracy is not None and self.accuracy < halfway(len(self.names))

    @property
    def is_sure(self) -> bool:
        """Whether the folders are known to be these outputs, and so can be trained towards."""
        return self.how == _BY_NAME or (bool(self.how) and not self.is_poor)

    def name(self, output: int) -> str:
        """Empty for a model without classes."""
        return self.names[output] if self.names else ""


def classes_of(familiar: SetOutputs, description: Description, request: Request | None) -> Classes:
    """The request may name the classes, in place of the model."""
    given, origin = named_by(request) if request else ((), "")
    if (logits := familiar.outputs.logits) is None:
        if origin:
            raise InputError(f"{origin} names classes, but the outputs have no logits.")
        return Classes(())
    count, folders = logits.shape[1], familiar.classes
    if origin and len(given) != count:
        raise InputError(
            f"{origin} has {counted(len(given), 'name')}, but the model has {count:,} classes."
        )
    names = given or (description.classes if len(description.classes) == count else ())
    readings = _readings(folders, names, description.class_codes, count)
    shown = tuple(match[2] if (match := _SYNSET.fullmatch(name)) else name for name in names)
    shown = shown or tuple(f"class {number}" for number in range(count))
    if (labels := familiar.outputs.labels) is None:
        return Classes(shown)
    if request and request.class_order and _BY_NAME not in readings:
        raise InputError(
            f"The class order must name each of the folders once: {listed([*folders], 12)}."
        )
    predicted = logits.argmax(axis=1)

    def accuracy(how: str) -> float:
        return float(np.mean(np.array(readings[how])[labels] == predicted))

    if _BY_NAME not in readings and len(folders) == count and not _are_splits(folders):
        to_beat = max(map(accuracy, readings), default=0.0)
        if inferred := _inferred(labels, predicted, count, to_beat):
            readings[BY_ANSWERS] = inferred
    if not readings:
        return Classes(shown)
    how = max(readings, key=accuracy)
    if not names and len(folders) == count and how != "by number":
        shown = tuple(folders[each] for each in np.argsort(readings[how]))
    return Classes(shown, accuracy(how), how, tuple(readings[how]))


def named_by(request: Request) -> tuple[tuple[str, ...], str]:
    """The names that the user gave the outputs, and where."""
    if request.class_order:
        return request.class_order, "The class order"
    return (read_labels(request.labels), request.labels.name) if request.labels else ((), "")


def _inferred(labels: Ints, predicted: Ints, count: int, to_beat: float) -> list[int] | None:
    """The pairing of folders and outputs that fits best, if it holds on images that it did not see.

    Even pure noise has a pairing that fits it well, where there are few images to a class.
    """
    from scipy.optimize import linear_sum_assignment  # Slow to import, and seldom needed.

    def pairing(rows: Mask) -> Ints:
        confusion = np.zeros((count, count))
        np.add.at(confusion, (labels[rows], predicted[rows]), 1)
        return np.asarray(linear_sum_assignment(confusion, maximize=True)[1])

    half = every_nth(len(labels), labels, 2)
    right = sum(np.sum(pairing(rows)[labels[~rows]] == predicted[~rows]) for rows in (half, ~half))
    commonest = np.bincount(labels).max() / len(labels)  # What one answer to everything would get.
    least = max(to_beat, halfway(count), commonest) + 1 / np.sqrt(len(labels))
    return (
        pairing(half | ~half).tolist()
        if right / len(labels) > min(least, 0.999) > to_beat
        else None
    )


def halfway(count: int) -> float:
    """The accuracy that lies halfway from chance to perfect."""
    return (1 + 1 / max(count, 1)) / 2


def _are_splits(folders: Sequence[str]) -> bool:
    return SPLITS.issuperset(map(str.lower, folders))


def _readings(
    folders: Sequence[str], names: Sequence[str], codes: Sequence[str], count: int
) -> dict[str, list[int]]:
    """The ways in which the folders could stand for outputs."""
    if _are_splits(folders):
        return {}
    spellings = [_spellings(name) for name in names]
    for own, code in zip(spellings, codes if len(codes) == count else (), strict=False):
        own.add(code)
    uses = Counter(spelling for own in spellings for spelling in own)
    known = {
        each: number for number, own in enumerate(spellings) for each in own if uses[each] == 1
    }
    if folders and all(_plain(folder) in known for folder in folders):
        return {_BY_NAME: [known[_plain(folder)] for folder in folders]}
    readings = {}
    numbers = [int(folder) for folder in folders if folder.isdecimal()]
    if folders and len(numbers) == len(folders) and max(numbers) < count:
        readings["by number"] = numbers
    # As torchvision's ImageFolder numbers them, which puts folder 10 before folder 2.
    if len(folders) == count and not names:
        readings["in alphabetical order"] = list(range(count))
    return readings


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _spellings(name: str) -> set[str]:
    synset = _SYNSET.fullmatch(name)
    parts = [name, *(synset[2] if synset else name).split(","), synset[1] if synset else ""]
    return set(map(_plain, parts)) - {""}
