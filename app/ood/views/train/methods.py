"""Every method that trains, as a line to choose it by, grouped by what the user must have."""

from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QPushButton, QSizePolicy, QWidget

from noisescope.app.widgets.controls.basic import describe, label, set_state
from noisescope.app.widgets.controls.layouts import column, row, scrolling, with_the_text
from noisescope.app.widgets.theme import Space
from noisescope.engine.ood.training.methods import METHODS, Material, Method

_NAME_LETTERS, _TIME_LETTERS = 22, 12


class MethodCards(QWidget):
    def __init__(self, choose: Callable[[str], None]) -> None:
        super().__init__()
        self.cards = {key: _Card(method) for key, method in METHODS.items()}
        for key, card in self.cards.items():
            card.clicked.connect(lambda _=False, key=key: choose(key))
        groups = (
            column(
                label(material.value.upper(), "section"),
                *(card for key, card in self.cards.items() if METHODS[key].material is material),
                spacing=Space.TIGHT,
            )
            for material in Material
        )
        self.setLayout(column(scrolling(column(*groups, None, spacing=Space.CARD))))

    def select(self, key: str) -> None:
        for own, card in self.cards.items():
            set_state(card, "target", own == key)

    def show_estimates(self, estimates: Mapping[str, str]) -> None:
        for key, card in self.cards.items():
            card.estimate.setText(estimates.get(key, ""))


class _Card(QPushButton):
    def __init__(self, method: Method) -> None:
        super().__init__(autoDefault=False)
        self.setProperty("role", "input")
        describe(self, method.label, method.summary)
        name, summary = label(method.label, "heading"), label(method.summary, "muted", wrap=True)
        self.estimate = label(role="small")
        self.estimate.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for each in (name, summary, self.estimate):
            each.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        with_the_text(self, lambda x, _: name.setMinimumWidth(_NAME_LETTERS * x))
        with_the_text(self, lambda x, _: self.estimate.setMinimumWidth(_TIME_LETTERS * x))
        self.setLayout(row(name, (summary, 1), self.estimate, margin=Space.USUAL))
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def sizeHint(self) -> QSize:
        return QWidget.sizeHint(self)

    def minimumSizeHint(self) -> QSize:
        """A button's is its size hint, which for wrapped text is far too tall."""
        return QWidget.minimumSizeHint(self)
