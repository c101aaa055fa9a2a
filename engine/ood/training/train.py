"""From training settings to a model file."""

from contextlib import closing
from dataclasses import replace
from typing import Any

from noisescope.engine.errors import InputError
from noisescope.engine.images import open_images
from noisescope.engine.ood.cache import key_of
from noisescope.engine.ood.data.description import Description
from noisescope.engine.ood.data.history import Watcher, unwatched
from noisescope.engine.ood.inference.exported import is_exported
from noisescope.engine.ood.inference.model import CachedModel, needing_torch
from noisescope.engine.ood.training import model_cache
from noisescope.engine.ood.training.datasets import (
    Datasets,
    at_white_level,
    gather,
    own_preprocessing,
)
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.ood.training.trained import Trained
from noisescope.engine.progress import UNWATCHED, Progress


def train(
    settings: TrainingSettings, progress: Progress = UNWATCHED, watch: Watcher = unwatched
) -> Trained:
    """The result is kept, and the same images, model and choices then give it at once."""
    request = settings.request
    assert request.familiar is not None
    progress.report("Listing the images")
    familiar = open_images(request.familiar, progress)
    if not settings.kind.fine_tunes:
        source = familiar if request.fit is None else open_images(request.fit, progress)
        how = at_white_level(settings, familiar, own_preprocessing(settings, source), progress)
        about = Description(how, preprocessing_is_stated=True)
        datasets = gather(settings, familiar, how, (), progress)
        return _trained(settings, datasets, about, None, progress, watch)

    if is_exported(request):
        raise InputError(f"{settings.label} needs the model itself, and not its exported outputs.")
    # It is copied on the CPU, where every operation has its plain form.
    with closing(CachedModel(replace(request, device="cpu"), progress)) as model:
        about, how = model.description, request.adjust(model.usual_preprocessing(familiar))
        if about.scorer or about.output == "embedding":
            raise InputError(f"{settings.label} needs a classifier, and this model has no classes.")
        if about.trained_on and about.preprocessing and not how.cuts_like(about.preprocessing):
            raise InputError(f"This model can be fine-tuned only at {about.preprocessing}.")
        how = at_white_level(settings, familiar, how, progress)
        stated = about.preprocessing_is_stated or request.states_preprocessing
        about = replace(about, preprocessing=how, preprocessing_is_stated=stated)
        datasets = gather(settings, familiar, how, about.trained_on, progress)
        return _trained(settings, datasets, about, model, progress, watch)


def _trained(
    settings: TrainingSettings,
    datasets: Datasets,
    about: Description,
    model: CachedModel | None,
    progress: Progress,
    watch: Watcher,
) -> Trained:
    labels = settings.request.labels
    names = (
        labels.read_bytes() if labels and labels.is_file() else None,
        settings.request.class_order,
    )
    key = key_of(settings.fingerprint, datasets.fingerprint, about, model and model.identity, names)
    facts: dict[str, Any] = {
        "skipped": datasets.skipped,
        "original": model.identity if model else "",
    }
    if settings.request.cache and (kept := model_cache.take(key, settings)) is not None:
        return replace(kept, **facts)
    with needing_torch(progress):
        from noisescope.engine.ood.training.learners import Training
    trained, content = Training(settings, datasets, about, progress).run(model, watch)
    return model_cache.put(key, replace(trained, **facts), content)
