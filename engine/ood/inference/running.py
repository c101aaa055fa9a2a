"""From a request to the model's outputs on each of its sets."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

from noisescope.engine.errors import InputError
from noisescope.engine.images import ImageSet, Preprocessing, open_images
from noisescope.engine.images.white_level import white_level_notes, with_white_level
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.data.outputs import PatchBank, Perturbation
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.data.run import Run, SetOutputs
from noisescope.engine.ood.inference.model import CachedModel, about_assuming
from noisescope.engine.ood.inference.passes import Passes
from noisescope.engine.phrases import counted, quoted
from noisescope.engine.progress import Progress


def run_model(
    request: Request, perturbation: Perturbation | None, progress: Progress, *, needs_fit: bool
) -> Run:
    if request.familiar is None or not request.unfamiliar:
        raise InputError("Choose a folder of familiar images, and one of unfamiliar images.")
    progress.report("Listing the images")
    familiar = open_images(request.familiar, progress)
    unfamiliar = [open_images(path, progress) for path in dict.fromkeys(request.unfamiliar)]
    fit = [open_images(request.fit, progress)] if request.fit and needs_fit else []
    _refuse_shared_files(familiar, unfamiliar, fit)

    scored = [familiar, *unfamiliar]
    with closing(CachedModel(request, progress)) as model:
        if model.description.scorer:
            perturbation, fit = None, []
        how = preprocessing_for(model, request, scored + fit, progress)
        total = sum(map(len, scored)) * (2 if perturbation else 1) + sum(map(len, fit))
        passes = Passes(model, how, total, progress)
        first, *others = (passes.see(images, perturbation) for images in scored)
        sets = first, tuple(others), passes.see(fit[0]) if fit else None
        about = described(model, request, passes, how, scored + fit, progress)
        name = model.location.name
        return Run(name, passes.device, *sets, about, how, model.identity, passes.chances)


def with_patches(
    request: Request, run: Run, fit: SetOutputs, sets: Sequence[SetOutputs], progress: Progress
) -> tuple[PatchBank, list[SetOutputs]]:
    """A bank of the fit images' patches, and the sets with their distances to it."""
    assert run.preprocessing is not None

    def images_of(seen: SetOutputs) -> ImageSet:
        assert seen.images is not None
        return seen.images.take(seen.rows)

    with closing(CachedModel(request, progress)) as model:
        passes = Passes(model, run.preprocessing, sum(map(len, sets)), progress, run.gives_chances)
        bank, found = passes.patch_bank(images_of(fit)), []
        for seen in sets:
            again = passes.see(images_of(seen), bank=bank)
            for each in again.skipped:
                raise InputError(f"{each.file} changed during the run. {each.reason}")
            outputs = replace(seen.outputs, patch_distances=again.outputs.patch_distances)
            found.append(replace(seen, outputs=outputs))
    return bank, found


def preprocessing_for(
    model: CachedModel, request: Request, sets: Sequence[ImageSet], progress: Progress
) -> Preprocessing:
    """The first set is the familiar one. A scorer's loss means nothing on other preprocessing."""
    adjust = request.adjust_white_level if model.description.scorer else request.adjust
    return with_white_level(adjust(model.usual_preprocessing(sets[0])), sets, progress)


def described(
    model: CachedModel,
    request: Request,
    passes: Passes,
    how: Preprocessing,
    sets: Sequence[ImageSet],
    progress: Progress,
) -> Description:
    """With what running it has shown."""
    about, warnings = model.description, passes.warnings
    if not (about.preprocessing_is_stated or request.states_preprocessing):
        warnings.append(about_assuming(how))
    notes = about.notes + passes.notes + white_level_notes(how, sets, progress)
    return replace(about, notes=notes, warnings=tuple(warnings))


def _refuse_shared_files(
    familiar: ImageSet, unfamiliar: list[ImageSet], fit: list[ImageSet]
) -> None:
    pairs = [(familiar, each, "cannot be both familiar and unfamiliar") for each in unfamiliar]
    reason = "cannot be both fitted on and scored, which would flatter the detector"
    pairs += [(each, other, reason) for each in fit for other in (familiar, *unfamiliar)]
    for one, other, why in pairs:
        if shared := set(one.files).intersection(other.files):
            raise InputError(
                f"{quoted(one.name)} and {quoted(other.name)} share "
                f"{counted(len(shared), 'image')}. An image {why}."
            )
