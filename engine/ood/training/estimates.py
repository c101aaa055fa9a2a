"""How long each method would take to train, before any is started."""

from noisescope.engine.images import Preprocessing, open_images
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.training.datasets import own_preprocessing
from noisescope.engine.ood.training.methods import LIKELIHOOD, METHODS, Method
from noisescope.engine.ood.training.settings import TrainingSettings, schedule_of
from noisescope.engine.ood.training.time_left import duration
from noisescope.engine.progress import Progress

_TIMED_PIXELS = 28 * 28  # Those of `Method.seconds`.


def estimates(
    request: Request, epochs: int | None, models_own: Preprocessing | None, progress: Progress
) -> dict[str, str]:
    """By method, for one core. `models_own` is how the model to fine-tune prepares its images."""
    settings = TrainingSettings(LIKELIHOOD.key, request)
    assert request.familiar is not None
    images = open_images(request.fit or request.familiar, progress)
    count = len(images) if request.fit else round(len(images) * (1 - settings.test_share))
    own, found = own_preprocessing(settings, images), {}
    for key, method in METHODS.items():
        how = models_own if method.fine_tunes and models_own else own
        runs = max(1, len(images.classes)) if method.compares else 1
        schedule = schedule_of(method, max(1, count // runs), how, epochs, request.batch_size)
        pixels = runs * schedule.steps * schedule.batch_size * how.height * how.width
        usual = method.steps * method.batch_size * _TIMED_PIXELS
        found[key] = _spelled(method, method.seconds[how.channels > 1] * pixels / usual)
    return found


def _spelled(method: Method, seconds: float) -> str:
    """A copy's time was measured on the small classifier, and most models are larger."""
    rounded = duration(5 * max(1, round(seconds / 5)))
    return f"{rounded} or more" if method.fine_tunes else f"about {rounded}"
