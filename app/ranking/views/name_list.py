"""A card that lists named things, with a footer below."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from noisescope.app.widgets.controls.basic import ElidedLabel
from noisescope.app.widgets.controls.layouts import column, row, with_the_text
from noisescope.app.widgets.tables.column import Column
from noisescope.app.widgets.tables.data_table import DataTable
from noisescope.app.widgets.theme import Space
from noisescope.engine.arrays import Ints, Mask


class NameList(QFrame):
    def __init__(self, title: str, *controls: QWidget) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.table, self.footer = DataTable(title), ElidedLabel(role="small")
        self.title = ElidedLabel(title, "heading")
        with_the_text(self, lambda _, line: self.title.setMinimumHeight(line + Space.USUAL))
        top = row(Space.TIGHT, (self.title, 1), *controls, spacing=Space.TIGHT)
        foot = row(Space.TIGHT, (self.footer, 1), spacing=Space.TIGHT)
        self._column = column(top, (self.table, 1), foot, spacing=Space.HAIR, margin=Space.USUAL)
        self.setLayout(self._column)

    def add_below(self, controls: QLayout) -> None:
        controls.setContentsMargins(Space.NONE, Space.TIGHT, Space.NONE, Space.TIGHT)
        self._column.addLayout(controls)

    def list_rows(
        self, columns: Sequence[Column], order: Ints, found: Mask, selected: Sequence[int]
    ) -> None:
        self.table.fill(columns, order[found[order]], selected)

    def set_footer(self, *sentences: str | None) -> None:
        self.table.foot = " ".join(filter(None, sentences))
        self.footer.setText(self.table.foot)


def matches(wanted: str, *lists: Sequence[str]) -> list[Mask]:
    """For lists side by side. One with no match stays whole, if another has a match."""
    if not (wanted := wanted.strip().casefold()):
        return [np.ones(len(names), bool) for names in lists]
    found = [np.array([wanted in name.casefold() for name in names], bool) for names in lists]
    has_match = any(each.any() for each in found)
    return [each if each.any() or not has_match else ~each for each in found]
