"""The scores with their threshold, and under them the images."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from noisescope.app.ood.inputs.sidebar import Sidebar
from noisescope.app.ood.selection import SCREEN
from noisescope.app.ood.state import OodState
from noisescope.app.ood.summary import Summary
from noisescope.app.ood.views.evaluate.detail import NewLane
from noisescope.app.ood.views.screen.gallery import GalleryCard
from noisescope.app.ood.views.screen.scores import ScoresCard
from noisescope.app.ood.views.screen.start import StartCard
from noisescope.app.ood.views.screen.state import ScreeningState
from noisescope.app.ood.views.view import View
from noisescope.app.widgets.controls.basic import label, menu_button
from noisescope.app.widgets.controls.choosers import Choice
from noisescope.app.widgets.controls.layouts import column, panel, row
from noisescope.app.widgets.theme import Space
from noisescope.engine.ood.detectors.detector import KNOWN
from noisescope.engine.ood.detectors.patches import PATCHES

_USUAL = {None: "Anything unusual", PATCHES.key: "Small defects"}


class ScreenView(View):
    key, title, tip = SCREEN, "Screen", "Find the unfamiliar images in a folder that is not sorted"
    backbone_asked, detector_chosen = Signal(), Signal(object)

    def __init__(
        self,
        state: OodState,
        screening: ScreeningState,
        exports: Mapping[str, Callable[[], None]],
        sidebar: Sidebar,
        quiet_lane: NewLane,
    ) -> None:
        super().__init__(state)
        self._screening, self._sidebar = screening, sidebar
        self.start = StartCard(self.backbone_asked.emit)
        self.scores, self.gallery = ScoresCard(screening), GalleryCard(screening, quiet_lane)
        self._result = panel(column(self.scores, (self.gallery, 1)))
        self._stack = QStackedWidget()
        for each in (self.start, self._result):
            self._stack.addWidget(each)
        self.setLayout(column(self._stack))
        tip = "The detector: KNN for whole images, patches for small defects, or another by name"
        self.detector = Choice("Look for", tip)
        self.detector.setMinimumContentsLength(13)
        self._choosing = panel(row(label("Look for", "muted"), self.detector))
        tip = "Save the list, copies of the flagged files, a report or the detector"
        self.export_button = menu_button("Export", tip, exports)
        self.export_button.setProperty("role", "menu")
        self.tools = panel(row(self._choosing, self.export_button, spacing=Space.USUAL))
        self.detector.chosen.connect(lambda: self.detector_chosen.emit(self.detector.value))
        self.gallery.enlarged_changed.connect(self.scores.setHidden)

    @property
    def _has_result(self) -> bool:
        """Without a model, the way to one takes an old result's place."""
        return self._screening.screening is not None and bool(self._sidebar.model.text)

    @property
    def is_stale(self) -> bool:
        return self._has_result and self._screening.is_stale

    def refresh(self) -> None:
        found, chosen = self._screening.screening, self._screening.form.detector
        self._stack.setCurrentWidget(self._result if self._has_result else self.start)
        self.start.offer.setVisible(not self._sidebar.model.text)
        self.export_button.setEnabled(self._has_result)
        is_its_model = found is not None and found.request.model == self._sidebar.model.text
        keys = [
            None,
            *filter(None, [chosen]),
            *(found.applicable if found and is_its_model else [PATCHES.key]),
        ]
        keys.sort(key=[*_USUAL, *KNOWN].index)
        self.detector.offer((k, _USUAL.get(k) or KNOWN[k or ""].label) for k in dict.fromkeys(keys))
        self.detector.select(chosen)
        self._choosing.setVisible(not self._sidebar.has_saved_detector)
        if found is not None and self._has_result:
            self.scores.show_screening(found)
            self.gallery.show_screening(found)

    def summary(self) -> Summary:
        if (found := self._screening.screening) is None or not self._has_result:
            caption = (
                "Choose the images on the left, and press Screen. No file is moved or changed."
            )
            if self._sidebar.screened.is_example:
                caption = "Press Screen to try the example, or choose your own images on the left."
            if self._screening.lane.busy:
                caption = "Learning what is familiar. The first images will show as they come."
            return Summary("Find the unfamiliar images in a folder", caption)
        notes = *found.notes, *found.warnings, *map(str, found.skipped)
        return Summary(found.headline, found.caption, notes, found.warnings)
