"""What a training run made."""

from dataclasses import dataclass
from pathlib import Path

from noisescope.engine.errors import InputError, unreadable
from noisescope.engine.ood.data.history import TrainingHistory
from noisescope.engine.ood.data.outputs import Skipped
from noisescope.engine.ood.data.request import Request
from noisescope.engine.ood.model_files.hub import CONFIG, WEIGHT_FILES
from noisescope.engine.ood.model_files.location import file_of
from noisescope.engine.ood.training.settings import TrainingSettings
from noisescope.engine.origin import is_there
from noisescope.engine.storage import save


@dataclass(frozen=True, eq=False)
class Trained:
    """The accuracies are on the test images, and None where they have no classes that match."""

    settings: TrainingSettings
    history: TrainingHistory
    device: str
    accuracy_before: float | None
    accuracy: float | None
    notes: tuple[str, ...]
    skipped: tuple[Skipped, ...] = ()
    path: Path = Path()  # The model's file.
    original: str = ""  # The identity of the model that it is a copy of.

    @property
    def request(self) -> Request:
        """To evaluate it on the test sets."""
        given = self.settings.request
        return Request(
            str(self.path),
            given.familiar,
            given.unfamiliar,
            given.fit,
            self.settings.kind.detectors,
            device=given.device,
            cache=given.cache,
        )

    def save(self, path: Path) -> None:
        check_target(self.settings, path)
        try:
            save(path, self.path.read_bytes())
        except OSError as error:
            raise unreadable(self.path, error) from error


def check_target(settings: TrainingSettings, path: Path) -> None:
    """A trained model replaces only another that was trained here, and never its own original."""
    if path.is_dir() or path.suffix.lower() in (".npz", ".py", ".json"):
        raise InputError(
            f"A model cannot be saved as {path.name}. Try a name like net.safetensors."
        )
    request, target = settings.request, path.resolve()
    models = (request.model, request.architecture) if settings.kind.fine_tunes else ()
    for original in (each.resolve() for each in map(file_of, filter(None, models)) if each):
        folder = original if original.is_dir() else original.parent
        is_published = (folder / CONFIG).exists() and target == folder / WEIGHT_FILES[0]
        # A Python file takes its weights from a file of the same name.
        is_its_weights = original.suffix == ".py" and original == target.with_suffix(".py")
        if target == original or is_published or is_its_weights:
            raise InputError(f"{path.name} belongs to the original model, so choose another name.")
    if is_there(path) and not _is_replaceable(path):
        raise InputError(
            f"{path.name} is not a model that was trained here, so choose another name."
        )


def _is_replaceable(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            start = file.read(64)
    except OSError as error:
        raise unreadable(path, error) from error
    return not start or start[8:].startswith(b'{"__metadata__":{"noisescope"')
