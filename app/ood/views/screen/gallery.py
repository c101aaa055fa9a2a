"""The screened images, the most unfamiliar first, to look at and to mark."""

import re
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QFrame, QStackedWidget

from noisescope.app.ood.views.evaluate.detail import NewLane
from noisescope.app.ood.views.screen.enlarged import Enlarged
from noisescope.app.ood.views.screen.state import ScreeningState
from noisescope.app.widgets.controls.basic import ElidedLabel, button, label
from noisescope.app.widgets.controls.layouts import column, row
from noisescope.app.widgets.gallery import Caption, Pixels, TileList, Tiles
from noisescope.app.widgets.theme import Space
from noisescope.engine.arrays import Ints
from noisescope.engine.ood import Screening
from noisescope.engine.ood.screening.files import name_in
from noisescope.engine.ood.screening.pictures import TILE_ASPECT, tile_of
from noisescope.engine.ood.screening.results import FAMILIAR, UNFAMILIAR
from noisescope.engine.phrases import figure
from noisescope.engine.progress import Progress

_TONES = {UNFAMILIAR: "problem", FAMILIAR: "accent"}
_KEYS = {UNFAMILIAR: "U", FAMILIAR: "F"}


class GalleryCard(QFrame):
    """A tile's key is its image's row in the set, which stays the same while results come in."""

    enlarged_changed = Signal(bool)

    def __init__(self, state: ScreeningState, new_lane: NewLane) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._state = state
        self.tiles, self.enlarged = TileList("Screened images", new_lane()), Enlarged(new_lane())
        self.tiles.marks_current, self.tiles.least_lines = True, 8.5
        self.title = ElidedLabel(role="heading")
        self.mark_buttons = {
            mark: button(
                mark.capitalize(),
                f"Mark this image as {mark}, or take that mark off ({key})",
                partial(self._mark, mark),
                "segment",
            )
            for mark, key in _KEYS.items()
        }
        for each in self.mark_buttons.values():
            each.setCheckable(True)
        tip = "One image with its nearest familiar ones, or all of them again (Space)"
        self.enlarge_button = button("Enlarge", tip, self.toggle, "compact")
        marks = label("Mark as", "muted"), *self.mark_buttons.values()
        top = row(
            Space.TIGHT,
            (self.title, 1),
            *marks,
            Space.USUAL,
            self.enlarge_button,
            spacing=Space.TIGHT,
        )
        self._stack = QStackedWidget()
        for page in (self.tiles, self.enlarged):
            self._stack.addWidget(page)
        self.setLayout(column(top, (self._stack, 1), margin=Space.USUAL, spacing=Space.TIGHT))
        self.tiles.current_changed.connect(self._show_current)
        self.tiles.doubleClicked.connect(self.toggle)
        keys = {key: partial(self._mark, mark) for mark, key in _KEYS.items()}
        for key, act in {**keys, "Space": self.toggle}.items():
            shortcut = QShortcut(QKeySequence(key), self._stack)
            shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            shortcut.activated.connect(act)
        self.enlarged.stepped.connect(self._step)
        self.enlarged.left.connect(self.toggle)

    @property
    def is_enlarged(self) -> bool:
        return self._stack.currentWidget() is self.enlarged

    def toggle(self) -> None:
        front = self.tiles if self.is_enlarged else self.enlarged
        self._stack.setCurrentWidget(front)
        front.setFocus()
        self.enlarge_button.setText("Show all" if self.is_enlarged else "Enlarge")
        self.enlarged_changed.emit(self.is_enlarged)
        self._show_current()

    def show_screening(self, found: Screening) -> None:
        rows = found.images.rows
        places = np.zeros(rows.max() + 1, np.int64)
        places[rows] = np.arange(len(rows))

        def read(keys: Ints, progress: Progress) -> list[Pixels | None]:
            return [tile_of(found, place) for place in places[keys].tolist()]

        self.tiles.title = found.headline
        self.tiles.show_tiles(
            Tiles(
                found.fitted or found.images,
                rows,
                lambda key: _caption(found, int(places[key])),
                read,
                aspect=TILE_ASPECT if found.familiar else 1,
                is_growing=True,
            )
        )
        self._show_current()

    def _show_current(self) -> None:
        if (found := self._state.screening) is None or self.tiles.count() != len(found):
            return
        place = self.tiles.current
        for mark, each in self.mark_buttons.items():
            each.setChecked(found.mark_of(place) == mark)
        if self.is_enlarged:
            self.title.setText(found.name(place))
            caption = _caption(found, place)
            fact = (
                f"{place + 1:,} of {len(found):,} · {caption.badge or 'Passes'} · {caption.value}"
            )
            self.enlarged.show_image(found, place, fact)
        else:
            others = "others" if found.is_alone else "familiar images"
            beside = f", beside the nearest {others}" if found.familiar else ""
            self.title.setText(f"Most unfamiliar first{beside}")

    def _mark(self, mark: str) -> None:
        self._state.toggle_mark(self.tiles.current, mark)

    def _step(self, direction: int) -> None:
        self.tiles.current = min(max(self.tiles.current + direction, 0), self.tiles.count() - 1)


def _caption(found: Screening, place: int) -> Caption:
    mark, score = found.mark_of(place), found.scores[place]
    badge = f"Marked {mark}" if mark else "Flagged" if score >= found.threshold else ""
    lines = [found.images.file(place), f"{badge or 'Passes'}, with the score {figure(score)}"]
    if (familiar := found.familiar) is not None:
        lines += (f"Near {name_in(familiar, other)}" for other in found.nearest[place].tolist())
    name = re.sub(r".*\[(\d+)\]$", r"Row \1", found.name(place).rpartition("/")[2])
    return Caption(name, figure(score), "\n".join(lines), badge, _TONES.get(mark, "problem"))
