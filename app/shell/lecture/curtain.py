"""A question, which hides its slide until the room has had its guess."""

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QWidget

from noisescope.app.widgets.controls.basic import label
from noisescope.app.widgets.controls.layouts import column, row


class Curtain(QWidget):
    clicked = Signal()

    def __init__(self, over: QWidget) -> None:
        super().__init__(over)
        self.setAutoFillBackground(True)
        self.question = label(role="question", wrap=True)
        self.question.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.question.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.setLayout(column(row(None, (self.question, 6), None)))
        self._over = over
        over.installEventFilter(self)
        self.hide()

    def ask(self, question: str) -> None:
        """No question lifts it."""
        self.question.setText(question)
        self.setGeometry(self._over.rect())
        self.raise_()
        self.setVisible(bool(question))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.setGeometry(self._over.rect())
        return False

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()
