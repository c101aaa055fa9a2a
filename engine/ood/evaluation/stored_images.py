"""Make an evaluation independent of its files, with small copies of the images it can show."""

import os
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from noisescope.engine.arrays import Ints
from noisescope.engine.images import Preprocessing
from noisescope.engine.ood.data.batches import Pixels
from noisescope.engine.ood.evaluation.pictures import Pairs, spread, thumbnails
from noisescope.engine.ood.evaluation.results import Evaluation, Scored, StoredImages
from noisescope.engine.progress import Progress

_SIDE, _PAIRS, _WORST = 64, 50, 100
_BYTES_FOR_ALL = 4 * 10**6  # A set whose copies fit in this is kept whole.
_made: WeakKeyDictionary[Scored, StoredImages] = WeakKeyDictionary()


def portable(evaluation: Evaluation, progress: Progress) -> Evaluation:
    pairs = {result.ood_set: Pairs.drawn(result, _PAIRS) for result in evaluation.results}

    def kept(scored: Scored, is_familiar: bool) -> Scored:
        if scored.images is None or evaluation.preprocessing is None:
            return scored
        if scored not in _made:
            drawn = (
                next(iter(pairs.values())).familiar
                if is_familiar
                else pairs[scored.name].unfamiliar
            )
            sign = -1 if is_familiar else 1
            worst = (np.argsort(sign * s, kind="stable")[:_WORST] for s in scored.scores.values())
            shown = np.unique(np.concatenate([drawn, spread(scored), *worst]))
            _made[scored] = stored_images(scored, shown, evaluation.preprocessing, progress)
        return replace(scored, images=None, stored_images=_made[scored])

    return replace(
        evaluation,
        familiar=kept(evaluation.familiar, True),
        unfamiliar={name: kept(each, False) for name, each in evaluation.unfamiliar.items()},
    )


def stored_images(
    scored: Scored, places: Ints, how: Preprocessing, progress: Progress, side: int = _SIDE
) -> StoredImages:
    assert scored.images is not None
    shrink = min(1, side / max(how.width, how.height))
    size = max(1, round(how.width * shrink)), max(1, round(how.height * shrink))
    if len(scored.rows) * size[0] * size[1] * how.channels <= _BYTES_FOR_ALL:
        places = np.arange(len(scored.rows))

    def small(pixels: Pixels) -> Pixels:
        image = Image.fromarray(pixels[..., 0] if how.channels == 1 else pixels)
        return np.asarray(image.resize(size)).reshape(*size[::-1], -1)

    found = {
        place: small(pixels)
        for place, pixels in zip(places, thumbnails(scored, places, how, progress), strict=True)
        if pixels is not None
    }
    path, root = scored.images.path, scored.images.root
    start = str(path) if root is None else os.path.join(root, "")  # noqa: PTH118
    files = tuple(scored.file(place).removeprefix(start) for place in range(len(scored.rows)))
    return StoredImages(
        path,
        scored.images.signature,
        files,
        np.array([*found], np.int64),
        np.array([*found.values()], np.uint8),
        root,
    )
