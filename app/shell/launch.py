"""Open the window, and leave cleanly however it ends."""

import logging
import os
import signal
import sys
from collections.abc import Sequence
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

import platformdirs
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from noisescope.app.shell.window import Window
from noisescope.resources import ICONS

_PATIENCE_MS = 3000


def launch(files: Sequence[Path]) -> int:
    _log_to_file()
    application = QApplication(["noisescope"])
    application.setApplicationName("Noisescope")
    application.setStyle("Fusion")
    application.setWindowIcon(QIcon(str(ICONS / "noisescope.svg")))
    window = Window(platformdirs.user_config_path("noisescope", appauthor=False))

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        window.page.show_error(error)

    sys.excepthook = report
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: application.exit())
    window.show()
    if files:
        window.open(files, dropped=False)
    status = application.exec()
    window.hide()
    if not window.jobs.shut_down(_PATIENCE_MS):
        # A job is stuck in a call that cannot be interrupted, such as a stalled download. Qt aborts
        # if a running thread is destroyed, so skip the teardown. Jobs write nothing half-way.
        logging.shutdown()
        os._exit(status)
    return status


def _log_to_file() -> None:
    try:
        folder = platformdirs.user_log_path("noisescope", appauthor=False, ensure_exists=True)
    except OSError:
        return  # Tracebacks then go to standard error.
    handler = RotatingFileHandler(
        folder / "noisescope.log", maxBytes=2**20, backupCount=1, encoding="utf-8", delay=True
    )
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logging.getLogger("noisescope").addHandler(handler)
