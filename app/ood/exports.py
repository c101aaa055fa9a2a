"""What the Out of distribution tab can write to files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from noisescope.app.ood.selection import Selection, tone_of
from noisescope.app.widgets.page import Page
from noisescope.engine.ood.export import export_tables
from noisescope.engine.ood.guard import Guard
from noisescope.engine.ood.survey import Survey
from noisescope.engine.ood.training import shelf
from noisescope.engine.ood.training.trial import Trial
from noisescope.engine.progress import Progress

_TABLE = ".csv", ".xlsx"


class Exports:
    def __init__(
        self, page: Page, survey: Callable[[], Survey], selection: Callable[[], Selection | None]
    ) -> None:
        self._page, self._survey, self._selection = page, survey, selection
        self.entries: dict[str, Callable[[], None]] = {
            "Report…": self._report,
            "Each image's scores…": self._scores,
            "The metrics…": self._metrics,
            "This detector and threshold…": self._detector,
        }

    def _ask(self, name: str, write: Callable[[Path, Progress], None], *kinds: str) -> None:
        self._page.pick_target(
            f"Save the {name}", name, partial(self._page.save_file, write), *kinds
        )

    def _report(self) -> None:
        self._ask("report", partial(_write_report, self._survey()), ".pdf", ".html")

    def _metrics(self) -> None:
        self._ask("metrics", partial(export_tables, self._survey().overview, "Metrics"), *_TABLE)

    def _scores(self) -> None:
        if (selection := self._selection()) is not None:
            self._ask("scores", partial(export_tables, selection.evaluation, "Scores"), *_TABLE)

    def _detector(self) -> None:
        if (selection := self._selection()) is None:
            return
        if shelf.holds(Path(selection.evaluation.request.model)):
            self._page.problem.say(
                "A detector needs its model's file. Save the trained model first."
            )
        else:
            guard = partial(Guard.of, selection.evaluation, selection.threshold)
            self._ask("detector", lambda path, _: guard().save(path), ".npz")

    def one_class(self) -> None:
        if (found := self._survey().one_class) is not None:
            self._ask("benchmark", found.export, *_TABLE)

    def model(self, trial: Trial, then: Callable[[Trial, Path], None]) -> None:
        def save(path: Path) -> None:
            def saved(message: str) -> None:
                self._page.lesson.say(message)
                then(trial, path)

            self._page.save_file(lambda target, _: trial.trained.save(target), path, saved)

        self._page.pick_target("Save the model", trial.trained.recipe.key, save, ".safetensors")


def _write_report(survey: Survey, path: Path, progress: Progress) -> None:
    from noisescope.app.report.saving import save_document
    from noisescope.engine.ood.report import ood_report

    save_document(ood_report(survey.overview, tone_of), path, progress)
