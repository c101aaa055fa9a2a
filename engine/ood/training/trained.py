"""What a training run made."""

from dataclasses import dataclass
from pathlib import Path

from noisescope.engine.errors import InputError, unreadable
from noisescope.engine.ood.outputs import Skipped
from noisescope.engine.ood.request import Request
from noisescope.engine.ood.training.course import Course
from noisescope.engine.ood.training.recipe import Recipe
from noisescope.engine.storage import save


@dataclass(frozen=True, eq=False)
class Trained:
    """The accuracies are on the test images, and None where they have no classes that match."""

    recipe: Recipe
    course: Course
    device: str
    accuracy_before: float | None
    accuracy: float | None
    notes: tuple[str, ...]
    skipped: tuple[Skipped, ...] = ()
    path: Path = Path()  # The model's file.

    @property
    def request(self) -> Request:
        """To evaluate it on the recipe's sets. A fine-tuned copy is there to improve MSP."""
        given = self.recipe.request
        return Request(
            str(self.path),
            given.familiar,
            given.unfamiliar,
            given.fit,
            None if self.recipe.method == "classifier" else ("msp",),
            device=given.device,
            cache=given.cache,
        )

    def save(self, path: Path) -> None:
        refuse_to_replace(self.recipe, path)
        try:
            save(path, self.path.read_bytes())
        except OSError as error:
            raise unreadable(self.path, error) from error


def refuse_to_replace(recipe: Recipe, path: Path) -> None:
    """The files that a run began from are never changed."""
    request = recipe.request
    code = request.model.rpartition(".py:")[0] + ".py"
    models = (request.model, code, request.weights, request.architecture) * recipe.kind.fine_tunes
    sets = (request.familiar, request.fit, *request.unfamiliar, recipe.auxiliary, request.labels)
    own = [Path(each).expanduser() for each in (*models, *sets) if each]
    own += [each.with_suffix(path.suffix) for each in own if each.suffix == ".py"]
    own += [inner for each in own[:1] if models and each.is_dir() for inner in each.iterdir()]
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file, such as net.safetensors.")
    if path.exists() and any(each.exists() and path.samefile(each) for each in own):
        raise InputError(f"The training began from {path.name}, so choose another name.")
