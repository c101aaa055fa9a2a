"""A card for each loss, with its fit and its switch. A click selects the loss."""

from functools import partial

from PySide6.QtCore import QEvent, QRectF, QSize, Qt
from PySide6.QtGui import QFontMetricsF, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from noisescope.app.regression.curves.state import CurvesState
from noisescope.app.regression.curves.views.switch import Switch
from noisescope.app.widgets import theme
from noisescope.app.widgets.controls.basic import describe, plain_tip
from noisescope.app.widgets.controls.layouts import column, row
from noisescope.app.widgets.theme import Space, Type
from noisescope.engine.chart import Tone
from noisescope.engine.phrases import figure, percent
from noisescope.engine.regression.diagnostics.outcome import Outcome
from noisescope.engine.regression.explanations.equations import fit_in_words, key_figures
from noisescope.engine.regression.fitting.losses import LOSSES, Loss

_MIDDLE = Qt.AlignmentFlag.AlignVCenter


class LossCard(QAbstractButton):
    """Paints its own text: labels would lay the window out again throughout a drag."""

    def __init__(self, loss: Loss) -> None:
        super().__init__()
        self.loss, self.switch = loss, Switch(loss.tone)
        self.figure, self.interval, self.detail, self.is_brief = "", "", "", False
        self.weight: float | None = None
        self._outcome: Outcome | None = None
        self.setCheckable(True)
        describe(self, loss.label, loss.summary)
        describe(self.switch, f"Show {loss.label}", f"Show or hide the {loss.label} fit")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setLayout(column(row(None, self.switch), None, margin=Space.USUAL))

    def set_outcome(self, outcome: Outcome | None) -> None:
        before = self.figure, self.interval, self.detail, self.weight
        self._outcome = self.weight = None
        self.figure = self.interval = self.detail = ""
        fit = outcome.fits.by_loss.get(self.loss.key) if outcome else None
        if outcome is not None and fit in outcome.shown:
            self._outcome, weight = outcome, outcome.outlier_weight(fit)
            self.weight = weight and round(weight, 3)
            self.figure, self.interval, self.detail = key_figures(fit, outcome)
        if (self.figure, self.interval, self.detail, self.weight) != before:
            share = "" if self.weight is None else f"outliers' weight {percent(self.weight)}"
            self.setAccessibleDescription(
                ", ".join(filter(None, (self.figure, self.interval, self.detail, share)))
            )
            self.update()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ToolTip:
            self.setToolTip(plain_tip("\n".join(self._details())))
        return super().event(event)

    def _details(self) -> list[str]:
        lines = [f"{self.loss.summary} Click to select this loss."]
        if self._outcome is not None:
            fit = self._outcome.fits.by_loss[self.loss.key]
            equation, errors = fit_in_words(fit, self._outcome)
            sigma = f", at σ = {figure(fit.sigma)}" if fit.sigma else ""
            known = self._outcome.uncertainty(fit)
            lines += [equation, *filter(None, [known.doubt]), f"{errors}."]
            lines.append(f"Summed loss {figure(fit.objective, 5)}{sigma}.")
        return lines

    def sizeHint(self) -> QSize:
        lines = 3.7 if self.is_brief else 6.9
        return QSize(1, round(lines * self.fontMetrics().height()) + 2 * Space.USUAL)

    def paintEvent(self, event: QPaintEvent) -> None:
        is_on, line = self.switch.isChecked(), self.fontMetrics().height()
        text = QRectF(self.rect()).adjusted(Space.USUAL, Space.USUAL, -Space.USUAL, 0)

        def at(top: float, height: float = 1) -> QRectF:
            return QRectF(text.left(), text.top() + top * line, text.width(), height * line)

        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_frame(painter, is_on)
            name = at(0).adjusted(0, 0, -self.switch.width(), 0)
            self._write(
                painter, name, self.loss.label, self.loss.tone if is_on else "muted", Type.BODY
            )
            if not is_on:
                self._write(painter, at(1.3, 1.4), "Hidden")
            elif self.figure:
                size = Type.LARGE if text.width() > 9 * line else Type.MEDIUM
                self._write(painter, at(1.3, 1.4), self.figure, "text", size)
                interval = f"95%: {self.interval}"
                if (
                    " to " not in interval
                    or self.fontMetrics().horizontalAdvance(interval) > 1.1 * text.width()
                ):
                    interval = self.interval
                lines = [each for each in (interval, self.detail) if each]
                if self.is_brief:  # In a lesson, the distance from the truth is the point.
                    lines = lines[-1:] if self._outcome and self._outcome.distances else lines[:1]
                for number, each in enumerate(lines):
                    self._write(painter, at(2.7 + number), each)
            if self.weight is not None and not self.is_brief:
                self._write(painter, at(5), "Outliers' weight")
                self._paint_weight(painter, at(5.9), self.weight)

    def _paint_frame(self, painter: QPainter, is_on: bool) -> None:
        colours, is_selected = theme.current(), is_on and self.isChecked()
        tone = "text" if self.hasFocus() else self.loss.tone if is_selected else "border"
        painter.setPen(QPen(colours.colour(tone), width := 2 if is_selected else 1))
        painter.setBrush(colours.colour("surface" if is_on else "window"))
        edge = QRectF(self.rect()).adjusted(width / 2, width / 2, -width / 2, -width / 2)
        painter.drawRoundedRect(edge, Space.USUAL, Space.USUAL)

    def _paint_weight(self, painter: QPainter, box: QRectF, weight: float) -> None:
        split = box.width() - self.fontMetrics().horizontalAdvance("100%") - Space.TIGHT
        self._write(painter, box.adjusted(split + Space.TIGHT, 0, 0, 0), percent(weight))
        painter.setPen(Qt.PenStyle.NoPen)
        for tone, filled in (("border", 1), (self.loss.tone, weight)):
            painter.setBrush(theme.current().colour(tone))
            bar = QRectF(box.left(), box.center().y() - Space.HAIR, split * filled, Space.TIGHT)
            painter.drawRoundedRect(bar, Space.HAIR, Space.HAIR)

    def _write(
        self,
        painter: QPainter,
        box: QRectF,
        text: str,
        tone: Tone = "muted",
        size: Type = Type.SMALL,
    ) -> None:
        """In smaller type where it would not fit."""
        font = theme.sized(self.font(), size, strong=size is not Type.SMALL)
        text = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideMiddle, 1.7 * box.width())
        if (needed := QFontMetricsF(font).horizontalAdvance(text)) > box.width() > 0:
            font.setPointSizeF(0.97 * font.pointSizeF() * box.width() / needed)
        painter.setFont(font)
        painter.setPen(theme.current().colour(tone))
        painter.drawText(box, _MIDDLE | Qt.TextFlag.TextDontClip, text)


class LossCards(QWidget):
    """A hidden loss keeps its place, so that no switch moves from under the pointer."""

    def __init__(self, state: CurvesState) -> None:
        super().__init__()
        self._state = state
        self.cards = {key: LossCard(loss) for key, loss in LOSSES.items()}
        self.setLayout(row(*((card, 1) for card in self.cards.values())))
        for key, card in self.cards.items():
            card.clicked.connect(partial(self._select, key))
            card.switch.clicked.connect(partial(self._switch, key))
        state.changed.connect(self._show_scene)

    def _select(self, key: str, *_: object) -> None:
        self._state.select_loss(key)

    def _switch(self, key: str, *_: object) -> None:
        self._state.show_loss(key, self.cards[key].switch.isChecked())

    def _show_scene(self) -> None:
        scene = self._state.scene
        for key, card in self.cards.items():
            card.setChecked(key == scene.view.focus)
            card.switch.setChecked(key in scene.settings.losses)
            card.is_brief = bool(scene.lesson or scene.view.panel)  # These need the height.
            card.updateGeometry()
            card.update()

    def set_outcome(self, outcome: Outcome | None) -> None:
        for card in self.cards.values():
            card.set_outcome(outcome)
