"""The Outliers tab: a page of curves and a page of images, under one row of views."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtWidgets import QStackedLayout

from noisescope.app.regression.curves.page import CurvesPage
from noisescope.app.widgets.controls.basic import describe
from noisescope.app.widgets.page.tab import Claim, Tab
from noisescope.engine.demonstration import Demonstration
from noisescope.engine.jobs import JobRunner
from noisescope.engine.lesson import Lesson
from noisescope.engine.progress import Progress
from noisescope.engine.regression.diagnostics.scene import CurveScene
from noisescope.engine.regression.lessons import lessons as curve_lessons
from noisescope.engine.regression.lessons import rehearse as rehearse_curves
from noisescope.engine.tables import Source

if TYPE_CHECKING:  # What only the images need is imported after the first window is painted.
    from noisescope.app.regression.nmf.page import ImagesPage
    from noisescope.engine.regression.snapshot import OutliersSnapshot


@dataclass(frozen=True)
class View:
    title: str
    tip: str
    show: Callable[["OutliersTab"], object]
    is_offered: Callable[[CurveScene], bool] = lambda scene: True


def _page(key: str) -> Callable[["OutliersTab"], object]:
    return lambda tab: tab.bring(tab.curves).state.show_page(key)


VIEWS = {
    "fit": View("Fit", "The points, and each loss's fit", _page("fit")),
    "parameters": View(
        "Parameters", "Their intervals, the band, and x read back from a y", _page("parameters")
    ),
    "residuals": View("Residuals", "Whether the curve suits the points", _page("residuals")),
    "outliers": View("Outliers", "The suspect rows, to leave out or put back", _page("outliers")),
    "groups": View(
        "Groups", "Each group's own fit", _page("groups"), lambda scene: bool(scene.data.groups)
    ),
    "why": View(
        "Why it happens",
        "A panel that follows the drag, beside the plot",
        lambda tab: tab.bring(tab.curves).state.explain(),
    ),
    "images": View(
        "Images",
        "The same comparison for factorised images",
        lambda tab: tab.bring(tab.images).activate(),
    ),
}
_Page = TypeVar("_Page", bound="CurvesPage | ImagesPage")


class OutliersTab(Tab):
    title, manual_page, lessons_file = "Outliers", "outliers", "outliers.toml"
    curves: CurvesPage
    front: "CurvesPage | ImagesPage"

    def __init__(self, jobs: JobRunner) -> None:
        super().__init__(jobs)
        self.front = self.curves = CurvesPage(jobs)
        self.lanes += self.curves.lanes
        self._image_lanes = self.new_lane(), self.new_lane()
        self._stack = QStackedLayout(self)
        self.bring(self._adopt(self.curves))

    @cached_property
    def images(self) -> "ImagesPage":
        from noisescope.app.regression.nmf.page import ImagesPage

        return self._adopt(ImagesPage(self._jobs, *self._image_lanes))

    def _adopt(self, page: _Page) -> _Page:
        page.views.offer({key: view.title for key, view in VIEWS.items()})
        for key, view in VIEWS.items():
            describe(page.views.buttons[key], view.title, f"{view.tip} (F6 for the next view)")
        before = page.card.close_button
        for each in page.views.buttons.values():  # New buttons would come last in the tab order.
            self.setTabOrder(before, before := each)
        self._stack.addWidget(page)
        page.views.chosen.connect(self._show_view)
        page.history_changed.connect(self._follow_front)
        page.making_way.connect(partial(self._make_way, page))
        page.taught.connect(self.taught)
        page.opened.connect(self.opened)
        return page

    def bring(self, page: _Page) -> _Page:
        self.front = page
        self._stack.setCurrentWidget(page)
        self._follow_front()
        return page

    def _show_view(self, key: str) -> None:
        had_focus = self.front.views.buttons[key].hasFocus()
        VIEWS[key].show(self)
        if had_focus:
            self.front.views.buttons[key].setFocus()

    def _follow_front(self) -> None:
        scene, views = self.curves.scene, self.front.views
        for key, view in VIEWS.items():
            views.buttons[key].setVisible(view.is_offered(scene))
        views.select(scene.view.in_front if self.front is self.curves else "images")
        self.history = self.front.history
        self.history_changed.emit()

    def _make_way(self, page: "CurvesPage | ImagesPage") -> None:
        if page.state.is_own:
            self.making_way.emit()

    def lessons(self) -> Mapping[str, Lesson[Any]]:
        from noisescope.engine.regression.nmf.lessons import lessons as image_lessons

        return {**curve_lessons(), **image_lessons()}

    def demonstrations(self) -> Mapping[str, Lesson[Demonstration]]:
        from noisescope.engine.regression.demonstrations import demonstrations

        return demonstrations()

    def rehearse(self, progress: Progress) -> None:
        from noisescope.engine.regression.nmf.lessons import rehearse as rehearse_images

        rehearse_curves(progress)
        rehearse_images(progress)

    def teach(self, key: str, step: str | None = None) -> None:
        self.bring(self.curves if key in curve_lessons() else self.images).teach(key, step)

    def stage(self, lecturing: bool) -> None:
        for page in (self.curves, self.images):
            page.stage(lecturing)

    def snapshot(self) -> "OutliersSnapshot":
        from noisescope.engine.regression.snapshot import OutliersSnapshot

        curves, images = self.curves, self.images
        scene = images.history.current if images.history else None
        in_front = self.front is images
        return OutliersSnapshot(
            curves.scene,
            curves.canvas.limits,
            scene,
            images.comparison,
            in_front,
            images.view.shown,
        )

    def restore(self, snapshot: "OutliersSnapshot") -> None:
        self.curves.restore(snapshot)
        self.images.restore(snapshot)
        self.bring(self.images if snapshot.images_in_front else self.curves).activate()

    def read_again(self, paths: Sequence[Path]) -> None:
        for path in paths:
            if path == self.curves.scene.data.source:
                self.bring(self.curves).read_again([path])
            else:
                self.bring(self.images).open([path])

    def examples(self) -> dict[str, Callable[[], None]]:
        return {
            "A line with two outliers": lambda: self.bring(self.curves).open_example(),
            "Faces behind blocks": lambda: self.bring(self.images).open_example(),
        }

    def claim(self, source: Source, progress: Progress) -> Claim:
        """Images are this tab's only while their page is in front."""
        pages = (self.front, self.curves)
        return max(page.claim(source, progress) for page in pages)

    def open(self, sources: Sequence[Source]) -> None:
        for_images = self.front is self.images and self.images.claim(sources[0], Progress())
        self.bring(self.images if for_images else self.curves).open(sources)

    def browse(self) -> None:
        self.front.browse()

    def step_view(self, direction: int) -> None:
        self.front.step_view(direction)

    def step_history(self, direction: int) -> None:
        self.front.step_history(direction)

    def forget_history(self) -> None:
        for page in (self.curves, self.images):
            page.forget_history()

    def show_error(self, error: BaseException) -> None:
        self.front.show_error(error)
