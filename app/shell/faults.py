"""Wherever an unexpected error is logged, one calm line says so above the tabs."""

import logging
import platform
import traceback

from PySide6.QtCore import Signal, qVersion
from PySide6.QtWidgets import QApplication

from noisescope.app.widgets.controls.messages import MessageBar, Remedy, explain, is_expected
from noisescope.engine.version import version

_CALM = "Something went wrong inside Noisescope. Your work is still here, and you can save it."


class FaultBar(MessageBar):
    """It also shows the window's own problems, which belong to no tab."""

    caught = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        log, handler = logging.getLogger("noisescope"), _Relay(self)
        log.addHandler(handler)
        self.destroyed.connect(lambda: log.removeHandler(handler))
        self.caught.connect(self._offer)

    def show_error(self, error: BaseException) -> None:
        text = explain(error)
        if is_expected(error):
            self.say(text)

    def _offer(self, trace: str) -> None:
        details = (
            f"Noisescope {version()}, Python {platform.python_version()}, "
            f"Qt {qVersion()}, {platform.platform()}\n\n{trace}"
        )

        def copy() -> None:
            QApplication.clipboard().setText(details)
            self.say("The details are on the clipboard, to paste into a bug report.")

        self.say(_CALM, Remedy("Copy details", "For a bug report. They may name your files", copy))


class _Relay(logging.Handler):
    def __init__(self, bar: FaultBar) -> None:
        super().__init__(logging.ERROR)
        self._bar = bar

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            self._bar.caught.emit("".join(traceback.format_exception(*record.exc_info)))
