"""A record for each image: what the model saw and its row of outputs, from the cache or anew."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from noisescope.engine.arrays import Ints, Singles
from noisescope.engine.errors import InputError
from noisescope.engine.images import ImageSet, Preprocessing
from noisescope.engine.ood.cache import Cache, key_of
from noisescope.engine.ood.data.batches import FACTS, Pixels, batches
from noisescope.engine.progress import Progress

# Some images' places in their set, a record for each, and why others have none.
Records = tuple[Ints, NDArray[Any], dict[int, str]]

AT_ONCE = 1000


class RecordStore:
    """`total` is the number of records that will be asked for, for the progress bar."""

    def __init__(
        self,
        cache: Cache,
        how: Preprocessing,
        batch_size: Callable[[], int],
        total: int,
        progress: Progress,
    ) -> None:
        self._cache, self._how, self._batch_size = cache, how, batch_size
        self._done, self._total, self._progress = 0, total, progress

    def records(
        self,
        images: ImageSet,
        width: int,
        kind: bytes,
        rows_of: Callable[[Sequence[Pixels]], Singles],
        doing: str,
    ) -> Iterator[Records]:
        """First those that the cache has under this `kind`, and then the rest."""
        cache = self._cache
        record = np.dtype([("facts", FACTS), ("row", "<f4", (width,))])
        missing: dict[int, bytes] = {}
        for start in range(0, len(images), AT_ONCE):
            self._progress.report(f"Looking for earlier results on {images.name}")
            some = range(start, min(start + AT_ONCE, len(images)))
            keys = {index: key_of(kind, images.identity(index)) for index in some}
            kept = {k: v for k, v in cache.get_many([*keys.values()]) if len(v) == record.itemsize}
            missing |= {index: key for index, key in keys.items() if key not in kept}
            if found := {index: kept[key] for index, key in keys.items() if key in kept}:
                self._done += len(found)
                yield np.array([*found]), np.frombuffer(b"".join(found.values()), record), {}
        size = self._batch_size() if missing else 1  # Asking opens the model.
        for batch in batches(images, [*missing], self._how, size, self._progress):
            self._progress.report(f"{doing} on {images.name}", min(self._done / self._total, 1))
            table = np.zeros(len(batch.indices), record)
            if batch.indices:
                if (rows := rows_of(batch.pixels)).shape[1] != width:
                    raise InputError("The shape of the model's output changes between batches.")
                table["row"], table["facts"] = rows, batch.facts
                raw = table.view(np.uint8).reshape(len(table), -1)
                cache.put(
                    zip(map(missing.__getitem__, batch.indices), map(bytes, raw), strict=True)
                )
            self._done += len(batch.indices) + len(batch.failures)
            yield np.array(batch.indices, np.int64), table, batch.failures


def joined(parts: Sequence[Records]) -> Records:
    rows, tables, failures = zip(*parts, strict=True)
    reasons = {place: reason for each in failures for place, reason in each.items()}
    return np.concatenate(rows), np.concatenate(tables), reasons


def gathered(parts: Iterator[Records], count: int) -> Records:
    """In the images' order, without holding any record twice."""
    whole, failures = None, dict[int, str]()
    for rows, table, reasons in parts:
        whole = np.zeros(count, table.dtype) if whole is None else whole
        whole[rows], failures = table, failures | reasons if reasons else failures
    assert whole is not None
    rows = np.delete(np.arange(count), [*failures])
    return rows, whole[rows] if failures else whole, failures
