"""Where a screening's outputs come from: a model that is run, or a file of exported outputs."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from noisescope.engine.arrays import Ints
from noisescope.engine.errors import InputError
from noisescope.engine.images import ImageSet, Preprocessing, open_images
from noisescope.engine.images.white_level import white_level_notes
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.data.outputs import PatchBank, Perturbation
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.data.run import SetOutputs
from noisescope.engine.ood.inference.exported import is_exported, read_sets
from noisescope.engine.ood.inference.model import CachedModel
from noisescope.engine.ood.inference.passes import Passes
from noisescope.engine.ood.inference.running import described, preprocessing_for
from noisescope.engine.ood.model_files.location import path_of
from noisescope.engine.ood.screening.saved_detector import SavedDetector
from noisescope.engine.progress import Progress


@dataclass(frozen=True, eq=False)
class Source:
    """`sets` are in the order that they were asked for. Exported outputs have no `passes`."""

    name: str
    sets: Sequence[ImageSet]
    description: Description
    fingerprint: str = ""
    preprocessing: Preprocessing | None = None
    passes: Passes | None = None
    exported: Sequence[SetOutputs] = ()

    def patch_bank(self, images: ImageSet) -> PatchBank:
        if self.passes is None:
            raise InputError("Patches cannot be used: it needs the model, and not its outputs.")
        return self.passes.patch_bank(images)

    def stream(
        self, images: ImageSet, rows: Ints, step: Perturbation | None, bank: PatchBank | None
    ) -> Iterator[SetOutputs]:
        """Outputs for these rows of a set, a part at a time."""
        if self.passes is None:
            whole = self.exported[self.sets.index(images)]
            yield from (whole.take(rows[n : n + 1000]) for n in range(0, len(rows), 1000))
            return
        for part in self.passes.stream(images.take(rows), step, bank):
            yield replace(part, rows=rows[part.rows], images=images)


@contextmanager
def opened(
    request: Request, paths: Sequence[Path], progress: Progress, *, whole_image: bool = False
) -> Iterator[Source]:
    """With `whole_image`, no margin is cut off unless the user asks: a defect may lie there."""
    if is_exported(request):
        yield _exported(request, paths)
        return
    sets = _listed(paths, progress)
    if whole_image and request.stretch is None:
        request = replace(request, stretch=True)
    with closing(CachedModel(request, progress)) as model:
        how = preprocessing_for(model, request, sets, progress)
        passes = Passes(model, how, sum(map(len, sets)), progress)
        about = described(model, request, passes, how, sets, progress)
        yield Source(model.location.name, sets, about, model.identity, how, passes)


@contextmanager
def opened_for(saved: SavedDetector, path: Path, progress: Progress) -> Iterator[Source]:
    if (how := saved.preprocessing) is None:
        if not is_exported(Request(str(path))):
            raise InputError(
                "This detector was fitted on exported outputs, so it screens an .npz of them."
            )
        source = _exported(Request(str(path)), [path])
        whole = source.exported[0]
        yield replace(source, exported=[replace(whole, outputs=saved.adopted(whole.outputs))])
        return
    sets = _listed([path], progress)
    with saved.opened(len(sets[0]), progress) as (model, passes):
        notes = white_level_notes(how, sets, progress)
        about = replace(model.description, notes=notes, warnings=tuple(passes.warnings))
        yield Source(model.location.name, sets, about, model.identity, how, passes)


def _listed(paths: Sequence[Path], progress: Progress) -> list[ImageSet]:
    progress.report("Listing the images")
    return [open_images(path, progress) for path in paths]


def _exported(request: Request, paths: Sequence[Path]) -> Source:
    outputs, description = read_sets(request, paths, len(paths))
    sets = [each.images for each in outputs if each.images is not None]
    return Source(path_of(request.model).name, sets, description, exported=outputs)


def distinct(seen: SetOutputs) -> tuple[Ints, Ints]:
    """The places of the first of each set of copies, and each image's place among those."""
    if seen.facts is None:
        return np.arange(len(seen)), np.arange(len(seen))
    _, firsts, members = np.unique(seen.facts["digest"], return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[members]
